//! Names, lists, counts and tables as messages show them.

use std::fmt::Display;

use comfy_table::{CellAlignment, Table, presets};
use indicatif::HumanCount;
use itertools::Itertools;

/// Users' text in a message is cut after so many characters.
const LONGEST_EXCERPT: usize = 240;

/// So many names of a list stand in an error.
const NAMES_IN_ERRORS: usize = 5;

/// Text on one line and within `limit` characters, without what terminals would obey or XML cannot hold.
pub(crate) fn printable(text: &str, limit: usize) -> String {
    let shown = text.chars().map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c });
    if text.chars().nth(limit).is_none() { shown.collect() } else { shown.take(limit - 1).chain(['…']).collect() }
}

/// Users' text, as much of it as a message can show.
pub(crate) fn excerpt(text: &str) -> String {
    printable(text, LONGEST_EXCERPT)
}

/// Up to `shown` items with a `separator` between them, and how many more there are.
pub(crate) fn first_few(
    items: impl IntoIterator<Item: Display, IntoIter: ExactSizeIterator>,
    shown: usize,
    separator: &str,
) -> String {
    let mut items = items.into_iter();
    let list = items.by_ref().take(shown).join(separator);
    let gap = if separator.starts_with('\n') { separator } else { " " };
    match items.len() {
        0 => list,
        more => format!("{list}{gap}and {} more", HumanCount(more as u64)),
    }
}

/// The first names of a list that may be long, each in backticks.
pub(crate) fn some_of(names: &[impl Display]) -> String {
    first_few(names.iter().map(|name| format!("`{}`", excerpt(&name.to_string()))), NAMES_IN_ERRORS, ", ")
}

/// A count with its noun: `1 row`, `1,200 rows`.
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

/// Text to append to a message about an unknown name: the likeliest known one, if any is close.
pub(crate) fn did_you_mean<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let unknown = unknown.to_lowercase();
    // Comparing costs the product of the lengths, and no close name is twice as long.
    let lengths = unknown.len() / 2..=(2 * unknown.len()).min(LONGEST_EXCERPT);
    known
        .into_iter()
        .filter(|name| lengths.contains(&name.len()))
        .map(|name| (strsim::normalized_damerau_levenshtein(&unknown, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, name)| format!(" (did you mean `{name}`?)"))
}

/// A table for a terminal. The columns that hold numbers are aligned right.
pub(crate) fn aligned(
    header: impl IntoIterator<Item: ToString>,
    rows: impl IntoIterator<Item: IntoIterator<Item: ToString>>,
    holds_numbers: impl Fn(usize) -> bool,
) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if holds_numbers(place) { CellAlignment::Right } else { CellAlignment::Left });
    }
    table.trim_fmt()
}
