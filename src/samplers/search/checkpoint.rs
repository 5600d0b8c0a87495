//! The last rows that had no gap. Only edited rows are copied, since most stay as they are.

use super::Search;
use super::table::Table;
use crate::support::bits::{BitMatrix, Bits, RowSet, SetBuf};

#[derive(Clone, Debug)]
pub(super) struct Checkpoint {
    rows: BitMatrix,
    alive: SetBuf<RowSet>,
    edited: SetBuf<RowSet>,
}

impl Checkpoint {
    pub fn of(table: &Table) -> Self {
        Self { rows: table.rows().clone(), alive: table.alive().to_owned(), edited: RowSet::empty(table.height()) }
    }

    #[inline(always)]
    pub fn note_edit(&mut self, row: usize) {
        self.edited.add(row);
    }

    pub fn update(&mut self, table: &Table) {
        self.edited.ones().for_each(|row| self.rows[row].copy_from_slice(table.row(row)));
        self.edited.fill(0);
        self.alive.assign(table.alive());
    }
}

impl Search<'_> {
    /// The rows as they were when they last had no gap.
    pub fn complete_rows(&self) -> BitMatrix {
        self.checkpoint.rows.select_rows(self.checkpoint.alive.ones())
    }

    /// Goes back to the [complete rows](Self::complete_rows).
    pub fn roll_back(&mut self) {
        let mut dropped = self.checkpoint.alive.clone();
        dropped.subtract(self.table.alive());
        let features: Vec<usize> = (0..self.table.features()).collect();
        for row in dropped.ones() {
            self.table.revive_row(row);
            self.scanner.around(&self.table, &self.targets, row, &features, &mut self.scores.gaining(row));
            self.scores.forget_gaps_in(self.table.row(row));
        }
        for row in self.checkpoint.edited.clone().ones() {
            self.chosen = self.checkpoint.rows[row].differing(self.table.row(row)).ones().collect();
            self.apply(row);
        }
    }
}
