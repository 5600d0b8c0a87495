//! Sets of bits, with a type for each thing that their members can be.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// What a set can hold: anything that is numbered from 0.
pub trait Member: Copy {
    /// Its number.
    fn index(self) -> usize;
    /// The member with a number.
    fn from_index(index: usize) -> Self;
}

impl Member for usize {
    #[inline(always)]
    fn index(self) -> usize {
        self
    }

    #[inline(always)]
    fn from_index(index: usize) -> Self {
        index
    }
}

/// Declares a borrowed set of one kind, as `str` is a borrowed text. [`SetBuf`] owns one.
macro_rules! set_type {
    ($(#[$doc:meta])* $name:ident of $member:ty) => {
        $(#[$doc])*
        #[derive(Debug, PartialEq, Eq, Hash, ref_cast::RefCast)]
        #[repr(transparent)]
        pub struct $name([u64]);

        impl $crate::support::bits::Bits for $name {
            type Member = $member;

            #[inline(always)]
            fn from_words(words: &[u64]) -> &Self {
                ref_cast::RefCast::ref_cast(words)
            }

            #[inline(always)]
            fn from_words_mut(words: &mut [u64]) -> &mut Self {
                ref_cast::RefCast::ref_cast_mut(words)
            }

            #[inline(always)]
            fn words(&self) -> &[u64] {
                &self.0
            }

            #[inline(always)]
            fn words_mut(&mut self) -> &mut [u64] {
                &mut self.0
            }
        }

        impl std::ops::Deref for $name {
            type Target = [u64];

            #[inline(always)]
            fn deref(&self) -> &[u64] {
                &self.0
            }
        }

        impl std::ops::DerefMut for $name {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut [u64] {
                &mut self.0
            }
        }

        impl AsRef<$name> for $name {
            #[inline(always)]
            fn as_ref(&self) -> &Self {
                self
            }
        }

        impl ToOwned for $name {
            type Owned = $crate::support::bits::SetBuf<Self>;

            fn to_owned(&self) -> Self::Owned {
                self.0.iter().copied().collect()
            }
        }
    };
}
pub(crate) use set_type;

set_type! {
    /// A set of variables. As a configuration, it holds those that are selected.
    Row of usize
}

set_type! {
    /// A set of the rows of a table, by their positions.
    RowSet of usize
}

/// An owned set, such as `SetBuf<Row>`. It can be collected from its words.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct SetBuf<S: ?Sized>(Vec<u64>, PhantomData<S>);

impl<S: Bits + ?Sized> SetBuf<S> {
    /// Becomes a copy of `other`, in the memory that it has.
    #[inline(always)]
    pub(crate) fn assign(&mut self, other: &S) {
        self.0.clear();
        self.0.extend_from_slice(other.words());
    }

    /// Becomes the set of all members below `end`.
    #[inline(always)]
    pub(crate) fn assign_all_below(&mut self, end: usize) {
        self.0.clear();
        self.0.resize(super::words_for(end), u64::MAX);
        self.keep_below(end);
    }

    /// Makes room for the members below `end`.
    #[inline(always)]
    pub(crate) fn grow(&mut self, end: usize) {
        self.0.resize(super::words_for(end), 0);
    }
}

impl<S: ?Sized> Clone for SetBuf<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<S: ?Sized> Default for SetBuf<S> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<S: ?Sized> FromIterator<u64> for SetBuf<S> {
    fn from_iter<Words: IntoIterator<Item = u64>>(words: Words) -> Self {
        Self(words.into_iter().collect(), PhantomData)
    }
}

impl<S: Bits + ?Sized> Deref for SetBuf<S> {
    type Target = S;

    #[inline(always)]
    fn deref(&self) -> &S {
        S::from_words(&self.0)
    }
}

impl<S: Bits + ?Sized> DerefMut for SetBuf<S> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut S {
        S::from_words_mut(&mut self.0)
    }
}

impl<S: Bits + ?Sized> AsRef<S> for SetBuf<S> {
    #[inline(always)]
    fn as_ref(&self) -> &S {
        self
    }
}

impl<S: Bits + ?Sized> Borrow<S> for SetBuf<S> {
    fn borrow(&self) -> &S {
        self
    }
}

// Callers hand in their own configurations as plain words.
impl AsRef<Row> for [u64] {
    fn as_ref(&self) -> &Row {
        Row::from_words(self)
    }
}

impl<const WORDS: usize> AsRef<Row> for [u64; WORDS] {
    fn as_ref(&self) -> &Row {
        Row::from_words(self)
    }
}

impl AsRef<Row> for Vec<u64> {
    fn as_ref(&self) -> &Row {
        Row::from_words(self)
    }
}

/// The members of a set, lowest first.
pub struct Ones<'a, M> {
    words: &'a [u64],
    index: usize,
    rest: u64,
    member: PhantomData<M>,
}

impl<M: Member> Iterator for Ones<'_, M> {
    type Item = M;

    #[inline(always)]
    fn next(&mut self) -> Option<M> {
        while self.rest == 0 {
            self.index += 1;
            self.rest = *self.words.get(self.index)?;
        }
        let member = self.index * 64 + self.rest.trailing_zeros() as usize;
        self.rest &= self.rest - 1;
        Some(M::from_index(member))
    }
}

