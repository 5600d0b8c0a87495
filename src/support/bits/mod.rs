//! Sets as slices of 64-bit words, and the dispatch that gives their loops vector instructions.

mod incidence;
mod matrix;

pub(crate) use incidence::Incidence;
pub use matrix::BitMatrix;
pub(crate) use matrix::transpose_block;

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

/// The lowest member of a set.
pub(crate) fn first(set: &[u64]) -> Option<usize> {
    set.ones().next()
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

/// The members of a set, lowest first.
pub struct Ones<'a> {
    words: &'a [u64],
    index: usize,
    rest: u64,
}

impl Iterator for Ones<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.rest == 0 {
            self.index += 1;
            self.rest = *self.words.get(self.index)?;
        }
        let member = self.index * 64 + self.rest.trailing_zeros() as usize;
        self.rest &= self.rest - 1;
        Some(member)
    }
}

/// Set operations on words. An operation on two sets ends with the shorter.
pub trait Bits: AsRef<[u64]> + AsMut<[u64]> {
    /// Whether `member` is in the set.
    #[inline(always)]
    fn has(&self, member: usize) -> bool {
        self.as_ref()[member / 64] >> (member % 64) & 1 != 0
    }

    /// Puts `member` in.
    #[inline(always)]
    fn add(&mut self, member: usize) {
        self.as_mut()[member / 64] |= 1 << (member % 64);
    }

    /// Takes `member` out.
    #[inline(always)]
    fn discard(&mut self, member: usize) {
        self.as_mut()[member / 64] &= !(1 << (member % 64));
    }

    /// Puts `member` in if it is out, and out if it is in.
    #[inline(always)]
    fn toggle(&mut self, member: usize) {
        self.as_mut()[member / 64] ^= 1 << (member % 64);
    }

    /// Takes out every member from `end` up.
    #[inline(always)]
    fn keep_below(&mut self, end: usize) {
        if let Some([edge, rest @ ..]) = self.as_mut().get_mut(end / 64..) {
            *edge &= (1 << (end % 64)) - 1;
            rest.fill(0);
        }
    }

    /// The members, lowest first.
    #[inline(always)]
    fn ones(&self) -> Ones<'_> {
        let words = self.as_ref();
        Ones { words, index: 0, rest: words.first().copied().unwrap_or(0) }
    }

    /// The number of members.
    #[inline(always)]
    fn count(&self) -> usize {
        self.as_ref().iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there is any member.
    #[inline(always)]
    fn any(&self) -> bool {
        self.as_ref().iter().fold(0, |any, word| any | word) != 0
    }

    /// The number of members that `other` has too.
    #[inline(always)]
    fn count_common(&self, other: &[u64]) -> usize {
        self.as_ref().iter().zip(other).map(|(a, b)| (a & b).count_ones() as usize).sum()
    }

    /// The number of members that only one of the two sets has.
    #[inline(always)]
    fn distance(&self, other: &[u64]) -> usize {
        self.as_ref().iter().zip(other).map(|(a, b)| (a ^ b).count_ones() as usize).sum()
    }

    /// Whether the two sets share a member.
    #[inline(always)]
    fn meets(&self, other: &[u64]) -> bool {
        // Testing a stretch at a time keeps both the vector loop and the early exit.
        let mut stretches = self.as_ref().chunks(32).zip(other.chunks(32));
        stretches.any(|(a, b)| a.iter().zip(b).fold(0, |any, (a, b)| any | a & b) != 0)
    }

    /// Adds the members of `other`.
    #[inline(always)]
    fn unite(&mut self, other: &[u64]) {
        self.as_mut().iter_mut().zip(other).for_each(|(a, b)| *a |= b);
    }

    /// Keeps only the members that `other` has too.
    #[inline(always)]
    fn intersect(&mut self, other: &[u64]) {
        self.as_mut().iter_mut().zip(other).for_each(|(a, b)| *a &= b);
    }

    /// Takes out the members of `other`, and says whether any member is left.
    #[inline(always)]
    fn subtract(&mut self, other: &[u64]) -> bool {
        let left = self.as_mut().iter_mut().zip(other).fold(0, |left, (a, b)| {
            *a &= !b;
            left | *a
        });
        left != 0
    }
}

impl Bits for [u64] {}
