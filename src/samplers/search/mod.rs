//! Weighted local search on complete, valid rows: drop a row, then edit the others until they
//! cover what it alone had.

mod anchors;
mod climbing;
mod goal;
mod ledger;
mod mender;
mod scanner;
mod table;

use std::ops::RangeInclusive;
use std::sync::Arc;

use itertools::Itertools;
use rand::{Rng, RngExt};

pub(super) use anchors::Anchors;
pub(super) use climbing::Climb;
pub(super) use goal::Goal;
use ledger::Ledger;
use mender::Mender;
use scanner::Scanner;
pub(super) use scanner::{Interaction, for_each_unique};
use table::Table;

use crate::model::{Cnf, Lit, literals_to_row};
use crate::solver::{Propagator, Solver};
use crate::support::bits::{self, BitMatrix, Bits, vectorized};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::seed::{self, Random};

/// A search keeps four bytes for each row and feature, and is slow on more than this many.
pub(super) const MAX_CELLS: usize = 8 << 20;

/// The cost of a flip that is not allowed.
const FORBIDDEN: i32 = 1 << 30;

/// A flip may not be undone for a number of steps in this range.
const BAN: RangeInclusive<u64> = 5..=8;

/// What a gap's weight rises by when closing it gains nothing.
const RAISE: i32 = 2;

/// At most so many rows are mended in one step.
const ROWS_TRIED: usize = 16;

/// A table with more rows than this is tall.
const TALL: usize = 256;

/// In a tall table, one step in so many looks at all rows.
const WIDE_EVERY: u64 = 32;

/// The rules that rows obey.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub cnf: &'a Cnf,
    pub propagator: &'a Propagator,
    /// For each of the first rows, the literals that it must keep. These rows are never dropped.
    pub kept: &'a [Vec<Lit>],
}

/// One search. Its rows are always valid.
#[derive(Clone)]
pub(super) struct Search<'a> {
    rules: Rules<'a>,
    goal: Arc<Goal>,
    anchors: Arc<Anchors>,
    /// For each row, the part of its losses that is prices.
    priced: Vec<i64>,
    table: Table,
    ledger: Ledger,
    scanner: Scanner,
    mender: Mender,
    random: Random,
    /// The latest flips, which may not be undone until the step that stands with each.
    recent: Vec<(u64, usize, usize)>,
    steps: u64,
    work: u64,
    /// For each row, what writing the chosen gap into it gains, and at least costs.
    gains: Vec<i64>,
    costs: Vec<i64>,
    /// The rows that the present step looks at.
    near: Vec<u64>,
    ranks: Vec<i64>,
    scratch: Vec<u64>,
    chosen: Vec<usize>,
}

impl<'a> Search<'a> {
    /// A search from rows that meet the goal.
    pub fn new(rules: Rules<'a>, goal: Arc<Goal>, rows: BitMatrix, seed: u64, control: &Control) -> Result<Self> {
        let height = rows.height();
        let table = Table::new(rows, goal.features);
        let mut ledger = Ledger::new(&table, &goal, control)?;
        for (row, kept) in rules.kept.iter().enumerate() {
            kept.iter()
                .map(|literal| literal.variable())
                .unique()
                .for_each(|feature| ledger.charge(row, feature, FORBIDDEN));
        }
        Ok(Self {
            rules,
            ledger,
            anchors: Arc::default(),
            priced: vec![0; height],
            scanner: Scanner::new(&table),
            mender: Mender::new(rules.propagator),
            goal,
            table,
            random: seed::random(seed),
            recent: Vec::new(),
            steps: 0,
            work: 0,
            gains: vec![0; height],
            costs: vec![0; height],
            near: Vec::new(),
            ranks: Vec::new(),
            scratch: Vec::new(),
            chosen: Vec::new(),
        })
    }

    pub fn reseed(&mut self, seed: u64) {
        self.random = seed::random(seed);
    }

    /// The number of rows.
    pub fn size(&self) -> usize {
        self.table.alive().count()
    }

    pub fn rows(&self) -> BitMatrix {
        self.table.living_rows()
    }

    /// The rows that are not dropped, by their first numbers.
    pub fn alive(&self) -> &[u64] {
        self.table.alive()
    }

