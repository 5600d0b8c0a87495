//! YASA (Krieter et al., 2020): each interaction goes into the fullest partial configuration that
//! can take it.

use std::num::NonZeroUsize;

use rand::Rng;
use rand::seq::SliceRandom;

use super::incidence::Incidence;
use super::open_rows::OpenRows;
use super::prefixes::Prefixes;
use super::{Configurable, Outcome, Sampler, Task};
use crate::model::{Lit, LiteralSet, inverse};
use crate::sample::Sample;
use crate::solver::{Compatibility, LANES};
use crate::support::bits::{Bits, Matrix, RowSet, SetBuf, vectorized};
use crate::support::error::{Result, bail};
use crate::support::seed::{self, Random};

/// YASA starts from 1,000 random solutions; this is that number in whole batches.
const CACHED_SOLUTIONS: usize = 16 * LANES;

/// The YASA sampler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Yasa {
    /// How often to go through the interactions. Each further pass first drops the weaker
    /// configurations, and the smallest sample wins.
    pub passes: usize,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// How often to go through the interactions [default: 1]
    passes: Option<NonZeroUsize>,
}

impl Configurable for Yasa {
    type Settings = Settings;

    fn configured(settings: Settings) -> Result<Self> {
        Ok(Self { passes: settings.passes.map_or(1, NonZeroUsize::get) })
    }
}

impl Sampler for Yasa {
    fn revision(&self) -> u32 {
        2
    }

    fn sample(&self, task: &Task) -> Result<Outcome> {
        let demand = task.plain_demand(self)?;
        if self.passes == 0 {
            bail!(BadRequest, "`passes` must be 1 or more");
        }
        let mut run = Run::new(task)?;
        let compatibility = Compatibility::probe(&mut run.rows.solver, demand.variables.len(), demand.strength)?;
        let mut order: Vec<Lit> = (0..2 * demand.variables.len()).map(Lit::from_index).collect();
        let mut best: Option<Matrix<LiteralSet>> = None;
        for pass in 0..self.passes {
            order.shuffle(&mut run.random);
            let places = inverse(&order.iter().map(|literal| literal.index()).collect::<Vec<_>>());
            let mut prefixes = Prefixes::new(&compatibility, &order, demand.strength);
            if pass > 0 {
                run.drop_weak_rows(&mut prefixes, order.len())?;
            }
            let solutions = loop {
                run.rows.prepare(0, |_| 0);
                for place in 0..order.len() {
                    task.control.checkpoint("sampling", pass * order.len() + place, self.passes * order.len())?;
                    prefixes.led_from(place, &mut |prefix, lasts| run.cover(prefix, lasts, &places));
                }
                match run.complete() {
                    Some(solutions) => break solutions,
                    None => run.rank_rows(),
                }
            };
            if best.as_ref().is_none_or(|best| solutions.height() < best.height()) {
                best = Some(solutions);
            }
        }
        Ok(Sample::from_solutions(task.model, best.unwrap_or_default().rows()).into())
    }
}

struct Run<'a> {
    task: &'a Task<'a>,
    rows: OpenRows<'a>,
    random: Random,
    /// For each literal, the cached solutions that have it.
    cache: Incidence,
    /// For each row, the cached solutions that extend it.
    extensions: Vec<SetBuf<RowSet>>,
    /// The rows for which that is any.
    has_extension: SetBuf<RowSet>,
    /// Each row with its number of literals, fullest first.
    ranking: Vec<(usize, usize)>,
    scratch: [SetBuf<RowSet>; 2],
}

impl<'a> Run<'a> {
    fn new(task: &'a Task<'a>) -> Result<Self> {
        let mut solver = task.solver()?;
        let mut random = seed::random(task.seed);
        let width = 2 * task.model.cnf().variables();
        let mut cache = Matrix::new(0, width);
        for _ in 0..CACHED_SOLUTIONS / LANES {
            solver.order.shuffle(&mut random);
            let mut batch = Matrix::new(LANES, width);
            solver.complete_batch(&mut batch, |_| random.next_u64());
            batch.rows().for_each(|solution| cache.push(solution));
        }
        Ok(Self {
            task,
            rows: OpenRows::new(solver, Matrix::new(0, width)),
            random,
            cache: Incidence::new(cache),
            extensions: Vec::new(),
            has_extension: SetBuf::default(),
            ranking: Vec::new(),
            scratch: Default::default(),
        })
    }

