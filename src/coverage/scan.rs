//! Counting interactions without listing them.
//!
//! For each prefix of t − 1 literals, the rows that have the prefix show which last literals are
//! covered. Only the others need a decision on whether they are valid.

use rand::RngExt;

use super::Demand;
use crate::bits::{self, BitMatrix, Bits, Incidence, vectorized};
use crate::model::{Lit, literals_in};
use crate::seed::{self, Random};
use crate::solver::{Compatibility, Solver, rule_out, undo};

/// Solutions are kept to vouch for later interactions until they are this many.
const MAX_WITNESSES: usize = 8192;

/// What a scan has found so far.
#[derive(Default)]
pub(super) struct Tally {
    pub covered: u64,
    pub uncovered: u64,
    /// The first of the valid interactions that are not covered.
    pub examples: Vec<Vec<Lit>>,
}

/// One thread's scan of a sample.
pub(super) struct Scan<'a> {
    /// The valid rows, as sets of literals.
    sample: &'a Incidence,
    compatibility: &'a Compatibility,
    strength: usize,
    /// Without a solver, only what is covered is counted.
    solver: Option<Solver<'a>>,
    wanted_examples: usize,
    witnesses: Incidence,
    random: Random,
    prefix: Vec<Lit>,
    /// Row `i` holds the literals that may follow the first `i` of the prefix.
    candidates: BitMatrix,
    within: Vec<u64>,
    state: Vec<u64>,
    trail: Vec<Lit>,
    pub tally: Tally,
}

impl<'a> Scan<'a> {
    pub fn new(
        sample: &'a Incidence,
        compatibility: &'a Compatibility,
        demand: &Demand,
        solver: Option<Solver<'a>>,
        wanted_examples: usize,
    ) -> Self {
        let width = sample.rows().width();
        let mut candidates = BitMatrix::new(demand.strength, width);
        candidates[0].unite(&demand.literals(width));
        candidates[0].intersect(compatibility.possible());
        Self {
            sample,
            compatibility,
            strength: demand.strength,
            solver,
            wanted_examples,
            witnesses: Incidence::new(BitMatrix::new(0, width)),
            random: seed::random(0),
            prefix: Vec::new(),
            candidates,
            within: Vec::new(),
            state: Vec::new(),
            trail: Vec::new(),
            tally: Tally::default(),
        }
    }

    /// Scans the interactions that extend the prefix by `next` and literals of lower variables.
    pub fn extend(&mut self, next: Lit) {
        let depth = self.prefix.len();
        if !self.candidates[depth].has(next.index()) {
            return;
        }
        let (before, after) = self.candidates.row_and_next(depth);
        after.copy_from_slice(before);
        after.intersect(self.compatibility.partners(next));
        after.keep_below(2 * next.variable());
        self.prefix.push(next);
        if self.prefix.len() + 1 == self.strength {
            self.finish_prefix();
        } else {
            (0..2 * next.variable()).for_each(|index| self.extend(Lit::from_index(index)));
        }
        self.prefix.pop();
    }

    /// Scans the interactions that are the prefix and one more literal.
    pub fn finish_prefix(&mut self) {
        let depth = self.prefix.len();
        let undecided = vectorized(
            #[inline(always)]
            || {
                let lasts = &mut self.candidates[depth];
                let all = lasts.count();
                self.sample.rows_with(self.prefix.iter().map(|lit| lit.index()), &mut self.within);
                let left = if self.sample.strike(&self.within, lasts) { lasts.count() } else { 0 };
                self.tally.covered += (all - left) as u64;
                left > 0
            },
        );
        if undecided && self.solver.is_some() {
            self.keep_valid_lasts();
            let lasts = &self.candidates[depth];
            self.tally.uncovered += lasts.count() as u64;
            let room = self.wanted_examples - self.tally.examples.len();
            let interaction = |last| self.prefix.iter().copied().chain([last]).collect();
            self.tally.examples.extend(literals_in(lasts).take(room).map(interaction));
        }
    }

    /// Takes out the last literals that no solution has together with the prefix.
    fn keep_valid_lasts(&mut self) {
        let Some(solver) = &mut self.solver else { return };
        let lasts = &mut self.candidates[self.prefix.len()];
        self.state.clear();
        self.state.extend_from_slice(solver.propagator().root());
        self.trail.clear();
        if !solver.propagator().assume(&mut self.state, &self.prefix, &mut self.trail) {
            return lasts.fill(0);
        }
        rule_out(lasts, &self.state);
        let mut unproven = lasts.to_vec();
        vectorized(
            #[inline(always)]
            || {
                self.witnesses.rows_with(self.prefix.iter().map(|lit| lit.index()), &mut self.within);
                self.witnesses.strike(&self.within, &mut unproven);
            },
        );

        while let Some(last) = bits::first(&unproven).map(Lit::from_index) {
            unproven.discard(last.index());
            self.trail.clear();
            let mut witness = None;
            if solver.propagator().assume(&mut self.state, &[last], &mut self.trail) {
                undo(&mut self.state, &mut self.trail, 0);
                let mut assignment = solver.assignment(&[&self.prefix[..], &[last]].concat());
                // Lean towards the other unproven literals, so that one solution proves many.
                let wanted = |literal: Lit| literal.index() < 64 * unproven.len() && unproven.has(literal.index());
                let lean = |variable| match [true, false].map(|value| wanted(Lit::new(variable, value))) {
                    [selected, deselected] if selected != deselected => selected,
                    _ => self.random.random(),
                };
                witness = solver.complete(&mut assignment, lean).then_some(assignment);
            }
            match witness {
                Some(witness) => {
                    unproven.subtract(&witness);
                    if self.witnesses.height() < MAX_WITNESSES {
                        self.witnesses.push(&witness);
                    }
                }
                None => lasts.discard(last.index()),
            }
        }
    }
}
