//! Random numbers that are the same on every machine.

use rand::SeedableRng;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The generator behind every random choice.
pub(crate) type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// A generator for a seed.
pub(crate) fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// The seed of a part of some work, from the seed of the whole and the names of the part.
pub(crate) fn derive(seed: u64, names: &[&str]) -> u64 {
    names.iter().fold(seed, |seed, name| xxh3_64_with_seed(name.as_bytes(), seed))
}
