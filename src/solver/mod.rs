//! Satisfiability: propagate first, and ask the complete solver only at a dead end.
//!
//! An *assignment* here is a set of literals over all variables, partial or complete.

mod analysis;
mod backend;
mod cdcl;
mod compatibility;
mod completion;
pub(crate) mod cost;
mod elimination;
mod exclusion;
mod explain;
#[cfg(test)]
pub(crate) mod faults;
mod inclusion;
mod lanes;
mod nearby;
mod propagator;
#[cfg(test)]
mod tests;
mod tuning;

pub(crate) use backend::Backend;
use cdcl::Cdcl;
pub(crate) use compatibility::Compatibility;
pub(crate) use elimination::simplify;
pub(crate) use exclusion::Exclusion;
pub(crate) use explain::{Conflict, conflict, unsatisfiable};
pub(crate) use inclusion::exceeds;
pub(crate) use lanes::LANES;
use nearby::Latest;
pub(crate) use propagator::{Propagator, undo};
pub(crate) use tuning::TRUSTING_ATTEMPTS;

use crate::model::{Cnf, Lit, LiteralSet};
use crate::support::bits::{Bits, SetBuf};

/// Completes assignments. What it learns at a dead end goes to its propagator, so that a choice
/// which failed once is refused at once the next time.
pub(crate) struct Solver<'a> {
    cnf: &'a Cnf,
    propagator: Propagator,
    cdcl: Cdcl,
    /// How often it has tried to decide all variables in a fixed order, and how often that was too slow.
    attempts: usize,
    give_ups: usize,
    latest: Option<Latest>,
    /// The literals that the last search near a solution has made true in it.
    flips: Vec<Lit>,
    /// The clause with which the last such search that failed has ruled out its assumptions.
    refutation: Option<Vec<Lit>>,
    /// Whether a caller takes the learned clauses.
    records_lemmas: bool,
    /// Started on first use: most models never need it.
    backend: Option<Backend>,
    /// The order in which open variables are decided.
    pub order: Vec<usize>,
}

impl<'a> Solver<'a> {
    pub fn new(cnf: &'a Cnf) -> Self {
        Self::with_propagator(cnf, Propagator::new(cnf))
    }

    /// A solver that starts from what another has learned about the same clauses.
    pub fn with_propagator(cnf: &'a Cnf, propagator: Propagator) -> Self {
        Self {
            cnf,
            propagator,
            cdcl: Cdcl::default(),
            attempts: 0,
            give_ups: 0,
            latest: None,
            flips: Vec::new(),
            refutation: None,
            records_lemmas: false,
            backend: None,
            order: (0..cnf.variables()).collect(),
        }
    }

    /// The same solver, which keeps what it learns for [`take_lemmas`](Self::take_lemmas).
    pub fn recording_lemmas(self) -> Self {
        Self { records_lemmas: true, ..self }
    }

    /// The clauses that were learned since the last call, as far as an answer rests on them. Propagation
    /// refutes the negation of each, given those before it.
    pub fn take_lemmas(&mut self) -> Vec<Vec<Lit>> {
        std::mem::take(&mut self.cdcl.learned)
    }

    /// How many conflicts its own searches have met.
    pub fn conflicts(&self) -> usize {
        self.cdcl.conflicts
    }

    pub fn cnf(&self) -> &'a Cnf {
        self.cnf
    }

    pub fn propagator(&self) -> &Propagator {
        &self.propagator
    }

    /// All that it has learned.
    pub fn into_propagator(self) -> Propagator {
        self.propagator
    }

    /// Records that the clauses allow no solution with all of `literals`.
    pub fn learn_conflict(&mut self, literals: &[Lit]) {
        self.propagator.add_clause(&mut literals.iter().map(|&literal| !literal).collect());
    }

    /// Rules out, from now on, the solutions with all of `literals`.
    pub fn forbid(&mut self, literals: &[Lit]) {
        self.backend().add_clause(&literals.iter().map(|&literal| !literal).collect::<Vec<_>>());
        self.learn_conflict(literals);
        self.latest = None;
    }

    /// A complete assignment with all of `literals` and otherwise little selected, if one exists.
    pub fn solve(&mut self, literals: &[Lit]) -> Option<SetBuf<LiteralSet>> {
        let mut assignment = self.assignment(literals);
        self.complete(&mut assignment, |_| false).then_some(assignment)
    }

    /// The assignment of just `literals`.
    pub fn assignment(&self, literals: &[Lit]) -> SetBuf<LiteralSet> {
        LiteralSet::of(2 * self.cnf.variables(), literals.iter().copied())
    }

    fn drop_unwanted_lemmas(&mut self) {
        if !self.records_lemmas {
            self.cdcl.learned.clear();
        }
    }

    fn backend(&mut self) -> &mut Backend {
        self.backend.get_or_insert_with(|| Backend::new(self.cnf))
    }
}
