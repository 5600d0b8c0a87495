//! The samplers by name.

use std::sync::Arc;

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::goal::Goal;
use super::settings::{SettingValues, parse, properties};
use crate::samplers::{Chvatal, Compact, Configurable, Icpl, IncLing, Random, Sampler, Stable, Uniform, Yasa};
use crate::support::error::{Result, bail, error};
use crate::support::text::did_you_mean;

/// The setting through which a sampler learns of a goal's limit.
const LIMIT: &str = "limit";

/// The samplers that the command line and experiment files may name. The default has the built-in ones.
#[derive(Clone)]
pub struct Samplers(Vec<Entry>);

type Factory = dyn Fn(&SettingValues) -> Result<Box<dyn Sampler>> + Send + Sync;

#[derive(Clone)]
struct Entry {
    name: String,
    build: Arc<Factory>,
    /// Only a built-in sampler has this.
    known: Option<Known>,
}

#[derive(Clone, Copy)]
struct Known {
    /// Its settings, each with its schema.
    settings: fn() -> Map<String, Value>,
    /// Whether two sets of settings give the same sampler.
    are_alike: fn(&SettingValues, &SettingValues) -> bool,
}

impl Default for Samplers {
    fn default() -> Self {
        Self(vec![
            built_in::<Compact>("compact"),
            built_in::<Stable>("stable"),
            built_in::<Chvatal>("chvatal"),
            built_in::<Icpl>("icpl"),
            built_in::<IncLing>("incling"),
            built_in::<Yasa>("yasa"),
            built_in::<Random>("random"),
            built_in::<Uniform>("uniform"),
        ])
    }
}

fn built_in<S: Configurable>(name: &str) -> Entry {
    fn build<S: Configurable>(settings: &SettingValues) -> Result<S> {
        S::configured(parse(settings)?)
    }
    Entry {
        name: name.to_owned(),
        build: Arc::new(|settings| Ok(Box::new(build::<S>(settings)?))),
        known: Some(Known { settings: properties::<S::Settings>, are_alike: |a, b| build::<S>(a) == build::<S>(b) }),
    }
}

impl Samplers {
    /// Adds a sampler, in place of any with the same name. Its settings are read into `S`.
    #[must_use]
    pub fn with<S: DeserializeOwned, A: Sampler + 'static>(
        mut self,
        name: &str,
        build: impl Fn(S) -> A + Send + Sync + 'static,
    ) -> Self {
        let build: Arc<Factory> = Arc::new(move |settings| Ok(Box::new(build(parse(settings)?))));
        self.0.retain(|entry| !entry.name.eq_ignore_ascii_case(name));
        self.0.push(Entry { name: name.to_ascii_lowercase(), build, known: None });
        self
    }

    /// The names of all samplers.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|entry| entry.name.as_str())
    }

    /// The sampler with a name, in any letter case.
    pub fn named(&self, name: &str, settings: &SettingValues) -> Result<Box<dyn Sampler>> {
        let entry = self.entry(name)?;
        (entry.build)(settings).map_err(|error| {
            let Some(known) = entry.known.map(|known| (known.settings)()) else {
                return error!(BadRequest, "in the settings of `{name}`: {error}");
            };
            let Some(stranger) = settings.keys().find(|&key| !known.contains_key(key)) else { return error };
            let hint = did_you_mean(stranger, known.keys().map(String::as_str));
            error!(BadRequest, "`{name}` has no setting `{stranger}`{hint}; remove it or choose another sampler")
        })
    }

    /// Like [`named`](Self::named), with the goal's limit among the settings. Fails if the sampler
    /// cannot work towards the goal.
    pub fn for_goal(&self, name: &str, settings: &SettingValues, goal: &Goal) -> Result<Box<dyn Sampler>> {
        let mut settings = settings.clone();
        settings.extend(goal.terms.limit.map(|limit| (LIMIT.to_owned(), limit.get().into())));
        let sampler = self.named(name, &settings)?;
        goal.terms.ensure_supported_by(&*sampler, &format!("`{name}`"))?;
        Ok(sampler)
    }

    /// The settings of a sampler that only spell out a default, or `None` if its defaults are not known.
    pub(crate) fn spelt_defaults(&self, name: &str, settings: &SettingValues) -> Option<Vec<String>> {
        let known = self.entry(name).ok()?.known?;
        let is_default = |key: &&String| {
            let mut others = settings.clone();
            others.remove(*key);
            (known.are_alike)(settings, &others)
        };
        Some(settings.keys().filter(is_default).cloned().collect())
    }

    /// Each built-in sampler's name and settings, with their schemas.
    pub(crate) fn known_settings(&self) -> impl Iterator<Item = (&str, Map<String, Value>)> {
        self.0.iter().filter_map(|entry| Some((entry.name.as_str(), (entry.known?.settings)())))
    }

    fn entry(&self, name: &str) -> Result<&Entry> {
        let Some(entry) = self.0.iter().find(|entry| entry.name.eq_ignore_ascii_case(name)) else {
            let hint = did_you_mean(name, self.names());
            bail!(UnknownName, "there is no sampler `{name}`{hint}; choose one of {}", self.names().join(", "));
        };
        Ok(entry)
    }
}
