//! Weighted local search on complete, valid rows: drop a row, then edit the others until they
//! cover what it alone had.

mod anchors;
mod checkpoint;
mod climbing;
mod estimate;
mod repair;
mod scanner;
mod scores;
mod table;
mod targets;
mod tuning;

use std::sync::Arc;

use itertools::Itertools;
use rand::{Rng, RngExt};

pub(super) use anchors::Anchors;
use checkpoint::Checkpoint;
pub(super) use climbing::HillClimb;
use repair::Repair;
use scanner::Scanner;
pub(super) use scanner::{Interaction, for_each_unique};
use scores::Scores;
use table::Table;
pub(super) use targets::Targets;
pub(super) use tuning::Thresholds;
use tuning::{FORBIDDEN, MAX_STEPS, ROWS_TRIED, SOLVER_EVERY, TABU_TENURE, WEIGHT_INCREMENT};

use crate::model::{Cnf, Lit, literals_to_row};
use crate::solver::{Propagator, Solver, cost};
use crate::support::bits::{BitMatrix, Bits, RowSet, SetBuf, vectorized};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::seed::{self, Random};

/// The rules that rows obey.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub cnf: &'a Cnf,
    pub propagator: &'a Propagator,
    /// For each of the first rows, the literals that it must keep. These rows are never dropped.
    pub kept: &'a [Vec<Lit>],
    pub thresholds: Thresholds,
}

/// One search. Its rows are always valid.
#[derive(Clone)]
pub(super) struct Search<'a> {
    rules: Rules<'a>,
    targets: Arc<Targets>,
    anchors: Arc<Anchors>,
    /// For each row, the part of its losses that is prices.
    priced: Vec<i64>,
    /// Whether a step chooses among the rows that need the fewest flips, however cheap the others are.
    prefers_few_flips: bool,
    table: Table,
    checkpoint: Checkpoint,
    scores: Scores,
    scanner: Scanner,
    repair: Repair,
    random: Random,
    /// The latest flips, which may not be undone until the step that stands with each.
    tabu: Vec<(u64, usize, usize)>,
    steps: u64,
    work: u64,
    /// For each row, what writing the chosen gap into it gains, and at least costs.
    gains: Vec<i64>,
    costs: Vec<i64>,
    /// The rows that the present step looks at.
    near: SetBuf<RowSet>,
    ranks: Vec<i64>,
    scratch: SetBuf<RowSet>,
    chosen: Vec<usize>,
}

