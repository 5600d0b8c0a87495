//! Literals, and sets of them.

use crate::support::bits::{self, Bits, Member, Row, SetBuf, set_type};

/// A variable with a value. Variable `v` has the literals `2v` (selected) and `2v + 1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Lit(u32);

impl Lit {
    /// The literal that gives `variable` the value `selected`.
    #[inline(always)]
    pub fn new(variable: usize, selected: bool) -> Self {
        Self::from_index(2 * variable + usize::from(!selected))
    }

    /// Both literals of a variable, the selecting one first.
    #[inline(always)]
    pub(crate) fn both(variable: usize) -> [Self; 2] {
        [Self::new(variable, true), Self::new(variable, false)]
    }

    /// The literal with this [`index`](Self::index).
    #[inline(always)]
    pub(crate) fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    /// The position in tables and sets of literals.
    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    /// The variable, counted from 0.
    #[inline(always)]
    pub fn variable(self) -> usize {
        self.index() / 2
    }

    /// Whether the literal selects its variable.
    #[inline(always)]
    pub fn is_selected(self) -> bool {
        self.0 & 1 == 0
    }

    /// Whether a row with one bit per variable has this literal.
    #[inline(always)]
    pub fn holds_in(self, row: impl AsRef<Row>) -> bool {
        row.as_ref().has(self.variable()) == self.is_selected()
    }

    /// This literal if `keep`, else its negation.
    #[inline(always)]
    #[must_use]
    pub fn signed(self, keep: bool) -> Self {
        Self(self.0 ^ u32::from(!keep))
    }
}

impl std::ops::Not for Lit {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.signed(false)
    }
}

/// In a word of a set of literals, the bits of those that select.
const SELECTING: u64 = 0x5555_5555_5555_5555;

impl Member for Lit {
    #[inline(always)]
    fn index(self) -> usize {
        Lit::index(self)
    }

    #[inline(always)]
    fn from_index(index: usize) -> Self {
        Lit::from_index(index)
    }
}

set_type! {
    /// A set of literals. As an assignment, partial or complete, it holds those that are true.
    LiteralSet of Lit
}

impl LiteralSet {
    /// Whether the set has a literal of a variable.
    #[inline(always)]
    pub(crate) fn assigns(&self, variable: usize) -> bool {
        self[variable / 32] >> (variable % 32 * 2) & 0b11 != 0
    }

    /// Takes out the literals that contradict an assignment.
    #[inline(always)]
    pub(crate) fn rule_out(&mut self, assignment: &Self) {
        self.iter_mut().zip(assignment.words()).for_each(|(word, &holding)| *word &= !negated(holding));
    }
}

/// A word of a set of literals, with each literal negated.
#[inline(always)]
fn negated(word: u64) -> u64 {
    (word & SELECTING) << 1 | word >> 1 & SELECTING
}

/// The masks that spread 32 bits over the even positions of a word, one halving at a time.
const SPREADING: [u64; 6] = [
    0x0000_0000_ffff_ffff,
    0x0000_ffff_0000_ffff,
    0x00ff_00ff_00ff_00ff,
    0x0f0f_0f0f_0f0f_0f0f,
    0x3333_3333_3333_3333,
    SELECTING,
];

/// The set of literals that a row with one bit per variable has.
pub(crate) fn row_to_literals(row: &Row, variables: usize) -> SetBuf<LiteralSet> {
    let spread = |half: u64| (1..6).fold(half, |word, i| (word | word << (32 >> i)) & SPREADING[i]);
    let selected = row.iter().flat_map(|word| [word & SPREADING[0], word >> 32]).map(spread);
    let both = selected.map(|word| word | (word ^ SELECTING) << 1);
    let mut set: SetBuf<LiteralSet> = both.take(bits::words_for(2 * variables)).collect();
    set.keep_below(2 * variables);
    set
}

/// The variables that a set of literals selects.
pub(crate) fn literals_to_row(set: &LiteralSet) -> SetBuf<Row> {
    let gather =
        |word: u64| (1..6).rev().fold(word & SELECTING, |word, i| (word | word >> (32 >> i)) & SPREADING[i - 1]);
    let join = |pair: &[u64]| gather(pair[0]) | pair.get(1).map_or(0, |&high| gather(high) << 32);
    set.chunks(2).map(join).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_and_sets_of_literals_convert_both_ways() {
        let row = Row::from_words(&[0x8f00_1234_dead_beef, 0b10_1101]);
        let set = row_to_literals(row, 70);
        let expected: Vec<Lit> = (0..70).map(|v| Lit::new(v, row.has(v))).collect();
        assert_eq!(set.ones().collect::<Vec<_>>(), expected);
        assert_eq!(*literals_to_row(&set), *row);
    }
}
