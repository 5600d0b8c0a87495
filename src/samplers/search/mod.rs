//! Weighted local search on complete, valid rows: drop a row, then edit the others until they
//! cover what it alone had.

mod anchors;
mod climbing;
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
pub(super) use climbing::HillClimb;
use repair::Repair;
use scanner::Scanner;
pub(super) use scanner::{Interaction, for_each_unique};
use scores::Scores;
use table::Table;
pub(super) use targets::Targets;
pub(super) use tuning::Thresholds;
use tuning::{FORBIDDEN, MAX_STEPS, ROWS_TRIED, SOLVER_EVERY, TABU_TENURE, WEIGHT_INCREMENT, WIDE_EVERY};

use crate::model::{Cnf, Lit, literals_to_row};
use crate::solver::{Propagator, Solver, cost};
use crate::support::bits::{self, BitMatrix, Bits, RowSet, SetBuf, vectorized};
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
    table: Table,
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

    pub fn rows(&self) -> BitMatrix {
        self.table.living_rows()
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

    /// Edits rows until no gap is left, or until the work done reaches `work`. Says whether none is left.
    pub fn close_gaps(&mut self, work: u64) -> bool {
        vectorized(
            #[inline(always)]
            || {
                while !self.scores.gaps.is_empty() && self.work() < work && !self.nears_overflow() {
                    self.step();
                }
            },
        );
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
        self.narrow(&literals);
        self.estimate();
        let Some((row, score)) = self.best_row().or_else(|| self.by_solver()) else { return };
        if score <= 0 {
            self.scores.raise(gap, WEIGHT_INCREMENT);
        }
        self.apply(row);
    }

    /// Chooses the rows that this step looks at. In a tall table, a row that has a part of the gap
    /// is nearly always the best, so most steps spare themselves the others.
    #[inline(always)]
    fn narrow(&mut self, gap: &[Lit]) {
        self.near.assign(self.table.alive());
        if self.table.height() > self.rules.thresholds.tall && !self.steps.is_multiple_of(WIDE_EVERY) {
            self.near.fill(0);
            gap.iter().for_each(|&literal| self.near.unite(self.table.rows_with(literal)));
        }
    }

    /// Fills in the gains and the least costs, from the flips that the gap itself forces.
    #[inline(always)]
    fn estimate(&mut self) {
        self.costs.fill(0);
        self.gains.fill(0);
        for &literal in self.repair.forced() {
            let losses = self.scores.losses(literal.variable());
            for (word, (&rows, &near)) in self.table.rows_with(!literal).iter().zip(self.near.words()).enumerate() {
                for row in bits::ones_in(rows & near).map(|bit| 64 * word + bit) {
                    self.costs[row] += i64::from(losses[row]);
                }
                self.work += cost::summing_losses((rows & near).count_ones());
            }
        }
        for gap in &self.scores.gaps {
            let (mut is_helped, mut is_hindered) = (false, false);
            for &literal in &gap.literals {
                is_helped |= self.repair.forces(literal);
                is_hindered |= self.repair.forces(!literal);
            }
            if is_helped && !is_hindered {
                self.scratch.assign(&self.near);
                for &literal in gap.literals.iter().filter(|&&literal| !self.repair.forces(literal)) {
                    self.scratch.intersect(self.table.rows_with(literal));
                }
                self.scratch.ones().for_each(|row| self.gains[row] += i64::from(gap.weight));
                self.work += cost::summing_gains(self.scratch.count());
            }
        }
        self.work += cost::scoring(self.scores.gaps.len(), self.table.height(), self.near.count());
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
        let mut flipped = literals_to_row(&assignment);
        flipped.iter_mut().zip(self.table.row(row).words()).for_each(|(new, old)| *new ^= old);
        self.chosen = flipped.ones().collect();
        self.chosen.iter().all(|&variable| self.scores.losses(variable)[row] < FORBIDDEN / 2).then_some((row, 0))
    }

    /// Flips the chosen variables of a row.
    #[inline(always)]
    fn apply(&mut self, row: usize) {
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
        let values = self.table.row(row);
        self.scores.gaps.retain(|gap| !gap.literals.iter().fold(true, |all, literal| all & literal.holds_in(values)));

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
