//! How a job ends.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::process::{Abort, Cause, Limits};
use crate::support::error::{Error, ErrorKind};
use crate::workflow::Fault;

/// How a job ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// The sample is valid, and complete if the sampler promises that.
    Ok,
    /// A configuration breaks the model, a kept row is lost, or there are more rows than the limit.
    Invalid,
    /// A t-wise sampler left a valid interaction out, or the coverage is below the minimum.
    Incomplete,
    /// The model is malformed or unsatisfiable.
    BadModel,
    /// The sampler refused the task, or its output cannot be read.
    Error,
    /// The sampler panicked, faulted or exited with a failure.
    Crashed,
    /// The job reached its time limit.
    Timeout,
    /// The job reached its memory limit, or would not have fitted the machine.
    OutOfMemory,
    /// Something else ended the job's process, so the next run tries again.
    Killed,
    /// The job has not run yet.
    #[default]
    Pending,
}

impl Status {
    /// The word that tables show.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Invalid => "invalid",
            Self::Incomplete => "incomplete",
            Self::BadModel => "bad_model",
            Self::Error => "error",
            Self::Crashed => "crashed",
            Self::Timeout => "timeout",
            Self::OutOfMemory => "out_of_memory",
            Self::Killed => "killed",
            Self::Pending => "pending",
        }
    }

    /// Whether work that ended so under the `old` limits may end otherwise under the `new` ones.
    pub(super) fn may_change(self, old: &Limits, new: &Limits) -> bool {
        fn is_raised<T: Ord>(old: Option<T>, new: Option<T>) -> bool {
            new.is_none() || new > old
        }
        match self {
            Self::Pending | Self::Killed => true,
            Self::Timeout => is_raised(old.time_limit, new.time_limit),
            Self::OutOfMemory => is_raised(old.memory_limit, new.memory_limit),
            _ => false,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Why a job has no sound sample. Unlike an [`Error`], it does not end the run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub status: Status,
    pub reason: String,
    /// Whether it was this machine that fell short, so that another run may succeed.
    pub is_transient: bool,
}

impl Failure {
    pub fn new(status: Status, reason: impl ToString) -> Self {
        Self { status, reason: reason.to_string(), is_transient: false }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::OutOfMemory => Self { is_transient: true, ..Self::new(Status::OutOfMemory, error) },
            ErrorKind::Unsatisfiable => Self::new(Status::BadModel, error),
            ErrorKind::Internal => Self::new(Status::Crashed, error),
            _ => Self::new(Status::Error, error),
        }
    }
}

impl From<Abort> for Failure {
    fn from(Abort { cause, reason }: Abort) -> Self {
        let status = match cause {
            Cause::NoStart => Status::Error,
            Cause::Crash => Status::Crashed,
            Cause::Kill => Status::Killed,
            Cause::TimeLimit => Status::Timeout,
            Cause::MemoryLimit => Status::OutOfMemory,
        };
        Self::new(status, reason)
    }
}

impl From<&Fault> for Failure {
    fn from(fault: &Fault) -> Self {
        let lacks_coverage = matches!(fault, Fault::Incomplete(_) | Fault::BelowMinimum(_));
        Self::new(if lacks_coverage { Status::Incomplete } else { Status::Invalid }, fault)
    }
}

/// What ends a job early.
pub(crate) enum Halt {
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
