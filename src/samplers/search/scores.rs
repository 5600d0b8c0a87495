//! What each flip would cost, and what is uncovered, kept up to date as rows change.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::scanner::{Interaction, Listener, Scanner};
use super::table::Table;
use super::targets::Targets;
use crate::model::Lit;
use crate::support::bits::Row;
use crate::support::control::Control;
use crate::support::error::Result;

/// An interaction that no row has.
#[derive(Clone, Debug)]
pub(super) struct Gap {
    pub literals: Interaction,
    pub weight: i32,
}

#[derive(Clone, Debug)]
pub(super) struct Scores {
    /// For each feature and row, the weight of the interactions that only this row has and that
    /// involve this feature. Then a line of zeros, for all helper variables.
    loss: Vec<i32>,
    /// For each row, the sum of its losses.
    totals: Vec<i64>,
    features: usize,
    height: usize,
    /// The weights above 1, by [`key`].
    weights: FxHashMap<u64, i32>,
    pub gaps: Vec<Gap>,
}

/// Identifies an interaction whatever the order of its literals. A collision would only share a weight.
#[inline(always)]
fn key(literals: impl Iterator<Item = Lit>) -> u64 {
    literals.fold(0, |sum: u64, literal| {
        let spread = (literal.index() as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        sum.wrapping_add((spread ^ spread >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9))
    })
}

impl Scores {
    /// The scores of rows that meet the targets.
    pub fn new(table: &Table, targets: &Targets, control: &Control) -> Result<Self> {
        let empty = Self {
            loss: vec![0; (table.features() + 1) * table.height()],
            totals: vec![0; table.height()],
            features: table.features(),
            height: table.height(),
            weights: FxHashMap::default(),
            gaps: Vec::new(),
        };
        let threads = if targets.strength() > 2 { rayon::current_num_threads() } else { 1 };
        let count_share = |thread: usize| {
            let (mut scores, mut scanner) = (empty.clone(), Scanner::new(table));
            for top in (thread..table.features()).step_by(threads) {
                control.checkpoint("counting unique interactions", top, table.features())?;
                scanner.unique(table, targets, top, &mut Entry::<true> { scores: &mut scores, row: 0 });
            }
            Ok(scores)
        };
        (0..threads).into_par_iter().map(count_share).try_reduce(
            || empty.clone(),
            |mut sum, share| {
                sum.loss.iter_mut().zip(share.loss).for_each(|(sum, share)| *sum += share);
                sum.totals.iter_mut().zip(share.totals).for_each(|(sum, share)| *sum += share);
                Ok(sum)
            },
        )
    }

    /// What flipping a variable would lose, row by row.
    #[inline(always)]
    pub fn losses(&self, variable: usize) -> &[i32] {
        &self.loss[variable.min(self.features) * self.height..][..self.height]
    }

    /// What flipping every feature of a row would lose, one at a time.
    pub fn total(&self, row: usize) -> i64 {
        self.totals[row]
    }

    /// Adds to the cost of one flip.
    #[inline(always)]
    pub fn charge(&mut self, row: usize, variable: usize, amount: i32) {
        self.loss[variable * self.height + row] += amount;
        self.totals[row] += i64::from(amount);
    }

    /// Makes a gap weigh more, now and whenever it opens again.
    pub fn raise(&mut self, gap: usize, amount: i32) {
        let gap = &mut self.gaps[gap];
        gap.weight += amount;
        self.weights.insert(key(gap.literals.iter().copied()), gap.weight);
    }

    /// Takes the interactions that `row` has off the list of gaps.
    #[inline(always)]
    pub fn forget_gaps_in(&mut self, row: &Row) {
        self.gaps.retain(|gap| !gap.literals.iter().fold(true, |all, literal| all & literal.holds_in(row)));
    }

    /// The listener for the interactions that `row` is about to lose.
    pub fn losing(&mut self, row: usize) -> impl Listener {
        Entry::<true> { scores: self, row }
    }

    /// The listener for the interactions that `row` has just gained.
    pub fn gaining(&mut self, row: usize) -> impl Listener {
        Entry::<false> { scores: self, row }
    }
}

struct Entry<'a, const IS_LOST: bool> {
    scores: &'a mut Scores,
    row: usize,
}

impl<const IS_LOST: bool> Listener for Entry<'_, IS_LOST> {
    #[inline(always)]
    fn critical(&mut self, prefix: &[Lit], last: Lit, other: Option<usize>) {
        let literals = prefix.iter().copied().chain([last]);
        let weight = self.scores.weights.get(&key(literals.clone())).copied().unwrap_or(1);
        // The other row becomes or ceases to be alone; without one, this row does the opposite.
        let change = if other.is_some() == IS_LOST { weight } else { -weight };
        for literal in literals.clone() {
            self.scores.charge(other.unwrap_or(self.row), literal.variable(), change);
        }
        if IS_LOST && other.is_none() {
            self.scores.gaps.push(Gap { literals: literals.collect(), weight });
        }
    }
}
