//! Sets as slices of 64-bit words, and the dispatch that gives their loops vector instructions.

mod matrix;
mod set;

pub(crate) use matrix::transpose_block;
pub use matrix::{BitMatrix, Matrix};
pub(crate) use set::set_type;
pub use set::{Bits, Member, Row, RowSet, SetBuf};

/// Runs `kernel`, compiled for the widest vector instructions that this CPU has.
///
/// Only code that is inlined into the closure gains, so mark the closure and what it calls
/// `#[inline(always)]`.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512vpopcntdq+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+sse4.2+popcnt",
))]
pub(crate) fn vectorized<R, F: FnOnce() -> R>(kernel: F) -> R {
    kernel()
}

/// The words that a set of `bits` members needs.
pub(crate) fn words_for(bits: usize) -> usize {
    bits.div_ceil(64)
}

/// An empty set with room for `bits` members.
pub(crate) fn empty(bits: usize) -> Vec<u64> {
    vec![0; words_for(bits)]
}

/// The set of all numbers below `bits`.
pub(crate) fn full(bits: usize) -> Vec<u64> {
    let mut set = vec![u64::MAX; words_for(bits)];
    set.keep_below(bits);
    set
}

/// The set of `members`, with room for `bits`.
pub(crate) fn set_of(bits: usize, members: impl IntoIterator<Item = usize>) -> Vec<u64> {
    let mut set = empty(bits);
    members.into_iter().for_each(|member| set.add(member));
    set
}

/// The positions of the ones in a word, lowest first.
#[inline(always)]
pub(crate) fn ones_in(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            let lowest = word.trailing_zeros() as usize;
            word &= word - 1;
            lowest
        })
    })
}
