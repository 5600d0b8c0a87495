//! A growing bit matrix that is fast to read by row and by column.

use super::{BitMatrix, Bits, words_for};

/// Rows are tried this many at a time before columns are considered instead.
const ROWS_BEFORE_COLUMNS: usize = 48;

/// Which rows hold which items, stored both ways.
#[derive(Clone, Debug)]
pub(crate) struct Incidence {
    rows: BitMatrix,
    /// Wider than there are rows, so that a new row rarely moves it.
    columns: BitMatrix,
}

impl Incidence {
    pub fn new(rows: BitMatrix) -> Self {
        Self { columns: rows.transposed(), rows }
    }

    pub fn height(&self) -> usize {
        self.rows.height()
    }

    pub fn rows(&self) -> &BitMatrix {
        &self.rows
    }

    /// The rows that hold an item.
    #[inline(always)]
    pub fn column(&self, item: usize) -> &[u64] {
        &self.columns[item][..words_for(self.height())]
    }

    /// Appends a row, cut or padded to the width, and returns its number.
    pub fn push(&mut self, items: &[u64]) -> usize {
        let row = self.height();
        if row == self.columns.width() {
            let room = (row + row / 2 + 1).next_multiple_of(64);
            self.columns = BitMatrix::from_rows(room, self.columns.rows());
        }
        self.rows.push(items);
        self.rows[row].ones().for_each(|item| self.columns[item].add(row));
        row
    }

    #[inline(always)]
    pub fn add(&mut self, row: usize, item: usize) {
        self.rows[row].add(item);
        self.columns[item].add(row);
    }

    /// A row to write in place. Call [`add`](Self::add) for each item that stays in it.
    #[inline(always)]
    pub fn row_ahead_of_columns(&mut self, row: usize) -> &mut [u64] {
        &mut self.rows[row]
    }

    pub fn clear_row(&mut self, row: usize) {
        self.rows[row].ones().for_each(|item| self.columns[item].discard(row));
        self.rows[row].fill(0);
    }

    /// Sets `within` to the rows that hold all of `items`.
    #[inline(always)]
    pub fn rows_with(&self, items: impl IntoIterator<Item = usize>, within: &mut Vec<u64>) {
        within.clear();
        within.resize(words_for(self.height()), u64::MAX);
        within.keep_below(self.height());
        for item in items {
            within.intersect(self.column(item));
        }
    }

    /// Takes out of `items` those that a row of `within` holds, and says whether any is left.
    #[inline(always)]
    pub fn strike(&self, within: &[u64], items: &mut [u64]) -> bool {
        let Some(first) = items.iter().position(|&word| word != 0) else { return false };
        let end = items.iter().rposition(|&word| word != 0).map_or(first, |last| last + 1);
        for (tried, row) in within.ones().enumerate() {
            if tried == ROWS_BEFORE_COLUMNS && items.count() * within.len() < within.count() * (end - first) {
                for (index, word) in items.iter_mut().enumerate() {
                    for bit in super::ones_in(*word) {
                        *word &= !(u64::from(within.meets(self.column(64 * index + bit))) << bit);
                    }
                }
                return items.any();
            }
            if !items[first..end].subtract(&self.rows[row][first..end]) {
                return false;
            }
        }
        true
    }
}
