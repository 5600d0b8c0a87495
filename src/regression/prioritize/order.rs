//! Putting tests in order. Tests are numbers, and ties go to the smallest.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use super::suite::Test;
use crate::support::bits::{self, Bits, vectorized};
use crate::support::control::Control;
use crate::support::error::Result;

/// Scores this close are equal: they differ only in the order of their sums.
const TIE: f64 = 1e-9;

/// Progress is reported after so many picks.
const PICKS_PER_REPORT: usize = 256;

/// Highest priority first.
pub(super) fn by_priority(mut pool: Vec<usize>, priorities: &[f64]) -> Vec<usize> {
    pool.sort_by(|&a, &b| priorities[b].total_cmp(&priorities[a]));
    pool.chunk_by_mut(|&a, &b| priorities[a] - priorities[b] <= TIE).for_each(<[usize]>::sort_unstable);
    pool
}

/// Takes the test with the most targets that no test before has. `targets` is a set of messages.
pub(super) fn by_new_targets(pool: &[usize], tests: &[Test], mut targets: Vec<u64>) -> Vec<usize> {
    let gain =
        |test: usize, targets: &[u64]| tests[test].messages.iter().filter(|&&message| targets.has(message)).count();
    // Gains only fall, so only the leader's needs to be current.
    let mut queue: BinaryHeap<_> = pool.iter().map(|&test| (gain(test, &targets), Reverse(test))).collect();
    let mut order = Vec::new();
    while let Some((promised, Reverse(test))) = queue.pop() {
        match gain(test, &targets) {
            gain if gain < promised => queue.push((gain, Reverse(test))),
            _ => {
                tests[test].messages.iter().for_each(|&message| targets.discard(message));
                order.push(test);
            }
        }
    }
    order
}

/// The Jaccard distance of two sets, from their sizes and that of their intersection.
#[inline(always)]
pub(super) fn distance(one: u32, other: u32, shared: u32) -> f64 {
    let union = one + other - shared;
    f64::from(union - shared) / f64::from(union.max(1))
}

/// Takes the test with the highest priority plus `factor` times its mean distance to those taken.
pub(super) fn by_dissimilarity(
    pool: &[usize],
    tests: &[Test],
    priorities: &[f64],
    factor: f64,
    control: &Control,
) -> Result<Vec<usize>> {
    let mut candidates = Candidates::new(pool, tests, priorities);
    let mut order = Vec::with_capacity(pool.len());
    while order.len() < pool.len() {
        if order.len() % PICKS_PER_REPORT == PICKS_PER_REPORT - 1 {
            control.checkpoint("ordering tests", order.len(), pool.len())?;
        }
        let scale = factor / order.len().max(1) as f64;
        order.push(vectorized(
            #[inline(always)]
            || candidates.take_best(scale),
        ));
    }
    Ok(order)
}

/// The tests not yet taken, with an array per property so that every pass over them is vectorized.
struct Candidates {
    numbers: Vec<usize>,
    priorities: Vec<f64>,
    sizes: Vec<u32>,
    /// The summed distance to the tests taken.
    distances: Vec<f64>,
    /// For each 64 messages, those that each test has.
    words: Vec<Vec<u64>>,
    shared: Vec<u64>,
}

impl Candidates {
    fn new(pool: &[usize], tests: &[Test], priorities: &[f64]) -> Self {
        // A message of one test alone adds to no intersection.
        let repeated = pool.iter().flat_map(|&test| &tests[test].messages).duplicates();
        let columns: FxHashMap<&usize, usize> = repeated.zip(0..).collect();
        let mut words = vec![vec![0; pool.len()]; bits::words_for(columns.len())];
        for (place, &test) in pool.iter().enumerate() {
            for &column in tests[test].messages.iter().filter_map(|message| columns.get(message)) {
                words[column / 64][place] |= 1 << (column % 64);
            }
        }
        Self {
            numbers: pool.to_vec(),
            priorities: pool.iter().map(|&test| priorities[test]).collect(),
            sizes: pool.iter().map(|&test| tests[test].messages.len() as u32).collect_vec(),
            distances: vec![0.0; pool.len()],
            words,
            shared: Vec::new(),
        }
    }

    #[inline(always)]
    fn take_best(&mut self, scale: f64) -> usize {
        // Scores are not negative, so their bits order them, and a maximum of integers is vectorized.
        let mut best = 0;
        for (priority, distance) in izip!(&self.priorities, &self.distances) {
            best = (priority + scale * distance).to_bits().max(best);
        }
        let enough = f64::from_bits(best) - TIE;
        let mut winner = u64::MAX;
        for (place, (priority, distance, &number)) in
            izip!(&self.priorities, &self.distances, &self.numbers).enumerate()
        {
            let entry = (number as u64) << 32 | place as u64;
            winner = winner.min(if priority + scale * distance >= enough { entry } else { u64::MAX });
        }
        self.take(winner as u32 as usize)
    }

    #[inline(always)]
    fn take(&mut self, place: usize) -> usize {
        self.priorities.swap_remove(place);
        self.distances.swap_remove(place);
        let own_size = self.sizes.swap_remove(place);
        self.shared.clear();
        self.shared.resize(self.sizes.len(), 0);
        for words in &mut self.words {
            let own = words.swap_remove(place);
            if own != 0 {
                for (shared, word) in izip!(&mut self.shared, &*words) {
                    *shared += u64::from((word & own).count_ones());
                }
            }
        }
        for (sum, &size, &shared) in izip!(&mut self.distances, &self.sizes, &self.shared) {
            *sum += distance(own_size, size, shared as u32);
        }
        self.numbers.swap_remove(place)
    }
}
