//! The parts of a sampling job that are the same on a thread and in a worker process.

use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::outside::Numbers;
use super::status::Failure;
use super::track::SamplingJob;
use crate::coverage::{Basis, Judge, Level};
use crate::model::Model;
use crate::process::Usage;
use crate::sample::Sample;
use crate::samplers::Sampler;
use crate::support::control::Control;
use crate::workflow::{Goal, Scrutiny, guarded};

/// What a sampler says beside its sample.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Remarks {
    pub lower_bound: Option<usize>,
    pub is_cut_short: bool,
    pub numbers: Numbers,
}

/// What checking a sample found.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Checked {
    pub coverage: Option<f64>,
    /// The 95% confidence interval of a coverage that is estimated.
    pub interval: Option<[f64; 2]>,
    pub failure: Option<Failure>,
}

pub(super) fn judge(model: Arc<Model>) -> Result<Arc<Judge>, Failure> {
    Ok(Arc::new(guarded(|| crate::workflow::judge(model))?))
}

/// The sample, with its columns in the model's order. The seconds that it took go into `usage`.
pub(super) fn draw(
    goal: &Goal,
    sampler: &dyn Sampler,
    job: SamplingJob,
    earlier: Option<&Sample>,
    usage: &mut Usage,
    control: &Control,
) -> Result<(Sample, Remarks), Failure> {
    let presented = job.presented(goal.model());
    let start = Instant::now();
    let outcome = goal.run(sampler, &presented, earlier, job.seed, control)?;
    usage.seconds = Some(start.elapsed().as_secs_f64());
    let lower_bound = outcome.witness.filter(|_| sampler.seeks_witness()).map(|witness| witness.0.len());
    Ok((outcome.sample, Remarks { lower_bound, is_cut_short: control.has_cut_short(), numbers: Numbers::new() }))
}

pub(super) fn check(goal: &Goal, sample: &Sample, scrutiny: Scrutiny, control: &Control) -> Result<Checked, Failure> {
    let verdict = guarded(|| goal.verify(sample, scrutiny, 0, control))?;
    let (coverage, interval) = match verdict.estimate {
        Some(Level { coverage, basis: Basis::Estimated { low, high, .. }, .. }) => (Some(coverage), Some([low, high])),
        _ => (verdict.coverage.map(|it| it.ratio()), None),
    };
    Ok(Checked { coverage, interval, failure: verdict.faults.first().map(Failure::from) })
}
