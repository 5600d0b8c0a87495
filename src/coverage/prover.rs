//! Deciding which of the interactions that a sample lacks are valid.

use rand::Rng;

use super::oracle::{BATCH, Oracle};
use super::pairs::Pairs;
use super::row_index::RowIndex;
use crate::model::{Lit, LiteralSet};
use crate::support::bits::{Bits, RowSet, SetBuf, vectorized};
use crate::support::seed::{self, Random};

/// Solutions are kept to prove later interactions valid until they are this many.
const MAX_SOLUTIONS: usize = 8192;

/// From so many unproven literals on, seeking a batch of solutions is faster.
const WORTH_A_BATCH: usize = 6;

/// Proves each interaction valid by a solution that has it, or invalid by a conflict.
pub(super) struct Prover<'a> {
    oracle: Oracle<'a>,
    pairs: &'a Pairs,
    solutions: RowIndex,
    room: usize,
    /// How many solutions it had to find.
    pub found: usize,
    with_prefix: SetBuf<RowSet>,
    random: Random,
}

impl<'a> Prover<'a> {
    /// The `oracle` has the backbone of the features, and `solutions` are valid rows.
    pub fn new(oracle: Oracle<'a>, pairs: &'a Pairs, solutions: RowIndex) -> Self {
        Self {
            oracle,
            pairs,
            room: solutions.len() + MAX_SOLUTIONS,
            found: 0,
            solutions,
            with_prefix: SetBuf::default(),
            random: seed::random(0),
        }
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
        is_prefix_valid |= self.settle(prefix, unproven, lasts);
        if !is_prefix_valid && lasts.any() && !self.is_valid(prefix) {
            lasts.fill(0);
        }
    }

    /// Takes out of `lasts` those of the `unproven` that are invalid. Says whether any is valid.
    fn settle(&mut self, prefix: &[Lit], mut unproven: SetBuf<LiteralSet>, lasts: &mut LiteralSet) -> bool {
        let (mut is_any_valid, mut refuted) = (false, Vec::new());
        // Beside a complete sample nothing is valid, and a full solution is costly to seek.
        if self.found == 0 {
            // What a single literal rules out is known from the pairs.
            if prefix.len() > 1 {
                self.pick(prefix, &mut refuted, 1, &mut unproven, lasts).into_iter().for_each(|it| unproven.add(it));
            }
            self.oracle.learn_to_refute(prefix, unproven.ones());
        }
        while unproven.any() {
            // The first solution proves many literals. Those that are left mostly exclude each other.
            let wanted = if is_any_valid && unproven.count() >= WORTH_A_BATCH { BATCH } else { 1 };
            let asked = self.pick(prefix, &mut refuted, wanted, &mut unproven, lasts);
            let answers = self.ask(prefix, &asked, &unproven);
            for (&last, answer) in asked.iter().zip(answers) {
                match answer {
                    Some(solution) => {
                        is_any_valid = true;
                        unproven.subtract(&solution);
                        self.remember(&solution);
                    }
                    None => {
                        lasts.discard(last);
                        refuted.push(last);
                    }
                }
            }
        }
        is_any_valid
    }

    /// Takes up to `wanted` literals out of `unproven` that propagation allows. Those that it refuses on
    /// the way leave `lasts` too. The prefix implies the negation of each `refuted` one, which may refute others.
    fn pick(
        &mut self,
        prefix: &[Lit],
        refuted: &mut Vec<Lit>,
        wanted: usize,
        unproven: &mut LiteralSet,
        lasts: &mut LiteralSet,
    ) -> Vec<Lit> {
        let propagation = self.oracle.propagation();
        let (root, mut picked) = (propagation.mark(), Vec::new());
        if !propagation.assume(prefix.iter().copied().chain(refuted.iter().map(|&last| !last))) {
            lasts.fill(0);
        }
        lasts.rule_out(propagation.literals());
        unproven.intersect(lasts);
        while picked.len() < wanted
            && let Some(last) = unproven.lowest()
        {
            unproven.discard(last);
            // In a batch, the search for solutions propagates all of them at once.
            if wanted > 1 || propagation.allows([last]) {
                picked.push(last);
            } else {
                lasts.discard(last);
                refuted.push(last);
                propagation.assume([!last]);
                lasts.rule_out(propagation.literals());
                unproven.intersect(lasts);
            }
        }
        propagation.backtrack(root);
        picked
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

    fn is_valid(&mut self, prefix: &[Lit]) -> bool {
        self.oracle.solve(prefix, |_| false).inspect(|solution| self.remember(solution)).is_some()
    }

    fn remember(&mut self, solution: &LiteralSet) {
        self.found += 1;
        if self.solutions.len() < self.room {
            self.solutions.push(solution);
        }
    }
}
