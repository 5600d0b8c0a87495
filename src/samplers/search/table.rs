//! Complete rows, laid out to find the interactions that at most one of them has.

use crate::model::Lit;
use crate::support::bits::{self, BitMatrix, Bits, Matrix, Row, RowSet, SetBuf};

/// The words of a [`Block`].
pub(super) const WORDS: usize = 8;

/// The variables of a [`Block`].
pub(super) const SPAN: usize = 64 * WORDS;

/// One vector register of variables.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub(super) struct Block(pub [u64; WORDS]);

impl Block {
    /// Block `index` of a set, padded with zeros.
    #[inline(always)]
    pub fn of(set: &Row, index: usize) -> Self {
        match set[WORDS * index..].first_chunk() {
            Some(&words) => Self(words),
            None => Self(std::array::from_fn(|word| set.get(WORDS * index + word).copied().unwrap_or(0))),
        }
    }

    #[inline(always)]
    pub fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }
}

/// Rows with a bit per variable. A dropped row keeps its number.
#[derive(Clone, Debug)]
pub(super) struct Table {
    rows: BitMatrix,
    /// For each literal, the rows that have it.
    columns: Matrix<RowSet>,
    /// The features of all rows, one block of variables after another.
    blocks: Vec<Block>,
    alive: SetBuf<RowSet>,
    features: usize,
}

impl Table {
    pub fn new(rows: BitMatrix, features: usize) -> Self {
        let (selected, alive) = (rows.columns(), RowSet::full(rows.height()));
        let mut columns = Matrix::<RowSet>::new(2 * rows.width(), rows.height());
        for variable in 0..rows.width() {
            columns[2 * variable].unite(&selected[variable]);
            columns[2 * variable + 1].unite(&alive);
            columns[2 * variable + 1].subtract(&selected[variable]);
        }
        let blocks =
            (0..features.div_ceil(SPAN)).flat_map(|index| rows.rows().map(move |row| Block::of(row, index))).collect();
        Self { rows, columns, blocks, alive, features }
    }

    /// The number of rows, dropped ones included.
    pub fn height(&self) -> usize {
        self.rows.height()
    }

    /// The number of variables that are features. They come first.
    pub fn features(&self) -> usize {
        self.features
    }

    /// The rows that are not dropped.
    pub fn alive(&self) -> &RowSet {
        &self.alive
    }

    /// All rows, dropped ones included.
    pub fn rows(&self) -> &BitMatrix {
        &self.rows
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &Row {
        &self.rows[row]
    }

    /// The literal that a row has of a variable.
    #[inline(always)]
    pub fn literal(&self, row: usize, variable: usize) -> Lit {
        Lit::new(variable, self.rows[row].has(variable))
    }

    #[inline(always)]
    pub fn rows_with(&self, literal: Lit) -> &RowSet {
        &self.columns[literal.index()]
    }

    /// Block `index` of every row.
    #[inline(always)]
    pub fn blocks(&self, index: usize) -> &[Block] {
        &self.blocks[index * self.height()..][..self.height()]
    }

    #[inline(always)]
    pub fn flip(&mut self, row: usize, variable: usize) {
        self.rows[row].toggle(variable);
        self.columns[2 * variable].toggle(row);
        self.columns[2 * variable + 1].toggle(row);
        if variable < self.features {
            self.blocks[variable / SPAN * self.rows.height() + row].0.toggle(variable % SPAN);
        }
    }

    pub fn drop_row(&mut self, row: usize) {
        self.alive.discard(row);
        (0..self.columns.height()).for_each(|literal| self.columns[literal].discard(row));
    }

    pub fn revive_row(&mut self, row: usize) {
        self.alive.add(row);
        for variable in 0..self.rows.width() {
            let literal = self.literal(row, variable);
            self.columns[literal].add(row);
        }
    }

    /// Among the `wanted` variables of one block, those on which no row of `within` agrees with
    /// `reference`, and those on which exactly one does.
    #[inline(always)]
    pub fn rare_agreements(&self, within: &RowSet, index: usize, reference: Block, wanted: Block) -> [Block; 2] {
        let blocks = self.blocks(index);
        let (mut once, mut twice) = (Block::default(), wanted.zip(wanted, |wanted, _| !wanted));
        for (word, &rows) in within.iter().enumerate() {
            for bit in bits::ones_in(rows) {
                let agreeing = blocks[64 * word + bit].zip(reference, |a, b| !(a ^ b));
                twice = twice.zip(once.zip(agreeing, |a, b| a & b), |a, b| a | b);
                once = once.zip(agreeing, |a, b| a | b);
            }
            if twice.0.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX {
                break;
            }
        }
        [wanted.zip(once, |wanted, once| wanted & !once), once.zip(twice, |once, twice| once & !twice)]
    }
}
