//! The sampling algorithms, behind one trait.

mod compact;
mod construction;
mod growing_row;
mod hash_order;
mod incidence;
mod incling;
mod kept;
mod open_rows;
mod ordered_walk;
mod pending;
mod prefixes;
mod problem;
mod random;
mod random_order;
mod ranked_rows;
mod reduction;
mod search;
mod stable;
#[cfg(test)]
mod tests;
mod uniform;
mod yasa;

use std::ops::RangeInclusive;

pub(crate) use compact::out_of_time;
pub use compact::{Budget, Compact};
pub use incling::IncLing;
pub use kept::kept_rows;
pub use ordered_walk::{Chvatal, Icpl};
pub(crate) use problem::quick_pairs;
pub use random::Random;
pub use stable::Stable;
pub use uniform::Uniform;
pub use yasa::{Completion, Yasa};

use crate::coverage::{Criterion, Demand, MAX_STRENGTH, Witness};
use crate::model::{Lit, Model};
use crate::sample::Sample;
use crate::solver::{self, Propagator, Solver};
use crate::support::control::Control;
use crate::support::error::{Locate, Result, bail};

/// An algorithm that draws configurations of a model.
pub trait Sampler: Send + Sync {
    /// Draws a sample. The same task must give the same sample on every machine.
    fn sample(&self, task: &Task) -> Result<Outcome>;

    /// Goes up whenever the same task may give another sample, so that stored results are redone.
    fn revision(&self) -> u32 {
        1
    }

    /// The values of t that it supports.
    fn strengths(&self) -> RangeInclusive<usize> {
        1..=MAX_STRENGTH
    }

    /// Whether its samples are meant to meet the criterion, so that a gap is a fault.
    fn promises_coverage(&self) -> bool {
        true
    }

    /// Whether it builds on [`Task::earlier`], so that a history must be sampled in order.
    fn follows_history(&self) -> bool {
        false
    }

    /// Whether it looks for an [`Outcome::witness`].
    fn seeks_witness(&self) -> bool {
        false
    }

    /// Whether it is set to answer at once, so that a check of its coverage would be much of the wait.
    fn is_quick(&self) -> bool {
        false
    }

    /// Whether it honours [`Task::kept`].
    fn keeps_rows(&self) -> bool {
        false
    }
}

/// A built-in sampler, as the command line and experiment files set it up.
pub(crate) trait Configurable: Sampler + PartialEq + Sized + 'static {
    /// Its settings, all of which have defaults. The comment on each is what editors show.
    type Settings: serde::de::DeserializeOwned + schemars::JsonSchema;

    fn configured(settings: Self::Settings) -> Result<Self>;
}

/// The settings of a sampler that has none.
#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NoSettings {}

/// Fails unless a sampler, which messages call `name`, supports a strength, and kept rows if there are any.
pub(crate) fn ensure_able(sampler: &dyn Sampler, name: &str, strength: usize, has_kept_rows: bool) -> Result<()> {
    if has_kept_rows && !sampler.keeps_rows() {
        bail!(Unsupported, "{name} cannot keep rows; use `compact` or `stable`");
    }
    match sampler.strengths().into_inner() {
        (lowest, highest) if (lowest..=highest).contains(&strength) => Ok(()),
        (only, highest) if only == highest => {
            bail!(Unsupported, "{name} does not support t = {strength}; choose t = {only} or another sampler")
        }
        (lowest, highest) => {
            bail!(Unsupported, "{name} does not support t = {strength}; choose t from {lowest} to {highest}")
        }
    }
}

/// What a sampler is asked for.
#[derive(Clone)]
pub struct Task<'a> {
    /// The model to sample.
    pub model: &'a Model,
    /// What the sample has to cover.
    pub criterion: &'a Criterion,
    /// The source of all random choices.
    pub seed: u64,
    /// An earlier sample, possibly of another version, for samplers that follow a history.
    pub earlier: Option<&'a Sample>,
    /// Rows, possibly partial, that the sample must begin with. See [`kept_rows`].
    pub kept: &'a [Vec<Lit>],
    /// The stop signal and the receiver of progress.
    pub control: Control,
}

/// What a sampler returns.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The configurations.
    pub sample: Sample,
    /// A proof of how many configurations a complete sample needs, from samplers that look for one.
    pub witness: Option<Witness>,
}

impl From<Sample> for Outcome {
    fn from(sample: Sample) -> Self {
        Self { sample, witness: None }
    }
}

impl<'a> Task<'a> {
    /// A task with seed 0, no earlier sample and no observer.
    pub fn new(model: &'a Model, criterion: &'a Criterion) -> Self {
        Self { model, criterion, seed: 0, earlier: None, kept: &[], control: Control::default() }
    }

    /// Fails if a sampler would have to ignore the strength or the kept rows.
    pub fn ensure_supported_by(&self, sampler: &dyn Sampler) -> Result<()> {
        ensure_able(sampler, "this sampler", self.criterion.strength, !self.kept.is_empty())
    }

    fn demands(&self) -> Result<Vec<Demand>> {
        self.criterion.demands(self.model).in_file(self.model.source())
    }

    /// The criterion, for the samplers that know only one strength over all features.
    fn plain_demand(&self, sampler: &dyn Sampler) -> Result<Demand> {
        self.ensure_supported_by(sampler)?;
        if !self.criterion.groups.is_empty() {
            bail!(Unsupported, "this sampler cannot cover groups at their own strength; use `compact` or `stable`");
        }
        Ok(self.demands()?.swap_remove(0))
    }

    /// A solver that knows the core and dead features.
    fn solver(&self) -> Result<Solver<'a>> {
        // Exported models often hold thousands of clauses that shorter ones make redundant.
        let cnf = self.model.cnf();
        let analyse = || {
            let mut solver = Solver::with_propagator(cnf, Propagator::new(&solver::simplify(cnf, cnf.variables())));
            solver.learn_backbone(self.model.features().len()).then_some(solver)
        };
        self.control
            .waiting_for("finding core and dead features", analyse)
            .ok_or_else(|| solver::unsatisfiable(self.model))
    }
}
