//! Chvatal and ICPL, as SPLCAT has them: one configuration at a time, each adopting every
//! uncovered interaction that fits, in a fixed order.
//!
//! Two things make them stable. The order is that of a hash table keyed by feature names, so it
//! survives edits of the model. And what a walk leaves open is deselected.

use std::ops::{Range, RangeInclusive};

use super::growing_row::GrowingRow;
use super::incidence::Incidence;
use super::prefixes::Prefixes;
use super::{Configurable, NoSettings, Outcome, Sampler, Task};
use crate::model::{Lit, LiteralSet};
use crate::sample::Sample;
use crate::solver::{Compatibility, Solver};
use crate::support::bits::{Bits, Matrix, SetBuf, vectorized};
use crate::support::error::Result;
use crate::support::seed;

/// The first stretch of the order that is listed holds about this many interactions per feature.
const FIRST_STRETCH: f64 = 8.0;

/// Each further stretch is this many times longer.
const STRETCH_GROWTH: u64 = 6;

/// Chvatal's greedy algorithm, over all interactions, valid or not.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Chvatal;

/// ICPL (Johansen et al., 2012): Chvatal's walk over what the lower strength has not ruled out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Icpl;

impl Configurable for Chvatal {
    type Settings = NoSettings;

    fn configured(_: NoSettings) -> Result<Self> {
        Ok(Self)
    }
}

impl Sampler for Chvatal {
    fn revision(&self) -> u32 {
        2
    }

    fn strengths(&self) -> RangeInclusive<usize> {
        1..=4
    }

    fn sample(&self, task: &Task) -> Result<Outcome> {
        let demand = task.plain_demand(self)?;
        walk(task, task.solver()?, demand.strength, demand.tuples_of(demand.strength))
    }
}

impl Configurable for Icpl {
    type Settings = NoSettings;

    fn configured(_: NoSettings) -> Result<Self> {
        Ok(Self)
    }
}

impl Sampler for Icpl {
    fn revision(&self) -> u32 {
        2
    }

    fn strengths(&self) -> RangeInclusive<usize> {
        1..=3
    }

    fn sample(&self, task: &Task) -> Result<Outcome> {
        let demand = task.plain_demand(self)?;
        let solver = task.solver()?;
        // The lower strength only serves to find what is invalid, which the solver knows.
        let features = demand.variables.len();
        let impossible = solver.propagator().root().ones().take_while(|lit| lit.variable() < features).count();
        let possible_share = 1.0 - impossible as f64 / (2 * features) as f64;
        let listed = demand.tuples_of(demand.strength) * possible_share.powi(demand.strength as i32);
        walk(task, solver, demand.strength, listed)
    }
}

/// Samples with the order of a hash table that holds `listed` interactions.
fn walk(task: &Task, solver: Solver, strength: usize, listed: f64) -> Result<Outcome> {
    match strength {
        1 => Walk::<1>::new(task, solver, listed)?.run(),
        2 => Walk::<2>::new(task, solver, listed)?.run(),
        3 => Walk::<3>::new(task, solver, listed)?.run(),
        _ => Walk::<4>::new(task, solver, listed)?.run(),
    }
}

struct Walk<'a, const T: usize> {
    task: &'a Task<'a>,
    row: GrowingRow<'a>,
    compatibility: Compatibility,
    /// For each literal, its share of an interaction's hash.
    hashes: Vec<u64>,
    /// The number of buckets in the hash table.
    buckets: u64,
    /// The uncovered interactions of the buckets below `listed_to`, in order. Early walks are
    /// over long before the end of the table, and by the time one gets there, little is left.
    queue: Vec<[Lit; T]>,
    listed_to: u64,
    first_stretch: u64,
    rows: Incidence,
}

