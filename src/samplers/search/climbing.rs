//! Covering as much as possible with a fixed number of rows.
//!
//! Too much may be uncovered to list, so this search keeps no scores: it tries an edit, counts what
//! that loses and gains, and takes it back if it is for the worse.

use rand::RngExt;

use super::scanner::{Listener, Scanner};
use super::table::Table;
use super::tuning::MAX_CLIMBING_FLIPS;
use super::{Repair, Rules, Targets};
use crate::model::Lit;
use crate::support::bits::{BitMatrix, vectorized};
use crate::support::seed::{self, Random};

/// Valid rows that improve by random edits.
#[derive(Clone)]
pub(crate) struct HillClimb<'a> {
    rules: Rules<'a>,
    sought: &'a Targets,
    /// What the edited rows must go on covering by themselves.
    guarded: &'a Targets,
    /// The number of rows to edit. Those after them only count towards what is sought.
    edited: usize,
    table: Table,
    scanner: Scanner,
    repair: Repair,
    random: Random,
    /// How many more interactions the rows cover than at the start.
    pub gained: usize,
}

impl<'a> HillClimb<'a> {
    pub fn new(rules: Rules<'a>, sought: &'a Targets, guarded: &'a Targets, rows: BitMatrix, edited: usize) -> Self {
        let table = Table::new(rows, sought.features);
        Self {
            rules,
            sought,
            guarded,
            edited,
            scanner: Scanner::new(&table),
            repair: Repair::new(rules.propagator),
            table,
            random: seed::random(0),
            gained: 0,
        }
    }

    pub fn rows(&self) -> BitMatrix {
        self.table.rows().select_rows(0..self.edited)
    }

    /// Tries edits for about `work` nanoseconds.
    pub fn improve(&mut self, work: u64, seed: u64) {
        self.random = seed::random(seed);
        let end = self.scanner.work + self.repair.work + work;
        let mut flips = Vec::new();
        vectorized(
            #[inline(always)]
            || {
                while self.scanner.work + self.repair.work < end {
                    self.try_edit(&mut flips);
                }
            },
        );
    }

    #[inline(always)]
    fn try_edit(&mut self, flips: &mut Vec<usize>) {
        let propagator = self.rules.propagator;
        let row = self.random.random_range(0..self.edited);
        let wanted = !self.table.literal(row, self.random.random_range(0..self.table.features()));
        if !self.repair.require(propagator, &[wanted])
            || self
                .repair
                .find_flips(propagator, self.table.row(row), |_| 1, MAX_CLIMBING_FLIPS, &mut self.random)
                .is_none()
        {
            return;
        }
        flips.clear();
        flips.extend(self.repair.flips.iter().map(|literal| literal.variable()));
        let is_kept = |kept: &Vec<Lit>| kept.iter().any(|literal| flips.contains(&literal.variable()));
        if self.rules.kept.get(row).is_some_and(is_kept) || self.count_alone(self.guarded, self.edited, row, flips) > 0
        {
            return;
        }
        let lost = self.count_alone(self.sought, self.table.height(), row, flips);
        flips.iter().for_each(|&variable| self.table.flip(row, variable));
        let won = self.count_alone(self.sought, self.table.height(), row, flips);
        match won.checked_sub(lost) {
            Some(gain) => self.gained += gain,
            None => flips.iter().for_each(|&variable| self.table.flip(row, variable)),
        }
    }

    /// How many interactions around `variables` only `row` has, among the rows below `horizon`.
    #[inline(always)]
    fn count_alone(&mut self, targets: &Targets, horizon: usize, row: usize, variables: &[usize]) -> usize {
        let mut count = Count(0);
        self.scanner.horizon = horizon;
        self.scanner.around(&self.table, targets, row, variables, &mut count);
        count.0
    }
}

/// Counts the interactions that no other row has.
struct Count(usize);

impl Listener for Count {
    const HEARS_SHARED: bool = false;

    #[inline(always)]
    fn unshared(&mut self, _: &[Lit], _: impl Iterator<Item = Lit>, count: usize) {
        self.0 += count;
    }

    fn critical(&mut self, _: &[Lit], _: Lit, other: Option<usize>) {
        self.0 += usize::from(other.is_none());
    }
}
