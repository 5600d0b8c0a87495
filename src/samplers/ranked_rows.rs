//! The rows of YASA: which of them takes an interaction, and how they are completed.

use rand::Rng;
use rand::seq::SliceRandom;

use super::Completion;
use super::incidence::Incidence;
use super::open_rows::OpenRows;
use super::random_order::Covering;
use crate::model::{Lit, LiteralSet, literals_to_row};
use crate::solver::{LANES, Solver};
use crate::support::bits::{Bits, Matrix, RowSet, SetBuf};
use crate::support::seed::Random;

/// YASA starts from 1,000 random solutions; this is that number in whole batches.
const CACHED_SOLUTIONS: usize = 16 * LANES;

/// The cache grows no further, since every interaction that is placed reads a bit of each solution.
const MAX_CACHED_SOLUTIONS: usize = 2 * CACHED_SOLUTIONS;

/// Partial configurations, ranked by how full they are.
pub(super) struct RankedRows<'a> {
    pub rows: OpenRows<'a>,
    /// For each literal, the cached solutions that have it.
    cache: Incidence,
    /// For each row, the cached solutions that extend it.
    extensions: Vec<SetBuf<RowSet>>,
    /// The rows for which that is any.
    has_extension: SetBuf<RowSet>,
    /// Each row with its number of literals, fullest first.
    ranking: Vec<(usize, usize)>,
    /// The values that FeatureIDE's solver would have last given the variables, once it saves them.
    phases: Option<SetBuf<LiteralSet>>,
    scratch: [SetBuf<RowSet>; 2],
}

impl Covering for RankedRows<'_> {
    #[inline(always)]
    fn rows(&self) -> &Incidence {
        self.rows.table()
    }

    #[inline(always)]
    fn cover(&mut self, interaction: &[Lit]) -> bool {
        self.place(interaction).is_some()
    }
}

impl<'a> RankedRows<'a> {
    pub fn new(mut solver: Solver<'a>, random: &mut Random) -> Self {
        let width = 2 * solver.cnf().variables();
        let mut cache = Matrix::new(0, width);
        for _ in 0..CACHED_SOLUTIONS / LANES {
            solver.order.shuffle(random);
            let mut batch = Matrix::new(LANES, width);
            solver.complete_batch(&mut batch, |_| random.next_u64());
            batch.rows().for_each(|solution| cache.push(solution));
        }
        Self {
            rows: OpenRows::new(solver, Matrix::new(0, width)),
            cache: Incidence::new(cache),
            extensions: Vec::new(),
            has_extension: SetBuf::default(),
            ranking: Vec::new(),
            phases: None,
            scratch: Default::default(),
        }
    }

    /// Puts an interaction into a row and returns that row, or `None` if it is invalid.
    #[inline(always)]
    fn place(&mut self, interaction: &[Lit]) -> Option<usize> {
        let [candidates, solutions] = &mut self.scratch;
        self.rows.not_contradicting(interaction, candidates);
        self.cache.rows_with(interaction, solutions);

        // A cached solution is a proof that needs no solver, so such rows come first.
        let is_proven =
            |row: usize| candidates.has(row) && self.has_extension.has(row) && self.extensions[row].meets(solutions);
        let proven = candidates
            .meets(&self.has_extension)
            .then(|| self.ranking.iter().position(|&(row, _)| is_proven(row)))
            .flatten();
        if proven.is_none() && !solutions.any() && !self.rows.allows(interaction) {
            return None;
        }
        let others = 0..if candidates.any() { self.ranking.len() } else { 0 };
        let extended = proven.into_iter().chain(others).find_map(|rank| {
            let row = self.ranking[rank].0;
            candidates.has(row).then(|| Some((rank, self.rows.extend(row, interaction)?)))?
        });
        let Some((rank, added)) = extended else { return self.open(interaction) };

        let row = self.ranking[rank].0;
        if let (None, Some(phases)) = (proven, &mut self.phases) {
            phases.rule_out(&self.rows.table().rows()[row]);
            phases.unite(&self.rows.table().rows()[row]);
        }
        if self.has_extension.has(row) {
            self.extensions[row].intersect(solutions);
            if !self.extensions[row].any() {
                self.has_extension.discard(row);
            }
        }
        self.promote(rank, added);
        Some(row)
    }

