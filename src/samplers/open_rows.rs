//! Many partial configurations that grow side by side.

use rand::Rng;
use rayon::prelude::*;

use super::incidence::Incidence;
use super::search::Interaction;
use crate::model::{Lit, LiteralSet, literals_to_row, row_to_literals};
use crate::solver::{LANES, Propagator, Solver, TRUSTING_ATTEMPTS, undo};
use crate::support::bits::{BitMatrix, Bits, Matrix, Row, RowSet, SetBuf};
use crate::support::seed;

/// Partial configurations, each closed under propagation.
///
/// Propagation accepts a few rows that no solution extends. [`complete`](Self::complete) finds
/// them, and trims them so that their interactions can be placed again. Where such rows would be many,
/// each row carries a solution along instead, and takes only what that can be moved to.
pub(super) struct OpenRows<'a> {
    pub solver: Solver<'a>,
    /// Each row as a set of literals.
    table: Incidence,
    /// What the first rows started with.
    given: Matrix<LiteralSet>,
    /// The literals that were put into each row, as opposed to implied.
    choices: Vec<Vec<Lit>>,
    /// For each row a solution that has it, once propagation is no longer trusted.
    solutions: Option<BitMatrix>,
    /// How often some rows could not be completed.
    failures: usize,
    /// The interactions for which rows were opened.
    seeds: Vec<(usize, Interaction)>,
    /// The prefix that was last asked about, with its consequences unless they conflict.
    probed: Option<(Interaction, Option<SetBuf<LiteralSet>>)>,
    trail: Vec<Lit>,
}

impl<'a> OpenRows<'a> {
    /// Starts with the `given` rows, which are satisfiable sets of literals.
    pub fn new(solver: Solver<'a>, given: Matrix<LiteralSet>) -> Self {
        let table = Incidence::new(solver.propagator().close_all(&given));
        Self {
            solver,
            table,
            choices: vec![Vec::new(); given.height()],
            given,
            solutions: None,
            failures: 0,
            seeds: Vec::new(),
            probed: None,
            trail: Vec::new(),
        }
    }

    /// Call this before a pass over the interactions. Where propagation is too weak or has failed too
    /// often, it gives each row a solution, like [`complete`](Self::complete).
    pub fn prepare(&mut self, seed: u64, preferred: fn(u64) -> u64) {
        if self.failures >= TRUSTING_ATTEMPTS || (self.failures == 0 && self.solver.has_weak_propagation()) {
            while self.solutions.is_none() {
                self.solutions = self.complete(seed, preferred).map(|solutions| as_rows(&solutions));
            }
        }
    }

    pub fn table(&self) -> &Incidence {
        &self.table
    }

    /// Sets `rows` to those that hold the negation of none of `literals`.
    #[inline(always)]
    pub fn not_contradicting(&self, literals: &[Lit], rows: &mut SetBuf<RowSet>) {
        self.table.rows_with(&[], rows);
        for &literal in literals {
            rows.subtract(self.table.column(!literal));
        }
    }

    /// Puts `literals` into a row if they fit, and returns how many literals that added.
    #[inline]
    pub fn extend(&mut self, row: usize, literals: &[Lit]) -> Option<usize> {
        let trail = &mut self.trail;
        let held = self.choices[row].len();
        self.choices[row].extend(literals.iter().filter(|&&literal| !self.table.rows()[row].has(literal)));
        trail.clear();
        let solution = self.solutions.as_mut().map(|solutions| &mut solutions[row]);
        let fits = self.solver.admit(self.table.row_ahead_of_columns(row), solution, literals, trail);
        trail.iter().for_each(|&literal| self.table.add(row, literal));
        if !fits {
            self.choices[row].truncate(held);
        }
        fits.then_some(trail.len())
    }

    /// Records that a row failed to take a literal, and so implies its negation.
    pub fn refuse(&mut self, row: usize, literal: Lit) {
        let choices = self.choices[row].len();
        self.extend(row, &[!literal]);
        self.choices[row].truncate(choices);
    }

    /// Whether an empty row would take `literals`.
    pub fn allows(&mut self, literals: &[Lit]) -> bool {
        let (Some((&last, prefix)), propagator) = (literals.split_last(), self.solver.propagator()) else {
            return true;
        };
        if let Some(solutions) = &self.solutions {
            let has_all = |solution: &Row| literals.iter().all(|literal| literal.holds_in(solution));
            return solutions.rows().any(has_all) || self.solver.solve_near_latest(literals).is_some();
        }
        if self.probed.as_ref().is_none_or(|(known, _)| known[..] != *prefix) {
            let mut state = propagator.root().to_owned();
            let is_allowed = propagator.assume(&mut state, prefix, &mut self.trail);
            self.probed = Some((prefix.iter().copied().collect(), is_allowed.then_some(state)));
        }
        let Some((_, Some(state))) = &mut self.probed else { return false };
        self.trail.clear();
        let is_allowed = propagator.assume(state, &[last], &mut self.trail);
        undo(state, &mut self.trail, 0);
        is_allowed
    }

