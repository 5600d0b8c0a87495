//! What the program that runs an experiment brings to it.

use std::ffi::OsString;
use std::path::PathBuf;

use serde::de::DeserializeOwned;

use crate::process::WorkerCommand;
use crate::samplers::Sampler;
use crate::support::error::{Result, error};
use crate::workflow::Samplers;

/// The samplers that experiment files may name, and the way to start a worker process.
/// The default knows the built-in samplers and has no workers.
#[derive(Clone, Default)]
pub struct Host {
    pub(super) samplers: Samplers,
    worker: Option<WorkerCommand>,
}

impl Host {
    /// Adds a sampler. The other keys of its `[[sampler]]` table are read into `S`; they may be
    /// swept, and they become columns and part of each job's key, as does [`Sampler::revision`].
    #[must_use]
    pub fn with_sampler<S: DeserializeOwned, A: Sampler + 'static>(
        mut self,
        name: &str,
        build: impl Fn(S) -> A + Send + Sync + 'static,
    ) -> Self {
        self.samplers = self.samplers.with(name, build);
        self
    }

    /// Names a command that calls [`serve`](super::serve) with the same samplers, usually this
    /// very program. Limits and outside samplers need one.
    #[must_use]
    pub fn with_worker(mut self, program: PathBuf, arguments: &[&str]) -> Self {
        self.worker = Some(WorkerCommand { program, arguments: arguments.iter().map(OsString::from).collect() });
        self
    }

    pub(super) fn worker(&self) -> Result<&WorkerCommand> {
        self.worker.as_ref().ok_or_else(|| {
            error!(
                BadRequest,
                "limits and outside samplers need worker processes; name their command with `Host::with_worker`"
            )
        })
    }
}

impl From<Samplers> for Host {
    fn from(samplers: Samplers) -> Self {
        Self { samplers, worker: None }
    }
}

impl From<Host> for Samplers {
    fn from(host: Host) -> Self {
        host.samplers
    }
}
