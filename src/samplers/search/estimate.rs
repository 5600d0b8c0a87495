//! What writing a gap into each row would gain and at least cost, from the flips that the gap forces.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::Rng;

use super::Search;
use super::table::{Block, SPAN};
use super::tuning::{CLOSEST_ROWS, FORBIDDEN, WIDE_EVERY};
use crate::model::Lit;
use crate::solver::cost;
use crate::support::bits::{self, Bits};

impl Search<'_> {
    /// Whether there are so many rows that a step looks at only some.
    #[inline(always)]
    pub(super) fn is_tall(&self) -> bool {
        self.table.height() > self.rules.thresholds.tall
    }

    /// Chooses the rows that this step looks at, and fills in their gains and costs.
    #[inline(always)]
    pub(super) fn estimate(&mut self, gap: &[Lit]) {
        self.near.assign(self.table.alive());
        let is_tall = self.is_tall();
        // A row that has a part of the gap is nearly always the best.
        if is_tall && !self.steps.is_multiple_of(WIDE_EVERY) {
            self.near.fill(0);
            gap.iter().for_each(|&literal| self.near.unite(self.table.rows_with(literal)));
        }
        let words = self.repair.forced().len() * self.near.len();
        if is_tall && (self.prefers_few_flips || words > self.rules.thresholds.priced_words) {
            self.price_closest_rows();
        } else {
            self.price_all_rows();
        }
        self.add_up_gains();
    }

    #[inline(always)]
    fn price_all_rows(&mut self) {
        self.costs.fill(0);
        self.work += cost::clearing(self.costs.len());
        for &literal in self.repair.forced() {
            let losses = self.scores.losses(literal.variable());
            for (word, (&rows, &near)) in self.table.rows_with(!literal).iter().zip(self.near.words()).enumerate() {
                for row in bits::ones_in(rows & near).map(|bit| 64 * word + bit) {
                    self.costs[row] += i64::from(losses[row]);
                }
                self.work += cost::summing_losses((rows & near).count_ones());
            }
        }
    }

    /// Keeps only the rows that need the fewest flips. Counting flips takes an instruction for a whole
    /// block, where pricing one is a look into main memory.
    #[inline(always)]
    fn price_closest_rows(&mut self) {
        let forced = self.forced_blocks();
        let flips = |row: usize, &(index, variables, values): &(usize, Block, Block)| {
            self.table.blocks(index)[row].zip(values, |a, b| a ^ b).zip(variables, |a, b| a & b)
        };
        // A rank is the number of flips, and then the row, scrambled so that ties fall at random.
        let salt = u64::from(self.random.next_u32());
        let mut ranked = Vec::with_capacity(self.near.count());
        for row in self.near.ones() {
            let mut counts = Block::default();
            for block in &forced {
                counts = counts.zip(flips(row, block), |count, word| count + u64::from(word.count_ones()));
            }
            ranked.push(Reverse(counts.0.iter().sum::<u64>() << 32 | (row as u64 ^ salt)));
        }
        self.work += cost::counting_flips(self.repair.forced().len(), ranked.len(), forced.len());

        let (mut ranked, mut wanted) = (BinaryHeap::from(ranked), CLOSEST_ROWS);
        self.near.fill(0);
        while wanted > 0
            && let Some(Reverse(rank)) = ranked.pop()
        {
            let row = (rank ^ salt) as u32 as usize;
            self.costs[row] = 0;
            for block in &forced {
                for bit in flips(row, block).0.ones() {
                    self.costs[row] += i64::from(self.scores.losses(block.0 * SPAN + bit)[row]);
                }
            }
            self.work += cost::pricing_a_row(rank >> 32, forced.len());
            if self.costs[row] < i64::from(FORBIDDEN / 2) {
                self.near.add(row);
                wanted -= 1;
            }
        }
    }

    /// Each block with forced features: its number, those features, and their values.
    #[inline(always)]
    fn forced_blocks(&self) -> Vec<(usize, Block, Block)> {
        let blocks = 0..self.table.features().div_ceil(SPAN);
        let mut blocks: Vec<_> = blocks.map(|index| (index, Block::default(), Block::default())).collect();
        for literal in self.repair.forced().iter().filter(|literal| literal.variable() < self.table.features()) {
            let ((_, variables, values), bit) = (&mut blocks[literal.variable() / SPAN], literal.variable() % SPAN);
            variables.0.add(bit);
            values.0[bit / 64] |= u64::from(literal.is_selected()) << (bit % 64);
        }
        blocks.retain(|(_, variables, _)| variables.0.any());
        blocks
    }

    #[inline(always)]
    fn add_up_gains(&mut self) {
        self.near.ones().for_each(|row| self.gains[row] = 0);
        for gap in &self.scores.gaps {
            let (mut is_helped, mut is_hindered) = (false, false);
            for &literal in &gap.literals {
                is_helped |= self.repair.forces(literal);
                is_hindered |= self.repair.forces(!literal);
            }
            if is_helped && !is_hindered {
                self.scratch.assign(&self.near);
                for &literal in gap.literals.iter().filter(|&&literal| !self.repair.forces(literal)) {
                    self.scratch.intersect(self.table.rows_with(literal));
                }
                self.scratch.ones().for_each(|row| self.gains[row] += i64::from(gap.weight));
                self.work += cost::summing_gains(self.scratch.count());
            }
        }
        self.work += cost::scoring(self.scores.gaps.len(), self.near.count());
    }
}
