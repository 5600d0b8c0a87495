//! Faults that tests plant in every propagator of a thread, to see that the checker catches them.

use std::cell::Cell;

use crate::model::Lit;

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// It has learned this clause, which the formula does not imply.
    WrongClause([Lit; 2]),
    /// It lacks this clause of the formula.
    DroppedImplication([Lit; 2]),
}

thread_local! {
    pub static PLANTED: Cell<Option<Fault>> = const { Cell::new(None) };
}

/// The clauses that a propagator gets in place of `clauses`.
pub(super) fn with_planted<'a>(clauses: impl Iterator<Item = &'a [Lit]>) -> Vec<Vec<Lit>> {
    let mut clauses: Vec<Vec<Lit>> = clauses.map(<[Lit]>::to_vec).collect();
    match PLANTED.get() {
        Some(Fault::WrongClause(wrong)) => clauses.push(wrong.to_vec()),
        Some(Fault::DroppedImplication(dropped)) => clauses.retain(|clause| *clause != dropped),
        None => {}
    }
    clauses
}
