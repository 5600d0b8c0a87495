//! The order in which SPLCAT meets interactions, which is that of a Java hash set.
//!
//! An interaction's hash is the sum of those of its features' labels and of its values. Labels that
//! count up have hashes that count up, so their order is far from random: a walk pairs one feature
//! with many others, all with the same value.

use std::array::from_fn;
use std::ops::Range;

use crate::model::{Lit, LiteralSet, Model};
use crate::support::seed;

/// What `Boolean.hashCode` gives for true and for false.
const VALUE_HASHES: [u32; 2] = [1231, 1237];

/// Java's tables have this many buckets at least, and at most.
const BUCKETS: (u64, u64) = (16, 1 << 30);

/// The share of its buckets that a Java table may fill before it doubles.
const LOAD_FACTOR: f64 = 0.75;

/// The hash of some literals.
#[derive(Clone, Copy, Default)]
pub(super) struct Hash {
    java: u32,
    /// Orders a bucket. Java leaves that to the addresses of objects once a bucket is crowded.
    tie_break: u32,
}

impl Hash {
    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self { java: self.java.wrapping_add(other.java), tie_break: self.tie_break.wrapping_add(other.tie_break) }
    }

    #[inline(always)]
    fn bucket(self, buckets: u32) -> u32 {
        (self.java ^ (self.java >> 16)) & (buckets - 1)
    }
}

/// A hash table of interactions, without the interactions.
pub(super) struct HashOrder {
    /// For each literal, its share of an interaction's hash.
    hashes: Vec<Hash>,
    /// Java's part of the same, for each word of a set of literals.
    java_by_word: Vec<[[u32; 32]; 2]>,
    buckets: u32,
}

impl HashOrder {
    /// FeatureIDE labels features by position. The samples of Pett et al.'s monthly study hashed the
    /// names instead, so positions count only where an experiment asks for shuffling.
    pub fn new(model: &Model, entries: f64) -> Self {
        let hashes_of = |variable: usize| {
            let label =
                if model.is_shuffled() { format!("F{}", variable + 1) } else { model.features()[variable].to_owned() };
            VALUE_HASHES.map(|value| Hash {
                java: string_hash(&label).wrapping_add(value),
                tie_break: seed::derive(value.into(), &[&label]) as u32,
            })
        };
        let hashes: Vec<Hash> = (0..model.features().len()).flat_map(hashes_of).collect();
        let halves = |word: &[Hash]| [0, 32].map(|low| from_fn(|bit| word.get(low + bit).map_or(0, |hash| hash.java)));
        Self { java_by_word: hashes.chunks(64).map(halves).collect(), hashes, buckets: buckets_for(entries) }
    }

    /// Gives the table the size for so many entries, and says whether that changes the order.
    pub fn resize(&mut self, entries: f64) -> bool {
        std::mem::replace(&mut self.buckets, buckets_for(entries)) != self.buckets
    }

    pub fn buckets(&self) -> u32 {
        self.buckets
    }

    #[inline(always)]
    pub fn hash(&self, literals: &[Lit]) -> Hash {
        literals.iter().fold(Hash::default(), |sum, literal| sum.plus(self.hashes[literal.index()]))
    }

    /// Keeps those of `lasts` whose interaction with a prefix lies in one of the `buckets`.
    #[inline(always)]
    pub fn keep_within(&self, buckets: Range<u32>, prefix: Hash, lasts: &mut LiteralSet) {
        let (start, span) = (buckets.start, buckets.end - buckets.start);
        for (word, hashes) in lasts.iter_mut().zip(&self.java_by_word).filter(|(word, _)| **word != 0) {
            let is_within = |java: u32| {
                let bucket = Hash { java: prefix.java.wrapping_add(java), ..prefix }.bucket(self.buckets);
                bucket.wrapping_sub(start) < span
            };
            // In halves, since a vector holds twice as many bits of 32 as of 64.
            let mut within = [0; 2];
            for (within, half) in within.iter_mut().zip(hashes) {
                for (bit, &java) in half.iter().enumerate() {
                    *within |= u32::from(is_within(java)) << bit;
                }
            }
            *word &= u64::from(within[1]) << 32 | u64::from(within[0]);
        }
    }

    /// Interactions come in the order of this.
    #[inline(always)]
    pub fn place(&self, interaction: &[Lit]) -> u64 {
        let hash = self.hash(interaction);
        u64::from(hash.bucket(self.buckets)) << 32 | u64::from(hash.tie_break)
    }

    /// The bucket that a place lies in.
    pub fn bucket_at(place: u64) -> u32 {
        (place >> 32) as u32
    }

    /// The place of a feature in a table of the features alone.
    pub fn place_of_feature(&self, variable: usize) -> (u32, u32) {
        let selected = self.hashes[Lit::new(variable, true).index()];
        let label = Hash { java: selected.java.wrapping_sub(VALUE_HASHES[0]), ..selected };
        (label.bucket(buckets_for(self.hashes.len() as f64 / 2.0)), label.tie_break)
    }
}

fn buckets_for(entries: f64) -> u32 {
    ((entries / LOAD_FACTOR) as u64).clamp(BUCKETS.0, BUCKETS.1).next_power_of_two() as u32
}

/// `String.hashCode`, as Java's documentation defines it.
fn string_hash(text: &str) -> u32 {
    text.encode_utf16().fold(0, |hash: u32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}
