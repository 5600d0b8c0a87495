//! Which lines a test must have run to be affected by an edit.
//!
//! Coverage is of the old code, so it can only decide while an edit leaves the ways into the edited
//! lines alone. That is read from the diff, by the rules of the file's language. Any doubt widens the
//! answer: from the lines to their function, and from there to every test.

mod c;
mod python;

use std::ops::RangeInclusive;
use std::path::Path;

use super::diff::{Edit, Patch};
use super::lcov::Record;

/// The lines of which an affected test has run at least one, or none if any test may be affected.
pub(super) type Witnesses = Option<RangeInclusive<u32>>;

/// The witnesses of each edit. They depend on where the record has code, and not on what ran.
pub(super) fn witnesses(patch: &Patch, record: &Record) -> Vec<Witnesses> {
    match Path::new(&record.path).extension().and_then(|extension| extension.to_str()).unwrap_or_default() {
        "c" => c::witnesses(c::Dialect::C, patch, record),
        "cc" | "cpp" | "cxx" | "h" | "hh" | "hpp" | "hxx" => c::witnesses(c::Dialect::Cpp, patch, record),
        "py" => patch.edits.iter().map(|edit| python::witnesses(edit, patch, record)).collect(),
        _ => vec![None; patch.edits.len()],
    }
}

/// The lines that an edit removes, if there are some and the record counts each.
fn counted_lines(edit: &Edit, record: &Record) -> Witnesses {
    let last = edit.lines.clone().next_back()?;
    edit.lines.clone().all(|line| record.lines.contains_key(&line)).then_some(edit.lines.start..=last)
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

/// The word that a text starts with, which may be empty, and what follows it.
fn split_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

fn has_balanced_brackets(line: &str) -> bool {
    line.matches(['(', '[', '{']).count() == line.matches([')', ']', '}']).count()
}
