//! Counting interactions without listing them.
//!
//! For each prefix of t − 1 literals, the rows that have the prefix show which last literals are
//! covered. Only the others need a decision on whether they are valid.

use super::criterion::Demand;
use super::pairs::Pairs;
use super::propagation::Propagation;
use super::prover::Prover;
use super::row_index::RowIndex;
use crate::model::{Lit, LiteralSet};
use crate::support::bits::{Bits, Matrix, RowSet, SetBuf, vectorized};

/// What a scan looks for.
#[derive(Clone, Copy)]
pub(super) struct Survey<'a> {
    /// Valid rows, as sets of literals.
    pub rows: &'a RowIndex,
    /// Rows that need be neither complete nor valid. Each valid interaction is credited to the first
    /// of them that has it, which takes a solver.
    pub products: Option<&'a RowIndex>,
    pub demand: &'a Demand,
    /// The literals of which interactions consist.
    pub values: &'a LiteralSet,
    /// The demand's strength, or the number of its factors if that is lower.
    pub strength: usize,
    /// So many uncovered interactions are named.
    pub examples: usize,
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
        let firsts = vec![0; survey.products.map_or(0, RowIndex::len)];
        Self { covered: 0, uncovered: 0, examples: Vec::new(), firsts }
    }
}

/// One thread's scan of a sample.
pub(super) struct Scan<'a> {
    survey: Survey<'a>,
    pairs: &'a Pairs,
    /// Without one, only what is covered is counted.
    prover: Option<Prover<'a>>,
    prefix: Vec<Lit>,
    /// Row `i` holds the literals that may follow the first `i` of the prefix.
    candidates: Matrix<LiteralSet>,
    /// The valid last literals of the prefix, where products are credited.
    valid_lasts: SetBuf<LiteralSet>,
    with_prefix: SetBuf<RowSet>,
    pub tally: Tally,
}

impl<'a> Scan<'a> {
    /// `root` has the backbone of the features.
    pub fn new(survey: Survey<'a>, root: &Propagation, pairs: &'a Pairs, prover: Option<Prover<'a>>) -> Self {
        let width = survey.rows.rows().width();
        let mut candidates = Matrix::<LiteralSet>::new(survey.strength, width);
        candidates[0].unite(&survey.demand.literals(width));
        candidates[0].intersect(survey.values);
        candidates[0].rule_out(root.literals());
        Self {
            survey,
            pairs,
            prover,
            prefix: Vec::new(),
            candidates,
            valid_lasts: LiteralSet::empty(width),
            with_prefix: SetBuf::default(),
            tally: Tally::of(survey),
        }
    }

    /// How many solutions it had to find so far.
    pub fn solutions_found(&self) -> usize {
        self.prover.as_ref().map_or(0, |prover| prover.found)
    }

    /// Scans the interactions that extend the prefix by `next` and literals of lower variables.
    pub fn extend(&mut self, next: Lit) {
        let depth = self.prefix.len();
        if !self.candidates[depth].has(next) {
            return;
        }
        let (before, after) = self.candidates.row_and_next(depth);
        after.copy_from_slice(before);
        after.intersect(self.pairs.partners(next));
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
        let lasts = &mut self.candidates[self.prefix.len()];
        if self.survey.products.is_some() {
            self.valid_lasts.assign(lasts);
        }
        let uncovered = vectorized(
            #[inline(always)]
            || {
                let all = lasts.count();
                self.survey.rows.find(&self.prefix, &mut self.with_prefix);
                self.survey.rows.remove_held(&self.with_prefix, lasts);
                let left = lasts.count();
                self.tally.covered += (all - left) as u64;
                left
            },
        );
        if let Some(prover) = self.prover.as_mut().filter(|_| uncovered > 0) {
            self.valid_lasts.subtract(lasts);
            prover.keep_valid(&self.prefix, self.with_prefix.any(), lasts);
            self.valid_lasts.unite(lasts);
            self.tally.uncovered += lasts.count() as u64;
            let room = self.survey.examples - self.tally.examples.len();
            let interaction = |last| self.prefix.iter().copied().chain([last]).collect();
            self.tally.examples.extend(lasts.ones().take(room).map(interaction));
        }
        if let Some(products) = self.survey.products {
            self.credit(products);
        }
    }

    /// Credits each valid interaction of the prefix to the first product that has it.
    fn credit(&mut self, products: &RowIndex) {
        vectorized(
            #[inline(always)]
            || {
                let Some(end) = self.valid_lasts.iter().rposition(|&word| word != 0) else { return };
                let lasts = LiteralSet::from_words_mut(&mut self.valid_lasts[..=end]);
                products.find(&self.prefix, &mut self.with_prefix);
                for product in self.with_prefix.ones() {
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
}
