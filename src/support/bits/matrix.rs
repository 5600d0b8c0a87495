//! A dense matrix of bits.

use std::marker::PhantomData;

use rayon::prelude::*;

use super::{Bits, Member, Row, RowSet, words_for};

/// Configurations: a row for each, with a bit per variable.
pub type BitMatrix = Matrix<Row>;

/// Sets of one kind and equal width, packed into words. `matrix[row]` is one of them.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Matrix<S: ?Sized> {
    words: Vec<u64>,
    height: usize,
    width: usize,
    kind: PhantomData<S>,
}

impl<S: ?Sized> Clone for Matrix<S> {
    fn clone(&self) -> Self {
        Self { words: self.words.clone(), ..*self }
    }
}

impl<S: Bits + ?Sized> Default for Matrix<S> {
    fn default() -> Self {
        Self::new(0, 0)
    }
}

impl<S: Bits + ?Sized> Matrix<S> {
    /// A matrix of zeros.
    pub fn new(height: usize, width: usize) -> Self {
        Self { words: vec![0; height * words_for(width)], height, width, kind: PhantomData }
    }

    /// A matrix of `rows`, each cut or padded to `width`.
    pub fn from_rows(width: usize, rows: impl IntoIterator<Item = impl AsRef<S>>) -> Self {
        let mut matrix = Self::new(0, width);
        rows.into_iter().for_each(|row| matrix.push(row));
        matrix
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The rows, in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &S> + Clone {
        (0..self.height).map(|row| &self[row])
    }

    /// The rows, to write in parallel.
    pub(crate) fn par_rows_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut S>
    where
        S: Send,
    {
        self.words.par_chunks_mut(words_for(self.width).max(1)).with_min_len(256).map(S::from_words_mut)
    }

    /// A row to read, and the row after it to write.
    #[inline(always)]
    pub(crate) fn row_and_next(&mut self, row: usize) -> (&S, &mut S) {
        let stride = words_for(self.width);
        let (row, next) = self.words[row * stride..][..2 * stride].split_at_mut(stride);
        (S::from_words(row), S::from_words_mut(next))
    }

    /// Appends a row, cut or padded to the width.
    pub fn push(&mut self, row: impl AsRef<S>) {
        self.push_words(row.as_ref().words());
    }

    /// Appends a row that is the empty set.
    pub(crate) fn push_empty(&mut self) {
        self.push_words(&[]);
    }

    fn push_words(&mut self, row: &[u64]) {
        let (start, stride) = (self.words.len(), words_for(self.width));
        self.words.extend_from_slice(&row[..row.len().min(stride)]);
        self.words.resize(start + stride, 0);
        self.words[start..].keep_below(self.width);
        self.height += 1;
    }

    /// The given rows, in the given order.
    #[must_use]
    pub fn select_rows(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        let mut selected = Self::new(0, self.width);
        rows.into_iter().for_each(|row| selected.push_words(self[row].words()));
        selected
    }

    /// The given columns, in the given order.
    #[must_use]
    pub fn select_columns(&self, columns: impl IntoIterator<Item = usize>) -> Self {
        self.transposed().select_rows(columns).transposed()
    }

    /// The matrix with rows and columns exchanged.
    #[must_use]
    pub fn transposed(&self) -> Self {
        self.transposed_as()
    }

    /// For each column, the rows that have it.
    pub(crate) fn columns(&self) -> Matrix<RowSet> {
        self.transposed_as()
    }

    /// The rows that have the given [columns](Self::columns).
    pub(crate) fn from_columns(columns: &Matrix<RowSet>) -> Self {
        columns.transposed_as()
    }

    fn transposed_as<T: Bits + ?Sized>(&self) -> Matrix<T> {
        let mut result = Matrix::new(self.width, self.height);
        let (words, height) = (&self.words, self.height);
        let (old_stride, stride) = (words_for(self.width), words_for(height));
        let fill = |(word, band): (usize, &mut [u64])| {
            for first in (0..height).step_by(64) {
                let mut block = [0; 64];
                for (slot, row) in block.iter_mut().zip(first..height) {
                    *slot = words[row * old_stride + word];
                }
                transpose_block(&mut block);
                for (row, bits) in band.chunks_mut(stride).zip(block) {
                    row[first / 64] = bits;
                }
            }
        };
        let band = (64 * stride).max(1);
        // Waking other threads costs more than a small matrix does.
        if self.words.len() < 1 << 16 {
            result.words.chunks_mut(band).enumerate().for_each(fill);
        } else {
            result.words.par_chunks_mut(band).enumerate().for_each(fill);
        }
        result
    }
}

impl<S: Bits + ?Sized, M: Member> std::ops::Index<M> for Matrix<S> {
    type Output = S;

    #[inline(always)]
    fn index(&self, row: M) -> &S {
        let stride = words_for(self.width);
        S::from_words(&self.words[row.index() * stride..][..stride])
    }
}

impl<S: Bits + ?Sized, M: Member> std::ops::IndexMut<M> for Matrix<S> {
    #[inline(always)]
    fn index_mut(&mut self, row: M) -> &mut S {
        let stride = words_for(self.width);
        S::from_words_mut(&mut self.words[row.index() * stride..][..stride])
    }
}

/// Transposes 64 by 64 bits, by exchanging the off-diagonal quarters of ever smaller squares.
pub(crate) fn transpose_block(block: &mut [u64; 64]) {
    #[inline(always)]
    fn exchange<const HALF: usize>(block: &mut [u64; 64]) {
        let mask = u64::MAX / ((1 << HALF) + 1);
        for square in block.chunks_exact_mut(2 * HALF) {
            let (upper, lower) = square.split_at_mut(HALF);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let moved = (*upper >> HALF ^ *lower) & mask;
                *upper ^= moved << HALF;
                *lower ^= moved;
            }
        }
    }
    super::vectorized(
        #[inline(always)]
        || {
            exchange::<32>(block);
            exchange::<16>(block);
            exchange::<8>(block);
            exchange::<4>(block);
            exchange::<2>(block);
            exchange::<1>(block);
        },
    );
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn transposing_moves_every_bit() {
        let mut random = crate::support::seed::random(0);
        for (height, width) in [(0, 5), (5, 0), (1, 1), (64, 64), (70, 130), (2100, 2100)] {
            let rows = (0..height).map(|_| random.random::<[u64; 33]>());
            let matrix = BitMatrix::from_rows(width, rows);
            let turned = matrix.transposed();
            assert_eq!((turned.height(), turned.width()), (width, height));
            for (row, column) in itertools::iproduct!(0..height, 0..width) {
                assert_eq!(matrix[row].has(column), turned[column].has(row));
            }
        }
    }
}
