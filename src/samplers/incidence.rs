//! A growing table of assignments that is fast to read by row and by literal.

use crate::model::{Lit, LiteralSet};
use crate::support::bits::{Bits, Matrix, RowSet, SetBuf, ones_in, words_for};

/// Rows are tried this many at a time before columns are considered instead.
const ROWS_BEFORE_COLUMNS: usize = 48;

/// Which rows hold which literals, stored both ways.
#[derive(Clone, Debug)]
pub(super) struct Incidence {
    rows: Matrix<LiteralSet>,
    /// Wider than there are rows, so that a new row rarely moves it.
    columns: Matrix<RowSet>,
}

impl Incidence {
    pub fn new(rows: Matrix<LiteralSet>) -> Self {
        Self { columns: rows.columns(), rows }
    }

    pub fn height(&self) -> usize {
        self.rows.height()
    }

    pub fn rows(&self) -> &Matrix<LiteralSet> {
        &self.rows
    }

    /// The rows that hold a literal.
    #[inline(always)]
    pub fn column(&self, literal: Lit) -> &RowSet {
        RowSet::from_words(&self.columns[literal][..words_for(self.height())])
    }

    /// Appends a row, cut or padded to the width, and returns its number.
    pub fn push(&mut self, literals: &LiteralSet) -> usize {
        let row = self.height();
        if row == self.columns.width() {
            let room = (row + row / 2 + 1).next_multiple_of(64);
            self.columns = Matrix::from_rows(room, self.columns.rows());
        }
        self.rows.push(literals);
        self.rows[row].ones().for_each(|literal| self.columns[literal].add(row));
        row
    }

    #[inline(always)]
    pub fn add(&mut self, row: usize, literal: Lit) {
        self.rows[row].add(literal);
        self.columns[literal].add(row);
    }

    /// A row to write in place. Call [`add`](Self::add) for each literal that stays in it.
    #[inline(always)]
    pub fn row_ahead_of_columns(&mut self, row: usize) -> &mut LiteralSet {
        &mut self.rows[row]
    }

    pub fn clear_row(&mut self, row: usize) {
        self.rows[row].ones().for_each(|literal| self.columns[literal].discard(row));
        self.rows[row].fill(0);
    }

    /// Sets `within` to the rows that hold all of `literals`.
    #[inline(always)]
    pub fn rows_with(&self, literals: &[Lit], within: &mut SetBuf<RowSet>) {
        within.assign_all_below(self.height());
        for &literal in literals {
            within.intersect(self.column(literal));
        }
    }

    /// Takes out of `literals` those that a row of `within` holds, and says whether any is left.
    #[inline(always)]
    pub fn strike(&self, within: &RowSet, literals: &mut LiteralSet) -> bool {
        let Some(first) = literals.iter().position(|&word| word != 0) else { return false };
        let end = literals.iter().rposition(|&word| word != 0).map_or(first, |last| last + 1);
        for (tried, row) in within.ones().enumerate() {
            if tried == ROWS_BEFORE_COLUMNS && literals.count() * within.len() < within.count() * (end - first) {
                for (index, word) in literals.iter_mut().enumerate() {
                    for bit in ones_in(*word) {
                        *word &= !(u64::from(within.meets(self.column(Lit::from_index(64 * index + bit)))) << bit);
                    }
                }
                return literals.any();
            }
            if !literals[first..end].subtract(&self.rows[row][first..end]) {
                return false;
            }
        }
        true
    }
}
