//! The checker's own way to find what rows cover. A slip in the samplers' would hide their gaps.

use crate::model::{Lit, LiteralSet};
use crate::support::bits::{Bits, Matrix, RowSet, SetBuf, ones_in};

/// So many rows are read whole. If literals are left after those, looking each one up may be faster.
const ROWS_READ_FIRST: usize = 48;

/// Sets of literals, and for each literal those that have it.
#[derive(Clone, Debug)]
pub(super) struct RowIndex {
    rows: Matrix<LiteralSet>,
    /// Has room for more rows than there are.
    holders: Matrix<RowSet>,
}

impl RowIndex {
    pub fn new(rows: Matrix<LiteralSet>) -> Self {
        Self { holders: rows.columns(), rows }
    }

    pub fn rows(&self) -> &Matrix<LiteralSet> {
        &self.rows
    }

    pub fn len(&self) -> usize {
        self.rows.height()
    }

    /// Adds a row, without the literals beyond the width.
    pub fn push(&mut self, literals: &LiteralSet) {
        let number = self.len();
        if number == self.holders.width() {
            self.holders = Matrix::from_rows((2 * number).max(64), self.holders.rows());
        }
        self.rows.push(literals);
        for literal in self.rows[number].ones() {
            self.holders[literal].add(number);
        }
    }

    /// The literals that some row has.
    pub fn seen(&self) -> SetBuf<LiteralSet> {
        let held = self.holders.rows().enumerate().filter(|(_, rows)| rows.any());
        LiteralSet::of(self.rows.width(), held.map(|(index, _)| Lit::from_index(index)))
    }

    /// Sets `found` to the rows that have all of `literals`.
    #[inline(always)]
    pub fn find(&self, literals: &[Lit], found: &mut SetBuf<RowSet>) {
        found.assign_all_below(self.len());
        literals.iter().for_each(|&literal| found.intersect(&self.holders[literal]));
    }

    /// Takes out of `literals` each that one of the rows `among` has.
    #[inline(always)]
    pub fn remove_held(&self, among: &RowSet, literals: &mut LiteralSet) {
        let used = literals.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        let literals = LiteralSet::from_words_mut(&mut literals[..used]);
        let mut rows = among.ones();
        if !rows.by_ref().take(ROWS_READ_FIRST).all(|row| literals.subtract(&self.rows[row])) {
            return;
        }
        let words_by_row = among.count().saturating_sub(ROWS_READ_FIRST) * literals.len();
        if words_by_row <= literals.count() * among.len() {
            rows.all(|row| literals.subtract(&self.rows[row]));
            return;
        }
        for word in 0..literals.len() {
            for literal in ones_in(literals[word]).map(|bit| Lit::from_index(64 * word + bit)) {
                if among.meets(&self.holders[literal]) {
                    literals.discard(literal);
                }
            }
        }
    }
}