/// The operations of all sets. One on two sets ends with the shorter.
pub trait Bits {
    /// What the set holds.
    type Member: Member;

    /// Views words as a set. Member `i` is bit `i % 64` of word `i / 64`.
    fn from_words(words: &[u64]) -> &Self;

    /// Like [`from_words`](Self::from_words), to change them.
    fn from_words_mut(words: &mut [u64]) -> &mut Self;

    /// The words of the set.
    fn words(&self) -> &[u64];

    /// The words of the set, to change them.
    fn words_mut(&mut self) -> &mut [u64];

    /// An empty set with room for the members below `end`.
    fn empty(end: usize) -> SetBuf<Self> {
        SetBuf(super::empty(end), PhantomData)
    }

    /// The set of all members below `end`.
    fn full(end: usize) -> SetBuf<Self> {
        SetBuf(super::full(end), PhantomData)
    }

    /// The set of `members`, with room for those below `end`.
    fn of(end: usize, members: impl IntoIterator<Item = Self::Member>) -> SetBuf<Self> {
        SetBuf(super::set_of(end, members.into_iter().map(Member::index)), PhantomData)
    }

    /// Whether `member` is in the set.
    #[inline(always)]
    fn has(&self, member: Self::Member) -> bool {
        self.words()[member.index() / 64] >> (member.index() % 64) & 1 != 0
    }

    /// Puts `member` in.
    #[inline(always)]
    fn add(&mut self, member: Self::Member) {
        self.words_mut()[member.index() / 64] |= 1 << (member.index() % 64);
    }

    /// Takes `member` out.
    #[inline(always)]
    fn discard(&mut self, member: Self::Member) {
        self.words_mut()[member.index() / 64] &= !(1 << (member.index() % 64));
    }

    /// Puts `member` in if it is out, and out if it is in.
    #[inline(always)]
    fn toggle(&mut self, member: Self::Member) {
        self.words_mut()[member.index() / 64] ^= 1 << (member.index() % 64);
    }

    /// Takes out every member from `end` up.
    #[inline(always)]
    fn keep_below(&mut self, end: usize) {
        if let Some([edge, rest @ ..]) = self.words_mut().get_mut(end / 64..) {
            *edge &= (1 << (end % 64)) - 1;
            rest.fill(0);
        }
    }

    /// The members, lowest first.
    #[inline(always)]
    fn ones(&self) -> Ones<'_, Self::Member> {
        let words = self.words();
        Ones { words, index: 0, rest: words.first().copied().unwrap_or(0), member: PhantomData }
    }

    /// The lowest member.
    #[inline(always)]
    fn lowest(&self) -> Option<Self::Member> {
        self.ones().next()
    }

    /// The number of members.
    #[inline(always)]
    fn count(&self) -> usize {
        self.words().iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there is any member.
    #[inline(always)]
    fn any(&self) -> bool {
        self.words().iter().fold(0, |any, word| any | word) != 0
    }

    /// The number of members that `other` has too.
    #[inline(always)]
    fn count_common(&self, other: &Self) -> usize {
        self.words().iter().zip(other.words()).map(|(a, b)| (a & b).count_ones() as usize).sum()
    }

    /// The number of members that only one of the two sets has.
    #[inline(always)]
    fn distance(&self, other: &Self) -> usize {
        self.words().iter().zip(other.words()).map(|(a, b)| (a ^ b).count_ones() as usize).sum()
    }

    /// The members that only one of the two sets has.
    fn differing(&self, other: &Self) -> SetBuf<Self> {
        self.words().iter().zip(other.words()).map(|(a, b)| a ^ b).collect()
    }

    /// Whether `other` has every member, and room for it.
    #[inline(always)]
    fn is_subset(&self, other: &Self) -> bool {
        self.count_common(other) == self.count()
    }

    /// Whether the two sets share a member.
    #[inline(always)]
    fn meets(&self, other: &Self) -> bool {
        // Testing a stretch at a time keeps both the vector loop and the early exit.
        let mut stretches = self.words().chunks(32).zip(other.words().chunks(32));
        stretches.any(|(a, b)| a.iter().zip(b).fold(0, |any, (a, b)| any | a & b) != 0)
    }

    /// Adds the members of `other`.
    #[inline(always)]
    fn unite(&mut self, other: &Self) {
        self.words_mut().iter_mut().zip(other.words()).for_each(|(a, b)| *a |= b);
    }

    /// Keeps only the members that `other` has too.
    #[inline(always)]
    fn intersect(&mut self, other: &Self) {
        self.words_mut().iter_mut().zip(other.words()).for_each(|(a, b)| *a &= b);
    }

    /// Takes out the members of `other`, and says whether any member is left.
    #[inline(always)]
    fn subtract(&mut self, other: &Self) -> bool {
        let left = self.words_mut().iter_mut().zip(other.words()).fold(0, |left, (a, b)| {
            *a &= !b;
            left | *a
        });
        left != 0
    }
}

/// A set of numbers of any other kind.
impl Bits for [u64] {
    type Member = usize;

    #[inline(always)]
    fn from_words(words: &[u64]) -> &Self {
        words
    }

    #[inline(always)]
    fn from_words_mut(words: &mut [u64]) -> &mut Self {
        words
    }

    #[inline(always)]
    fn words(&self) -> &[u64] {
        self
    }

    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u64] {
        self
    }
}
