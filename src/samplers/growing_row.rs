//! One partial configuration after another, for the samplers that finish each before the next.

use crate::model::{Lit, LiteralSet};
use crate::solver::{Solver, TRUSTING_ATTEMPTS};
use crate::support::bits::{Row, SetBuf};

/// A partial configuration that is closed under propagation.
///
/// A row that propagation has let through may still have no solution. The solver then learns why,
/// and the next row refuses the culprit. Where that happens often, the row carries a solution along.
pub(super) struct GrowingRow<'a> {
    pub solver: Solver<'a>,
    pub literals: SetBuf<LiteralSet>,
    /// What the row has gained, until the caller takes it.
    pub trail: Vec<Lit>,
    solution: Option<SetBuf<Row>>,
    failures: usize,
}

impl<'a> GrowingRow<'a> {
    pub fn new(solver: Solver<'a>) -> Self {
        Self { literals: solver.propagator().root().to_owned(), solver, trail: Vec::new(), solution: None, failures: 0 }
    }

    /// Adds `literals` if they fit. An empty row refuses only what is invalid.
    #[inline]
    pub fn add(&mut self, literals: &[Lit]) -> bool {
        self.solver.admit(&mut self.literals, self.solution.as_deref_mut(), literals, &mut self.trail)
    }

    /// The row's completion with the `preferred` values, if it has one. The next row starts empty.
    pub fn finish(&mut self, preferred: impl FnMut(usize) -> bool) -> Option<SetBuf<LiteralSet>> {
        let mut row = self.literals.clone();
        let is_complete = self.solver.complete_from(&mut row, self.solution.as_deref(), preferred);
        self.failures += usize::from(!is_complete);
        if self.failures == TRUSTING_ATTEMPTS && self.solution.is_none() {
            self.solution = self.solver.solve_near_latest(&[]).map(Row::to_owned);
        }
        self.literals.assign(self.solver.propagator().root());
        self.trail.clear();
        is_complete.then_some(row)
    }
}
