//! `compact`: the smallest sample that a budget buys.
//!
//! The model is reduced, a first sample is constructed, and local search then drops rows until the
//! budget ends or a lower bound proves the sample minimal.

mod bound;
mod budget;
mod candidates;
mod ordering;
mod shrinking;
mod spreading;

pub use budget::Budget;
pub(super) use budget::{Allowance, unit_of_effort};
pub(super) use shrinking::Shrinking;
pub use spreading::stacked;

use super::problem::Problem;
use super::{Outcome, Sampler, Task};
use crate::sample::Sample;
use crate::support::bits::BitMatrix;
use crate::support::error::{Result, bail};

/// The words that ordering the rows may read for one count, without and with a search.
const ORDERING_WORDS: [usize; 2] = [12_000_000, 100_000_000];

/// The sampler for small samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct Compact {
    /// How long to search. An effort of 0 is the construction alone.
    pub budget: Budget,
    /// The most configurations. If a complete sample needs more, these cover as much as they can.
    pub limit: Option<usize>,
    /// Also cover as many interactions of t + 1 features as possible that [`Task::earlier`] lacks.
    pub explore: bool,
}

impl Sampler for Compact {
    fn revision(&self) -> u32 {
        2
    }

    fn promises_coverage(&self) -> bool {
        self.limit.is_none()
    }

    fn follows_history(&self) -> bool {
        self.explore
    }

    fn seeks_witness(&self) -> bool {
        self.budget != Budget::Effort(0)
    }

    fn keeps_rows(&self) -> bool {
        true
    }

    fn sample(&self, task: &Task) -> Result<Outcome> {
        let mut allowance = Allowance::start(self.budget, &task.control);
        let limit = checked_limit(self.limit, task)?;
        let earlier = task.earlier.filter(|_| self.explore);
        // With the same seed, a second run would start from the very rows that it should avoid.
        let seed = earlier.map_or(task.seed, |earlier| spreading::seed_after(task.seed, earlier));
        let problem = Problem::new(task)?;
        let draft = problem.construct(problem.kept_rows(), seed)?;

        // Exploring works at the next strength, which has more interactions by about the number of features.
        let breadth = if earlier.is_some() { problem.reduction.features } else { 1 };
        allowance.unit = unit_of_effort(problem.extent(&draft) * breadth as f64);
        let is_searching = allowance.used() < 1.0;
        let (rows, witness) = if is_searching {
            let mut shrinking = Shrinking::new(&problem, &draft, seed, &allowance);
            // Where a second search follows, it gets at least half of the budget.
            shrinking.run(&mut allowance, |size, bound, used| {
                size > limit && bound > limit || used > 0.5 && (size > limit || earlier.is_some())
            });
            (shrinking.rows, Some(problem.witness(&shrinking.witness)))
        } else {
            (draft.rows, None)
        };

        let words = ORDERING_WORDS[usize::from(is_searching)];
        let order = |rows: &BitMatrix| ordering::by_new_interactions(rows, task.kept.len(), &problem.asked[0], words);
        let mut rows = order(&problem.reduction.expand(&rows));
        if rows.height() > limit {
            rows = order(&spreading::cover_most(&problem, &rows.select_rows(0..limit), seed, &mut allowance)?);
        } else if let Some(earlier) = earlier {
            rows = order(&spreading::explore(&problem, &rows, earlier, seed, &mut allowance)?);
        }
        Ok(Outcome { sample: Sample::new(task.model.features().clone(), rows), witness })
    }
}

/// The most rows that a sample may have.
pub(super) fn checked_limit(limit: Option<usize>, task: &Task) -> Result<usize> {
    match limit.unwrap_or(usize::MAX) {
        limit if limit < task.kept.len().max(1) => {
            bail!("a limit of {limit} is too low for {} kept rows; raise it", task.kept.len())
        }
        limit => Ok(limit),
    }
}
