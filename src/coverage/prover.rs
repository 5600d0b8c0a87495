//! Deciding which of the interactions that a sample lacks are valid.

use rand::Rng;

use super::oracle::{BATCH, Oracle};
use super::pairs::Pairs;
use super::propagation::Propagation;
use super::row_index::RowIndex;
use crate::model::{Lit, LiteralSet};
use crate::support::bits::{Bits, Matrix, RowSet, SetBuf, vectorized};
use crate::support::seed::{self, Random};

/// Solutions are kept to prove later interactions valid until they are this many.
const MAX_SOLUTIONS: usize = 8192;

/// From so many unproven literals on, seeking a batch of solutions is faster.
const WORTH_A_BATCH: usize = 6;

/// Proves each interaction valid by a solution that has it, or invalid by a conflict.
pub(super) struct Prover<'a> {
    oracle: Oracle<'a>,
    pairs: &'a Pairs,
    /// Has the backbone of the features, and during a call the prefix.
    propagation: Propagation,
    solutions: RowIndex,
    with_prefix: SetBuf<RowSet>,
    random: Random,
}

impl<'a> Prover<'a> {
    pub fn new(oracle: Oracle<'a>, pairs: &'a Pairs, propagation: Propagation, width: usize) -> Self {
        let solutions = RowIndex::new(Matrix::new(0, width));
        Self { oracle, pairs, propagation, solutions, with_prefix: SetBuf::default(), random: seed::random(0) }
    }

    /// Takes out of `lasts` those that no solution has together with the prefix. Each of them is in
    /// some solution. So is the prefix, if it `is_covered` or a single literal.
    pub fn keep_valid(&mut self, prefix: &[Lit], is_covered: bool, lasts: &mut LiteralSet) {
        // A literal fits any valid prefix from other parts of the model.
        let mut unproven = LiteralSet::empty(self.solutions.rows().width());
        self.pairs.parts.beside(prefix, &mut unproven);
        unproven.intersect(lasts);
        vectorized(
            #[inline(always)]
            || {
                self.solutions.find(prefix, &mut self.with_prefix);
                self.solutions.remove_held(&self.with_prefix, &mut unproven);
            },
        );
        let mut is_prefix_valid = is_covered || prefix.len() < 2 || self.with_prefix.any();
        if is_prefix_valid && !unproven.any() {
            return;
        }
        let root = self.propagation.mark();
        if !self.propagation.assume(prefix.iter().copied()) {
            return lasts.fill(0);
        }
        is_prefix_valid |= self.settle(prefix, unproven, lasts);
        self.propagation.backtrack(root);
        if !is_prefix_valid && lasts.any() && !self.is_valid(prefix) {
            lasts.fill(0);
        }
    }

    /// Takes out of `lasts` those of the `unproven` that are invalid. Says whether any is valid.
    fn settle(&mut self, prefix: &[Lit], mut unproven: SetBuf<LiteralSet>, lasts: &mut LiteralSet) -> bool {
        let (mut is_any_valid, mut is_first) = (false, true);
        while unproven.any() {
            lasts.rule_out(self.propagation.literals());
            unproven.intersect(lasts);
            // The first solution proves many literals. Those that are left mostly exclude each other.
            let wanted = if std::mem::take(&mut is_first) || unproven.count() < WORTH_A_BATCH { 1 } else { BATCH };
            let mut asked = Vec::new();
            while asked.len() < wanted
                && let Some(last) = unproven.lowest()
            {
                unproven.discard(last);
                if self.propagation.allows([last]) { asked.push(last) } else { self.refute(last, lasts) }
            }
            for (&last, answer) in asked.iter().zip(self.ask(prefix, &asked, &unproven)) {
                match answer {
                    Some(solution) => {
                        is_any_valid = true;
                        unproven.subtract(&solution);
                        self.remember(&solution);
                    }
                    None => self.refute(last, lasts),
                }
            }
        }
        is_any_valid
    }

    /// A solution for the prefix with each of `lasts`. They lean towards the `sought` literals, so that one proves many.
    fn ask(&mut self, prefix: &[Lit], lasts: &[Lit], sought: &LiteralSet) -> Vec<Option<SetBuf<LiteralSet>>> {
        let width = self.solutions.rows().width();
        let mut preferred = |variable| match Lit::both(variable).map(|it| it.index() < width && sought.has(it)) {
            [true, false] => u64::MAX,
            [false, true] => 0,
            _ => self.random.next_u64(),
        };
        match *lasts {
            [] => Vec::new(),
            [last] => vec![self.oracle.solve(&[prefix, &[last]].concat(), |variable| preferred(variable) & 1 == 1)],
            _ => {
                let question = |&last: &Lit| LiteralSet::of(width, prefix.iter().copied().chain([last]));
                self.oracle.solve_batch(lasts.iter().map(question), preferred)
            }
        }
    }

    /// Records that the prefix implies the negation of `last`, which may refute others too.
    fn refute(&mut self, last: Lit, lasts: &mut LiteralSet) {
        lasts.discard(last);
        self.propagation.assume([!last]);
    }

    fn is_valid(&mut self, prefix: &[Lit]) -> bool {
        self.oracle.solve(prefix, |_| false).inspect(|solution| self.remember(solution)).is_some()
    }

    fn remember(&mut self, solution: &LiteralSet) {
        if self.solutions.len() < MAX_SOLUTIONS {
            self.solutions.push(solution);
        }
    }
}