    /// Starts a row with an interaction, unless that is invalid.
    fn open(&mut self, interaction: &[Lit]) -> Option<usize> {
        let row = self.rows.open(interaction)?;
        let (held, propagator) = (self.rows.table().rows()[row].to_owned(), self.rows.solver.propagator());
        let shortens_long_clause = |lit| !propagator.root().has(lit) && !propagator.clauses_against(lit).is_empty();
        // Where rows carry solutions, each further one takes long to find, so they keep theirs.
        if !self.rows.carries_solutions() && held.ones().any(shortens_long_clause) {
            // FeatureIDE then looks for further consequences. That leaves it with two extreme solutions,
            // which draw the row towards them, and with a solver that saves phases afresh.
            for selected in [true, false] {
                let mut extreme = held.clone();
                if self.cache.height() < MAX_CACHED_SOLUTIONS && self.rows.solver.complete(&mut extreme, |_| selected) {
                    self.cache.push(&extreme);
                }
            }
            self.phases = Some(held.clone());
        }
        let mut extensions = SetBuf::default();
        self.cache.rows_with(interaction, &mut extensions);
        self.has_extension.grow(row + 1);
        if extensions.any() {
            self.has_extension.add(row);
        }
        self.extensions.push(extensions);
        self.ranking.push((row, 0));
        self.promote(row, held.count());
        Some(row)
    }

    /// Moves a row up the ranking, after it has gained literals.
    #[inline(always)]
    fn promote(&mut self, mut rank: usize, added: usize) {
        self.ranking[rank].1 += added;
        while rank > 0 && self.ranking[rank - 1].1 < self.ranking[rank].1 {
            self.ranking.swap(rank - 1, rank);
            rank -= 1;
        }
    }

    /// Completes each row from a cached solution, or else by the solver, emptiest first. If some rows
    /// have no solution, it trims them and returns `None`.
    pub fn complete(&mut self, completion: Completion) -> Option<Matrix<LiteralSet>> {
        let Some(mut solutions) = self.rows.complete(0, |_| 0) else {
            self.rank_rows();
            return None;
        };
        let mut phases = self.phases.clone().filter(|_| completion == Completion::Saved);
        for &(row, _) in self.ranking.iter().rev() {
            // A row that the solver has closed holds more than its extensions know of.
            let mut held = self.rows.table().rows()[row].to_owned();
            let cached = self.extensions[row].ones().last().map(|solution| &self.cache.rows()[solution]);
            if let Some(cached) = cached.filter(|cached| held.is_subset(cached)) {
                solutions[row].copy_from_slice(cached);
            } else if let Some(phases) = &mut phases {
                let known = literals_to_row(&solutions[row]);
                if self.rows.solver.complete_from(&mut held, Some(&known), |v| phases.has(Lit::new(v, true))) {
                    solutions[row].copy_from_slice(&held);
                    *phases = held;
                }
            }
        }
        Some(solutions)
    }

    /// Keeps only the listed rows.
    pub fn retain(&mut self, rows: &[usize]) {
        self.rows.retain(rows);
        self.rank_rows();
    }

    /// Derives the ranking and the extending solutions anew, after rows were trimmed or dropped.
    fn rank_rows(&mut self) {
        let rows = self.rows.table().rows();
        self.ranking = rows.rows().map(Bits::count).enumerate().collect();
        self.ranking.sort_by_key(|&(_, literals)| std::cmp::Reverse(literals));
        self.extensions.resize(rows.height(), SetBuf::default());
        for (row, extensions) in rows.rows().zip(&mut self.extensions) {
            self.cache.rows_with(&row.ones().collect::<Vec<_>>(), extensions);
        }
        self.has_extension = RowSet::of(rows.height(), (0..rows.height()).filter(|&row| self.extensions[row].any()));
    }
}
