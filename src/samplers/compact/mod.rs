//! `compact`: the smallest sample that a budget buys.
//!
//! The model is reduced, a first sample is constructed, and local search then drops rows until the
//! budget ends or a lower bound proves the sample minimal.

mod budget;
mod candidates;
mod clique;
mod fixed_size;
mod ordering;
mod shrinking;
mod triples;
mod tuning;

use std::num::NonZeroUsize;

pub use budget::Budget;
pub(crate) use budget::out_of_time;
pub(super) use budget::{BudgetMeter, unit_of_effort};
pub(super) use shrinking::Shrinking;

use super::problem::Problem;
use super::search::Thresholds;
use super::{Configurable, Outcome, Sampler, Task};
use crate::sample::Sample;
use crate::support::bits::BitMatrix;
use crate::support::error::{Result, bail};

/// The sampler for small samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Compact {
    /// How long to search. An effort of 0 is the construction alone.
    pub budget: Budget,
    /// The most configurations. If a complete sample needs more, these cover as much as they can.
    pub limit: Option<usize>,
    /// Also cover as many interactions of t + 1 features as possible that [`Task::earlier`] lacks.
    pub explore: bool,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// How long to search, in steps; 0 is no search [default: 100]
    effort: Option<u32>,
    /// How long to search on the clock instead, such as "10s"; results then vary
    #[serde(default, with = "humantime_serde")]
    #[schemars(with = "Option<String>")]
    time: Option<std::time::Duration>,
    /// The most configurations that the sample may have
    limit: Option<NonZeroUsize>,
    /// Be as unlike the earlier sample as possible, to gain coverage at t + 1 [default: false]
    explore: Option<bool>,
}

impl Configurable for Compact {
    type Settings = Settings;

    fn configured(settings: Settings) -> Result<Self> {
        if settings.effort.is_some() && settings.time.is_some() {
            bail!(BadRequest, "`effort` and `time` both limit the search; give one of them");
        }
        Ok(Self {
            budget: settings.effort.map(Budget::Effort).or(settings.time.map(Budget::Time)).unwrap_or_default(),
            limit: settings.limit.map(NonZeroUsize::get),
            explore: settings.explore.unwrap_or(false),
        })
    }
}

impl Sampler for Compact {
    fn revision(&self) -> u32 {
        3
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

    fn is_quick(&self) -> bool {
        self.budget == Budget::Effort(0)
    }

    fn sample(&self, task: &Task) -> Result<Outcome> {
        self.sample_with(task, Thresholds::default())
    }
}

impl Compact {
    pub(super) fn sample_with(&self, task: &Task, thresholds: Thresholds) -> Result<Outcome> {
        let mut meter = BudgetMeter::start(self.budget, &task.control);
        let limit = checked_limit(self.limit, task)?;
        let earlier = task.earlier.filter(|_| self.explore);
        // With the same seed, a second run would start from the very rows that it should avoid.
        let seed = earlier.map_or(task.seed, |earlier| fixed_size::seed_after(task.seed, earlier));
        let problem = Problem::new(task, thresholds)?;
        let draft = meter
            .before_first_sample(&task.control, |control| problem.construct(problem.kept_rows(), seed, control))?;

        // Exploring works at the next strength, which has more interactions by about the number of features.
        let breadth = if earlier.is_some() { problem.reduction.features } else { 1 };
        meter.unit = unit_of_effort(problem.extent(&draft) * breadth as f64);
        let is_searching = meter.used() < 1.0;
        let (rows, witness) = if is_searching {
            let mut shrinking = Shrinking::new(&problem, &draft, seed, &meter);
            shrinking.repack(&problem, &draft, seed, &meter);
            shrinking.run(&mut meter, |size, bound, used| {
                let cannot_fit = size > limit && bound > limit;
                let second_search_follows = size > limit || earlier.is_some();
                cannot_fit || (second_search_follows && used > tuning::FIRST_SEARCH_SHARE)
            });
            (shrinking.rows, Some(problem.witness(&shrinking.witness)))
        } else {
            (draft.rows, None)
        };

        let words = if is_searching { tuning::ORDERING_WORDS_AFTER_SEARCH } else { tuning::ORDERING_WORDS };
        let order = |rows: &BitMatrix| ordering::by_new_interactions(rows, task.kept.len(), &problem.asked[0], words);
        let mut rows = order(&problem.reduction.expand(&rows));
        if rows.height() > limit {
            rows = order(&fixed_size::cover_most(&problem, &rows.select_rows(0..limit), seed, &mut meter)?);
        } else if let Some(earlier) = earlier {
            rows = order(&fixed_size::explore(&problem, &rows, earlier, seed, &mut meter)?);
        }
        Ok(Outcome { sample: Sample::new(task.model.features().clone(), rows), witness })
    }
}

/// The most rows that a sample may have.
pub(super) fn checked_limit(limit: Option<usize>, task: &Task) -> Result<usize> {
    match limit.unwrap_or(usize::MAX) {
        limit if limit < task.kept.len().max(1) => {
            bail!(BadRequest, "a limit of {limit} is too low for {} kept rows; raise it", task.kept.len())
        }
        limit => Ok(limit),
    }
}
