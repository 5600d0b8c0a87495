//! What the program that runs an experiment brings to it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::plan::SettingValues;
use super::sweep::parse;
use crate::samplers::{self, Sampler};
use crate::support::error::Result;

type Factory = dyn Fn(&SettingValues) -> Result<Box<dyn Sampler>> + Send + Sync;

/// The samplers that experiment files may name, and the way to start a worker process.
/// The default knows the built-in samplers and has no workers.
#[derive(Clone, Default)]
pub struct Host {
    samplers: BTreeMap<String, Arc<Factory>>,
    pub(super) worker: Option<(PathBuf, Vec<OsString>)>,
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
        let factory = move |settings: &SettingValues| Ok(Box::new(build(parse(settings)?)) as Box<dyn Sampler>);
        self.samplers.insert(name.to_ascii_lowercase(), Arc::new(factory));
        self
    }

    /// Names a command that calls [`serve`](super::serve) with the same samplers, usually this
    /// very program. Limits and outside samplers need one.
    #[must_use]
    pub fn with_worker(mut self, program: PathBuf, arguments: &[&str]) -> Self {
        self.worker = Some((program, arguments.iter().map(OsString::from).collect()));
        self
    }

    pub(super) fn adds(&self, name: &str) -> bool {
        self.samplers.contains_key(name)
    }

    pub(super) fn sampler(&self, name: &str, settings: &SettingValues) -> Result<Box<dyn Sampler>> {
        match self.samplers.get(name) {
            Some(factory) => factory(settings),
            None => samplers::named(name, &parse(settings)?),
        }
    }
}
