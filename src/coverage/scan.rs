//! Counting interactions without listing them.
//!
//! For each prefix of t − 1 literals, the rows that have the prefix show which last literals are
//! covered. Only the others need a decision on whether they are valid.

use rand::Rng;

use super::Demand;
use crate::model::{Lit, literals_in};
use crate::solver::{Compatibility, LANES, Parts, Propagator, Solver, rule_out, undo};
use crate::support::bits::{self, BitMatrix, Bits, Incidence, vectorized};
use crate::support::seed::{self, Random};

/// Solutions are kept to vouch for later interactions until they are this many.
const MAX_WITNESSES: usize = 8192;

/// From so many unproven literals on, seeking a batch of solutions is faster.
const WORTH_LANES: usize = 6;

/// What a scan looks for.
#[derive(Clone, Copy)]
pub(super) struct Survey<'a> {
    /// Valid rows, as sets of literals.
    pub rows: &'a Incidence,
    /// Rows that need be neither complete nor valid. Each valid interaction is credited to the first
    /// of them that has it, which takes a solver.
    pub products: Option<&'a Incidence>,
    pub demand: &'a Demand,
    /// The literals of which interactions consist.
    pub values: &'a [u64],
    /// The demand's strength, or the number of its factors if that is lower.
    pub strength: usize,
    /// So many uncovered interactions are named.
    pub examples: usize,
}

/// What a model says of two literals at a time.
#[derive(Debug)]
pub(super) struct Pairs {
    pub compatibility: Compatibility,
    pub parts: Parts,
    /// Knows every core and dead feature, and what probing the pairs has taught it.
    pub propagator: Propagator,
}

/// What a scan has found so far.
pub(super) struct Tally {
    pub covered: u64,
    pub uncovered: u64,
    /// The first of the valid interactions that are not covered.
    pub examples: Vec<Vec<Lit>>,
    /// For each product, the valid interactions that no product before it has.
    pub firsts: Vec<u64>,
}

impl Tally {
    pub fn of(survey: Survey) -> Self {
        let firsts = vec![0; survey.products.map_or(0, Incidence::height)];
        Self { covered: 0, uncovered: 0, examples: Vec::new(), firsts }
    }
}

/// One thread's scan of a sample.
pub(super) struct Scan<'a> {
    survey: Survey<'a>,
    pairs: &'a Pairs,
    /// Without a solver, only what is covered is counted.
    solver: Option<Solver<'a>>,
    witnesses: Incidence,
    random: Random,
    prefix: Vec<Lit>,
    /// Row `i` holds the literals that may follow the first `i` of the prefix.
    candidates: BitMatrix,
    /// The valid last literals of the prefix, where products are credited.
    valid_lasts: Vec<u64>,
    within: Vec<u64>,
    state: Vec<u64>,
    trail: Vec<Lit>,
    pub tally: Tally,
}

