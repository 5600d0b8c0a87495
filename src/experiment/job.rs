//! The parts of a sampling job that are the same on a thread and in a worker process.

use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::status::Failure;
use super::track::SamplingJob;
use crate::coverage::{Basis, Judge, Level};
use crate::model::Model;
use crate::sample::Sample;
use crate::samplers::Sampler;
use crate::support::control::Control;
use crate::workflow::{Goal, Scrutiny, guarded};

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

/// The sample, with its columns in the model's order, and the seconds that it took.
pub(super) fn draw(
    goal: &Goal,
    sampler: &dyn Sampler,
    job: SamplingJob,
    earlier: Option<&Sample>,
    control: &Control,
) -> Result<(Sample, f64), Failure> {
    let presented = job.presented(goal.model());
    let start = Instant::now();
    let outcome = goal.run(sampler, &presented, earlier, job.seed, control)?;
    Ok((outcome.sample, start.elapsed().as_secs_f64()))
}

pub(super) fn check(goal: &Goal, sample: &Sample, scrutiny: Scrutiny, control: &Control) -> Result<Checked, Failure> {
    let verdict = guarded(|| goal.verify(sample, scrutiny, 0, control))?;
    let (coverage, interval) = match verdict.estimate {
        Some(Level { coverage, basis: Basis::Estimated { low, high, .. }, .. }) => (Some(coverage), Some([low, high])),
        _ => (verdict.coverage.map(|it| it.ratio()), None),
    };
    Ok(Checked { coverage, interval, failure: verdict.faults.first().map(Failure::from) })
}