    /// Whether weights may have grown so far that their sums approach [`FORBIDDEN`].
    pub fn is_worn(&self) -> bool {
        self.steps > (FORBIDDEN / 8 / RAISE) as u64
    }

    /// Roughly the nanoseconds spent so far, counted the same on every machine.
    pub fn work(&self) -> u64 {
        self.work + self.scanner.work + self.mender.work
    }

    /// Drops the row from `first` on that alone covers the least, and says whether there was one.
    pub fn drop_cheapest_row(&mut self, first: usize) -> bool {
        self.lift_bans(u64::MAX);
        vectorized(
            #[inline(always)]
            || {
                let droppable = self.table.alive().ones().filter(|&row| row >= first.max(self.rules.kept.len()));
                let Some(row) = droppable.min_by_key(|&row| self.ledger.total(row) - self.priced[row]) else {
                    return false;
                };
                self.work += self.table.height() as u64;
                let features: Vec<usize> = (0..self.table.features()).collect();
                self.scanner.around(&self.table, &self.goal, row, &features, &mut self.ledger.losing(row));
                self.table.drop_row(row);
                true
            },
        )
    }

    /// Edits rows until no gap is left, or until the work done reaches `work`. Says whether none is left.
    pub fn close_gaps(&mut self, work: u64) -> bool {
        vectorized(
            #[inline(always)]
            || {
                while !self.ledger.gaps.is_empty() && self.work() < work && !self.is_worn() {
                    self.step();
                }
            },
        );
        self.ledger.gaps.is_empty()
    }

    /// Writes one gap into the row where that does the most good.
    #[inline(always)]
    fn step(&mut self) {
        self.steps += 1;
        self.lift_bans(self.steps);
        let gap = self.random.random_range(0..self.ledger.gaps.len());
        let literals = self.ledger.gaps[gap].literals.clone();
        self.mender.aim(self.rules.propagator, &literals);
        self.narrow(&literals);
        self.estimate();
        let Some((row, score)) = self.best_row().or_else(|| self.by_solver()) else { return };
        if score <= 0 {
            self.ledger.raise(gap, RAISE);
        }
        self.apply(row);
    }

    /// Chooses the rows that this step looks at. In a tall table, a row that has a part of the gap
    /// is nearly always the best, so most steps spare themselves the others.
    #[inline(always)]
    fn narrow(&mut self, gap: &[Lit]) {
        self.near.clear();
        if self.table.height() > TALL && !self.steps.is_multiple_of(WIDE_EVERY) {
            self.near.resize(self.table.alive().len(), 0);
            gap.iter().for_each(|&literal| self.near.unite(self.table.rows_with(literal)));
        } else {
            self.near.extend_from_slice(self.table.alive());
        }
    }

    /// Fills in the gains and the least costs, from the flips that the gap itself forces.
    #[inline(always)]
    fn estimate(&mut self) {
        self.costs.fill(0);
        self.gains.fill(0);
        for &literal in self.mender.forced() {
            let losses = self.ledger.losses(literal.variable());
            for (word, (&rows, &near)) in self.table.rows_with(!literal).iter().zip(&self.near).enumerate() {
                for row in bits::ones_in(rows & near).map(|bit| 64 * word + bit) {
                    self.costs[row] += i64::from(losses[row]);
                }
                self.work += 1 + 2 * u64::from((rows & near).count_ones());
            }
        }
        for gap in &self.ledger.gaps {
            let (mut is_helped, mut is_hindered) = (false, false);
            for &literal in &gap.literals {
                is_helped |= self.mender.forces(literal);
                is_hindered |= self.mender.forces(!literal);
            }
            if is_helped && !is_hindered {
                self.scratch.clear();
                self.scratch.extend_from_slice(&self.near);
                for &literal in gap.literals.iter().filter(|&&literal| !self.mender.forces(literal)) {
                    self.scratch.intersect(self.table.rows_with(literal));
                }
                self.scratch.ones().for_each(|row| self.gains[row] += i64::from(gap.weight));
                self.work += 10 + self.scratch.count() as u64;
            }
        }
        self.work += 50 + 6 * self.ledger.gaps.len() as u64 + (self.table.height() / 4 + self.near.count()) as u64;
    }

