//! Which lines a test must have run to be affected by an edit.
//!
//! Coverage is of the old code, so it can only decide while an edit leaves the ways into the edited
//! lines alone. That is read from the text, as languages with braces write it. Any doubt widens the
//! answer: from the lines to their neighbors, to their function, and to every test.

use std::ops::RangeInclusive;

use itertools::{Itertools, chain};

use super::diff::Edit;
use super::lcov::Record;

/// Words that steer control within the lines that they span.
const STEERING: [&str; 8] = ["if", "else", "for", "while", "do", "switch", "loop", "try"];

/// Words whose lines matter even to a run that does not pass through them.
const FAR_REACHING: [&str; 9] = ["case", "default", "catch", "finally", "static", "extern", "var", "function", "match"];

/// How far the effect of an edit goes, by its text alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    /// Statements gave way to the same number of the same kind.
    Lines,
    /// Plain statements came or went, which may move the next one into or out of a branch.
    Neighbors,
    Function,
    /// A directive holds for all code after it, and for all that includes it.
    Everything,
}

impl Scope {
    pub fn of(edit: &Edit) -> Self {
        let lines = || chain(&edit.removed, &edit.added).map(|line| line.trim());
        if lines().any(|line| line.starts_with('#') || line.ends_with('\\')) {
            return Self::Everything;
        }
        let follows_statement =
            edit.above.as_ref().is_some_and(|line| line.trim_end().ends_with([';', '{', '}', ')', ':']));
        if !follows_statement || !lines().all(is_whole_statement) {
            return Self::Function;
        }
        let [removed, added] =
            [&edit.removed, &edit.added].map(|lines| lines.iter().flat_map(|line| skeleton(line)).collect_vec());
        if removed == added && !edit.removed.is_empty() {
            Self::Lines
        } else if chain(removed, added).all(|part| part == ";") {
            Self::Neighbors
        } else {
            Self::Function
        }
    }

    /// The lines of which an affected test has run at least one, unless the record cannot tell.
    pub fn witnesses(self, edit: &Edit, record: &Record) -> Option<RangeInclusive<u32>> {
        let with_neighbors = edit.lines.start.saturating_sub(1)..=edit.lines.end;
        let own = if edit.lines.is_empty() { with_neighbors.clone() } else { edit.lines.start..=edit.lines.end - 1 };
        let function = record.function_around(&own);
        let narrow = match self {
            Self::Everything => return None,
            Self::Function => return function,
            Self::Lines => own,
            Self::Neighbors => with_neighbors,
        };
        let is_inside = function
            .as_ref()
            .is_some_and(|function| function.contains(narrow.start()) && function.contains(narrow.end()));
        if is_inside && narrow.clone().all(|line| record.lines.contains_key(&line)) { Some(narrow) } else { function }
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether a line neither continues a statement, nor leaves one open, nor can be jumped to.
fn is_whole_statement(line: &str) -> bool {
    let after_first_word = line.trim_start_matches(is_word).trim_start();
    line.starts_with(|c| is_word(c) || c == '}')
        && line.ends_with([';', '{', '}', ')'])
        && line.matches('(').count() == line.matches(')').count()
        && (!after_first_word.starts_with(':') || after_first_word.starts_with("::"))
        && !["/*", "*/", "//", "=>"].iter().any(|sign| line.contains(sign))
        && !line.split(|c| !is_word(c)).any(|word| FAR_REACHING.contains(&word))
}

/// The braces, semicolons and steering words of a line, in order.
fn skeleton(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive(|c| !is_word(c)).flat_map(|piece| {
        let (word, sign) = piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len());
        chain(STEERING.contains(&word).then_some(word), ["{", "}", ";"].contains(&sign).then_some(sign))
    })
}
