//! How far an edit reaches in C and C++.

mod body;
mod lexer;
mod statement;

use itertools::chain;

use super::{Witnesses, counted_lines};
use crate::regression::retest::code::diff::{Edit, Patch};
use crate::regression::retest::code::lcov::Record;
use body::Place;
use lexer::Braces;
use statement::{Statement, ends_statement, is_bare_header};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    C,
    Cpp,
}

pub(super) fn witnesses(dialect: Dialect, patch: &Patch, record: &Record) -> Vec<Witnesses> {
    // How many more blocks the edits so far leave open in the new code than in the old.
    let mut surplus = 0;
    let of_edit = |edit: &Edit| {
        let place = Place::of(edit, dialect, patch, record)?;
        let [removed, added] = place.lexer.code_of(edit)?;
        let [old, new] = [&removed, &added].map(|lines| Braces::of(&lines.join("\n")));
        let stays_in_body = place.depth + old.lowest > 0 && place.depth + surplus + new.lowest > 0;
        surplus += new.net - old.net;
        // A directive holds for all code after it, and for all that includes it.
        if !stays_in_body || chain(&removed, &added).any(|line| line.starts_with('#')) {
            return None;
        }
        // A line of a template may have code in one instance and none in the next.
        let has_one_instance = record.functions.get(&place.function).is_some_and(|it| it.names.len() == 1);
        let lines = has_one_instance.then(|| own_lines(edit, [removed, added], &place, patch, record)).flatten();
        lines.or(Some(place.function..=edit.lines.start))
    };
    patch.edits.iter().map(of_edit).collect()
}

/// The witnesses of an edit that leaves the function's blocks, labels and declarations alone.
fn own_lines(edit: &Edit, code: [Vec<String>; 2], place: &Place, patch: &Patch, record: &Record) -> Witnesses {
    let [removed, added] =
        code.map(|lines| lines.iter().map(|line| Statement::parse(line)).collect::<Option<Vec<_>>>());
    let (removed, added) = (removed?, added?);
    let follows_statement = ends_statement(&place.above);
    if removed == added && (follows_statement || is_bare_header(&place.above)) {
        return counted_lines(edit, record);
    } else if !follows_statement || chain(&removed, &added).any(|it| *it != Statement::Plain) {
        return None;
    } else if !removed.is_empty() {
        return counted_lines(edit, record);
    }
    // A run that gets to the new statements got to the one below them.
    let below = edit.lines.start;
    Statement::parse(&place.lexer.clone().code(patch.shown.get(&below)?)?)?;
    record.lines.contains_key(&below).then_some(below..=below)
}
