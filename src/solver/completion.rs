//! Completing an assignment with the values that the caller prefers.

use super::cdcl::Answer;
use super::lanes::Lanes;
use super::{Latest, Propagator, Solver, tuning};
use crate::model::{Lit, LiteralSet};
use crate::support::bits::{Bits, Matrix, Row};

impl Solver<'_> {
    /// Extends an assignment to a solution, giving each open variable its `preferred` value where
    /// it can. If there is no solution, it returns `false` and leaves the assignment as it was.
    pub fn complete(&mut self, assignment: &mut LiteralSet, mut preferred: impl FnMut(usize) -> bool) -> bool {
        self.try_complete(assignment, &mut preferred)
            .unwrap_or_else(|| self.complete_step_by_step(assignment, preferred))
    }

    /// Like [`complete`](Self::complete), but `None` if the formula is too hard for a short search.
    pub fn try_complete(
        &mut self,
        assignment: &mut LiteralSet,
        mut preferred: impl FnMut(usize) -> bool,
    ) -> Option<bool> {
        while self.give_ups <= tuning::tolerated_give_ups(self.attempts) {
            self.attempts += 1;
            match self.complete_in_order(assignment, &mut preferred) {
                Answer::Satisfiable => return Some(true),
                Answer::Unsatisfiable => return Some(false),
                Answer::Restart => {}
                Answer::Unknown => {
                    self.give_ups += 1;
                    break;
                }
            }
        }
        None
    }

    /// Like [`complete`](Self::complete), and faster on a hard formula if a `solution` with the assignment is known.
    pub fn complete_from(
        &mut self,
        assignment: &mut LiteralSet,
        solution: Option<&Row>,
        preferred: impl FnMut(usize) -> bool,
    ) -> bool {
        self.latest = solution.map(Row::to_owned).map(Latest::new).or(self.latest.take());
        self.complete(assignment, preferred)
    }

    /// Decides all variables, and backjumps at a conflict. That is fastest where conflicts are rare.
    fn complete_in_order(&mut self, assignment: &mut LiteralSet, mut preferred: impl FnMut(usize) -> bool) -> Answer {
        let (mut state, mark, known) =
            (self.propagator.root().to_owned(), self.propagator.mark(), self.cdcl.learned.len());
        if self.propagator.is_contradictory() || !self.cdcl.assume(&mut state, assignment.ones()) {
            return Answer::Unsatisfiable;
        }
        let decide = |_: &Propagator, state: &LiteralSet, _: &[Lit], cursor: &mut usize| {
            *cursor += self.order[*cursor..].iter().take_while(|&&variable| state.assigns(variable)).count();
            self.order.get(*cursor).map(|&variable| Lit::new(variable, preferred(variable)))
        };
        let patience = tuning::full_patience(self.cnf.variables());
        let answer = self.cdcl.run(&mut self.propagator, &mut state, 0, patience, decide);
        match answer {
            Answer::Satisfiable => assignment.copy_from_slice(&state),
            Answer::Unknown => {
                self.propagator.forget_since(mark);
                self.cdcl.learned.truncate(known);
            }
            Answer::Unsatisfiable | Answer::Restart => {}
        }
        self.drop_unwanted_lemmas();
        answer
    }

    /// Finds any solution, and moves it to one preferred value after another. No conflict undoes a step.
    fn complete_step_by_step(&mut self, assignment: &mut LiteralSet, mut preferred: impl FnMut(usize) -> bool) -> bool {
        let given: Vec<Lit> = assignment.ones().collect();
        self.refutation = None;
        let Some(mut solution) = self.solve_near(&given, None).map(Row::to_owned) else {
            // However long it is, callers count on propagation to refuse the assignment from now on.
            self.refutation.take().into_iter().for_each(|mut clause| self.propagator.add_clause(&mut clause));
            return false;
        };
        let (mut state, mut trail) = (self.propagator.root().to_owned(), Vec::new());
        self.extend(&mut state, &mut solution, &given, &mut trail);
        for place in 0..self.order.len() {
            let variable = self.order[place];
            if !state.assigns(variable) {
                let wish = Lit::new(variable, preferred(variable));
                if !self.admit(&mut state, Some(&mut solution), &[wish], &mut trail) {
                    self.extend(&mut state, &mut solution, &[!wish], &mut trail);
                }
            }
        }
        assignment.copy_from_slice(&state);
        true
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
}
