//! Unit propagation on 64 assignments at once, one per bit of a word.

use rayon::prelude::*;

use super::Propagator;
use crate::model::{Lit, LiteralSet};
use crate::support::bits::{Matrix, transpose_block, words_for};

/// The number of assignments that [`Lanes`] holds.
pub(crate) const LANES: usize = 64;

impl Propagator {
    /// Each of `assignments` with all that it implies. None may lead to a conflict.
    pub fn close_all(&self, assignments: &Matrix<LiteralSet>) -> Matrix<LiteralSet> {
        let close = |first: usize| {
            let mut batch = assignments.select_rows((first..assignments.height()).take(LANES));
            Lanes::load(self, &batch).store(&mut batch);
            batch
        };
        let batches: Vec<Matrix<LiteralSet>> =
            (0..assignments.height()).into_par_iter().step_by(LANES).map(close).collect();
        Matrix::from_rows(assignments.width(), batches.iter().flat_map(Matrix::rows))
    }
}

/// Assignments side by side. A lane that meets a conflict is marked as failed and left behind.
pub(super) struct Lanes<'a> {
    propagator: &'a Propagator,
    /// For each literal, the lanes in which it is true.
    holds: Vec<u64>,
    /// For each literal, the lanes in which it is true but not yet propagated.
    pending: Vec<u64>,
    queue: Vec<Lit>,
    /// The lanes that are in use and have not failed.
    alive: u64,
}

impl<'a> Lanes<'a> {
    /// Loads and propagates up to [`LANES`] assignments.
    pub fn load(propagator: &'a Propagator, assignments: &Matrix<LiteralSet>) -> Self {
        let words = words_for(2 * propagator.variables());
        let mut lanes = Self {
            propagator,
            holds: vec![0; 64 * words],
            pending: vec![0; 64 * words],
            queue: Vec::new(),
            alive: u64::MAX >> (LANES - assignments.height()),
        };
        for (word, root) in propagator.root().iter().enumerate() {
            let mut block = [0; LANES];
            for (slot, assignment) in block.iter_mut().zip(assignments.rows()) {
                *slot = assignment[word] | root;
            }
            transpose_block(&mut block);
            for (offset, holding) in block.into_iter().enumerate() {
                lanes.assign(Lit::from_index(64 * word + offset), holding);
            }
        }
        lanes.propagate();
        lanes
    }

    /// Where `variable` is still open, selects it in the lanes of `selected` and deselects it in
    /// the others.
    #[inline]
    pub fn decide(&mut self, variable: usize, selected: impl FnOnce() -> u64) {
        let literal = Lit::new(variable, true);
        let open = self.alive & !(self.holds[literal.index()] | self.holds[(!literal).index()]);
        if open != 0 {
            let selected = selected();
            self.assign(literal, open & selected);
            self.assign(!literal, open & !selected);
            self.propagate();
        }
    }

    /// The lanes that have not failed.
    pub fn alive(&self) -> u64 {
        self.alive
    }

    /// Writes back the lanes that did not fail, and returns them.
    pub fn store(self, assignments: &mut Matrix<LiteralSet>) -> u64 {
        for (word, &block) in self.holds.as_chunks().0.iter().enumerate() {
            let mut block = block;
            transpose_block(&mut block);
            for lane in crate::support::bits::ones_in(self.alive) {
                assignments[lane][word] = block[lane];
            }
        }
        self.alive
    }

    #[inline(always)]
    fn assign(&mut self, literal: Lit, lanes: u64) {
        let new = lanes & self.alive & !self.holds[literal.index()];
        if new != 0 {
            self.alive &= !(new & self.holds[(!literal).index()]);
            self.holds[literal.index()] |= new;
            if self.pending[literal.index()] == 0 {
                self.queue.push(literal);
            }
            self.pending[literal.index()] |= new;
        }
    }

    fn propagate(&mut self) {
        let propagator = self.propagator;
        let mut next = 0;
        while let Some(&literal) = self.queue.get(next) {
            next += 1;
            let new = std::mem::take(&mut self.pending[literal.index()]);
            propagator.implied_by(literal).iter().for_each(|&implied| self.assign(implied, new));
            for occurrence in propagator.clauses_against(literal) {
                let [a, b] = occurrence.others;
                let satisfied = self.holds[a.index()] | self.holds[b.index()];
                let at_risk = new & !satisfied & (self.holds[(!a).index()] | self.holds[(!b).index()]);
                if at_risk != 0 {
                    self.visit(propagator.clause(occurrence), at_risk);
                }
            }
        }
        self.queue.clear();
    }

    fn visit(&mut self, clause: &[Lit], mut at_risk: u64) {
        let mut one_left = 0;
        for &literal in clause {
            let possible = !self.holds[(!literal).index()];
            at_risk &= !(self.holds[literal.index()] | one_left & possible);
            one_left |= possible;
            if at_risk == 0 {
                return;
            }
        }
        self.alive &= !(at_risk & !one_left);
        for &literal in clause {
            self.assign(literal, at_risk & !self.holds[(!literal).index()]);
        }
    }
}