    /// Mends the most promising rows, and leaves the flips of the best in `chosen`.
    #[inline(always)]
    fn best_row(&mut self) -> Option<(usize, i64)> {
        // The low bits of a rank are random, to break ties, and then the row.
        const ROW_BITS: u32 = 20;
        let mut ranks = std::mem::take(&mut self.ranks);
        ranks.clear();
        let salt = self.random.next_u32() as usize;
        for row in self.near.ones().filter(|&row| self.costs[row] < i64::from(FORBIDDEN / 2)) {
            ranks.push((self.gains[row] - self.costs[row]) << ROW_BITS | ((row ^ salt) % (1 << ROW_BITS)) as i64);
        }
        let mut best: Option<(usize, i64)> = None;
        for _ in 0..ROWS_TRIED {
            let rank = ranks.iter().copied().max().unwrap_or(i64::MIN);
            self.work += 10 + ranks.len() as u64 / 4;
            if rank == i64::MIN || best.is_some_and(|(_, score)| rank >> ROW_BITS <= score) {
                break;
            }
            let row = (rank as usize ^ salt) % (1 << ROW_BITS);
            ranks.iter_mut().for_each(|other| *other = if *other == rank { i64::MIN } else { *other });
            let limit = best.map_or(i64::from(FORBIDDEN / 2), |(_, score)| self.gains[row] - score - 1);
            let cost = |variable| i64::from(self.ledger.losses(variable)[row]);
            if let Some(cost) =
                self.mender.mend(self.rules.propagator, self.table.row(row), cost, limit, &mut self.random)
            {
                best = Some((row, self.gains[row] - cost));
                self.chosen.clear();
                self.chosen.extend(self.mender.flips.iter().map(|literal| literal.variable()));
            }
        }
        self.ranks = ranks;
        best
    }

    /// Where mending keeps failing, now and then lets the solver edit a row.
    #[cold]
    fn by_solver(&mut self) -> Option<(usize, i64)> {
        if !self.random.random_ratio(1, 32) {
            return None;
        }
        let row = self.near.ones().min_by_key(|&row| self.costs[row])?;
        let mut solver = Solver::with_propagator(self.rules.cnf, self.rules.propagator.clone());
        let mut assignment = solver.assignment(self.mender.forced());
        self.work += 200 * self.rules.cnf.variables() as u64;
        solver.complete(&mut assignment, |variable| self.table.row(row).has(variable)).then_some(())?;
        let mut flipped = literals_to_row(&assignment);
        flipped.iter_mut().zip(self.table.row(row)).for_each(|(new, old)| *new ^= old);
        self.chosen = flipped.ones().collect();
        self.chosen.iter().all(|&variable| self.ledger.losses(variable)[row] < FORBIDDEN / 2).then_some((row, 0))
    }

    /// Flips the chosen variables of a row.
    #[inline(always)]
    fn apply(&mut self, row: usize) {
        self.scanner.around(&self.table, &self.goal, row, &self.chosen, &mut self.ledger.losing(row));
        for &variable in &self.chosen {
            self.table.flip(row, variable);
            if variable < self.anchors.prices.len() {
                let change = 2 * self.anchors.price(row, self.table.row(row), variable);
                self.ledger.charge(row, variable, change);
                self.priced[row] += i64::from(change);
            }
        }
        self.scanner.around(&self.table, &self.goal, row, &self.chosen, &mut self.ledger.gaining(row));
        let values = self.table.row(row);
        self.ledger.gaps.retain(|gap| !gap.literals.iter().fold(true, |all, literal| all & literal.holds_in(values)));

        let until = self.steps + self.random.random_range(BAN);
        for &variable in self.chosen.iter().filter(|&&variable| variable < self.table.features()) {
            if self.ledger.losses(variable)[row] < FORBIDDEN / 2 {
                self.ledger.charge(row, variable, FORBIDDEN);
                self.recent.push((until, row, variable));
            }
        }
    }

    /// Allows again the flips whose ban ends by `step`.
    #[inline(always)]
    fn lift_bans(&mut self, step: u64) {
        for (_, row, variable) in self.recent.extract_if(.., |ban| ban.0 <= step) {
            self.ledger.charge(row, variable, -FORBIDDEN);
        }
    }
}
