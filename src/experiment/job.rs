//! The parts of a sampling job that are the same on a thread and in a worker process.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::results::Status;
use crate::coverage::{Criterion, Judge};
use crate::model::Model;
use crate::sample::Sample;
use crate::samplers::{Sampler, Task};
use crate::support::control::Control;
use crate::support::error::Error;

/// The seeds of one job.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct SamplingJob {
    pub seed: u64,
    pub shuffle_seed: Option<u64>,
}

/// Why a job has no sound sample. Unlike an [`Error`], it does not end the run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Failure {
    pub status: Status,
    pub reason: String,
}

impl Failure {
    pub fn new(status: Status, reason: impl ToString) -> Self {
        Self { status, reason: reason.to_string() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::new(Status::Error, error)
    }
}

/// What ends a job early.
pub(super) enum Halt {
    /// The job failed, and the run goes on.
    Job(Failure),
    /// The run cannot go on, and the job is not to blame.
    Run(Error),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Job(failure)
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Run(error)
    }
}

/// What checking a sample found.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Verdict {
    pub coverage: f64,
    pub fault: Option<Failure>,
}

impl SamplingJob {
    /// The model as the sampler gets it.
    pub fn presented<'a>(&self, model: &'a Model) -> std::borrow::Cow<'a, Model> {
        self.shuffle_seed
            .map_or(std::borrow::Cow::Borrowed(model), |seed| std::borrow::Cow::Owned(model.shuffled(seed)))
    }

    /// The sample, with its columns in the model's order, and the seconds that it took.
    pub fn draw(
        &self,
        sampler: &dyn Sampler,
        model: &Model,
        criterion: &Criterion,
        earlier: Option<&Sample>,
        control: &Control,
    ) -> Result<(Sample, f64), Failure> {
        guarded(|| {
            let (presented, criterion) = (self.presented(model), criterion.within(model));
            let task = Task { seed: self.seed, earlier, control: control.clone(), ..Task::new(&presented, &criterion) };
            let start = Instant::now();
            let sample = sampler.sample(&task)?.sample;
            let seconds = start.elapsed().as_secs_f64();
            Ok((sample.aligned_to(model)?, seconds))
        })
    }
}

pub(super) fn judge(model: Arc<Model>) -> Result<Judge, Failure> {
    guarded(|| Judge::new(model).map_err(|error| Failure::new(Status::BadModel, error)))
}

pub(super) fn check(
    judge: &Judge,
    sample: &Sample,
    criterion: &Criterion,
    must_be_complete: bool,
    control: &Control,
) -> Result<Verdict, Failure> {
    let coverage = guarded(|| Ok(judge.measure(sample, &criterion.within(judge.model()), 0, control)?))?;
    let missing = coverage.valid_interactions - coverage.covered_interactions;
    let fault = match coverage.invalid_rows.first() {
        Some(row) => Some(Failure::new(Status::Invalid, format!("configuration {} breaks the model", row + 1))),
        None if must_be_complete && missing > 0 => {
            Some(Failure::new(Status::Incomplete, format!("{missing} valid interactions are not covered")))
        }
        None => None,
    };
    Ok(Verdict { coverage: coverage.ratio(), fault })
}

/// Turns a panic into the failure of one job.
fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::new(Status::Crashed, format!("panicked: {}", message.unwrap_or("no message"))))
    })
}
