//! A dense matrix of bits.

use rayon::prelude::*;

use super::{Bits, words_for};

/// Rows of equal width, packed into words. `matrix[row]` is the set of that row's columns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct BitMatrix {
    words: Vec<u64>,
    height: usize,
    width: usize,
}

impl BitMatrix {
    /// A matrix of zeros.
    pub fn new(height: usize, width: usize) -> Self {
        Self { words: vec![0; height * words_for(width)], height, width }
    }

    /// A matrix of `rows`, each cut or padded to `width`.
    pub fn from_rows(width: usize, rows: impl IntoIterator<Item = impl AsRef<[u64]>>) -> Self {
        let mut matrix = Self::new(0, width);
        rows.into_iter().for_each(|row| matrix.push(row.as_ref()));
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
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u64]> + Clone {
        (0..self.height).map(|row| &self[row])
    }

    /// The rows, to write in parallel.
    pub(crate) fn par_rows_mut(&mut self) -> impl IndexedParallelIterator<Item = &mut [u64]> {
        self.words.par_chunks_mut(words_for(self.width).max(1)).with_min_len(256)
    }

    /// A row to read, and the row after it to write.
    #[inline(always)]
    pub(crate) fn row_and_next(&mut self, row: usize) -> (&[u64], &mut [u64]) {
        let stride = words_for(self.width);
        let (row, next) = self.words[row * stride..][..2 * stride].split_at_mut(stride);
        (row, next)
    }

    /// Appends a row, cut or padded to the width.
    pub fn push(&mut self, row: &[u64]) {
        let (start, stride) = (self.words.len(), words_for(self.width));
        self.words.extend_from_slice(&row[..row.len().min(stride)]);
        self.words.resize(start + stride, 0);
        self.words[start..].keep_below(self.width);
        self.height += 1;
    }

    /// The given rows, in the given order.
    #[must_use]
    pub fn select_rows(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self::from_rows(self.width, rows.into_iter().map(|row| &self[row]))
    }

    /// The given columns, in the given order.
    #[must_use]
    pub fn select_columns(&self, columns: impl IntoIterator<Item = usize>) -> Self {
        self.transposed().select_rows(columns).transposed()
    }

    /// The matrix with rows and columns exchanged.
    #[must_use]
    pub fn transposed(&self) -> Self {
        let mut result = Self::new(self.width, self.height);
        let stride = words_for(self.height);
        let fill = |(word, band): (usize, &mut [u64])| {
            for first in (0..self.height).step_by(64) {
                let mut block = [0; 64];
                for (slot, row) in block.iter_mut().zip(first..self.height) {
                    *slot = self[row][word];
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

impl std::ops::Index<usize> for BitMatrix {
    type Output = [u64];

    #[inline(always)]
    fn index(&self, row: usize) -> &[u64] {
        let stride = words_for(self.width);
        &self.words[row * stride..][..stride]
    }
}

impl std::ops::IndexMut<usize> for BitMatrix {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut [u64] {
        let stride = words_for(self.width);
        &mut self.words[row * stride..][..stride]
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
