//! Chvatal and ICPL, as SPLCAT has them: one configuration at a time, each adopting every
//! uncovered interaction that fits, in the order of a hash table.
//!
//! Two things make them stable. The order survives edits of the model, and what a walk leaves open
//! is deselected.

use std::ops::{ControlFlow, RangeInclusive};

use itertools::Itertools;

use super::growing_row::GrowingRow;
use super::hash_order::HashOrder;
use super::pending::{Pending, Walker};
use super::{Configurable, NoSettings, Outcome, Sampler, Task};
use crate::model::{Lit, LiteralSet};
use crate::sample::Sample;
use crate::solver::{Compatibility, Solver};
use crate::support::bits::{Bits, SetBuf};
use crate::support::error::Result;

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
        walk(task, task.solver()?, Memory::Consequences, demand.strength, demand.tuples_of(demand.strength))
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
        walk(task, solver, Memory::Answers, demand.strength, listed)
    }
}

/// What a walk knows about its row, and so which interactions it skips.
#[derive(Clone, Copy, PartialEq)]
enum Memory {
    /// All that the row implies. It skips only what would change nothing, as if it asked about everything.
    Consequences,
    /// The literals that it has adopted, and the features of those that were refused. It skips such a
    /// feature altogether, though its other value would fit.
    Answers,
}

/// Samples with a hash table that starts with `listed` interactions.
fn walk(task: &Task, solver: Solver, memory: Memory, strength: usize, listed: f64) -> Result<Outcome> {
    match strength {
        1 => walk_at::<1>(task, solver, memory, listed),
        2 => walk_at::<2>(task, solver, memory, listed),
        3 => walk_at::<3>(task, solver, memory, listed),
        _ => walk_at::<4>(task, solver, memory, listed),
    }
}

fn walk_at<const T: usize>(task: &Task, mut solver: Solver, memory: Memory, listed: f64) -> Result<Outcome> {
    let features = task.model.features().len();
    let order = HashOrder::new(task.model, listed);
    // Which member of a group stays selected depends on the order of completion.
    solver.order[..features].sort_by_cached_key(|&variable| order.place_of_feature(variable));
    let compatibility = Compatibility::probe(&mut solver, features, T)?;
    let mut pending = Pending::<T>::new(&compatibility, order, features, listed, &task.control)?;
    let mut row = GrowingRow::new(solver);
    // The first walk goes feature by feature and tries false first: a false-first solution.
    loop {
        task.control.checkpoint("sampling", pending.rows().height(), 0)?;
        if let Some(solution) = row.finish(|_| false) {
            pending.cover(&solution)?;
        }
        let mut walk = Walk::new(&mut row, memory, features);
        pending.offer(&mut walk)?;
        if walk.is_empty() {
            return Ok(Sample::from_solutions(task.model, pending.rows().rows()).into());
        }
    }
}

/// The filling of one row.
struct Walk<'r, 'a> {
    row: &'r mut GrowingRow<'a>,
    memory: Memory,
    features: usize,
    undecided: usize,
    is_empty: bool,
    taken: SetBuf<LiteralSet>,
    barred: SetBuf<LiteralSet>,
}

impl<'r, 'a> Walk<'r, 'a> {
    fn new(row: &'r mut GrowingRow<'a>, memory: Memory, features: usize) -> Self {
        let [taken, barred] = [(); 2].map(|()| LiteralSet::empty(2 * features));
        let constants: Vec<Lit> = row.literals.ones().collect();
        let mut walk = Self { row, memory, features, undecided: features, is_empty: true, taken, barred };
        constants.into_iter().for_each(|literal| walk.note_implied(literal));
        walk
    }

    fn note_implied(&mut self, literal: Lit) {
        if literal.variable() < self.features {
            self.undecided -= 1;
            if self.memory == Memory::Consequences {
                self.take(literal);
            }
        }
    }

    fn take(&mut self, literal: Lit) {
        self.taken.add(literal);
        self.barred.add(!literal);
    }
}

impl Walker for Walk<'_, '_> {
    #[inline(always)]
    fn taken(&self) -> &LiteralSet {
        &self.taken
    }

    #[inline(always)]
    fn barred(&self) -> &LiteralSet {
        &self.barred
    }

    fn is_empty(&self) -> bool {
        self.is_empty
    }

    fn visit(&mut self, interaction: &[Lit]) -> ControlFlow<()> {
        if self.row.add(interaction) {
            self.is_empty = false;
            interaction.iter().for_each(|&literal| self.take(literal));
        } else if self.memory == Memory::Answers
            && let Ok(culprit) = interaction.iter().filter(|&&literal| !self.taken.has(literal)).exactly_one()
        {
            Lit::both(culprit.variable()).into_iter().for_each(|literal| self.barred.add(literal));
        }
        while let Some(literal) = self.row.trail.pop() {
            self.note_implied(literal);
        }
        if self.undecided == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
