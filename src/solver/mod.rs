//! Satisfiability: propagate first, and ask the complete solver only at a dead end.
//!
//! An *assignment* here is a set of literals over all variables, partial or complete.

mod backend;
mod cdcl;
mod compatibility;
pub(crate) mod cost;
mod elimination;
mod exclusion;
mod explain;
#[cfg(test)]
pub(crate) mod faults;
mod lanes;
mod propagator;

pub(crate) use backend::Backend;
use cdcl::{Answer, Cdcl};
pub(crate) use compatibility::Compatibility;
pub(crate) use elimination::simplify;
pub(crate) use exclusion::Exclusion;
pub(crate) use explain::{Conflict, conflict, unsatisfiable};
pub(crate) use lanes::LANES;
use lanes::Lanes;
pub(crate) use propagator::{Propagator, undo};

use crate::model::{Cnf, Lit, LiteralSet};
use crate::support::bits::{Bits, Matrix, SetBuf};

/// Completes assignments. What it learns at a dead end goes to its propagator, so that a choice
/// which failed once is refused at once the next time.
pub(crate) struct Solver<'a> {
    cnf: &'a Cnf,
    propagator: Propagator,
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
        Self { cnf, propagator, backend: None, order: (0..cnf.variables()).collect() }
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

    /// Extends an assignment to a solution, giving each open variable its `preferred` value where
    /// it can. If there is no solution, it returns `false` and leaves the assignment as it was.
    pub fn complete(&mut self, assignment: &mut LiteralSet, mut preferred: impl FnMut(usize) -> bool) -> bool {
        while !self.propagator.is_contradictory() {
            let solution = match Cdcl::new(&mut self.propagator).run(assignment, &self.order, &mut preferred) {
                Answer::Satisfiable(solution) => solution,
                Answer::Unsatisfiable => break,
                Answer::Restart => continue,
                Answer::Unknown => match self.backend().solve(&assignment.ones().collect::<Vec<_>>()) {
                    Ok(solution) => self.assignment(&solution),
                    Err(core) => {
                        self.learn_conflict(&core);
                        break;
                    }
                },
            };
            assignment.copy_from_slice(&solution);
            return true;
        }
        false
    }

    /// [`complete`](Self::complete) for up to [`LANES`] assignments at once. Bit `i` of
    /// `preferred` is for row `i`, and so is bit `i` of the result, which marks the successes.
    pub fn complete_batch(
        &mut self,
        assignments: &mut Matrix<LiteralSet>,
        mut preferred: impl FnMut(usize) -> u64,
    ) -> u64 {
        if assignments.height() == 0 || self.propagator.is_contradictory() {
            return 0;
        }
        let mut lanes = Lanes::load(&self.propagator, assignments);
        self.order.iter().for_each(|&variable| lanes.decide(variable, || preferred(variable)));
        let mut completed = [lanes.store(assignments)];
        for lane in 0..assignments.height() {
            if !completed.has(lane) && self.complete(&mut assignments[lane], |v| [preferred(v)].has(lane)) {
                completed.add(lane);
            }
        }
        completed[0]
    }

    /// Learns every value that one of `variables` has in all solutions: the core and dead
    /// features. Returns `false` if there is no solution.
    pub fn learn_backbone(&mut self, variables: usize) -> bool {
        let mut random = crate::support::seed::random(0);
        let mut unseen = LiteralSet::full(2 * variables);
        while unseen.any() && !self.propagator.is_contradictory() {
            let mut sought: Vec<Lit> = unseen.ones().collect();
            sought.retain(|&literal| !self.propagator.root().has(!literal));
            // Literals far apart tend to be unrelated, so that one solution shows many others.
            let sought: Vec<Lit> = sought.iter().copied().step_by(sought.len().div_ceil(LANES).max(1)).collect();
            if sought.is_empty() {
                break;
            }
            let rows = sought.iter().map(|&literal| self.assignment(&[literal]));
            let mut batch = Matrix::from_rows(2 * self.cnf.variables(), rows);
            let found = [self.complete_batch(&mut batch, |_| rand::Rng::next_u64(&mut random))];
            for (lane, &literal) in sought.iter().enumerate() {
                match found.has(lane) {
                    true => _ = unseen.subtract(&batch[lane]),
                    false => self.learn_conflict(&[literal]),
                }
            }
        }
        !self.propagator.is_contradictory()
    }

    fn backend(&mut self) -> &mut Backend {
        self.backend.get_or_insert_with(|| Backend::new(self.cnf))
    }
}