    /// Covers the interactions of a prefix with each of `lasts`, in the order of their `places`.
    fn cover(&mut self, prefix: &[Lit], lasts: &mut LiteralSet, places: &[usize]) {
        vectorized(
            #[inline(always)]
            || {
                let within = &mut self.scratch[0];
                self.rows.table().rows_with(prefix, within);
                if !self.rows.table().strike(within, lasts) {
                    return;
                }
                let mut interaction = [prefix, &[Lit::default()]].concat();
                let mut in_order: Vec<Lit> = lasts.ones().collect();
                in_order.sort_unstable_by_key(|last| places[last.index()]);
                for last in in_order {
                    interaction[prefix.len()] = last;
                    if lasts.has(last)
                        && let Some(row) = self.place(&interaction)
                    {
                        lasts.subtract(&self.rows.table().rows()[row]);
                    }
                }
            },
        );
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
        let (mut rank, added) = match extended {
            Some(extended) => extended,
            None => {
                let row = self.rows.open(interaction)?;
                self.ranking.push((row, 0));
                self.extensions.push(solutions.clone());
                self.has_extension.grow(row + 1);
                self.has_extension.add(row);
                (row, self.rows.table().rows()[row].count())
            }
        };

        let row = self.ranking[rank].0;
        if self.has_extension.has(row) {
            self.extensions[row].intersect(solutions);
            if !self.extensions[row].any() {
                self.has_extension.discard(row);
            }
        }
        self.ranking[rank].1 += added;
        while rank > 0 && self.ranking[rank - 1].1 < self.ranking[rank].1 {
            self.ranking.swap(rank - 1, rank);
            rank -= 1;
        }
        Some(row)
    }

    /// Completes each row from a cached solution, or else with what is open deselected.
    fn complete(&mut self) -> Option<Matrix<LiteralSet>> {
        let mut solutions = self.rows.complete(0, |_| 0)?;
        for (row, extensions) in self.extensions.iter().enumerate() {
            // A row that the solver has closed holds more than its extensions know of.
            let held = &self.rows.table().rows()[row];
            let cached = extensions.lowest().map(|solution| &self.cache.rows()[solution]);
            if let Some(cached) = cached.filter(|cached| cached.count_common(held) == held.count()) {
                solutions[row].copy_from_slice(cached);
            }
        }
        Some(solutions)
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

    /// Drops the rows that are alone in covering fewer interactions than the mean.
    fn drop_weak_rows(&mut self, prefixes: &mut Prefixes, literals: usize) -> Result<()> {
        let table = self.rows.table();
        let mut scores = vec![0; table.height()];
        let (within, mut seen) = (&mut self.scratch[0], LiteralSet::empty(literals));
        let mut score = |prefix: &[Lit], lasts: &mut LiteralSet| {
            vectorized(
                #[inline(always)]
                || {
                    table.rows_with(prefix, within);
                    seen.fill(0);
                    for row in within.ones() {
                        for ((last, seen), held) in
                            lasts.iter_mut().zip(seen.words_mut()).zip(table.rows()[row].words())
                        {
                            *last &= !(*seen & held);
                            *seen |= held;
                        }
                    }
                    for row in within.ones() {
                        scores[row] += lasts.count_common(&table.rows()[row]);
                    }
                },
            );
        };
        for place in 0..literals {
            self.task.control.checkpoint("ranking configurations", place, literals)?;
            prefixes.led_from(place, &mut score);
        }
        let total: usize = scores.iter().sum();
        let strong: Vec<usize> = (0..scores.len()).filter(|&row| scores[row] * scores.len() >= total).collect();
        self.rows.retain(&strong);
        self.rank_rows();
        Ok(())
    }
}
