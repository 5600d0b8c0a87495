//! How far an edit reaches in Python, where indentation says which block a line is in.

use std::ops::RangeInclusive;

use itertools::chain;

use super::{Witnesses, counted_lines, has_balanced_brackets, indentation, split_word, words};
use crate::regression::retest::code::diff::{Edit, Patch};
use crate::regression::retest::code::lcov::Record;

/// Statements that decide what a name means in the whole function, or that some versions do not trace.
const UNTRACEABLE: [&str; 9] = ["import", "from", "global", "nonlocal", "del", "type", "pass", "break", "continue"];

pub(super) fn witnesses(edit: &Edit, patch: &Patch, record: &Record) -> Witnesses {
    let body = body_around(edit, patch, record)?;
    // A string may swallow the next function. A generator that is called but not advanced runs no line.
    let reaches_out =
        |line: &String| line.contains("\"\"\"") || line.contains("'''") || words(line).any(|word| word == "yield");
    if chain(&edit.removed, &edit.added).any(reaches_out) {
        return None;
    }
    let [removed, added] =
        [&edit.removed, &edit.added].map(|lines| lines.iter().map(|line| frame(line)).collect::<Option<Vec<_>>>());
    counted_lines(edit, record).filter(|_| removed.is_some() && removed == added).or(Some(body))
}

/// The statements of the outermost function that holds both the old lines and the new ones.
fn body_around(edit: &Edit, patch: &Patch, record: &Record) -> Option<RangeInclusive<u32>> {
    // New lines that replace none continue the block of the line above.
    let last = edit.lines.end.checked_sub(1)?;
    let mut functions = record.functions.range(..=edit.lines.start.min(last));
    let body = functions.find_map(|(&first, function)| Some(first..=function.last.filter(|&end| end >= last)?))?;
    let statements = patch.shown.range(body.clone()).filter(|(line, _)| record.lines.contains_key(line));
    let margin = statements.map(|(_, text)| indentation(text)).min_by_key(|margin| margin.len())?;
    edit.added.iter().all(|line| line.trim().is_empty() || line.starts_with(margin)).then_some(body)
}

/// The start of a statement on one line, up to the expression that only a run of this line evaluates.
/// It has the indentation, and the names that become local by being assigned.
fn frame(line: &str) -> Option<&str> {
    let (margin, line) = (indentation(line).len(), line.trim_end());
    let (word, _) = split_word(line.trim_start());
    let is_whole = has_balanced_brackets(line) && !line.contains([';', '\\', '#']) && !line.contains(":=");
    if word.is_empty() || words(line).any(|word| UNTRACEABLE.contains(&word)) || !is_whole {
        return None;
    }
    let end = match word {
        "if" | "elif" | "while" if line.ends_with(':') => margin + word.len(),
        "return" | "raise" | "assert" => margin,
        _ => line.rfind(['=', ':']).map_or(margin, |sign| sign + 1),
    };
    Some(&line[..end])
}