    /// Starts a row with `literals`, unless propagation shows that they are invalid.
    pub fn open(&mut self, literals: &[Lit]) -> Option<usize> {
        self.allows(literals).then(|| {
            let row = self.table.push(self.solver.propagator().root());
            self.choices.push(Vec::new());
            if let Some(solutions) = &mut self.solutions {
                solutions.push(self.solver.solve_near_latest(literals).expect("it was allowed"));
            }
            self.extend(row, literals);
            self.seeds.push((row, literals.iter().copied().collect()));
            row
        })
    }

    /// Rows and the interactions for which they were opened, as far as the `completed` rows prove them valid.
    pub fn seeds(&self, completed: &BitMatrix) -> Vec<(usize, Interaction)> {
        let is_valid = |(row, seed): &&(usize, Interaction)| seed.iter().all(|lit| lit.holds_in(&completed[*row]));
        self.seeds.iter().filter(is_valid).cloned().collect()
    }

    /// Keeps only the listed rows, in that order. None may have been given at the start.
    pub fn retain(&mut self, rows: &[usize]) {
        self.table = Incidence::new(self.table.rows().select_rows(rows.iter().copied()));
        self.solutions = self.solutions.take().map(|solutions| solutions.select_rows(rows.iter().copied()));
        self.seeds.clear();
        self.choices = rows.iter().map(|&row| std::mem::take(&mut self.choices[row])).collect();
    }

    /// A solution for each row, with open variables decided by `preferred` from a random word.
    /// If some rows have none, it trims them and returns `None`.
    pub fn complete(&mut self, seed: u64, preferred: fn(u64) -> u64) -> Option<Matrix<LiteralSet>> {
        let (cnf, rows) = (self.solver.cnf(), self.table.rows());
        if let Some(solutions) = &self.solutions {
            return Some(Matrix::from_rows(
                rows.width(),
                solutions.rows().map(|it| row_to_literals(it, cnf.variables())),
            ));
        }
        let propagator: &Propagator = self.solver.propagator();
        // The split must not depend on the thread count, because each part learns by itself.
        let part = (rows.height() / 8).next_multiple_of(LANES).max(4 * LANES);
        let complete_part = |first: usize| {
            let mut solver = Solver::with_propagator(cnf, propagator.clone());
            let mut random = seed::random(seed.wrapping_add(first as u64));
            let end = rows.height().min(first + part);
            let batches = (first..end).step_by(LANES).map(|first| {
                let mut batch = rows.select_rows((first..end).take(LANES));
                (solver.complete_batch(&mut batch, |_| preferred(random.next_u64())), batch)
            });
            batches.collect::<Vec<_>>()
        };
        let (completed, batches): (Vec<u64>, Vec<Matrix<LiteralSet>>) =
            (0..rows.height()).into_par_iter().step_by(part).flat_map_iter(complete_part).unzip();
        if completed.count() == rows.height() {
            return Some(Matrix::from_rows(rows.width(), batches.iter().flat_map(Matrix::rows)));
        }
        (0..rows.height()).filter(|&row| !completed.has(row)).for_each(|row| self.trim(row));
        // Where most rows fail, each round would teach too little.
        self.failures += if 2 * completed.count() < self.table.height() { TRUSTING_ATTEMPTS / 2 } else { 1 };
        None
    }

    /// Rebuilds a row from its choices, without those that the solver learns to refuse.
    fn trim(&mut self, row: usize) {
        self.probed = None;
        while !self.solver.complete(&mut self.table.rows()[row].to_owned(), |_| false) {
            self.table.clear_row(row);
            self.solver.propagator().root().ones().for_each(|literal| self.table.add(row, literal));
            let given = if row < self.given.height() { self.given[row].ones().collect() } else { Vec::new() };
            for choice in [given, std::mem::take(&mut self.choices[row])].concat() {
                self.extend(row, &[choice]);
            }
        }
    }

    /// Whether each row carries a solution along, because propagation is not trusted.
    pub fn carries_solutions(&self) -> bool {
        self.solutions.is_some()
    }
}

/// Complete sets of literals as rows with a bit per variable.
pub(super) fn as_rows(solutions: &Matrix<LiteralSet>) -> BitMatrix {
    BitMatrix::from_rows(solutions.width() / 2, solutions.rows().map(literals_to_row))
}