impl<'a, const T: usize> Walk<'a, T> {
    fn new(task: &'a Task<'a>, mut solver: Solver<'a>, listed: f64) -> Result<Self> {
        let features = task.model.features();
        let hash_of = |variable: usize| match task.model.is_shuffled() {
            true => seed::derive(0, &[&variable.to_string()]),
            false => seed::derive(0, &[&features[variable]]),
        };
        // Which member of a group stays selected depends on the order of completion.
        solver.order[..features.len()].sort_by_cached_key(|&variable| hash_of(variable));
        // Java hashes true to 1231 and false to 1237, so one feature's two values lie close.
        let hashes =
            (0..features.len()).map(hash_of).flat_map(|name| [1231, 1237].map(|value| name.wrapping_add(value)));
        let buckets = ((listed / 0.75) as u64).next_power_of_two().max(16);
        Ok(Self {
            task,
            compatibility: Compatibility::probe(&mut solver, features.len(), T)?,
            row: GrowingRow::new(solver),
            hashes: hashes.collect(),
            buckets,
            queue: Vec::new(),
            listed_to: 0,
            first_stretch: (FIRST_STRETCH * features.len() as f64 * buckets as f64 / listed) as u64 + 1,
            rows: Incidence::new(Matrix::new(0, 2 * features.len())),
        })
    }

    fn run(mut self) -> Result<Outcome> {
        // The first walk goes feature by feature and tries false first: a false-first solution.
        loop {
            self.task.control.checkpoint("sampling", self.rows.height(), 0)?;
            if let Some(row) = self.row.finish(|_| false) {
                self.queue.retain(|interaction| !interaction.iter().fold(true, |all, &lit| all & row.has(lit)));
                self.rows.push(&row);
            }
            if !self.walk_once()? {
                return Ok(Sample::from_solutions(self.task.model, self.rows.rows().rows()).into());
            }
        }
    }

    /// Fills the row with what one walk adopts, and says whether anything valid was left.
    fn walk_once(&mut self) -> Result<bool> {
        let features = self.task.model.features().len();
        let mut decided = self.row.literals.ones().filter(|literal| literal.variable() < features).count();
        let mut next = 0;
        let mut first_adopted = None;
        while decided < features && (next < self.queue.len() || self.listed_to < self.buckets) {
            if next == self.queue.len() {
                self.list_next_stretch()?;
            }
            let row = &self.row.literals;
            let promising = |interaction: &[Lit; T]| {
                let (held, refused) = interaction
                    .iter()
                    .fold((true, false), |(held, refused), &lit| (held & row.has(lit), refused | row.has(!lit)));
                !(held | refused)
            };
            let Some(skipped) = self.queue[next..].iter().position(promising) else {
                next = self.queue.len();
                continue;
            };
            next += skipped;
            if self.row.add(&self.queue[next]) {
                first_adopted.get_or_insert(next);
            }
            decided += self.row.trail.drain(..).filter(|literal| literal.variable() < features).count();
            next += 1;
        }
        // What even an empty configuration refused is invalid.
        self.queue.drain(..first_adopted.unwrap_or(next));
        Ok(first_adopted.is_some())
    }

    fn list_next_stretch(&mut self) -> Result<()> {
        let end = (self.listed_to * STRETCH_GROWTH).max(self.first_stretch).min(self.buckets);
        let stretch: Range<u64> = std::mem::replace(&mut self.listed_to, end)..end;
        let mut order: Vec<Lit> = (0..self.hashes.len()).map(Lit::from_index).collect();
        // Ties within a bucket must not depend on the positions of features either.
        order.sort_unstable_by_key(|literal| self.hashes[literal.index()]);

        let mut found: Vec<(u64, [Lit; T])> = Vec::new();
        let mut within = SetBuf::default();
        let mut list = |prefix: &[Lit], lasts: &mut LiteralSet| {
            let mut interaction = [Lit::default(); T];
            interaction[..T - 1].copy_from_slice(prefix);
            let start = prefix.iter().fold(0, |sum: u64, lit| sum.wrapping_add(self.hashes[lit.index()]));
            vectorized(
                #[inline(always)]
                || {
                    self.rows.rows_with(prefix, &mut within);
                    self.rows.strike(&within, lasts);
                    for last in lasts.ones() {
                        let hash = start.wrapping_add(self.hashes[last.index()]);
                        if (hash & (self.buckets - 1)).wrapping_sub(stretch.start) < stretch.end - stretch.start {
                            interaction[T - 1] = last;
                            found.push((hash.rotate_right(self.buckets.ilog2()), interaction));
                        }
                    }
                },
            );
        };
        let mut prefixes = Prefixes::new(&self.compatibility, &order, T);
        for place in 0..order.len() {
            self.task.control.checkpoint("sampling", self.rows.height(), 0)?;
            prefixes.led_from(place, &mut list);
        }
        found.sort_by_key(|&(place, _)| place);
        self.queue.extend(found.into_iter().map(|(_, interaction)| interaction));
        Ok(())
    }
}
