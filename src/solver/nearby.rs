//! Solutions near a known one, at a cost that follows the difference and not the size of the formula.
//!
//! An open variable counts as having its value in the known solution. So only the clauses that lose
//! a literal of that solution can be broken, and only their variables need a decision.

use super::cdcl::Answer;
use super::tuning::{LONGEST_KEPT_LEMMA, NEARBY_PATIENCE};
use super::{Propagator, Solver, undo};
use crate::model::{Lit, LiteralSet, literals_to_row, row_to_literals};
use crate::support::bits::{Bits, Row, SetBuf};

/// Whether an assignment could take more literals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Yes,
    No,
    /// The search gave up.
    Unknown,
}

/// The solution that was last found, from which the search for the next can start.
pub(super) struct Latest {
    solution: SetBuf<Row>,
    /// All but the last literal of the last question, if the solution has them.
    prefix: Option<Vec<Lit>>,
    /// What those are known to imply.
    implied: SetBuf<LiteralSet>,
}

impl Latest {
    pub fn new(solution: SetBuf<Row>) -> Self {
        Self { solution, prefix: None, implied: SetBuf::default() }
    }
}

impl Solver<'_> {
    /// Any solution with all of `literals`, if one exists. It is fast where they differ little from the
    /// last solution, and fastest where only the last literal differs from the last question.
    pub fn solve_near_latest(&mut self, literals: &[Lit]) -> Option<&Row> {
        match literals.split_last() {
            Some((&last, prefix)) => self.solve_near(prefix, Some(last)),
            None => self.solve_near(&[], None),
        }
    }

    /// The same. If the `prefix` alone has no solution, the search leaves a [`refutation`](Self::refutation).
    pub(super) fn solve_near(&mut self, prefix: &[Lit], last: Option<Lit>) -> Option<&Row> {
        let mut latest = match self.latest.take() {
            Some(latest) => latest,
            None => Latest::new(literals_to_row(&self.solve_afresh(&[])?)),
        };
        let fit = self.move_latest(&mut latest, prefix, last);
        self.latest = Some(latest);
        if fit == Fit::Unknown {
            let solution = self.solve_afresh(&[prefix, last.as_slice()].concat())?;
            self.flips = solution.ones().collect();
            self.latest = Some(Latest::new(literals_to_row(&solution)));
        }
        self.latest.as_ref().filter(|_| fit != Fit::No).map(|latest| &*latest.solution)
    }

    fn move_latest(&mut self, latest: &mut Latest, prefix: &[Lit], last: Option<Lit>) -> Fit {
        while !self.propagator.is_contradictory() {
            if latest.prefix.as_deref() != Some(prefix) {
                latest.implied.assign(self.propagator.root());
                let fit = self.extend(&mut latest.implied, &mut latest.solution, prefix, &mut Vec::new());
                latest.prefix = (fit == Fit::Yes).then(|| prefix.to_vec());
                if fit != Fit::Yes {
                    return fit;
                }
            }
            let Some(last) = last else { return Fit::Yes };
            // As a decision, its conflicts rule out their cause, and with that all other literals that imply it.
            self.cdcl.assume(&mut latest.implied, []);
            let answer = self.search_near(&mut latest.implied, &latest.solution, Some(last));
            let fits = answer == Answer::Satisfiable && latest.implied.has(last);
            if fits {
                self.flip_to_trail(&mut latest.solution);
            }
            let implied = if answer == Answer::Satisfiable { self.cdcl.implied() } else { 0 };
            undo(&mut latest.implied, &mut self.cdcl.trail, implied);
            match answer {
                Answer::Restart => latest.prefix = None,
                Answer::Unknown => return Fit::Unknown,
                Answer::Satisfiable | Answer::Unsatisfiable => return if fits { Fit::Yes } else { Fit::No },
            }
        }
        Fit::No
    }

    #[inline]
    fn flip_to_trail(&mut self, solution: &mut Row) {
        self.flips.clear();
        self.flips.extend(self.cdcl.trail.iter().filter(|literal| !literal.holds_in(&*solution)));
        self.flips.iter().for_each(|literal| solution.toggle(literal.variable()));
    }

    fn solve_afresh(&mut self, literals: &[Lit]) -> Option<SetBuf<LiteralSet>> {
        let mut assignment = self.assignment(literals);
        if let Some(is_solved) = self.try_complete(&mut assignment, |_| false) {
            return is_solved.then_some(assignment);
        }
        match self.backend().solve(literals) {
            Ok(solution) => Some(self.assignment(&solution)),
            Err(core) => {
                self.learn_conflict(&core);
                None
            }
        }
    }

    /// Adds `literals` and what they imply to an `assignment`, and moves a `solution` that has the
    /// assignment so that it has them too. It appends what is new to `trail`. Unless they fit, it changes nothing.
    #[inline]
    pub(super) fn extend(
        &mut self,
        assignment: &mut LiteralSet,
        solution: &mut Row,
        literals: &[Lit],
        trail: &mut Vec<Lit>,
    ) -> Fit {
        if !self.cdcl.assume(assignment, literals.iter().copied()) {
            return Fit::No;
        }
        // A conflict that propagation finds has nothing to teach it.
        let answer = match self.propagator.propagate(assignment, &mut self.cdcl.trail, 0) {
            Ok(()) => self.search_near(assignment, solution, None),
            Err(_) => Answer::Unsatisfiable,
        };
        if answer == Answer::Satisfiable {
            self.flip_to_trail(solution);
        }
        let implied = if answer == Answer::Satisfiable { self.cdcl.implied() } else { 0 };
        undo(assignment, &mut self.cdcl.trail, implied);
        trail.extend(&self.cdcl.trail);
        match answer {
            Answer::Satisfiable => Fit::Yes,
            Answer::Unsatisfiable => Fit::No,
            Answer::Restart if self.propagator.is_contradictory() => Fit::No,
            Answer::Unknown => Fit::Unknown,
            Answer::Restart => self.extend_with_root(assignment, solution, literals, trail),
        }
    }

    /// Puts `literals` into a growing row if they fit. With a `solution` that has the row, it stays
    /// satisfiable; without one, propagation decides. An empty row refuses only what is invalid.
    #[inline]
    pub fn admit(
        &mut self,
        row: &mut LiteralSet,
        solution: Option<&mut Row>,
        literals: &[Lit],
        trail: &mut Vec<Lit>,
    ) -> bool {
        let Some(solution) = solution else { return self.propagator.assume(row, literals, trail) };
        let fit = self.extend(row, solution, literals, trail);
        if fit != Fit::Unknown {
            return fit == Fit::Yes;
        }
        if row.is_subset(self.propagator.root()) {
            return self.solve_near_latest(literals).map(|found| solution.copy_from_slice(found)).is_some()
                && self.extend(row, solution, literals, trail) == Fit::Yes;
        }
        // Whatever is offered next would be as hard, so the row is closed.
        let rest: Vec<Lit> = row_to_literals(solution, self.cnf.variables()).ones().collect();
        self.extend(row, solution, &rest, trail);
        false
    }

    /// Like [`extend`](Self::extend), for an assignment that may lack a part of the root.
    #[cold]
    fn extend_with_root(
        &mut self,
        assignment: &mut LiteralSet,
        solution: &mut Row,
        literals: &[Lit],
        trail: &mut Vec<Lit>,
    ) -> Fit {
        let mut missing = self.propagator.root().to_owned();
        missing.subtract(assignment);
        self.extend(assignment, solution, &missing.ones().chain(literals.iter().copied()).collect::<Vec<_>>(), trail)
    }

    /// Decides `first`, and then mends what is broken. It also ends once `first` is ruled out.
    #[inline]
    fn search_near(&mut self, state: &mut LiteralSet, solution: &Row, first: Option<Lit>) -> Answer {
        let (mark, known, propagated) = (self.propagator.mark(), self.cdcl.learned.len(), self.cdcl.trail.len());
        let decide = |propagator: &Propagator, state: &LiteralSet, trail: &[Lit], cursor: &mut usize| {
            if let Some(first) = first.filter(|&first| !state.has(first)) {
                return Some(first).filter(|&first| !state.has(!first));
            }
            while let Some(&literal) = trail.get(*cursor) {
                if !literal.holds_in(solution)
                    && let Some(mending) = mend(propagator, state, solution, literal)
                {
                    return Some(mending);
                }
                *cursor += 1;
            }
            None
        };
        let answer = self.cdcl.run(&mut self.propagator, state, propagated, NEARBY_PATIENCE, decide);
        if self.cdcl.learned.len() > known {
            self.propagator.forget_since(mark);
            for lemma in self.cdcl.learned[known..].iter().filter(|it| (3..=LONGEST_KEPT_LEMMA).contains(&it.len())) {
                self.propagator.add_clause(&mut lemma.clone());
            }
            match answer {
                Answer::Unknown => self.cdcl.learned.truncate(known),
                Answer::Unsatisfiable => self.refutation = self.cdcl.learned.last().cloned(),
                Answer::Satisfiable | Answer::Restart => {}
            }
            self.drop_unwanted_lemmas();
        }
        answer
    }
}

/// An open literal of a clause that `flipped` has broken, if there is one.
#[inline(always)]
fn mend(propagator: &Propagator, state: &LiteralSet, solution: &Row, flipped: Lit) -> Option<Lit> {
    let holds = |&literal: &Lit| state.has(literal) | (literal.holds_in(solution) & !state.has(!literal));
    let occurrences = propagator.clauses_against(flipped).iter().filter(|it| !it.others.iter().any(holds));
    let broken = occurrences.map(|it| propagator.clause(it)).find(|clause| !clause.iter().any(holds))?;
    let open = broken.iter().copied().filter(|&literal| !state.has(!literal));
    // The literal that few clauses mind breaks the least in its turn.
    let harm = |&literal: &Lit| propagator.implied_by(literal).len() + propagator.clauses_against(literal).len();
    Some(open.min_by_key(harm).expect("propagation has found every clause without an open literal"))
}