impl<'a> Scan<'a> {
    pub fn new(survey: Survey<'a>, pairs: &'a Pairs, solver: Option<Solver<'a>>) -> Self {
        let width = survey.rows.rows().width();
        let mut candidates = BitMatrix::new(survey.strength, width);
        candidates[0].unite(&survey.demand.literals(width));
        candidates[0].intersect(survey.values);
        candidates[0].intersect(pairs.compatibility.possible());
        Self {
            survey,
            pairs,
            solver,
            witnesses: Incidence::new(BitMatrix::new(0, width)),
            random: seed::random(0),
            prefix: Vec::new(),
            candidates,
            valid_lasts: bits::empty(width),
            within: Vec::new(),
            state: Vec::new(),
            trail: Vec::new(),
            tally: Tally::of(survey),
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
        after.intersect(self.pairs.compatibility.partners(next));
        after.keep_below(2 * next.variable());
        self.prefix.push(next);
        if self.prefix.len() + 1 == self.survey.strength {
            self.finish_prefix();
        } else {
            (0..2 * next.variable()).for_each(|index| self.extend(Lit::from_index(index)));
        }
        self.prefix.pop();
    }

    /// Scans the interactions that are the prefix and one more literal.
    pub fn finish_prefix(&mut self) {
        let depth = self.prefix.len();
        if self.survey.products.is_some() {
            self.valid_lasts.copy_from_slice(&self.candidates[depth]);
        }
        let undecided = vectorized(
            #[inline(always)]
            || {
                let lasts = &mut self.candidates[depth];
                let all = lasts.count();
                self.survey.rows.rows_with(self.prefix.iter().map(|lit| lit.index()), &mut self.within);
                let left = if self.survey.rows.strike(&self.within, lasts) { lasts.count() } else { 0 };
                self.tally.covered += (all - left) as u64;
                left > 0
            },
        );
        if undecided && self.solver.is_some() {
            self.valid_lasts.subtract(&self.candidates[depth]);
            self.keep_valid_lasts();
            let lasts = &self.candidates[depth];
            self.valid_lasts.unite(lasts);
            self.tally.uncovered += lasts.count() as u64;
            let room = self.survey.examples - self.tally.examples.len();
            let interaction = |last| self.prefix.iter().copied().chain([last]).collect();
            self.tally.examples.extend(literals_in(lasts).take(room).map(interaction));
        }
        if let Some(products) = self.survey.products {
            self.credit(products);
        }
    }

    /// Credits each valid interaction of the prefix to the first product that has it.
    fn credit(&mut self, products: &Incidence) {
        vectorized(
            #[inline(always)]
            || {
                let Some(end) = self.valid_lasts.iter().rposition(|&word| word != 0) else { return };
                let lasts = &mut self.valid_lasts[..=end];
                products.rows_with(self.prefix.iter().map(|lit| lit.index()), &mut self.within);
                for product in self.within.ones() {
                    let literals = &products.rows()[product];
                    let new = lasts.count_common(literals);
                    self.tally.firsts[product] += new as u64;
                    if new > 0 && !lasts.subtract(literals) {
                        break;
                    }
                }
            },
        );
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
        // A literal that some solution has fits any valid prefix from other parts of the model.
        let mut unproven = bits::empty(64 * lasts.len());
        self.pairs.parts.beside(&self.prefix, &mut unproven);
        unproven.intersect(lasts);
        let mut is_prefix_proven = self.prefix.len() < 2 || self.within.any();
        vectorized(
            #[inline(always)]
            || {
                self.witnesses.rows_with(self.prefix.iter().map(|lit| lit.index()), &mut self.within);
                self.witnesses.strike(&self.within, &mut unproven);
            },
        );
        is_prefix_proven |= self.within.any();
        for round in 0.. {
            // The first solution proves many literals. Those that are left mostly exclude each other.
            let wanted = if round == 0 || unproven.count() < WORTH_LANES { 1 } else { LANES };
            let mut tried = Vec::new();
            while tried.len() < wanted
                && let Some(last) = bits::first(&unproven).map(Lit::from_index)
            {
                unproven.discard(last.index());
                self.trail.clear();
                if solver.propagator().assume(&mut self.state, &[last], &mut self.trail) {
                    undo(&mut self.state, &mut self.trail, 0);
                    tried.push(last);
                } else {
                    lasts.discard(last.index());
                }
            }
            if tried.is_empty() {
                break;
            }
            let assignments = tried.iter().map(|&last| solver.assignment(&[&self.prefix[..], &[last]].concat()));
            let mut solutions = BitMatrix::from_rows(2 * solver.cnf().variables(), assignments);
            // Lean towards the other unproven literals, so that one solution proves many.
            let is_sought = |literal: Lit| literal.index() < 64 * unproven.len() && unproven.has(literal.index());
            let mut lean = |variable| match [true, false].map(|value| is_sought(Lit::new(variable, value))) {
                [true, false] => u64::MAX,
                [false, true] => 0,
                _ => self.random.next_u64(),
            };
            let solved = match tried.len() {
                1 => u64::from(solver.complete(&mut solutions[0], |variable| lean(variable) & 1 == 1)),
                _ => solver.complete_batch(&mut solutions, lean),
            };
            for (lane, (last, solution)) in tried.iter().zip(solutions.rows()).enumerate() {
                if ![solved].has(lane) {
                    lasts.discard(last.index());
                    continue;
                }
                is_prefix_proven = true;
                unproven.subtract(solution);
                keep(&mut self.witnesses, solution);
            }
        }
        if !is_prefix_proven && lasts.any() {
            match solver.solve(&self.prefix) {
                Some(solution) => keep(&mut self.witnesses, &solution),
                None => lasts.fill(0),
            }
        }
    }
}

fn keep(witnesses: &mut Incidence, solution: &[u64]) {
    if witnesses.height() < MAX_WITNESSES {
        witnesses.push(solution);
    }
}