impl<'a> Search<'a> {
    /// A search from rows that cover the targets.
    pub fn new(rules: Rules<'a>, targets: Arc<Targets>, rows: BitMatrix, seed: u64, control: &Control) -> Result<Self> {
        let height = rows.height();
        let table = Table::new(rows, targets.features);
        let mut scores = Scores::new(&table, &targets, control)?;
        for (row, kept) in rules.kept.iter().enumerate() {
            kept.iter()
                .map(|literal| literal.variable())
                .unique()
                .for_each(|feature| scores.charge(row, feature, FORBIDDEN));
        }
        Ok(Self {
            rules,
            scores,
            anchors: Arc::default(),
            priced: vec![0; height],
            prefers_few_flips: false,
            checkpoint: Checkpoint::of(&table),
            scanner: Scanner::new(&table),
            repair: Repair::new(rules.propagator),
            targets,
            table,
            random: seed::random(seed),
            tabu: Vec::new(),
            steps: 0,
            work: 0,
            gains: vec![0; height],
            costs: vec![0; height],
            near: SetBuf::default(),
            ranks: Vec::new(),
            scratch: SetBuf::default(),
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

    /// The rows that are not dropped, by their first numbers.
    pub fn alive(&self) -> &RowSet {
        self.table.alive()
    }

    /// Whether weights may have grown so far that their sums approach [`FORBIDDEN`].
    pub fn nears_overflow(&self) -> bool {
        self.steps > MAX_STEPS
    }

    /// Roughly the nanoseconds spent so far, counted the same on every machine.
    pub fn work(&self) -> u64 {
        self.work + self.scanner.work + self.repair.work
    }

    /// Drops the row from `first` on that alone covers the least, and says whether there was one.
    pub fn drop_cheapest_row(&mut self, first: usize) -> bool {
        self.expire_tabus(u64::MAX);
        vectorized(
            #[inline(always)]
            || {
                let droppable = self.table.alive().ones().filter(|&row| row >= first.max(self.rules.kept.len()));
                let Some(row) = droppable.min_by_key(|&row| self.scores.total(row) - self.priced[row]) else {
                    return false;
                };
                self.work += self.table.height() as u64;
                let features: Vec<usize> = (0..self.table.features()).collect();
                self.scanner.around(&self.table, &self.targets, row, &features, &mut self.scores.losing(row));
                self.table.drop_row(row);
                true
            },
        )
    }

    /// Edits rows until no gap is left, or until the work done reaches `work`. Says whether none is
    /// left, and then the rows are the new [checkpoint](Self::complete_rows).
    pub fn close_gaps(&mut self, work: u64) -> bool {
        vectorized(
            #[inline(always)]
            || {
                while !self.scores.gaps.is_empty() && self.work() < work && !self.nears_overflow() {
                    self.step();
                }
            },
        );
        if self.scores.gaps.is_empty() {
            self.checkpoint.update(&self.table);
        }
        self.scores.gaps.is_empty()
    }

    /// Writes one gap into the row where that does the most good.
    #[inline(always)]
    fn step(&mut self) {
        self.steps += 1;
        self.expire_tabus(self.steps);
        let gap = self.random.random_range(0..self.scores.gaps.len());
        let literals = self.scores.gaps[gap].literals.clone();
        self.repair.require(self.rules.propagator, &literals);
        self.estimate(&literals);
        let Some((row, score)) = self.best_row().or_else(|| self.by_solver()) else { return };
        if score <= 0 {
            self.scores.raise(gap, WEIGHT_INCREMENT);
        }
        self.apply(row);
    }

    /// Repairs the most promising rows, and leaves the flips of the best in `chosen`.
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
            self.work += cost::picking(ranks.len());
            if rank == i64::MIN || best.is_some_and(|(_, score)| rank >> ROW_BITS <= score) {
                break;
            }
            let row = (rank as usize ^ salt) % (1 << ROW_BITS);
            ranks.iter_mut().for_each(|other| *other = if *other == rank { i64::MIN } else { *other });
            let limit = best.map_or(i64::from(FORBIDDEN / 2), |(_, score)| self.gains[row] - score - 1);
            let cost = |variable| i64::from(self.scores.losses(variable)[row]);
            if let Some(cost) =
                self.repair.find_flips(self.rules.propagator, self.table.row(row), cost, limit, &mut self.random)
            {
                best = Some((row, self.gains[row] - cost));
                self.chosen.clear();
                self.chosen.extend(self.repair.flips.iter().map(|literal| literal.variable()));
            }
        }
        self.ranks = ranks;
        best
    }

    /// Where repair keeps failing, now and then lets the solver edit a row.
    #[cold]
    fn by_solver(&mut self) -> Option<(usize, i64)> {
        if !self.random.random_ratio(1, SOLVER_EVERY) {
            return None;
        }
        let row = self.near.ones().min_by_key(|&row| self.costs[row])?;
        let mut solver = Solver::with_propagator(self.rules.cnf, self.rules.propagator.clone());
        let mut assignment = solver.assignment(self.repair.forced());
        self.work += cost::solving(self.rules.cnf.variables());
        let Some(is_solved) = solver.try_complete(&mut assignment, |variable| self.table.row(row).has(variable)) else {
            self.work += cost::GIVING_UP;
            return None;
        };
        is_solved.then_some(())?;
        self.chosen = literals_to_row(&assignment).differing(self.table.row(row)).ones().collect();
        self.chosen.iter().all(|&variable| self.scores.losses(variable)[row] < FORBIDDEN / 2).then_some((row, 0))
    }

    /// Flips the chosen variables of a row.
    #[inline(always)]
    fn apply(&mut self, row: usize) {
        self.checkpoint.note_edit(row);
        self.scanner.around(&self.table, &self.targets, row, &self.chosen, &mut self.scores.losing(row));
        for &variable in &self.chosen {
            self.table.flip(row, variable);
            if variable < self.anchors.prices.len() {
                let change = 2 * self.anchors.price(row, self.table.row(row), variable);
                self.scores.charge(row, variable, change);
                self.priced[row] += i64::from(change);
            }
        }
        self.scanner.around(&self.table, &self.targets, row, &self.chosen, &mut self.scores.gaining(row));
        self.scores.forget_gaps_in(self.table.row(row));

        let until = self.steps + self.random.random_range(TABU_TENURE);
        for &variable in self.chosen.iter().filter(|&&variable| variable < self.table.features()) {
            if self.scores.losses(variable)[row] < FORBIDDEN / 2 {
                self.scores.charge(row, variable, FORBIDDEN);
                self.tabu.push((until, row, variable));
            }
        }
    }

    /// Allows again the flips whose tabu ends by `step`.
    #[inline(always)]
    fn expire_tabus(&mut self, step: u64) {
        for (_, row, variable) in self.tabu.extract_if(.., |&mut (until, ..)| until <= step) {
            self.scores.charge(row, variable, -FORBIDDEN);
        }
    }
}
