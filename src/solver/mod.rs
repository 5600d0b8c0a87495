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
mod nearby;
mod propagator;
mod tuning;

pub(crate) use backend::Backend;
use cdcl::{Answer, Cdcl};
pub(crate) use compatibility::Compatibility;
pub(crate) use elimination::simplify;
pub(crate) use exclusion::Exclusion;
pub(crate) use explain::{Conflict, conflict, unsatisfiable};
pub(crate) use lanes::LANES;
use lanes::Lanes;
use nearby::Fit;
pub(crate) use propagator::{Propagator, undo};
pub(crate) use tuning::TRUSTING_ATTEMPTS;

use rand::Rng;

use crate::model::{Cnf, Lit, LiteralSet, literals_to_row, row_to_literals};
use crate::support::bits::{Bits, Matrix, Row, SetBuf};
use crate::support::seed;

/// Completes assignments. What it learns at a dead end goes to its propagator, so that a choice
/// which failed once is refused at once the next time.
pub(crate) struct Solver<'a> {
    cnf: &'a Cnf,
    propagator: Propagator,
    cdcl: Cdcl,
    /// How often it has tried to decide all variables in a fixed order, and how often that was too slow.
    attempts: usize,
    give_ups: usize,
    /// The solution that was last found, from which the search for the next can start.
    latest: Option<SetBuf<Row>>,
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
        self.latest = solution.map(Row::to_owned).or(self.latest.take());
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
        let Some(mut solution) = self.solve_near_latest(&given).map(Row::to_owned) else {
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

    /// Any solution with all of `literals`, if one exists. It is fast where they differ little from the last.
    pub fn solve_near_latest(&mut self, literals: &[Lit]) -> Option<&Row> {
        if self.propagator.is_contradictory() {
            return None;
        }
        let mut solution = self.latest.take().or_else(|| Some(literals_to_row(&self.solve_afresh(&[])?)))?;
        let fit = self.extend(&mut self.propagator.root().to_owned(), &mut solution, literals, &mut Vec::new());
        self.latest = Some(solution);
        if fit == Fit::Unknown {
            let solution = self.solve_afresh(literals)?;
            self.flips = solution.ones().collect();
            self.latest = Some(literals_to_row(&solution));
        }
        self.latest.as_deref().filter(|_| fit != Fit::No)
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

    /// Whether propagation misses so many conflicts that a row which it accepts is likely to have no
    /// solution, even with what a few searches teach it.
    pub fn has_weak_propagation(&self) -> bool {
        let mut random = seed::random(0);
        if self.propagation_suffices(&mut random) {
            return false;
        }
        let mut trial = Self::with_propagator(self.cnf, self.propagator.clone());
        let mut search = |_| trial.try_complete(&mut self.assignment(&[]), |_| random.next_u64() & 1 == 1).is_some();
        !((0..tuning::TRIAL_SEARCHES).all(&mut search) && trial.propagation_suffices(&mut random))
    }

    fn propagation_suffices(&self, random: &mut seed::Random) -> bool {
        let mut lanes = Lanes::load(&self.propagator, &Matrix::new(LANES, 2 * self.cnf.variables()));
        self.order.iter().for_each(|&variable| lanes.decide(variable, || random.next_u64()));
        lanes.alive().count_ones() * tuning::WEAK_PROPAGATION >= LANES as u32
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
    pub fn learn_backbone(&mut self, variables: impl Iterator<Item = usize>) -> bool {
        let Some(mut solution) = self.solve_near_latest(&[]).map(Row::to_owned) else { return false };
        let mut seen = row_to_literals(&solution, self.cnf.variables());
        // Literals mostly fit those before them, and then share the propagation of what all depend on.
        let mut state = self.propagator.root().to_owned();
        for literal in variables.flat_map(Lit::both) {
            if seen.has(literal) || self.propagator.root().has(!literal) {
                continue;
            }
            if self.extend(&mut state, &mut solution, &[literal], &mut Vec::new()) != Fit::Yes {
                let Some(found) = self.solve_near_latest(&[literal]) else {
                    self.learn_conflict(&[literal]);
                    continue;
                };
                solution.assign(found);
                state.copy_from_slice(self.propagator.root());
            }
            self.flips.iter().chain([&literal]).for_each(|&flip| seen.add(flip));
        }
        true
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
