//! An experiment file as the user wrote it.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use itertools::Itertools;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use toml::{Spanned, Value};

use crate::model::FeatureScope;
use crate::model::history::Selection;

/// When a repetition's seed changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reseed {
    /// Each version has its own seed.
    #[default]
    Version,
    /// One seed serves the whole history.
    Repetition,
}

/// A setting that is one value or a list to sweep over.
#[derive(Clone, Debug)]
pub(super) struct Sweep<T>(pub Vec<T>);

impl<T: Default> Default for Sweep<T> {
    fn default() -> Self {
        Self(vec![T::default()])
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for Sweep<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match Value::deserialize(deserializer)? {
            Value::Array(values) => values,
            value => vec![value],
        };
        if values.is_empty() || !values.iter().map(Value::to_string).all_unique() {
            return Err(D::Error::custom("a list to sweep over needs one or more values, each once"));
        }
        let typed = values.into_iter().map(Value::try_into).try_collect();
        typed.map(Self).map_err(|error: toml::de::Error| D::Error::custom(error.message()))
    }
}

/// A `[[sampler]]` table. Its keys depend on the sampler, so the plan interprets them.
pub(super) type SamplerEntry = BTreeMap<String, Spanned<Sweep<Value>>>;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExperimentFile {
    #[serde(default)]
    pub seed: u64,
    pub repetitions: Option<NonZeroUsize>,
    pub t: Option<Sweep<usize>>,
    #[serde(default)]
    pub shuffle: Sweep<bool>,
    #[serde(default)]
    pub reseed: Sweep<Reseed>,
    #[serde(default)]
    pub features: FeatureScope,
    #[serde(default)]
    pub history: Vec<Spanned<HistoryEntry>>,
    #[serde(default)]
    pub model: Vec<Spanned<ModelEntry>>,
    #[serde(default)]
    pub sampler: Vec<Spanned<SamplerEntry>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HistoryEntry {
    pub name: Option<String>,
    pub dataset: Option<String>,
    pub path: PathBuf,
    file: Option<String>,
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
    from: Option<String>,
    to: Option<String>,
    every: Option<NonZeroUsize>,
    /// Versions that may share almost no features with their neighbours.
    #[serde(default)]
    pub accept: Vec<String>,
}

impl HistoryEntry {
    pub fn selection(&self) -> Selection {
        Selection {
            file: self.file.clone(),
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            from: self.from.clone(),
            to: self.to.clone(),
            every: self.every,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ModelEntry {
    pub name: Option<String>,
    pub dataset: Option<String>,
    pub path: PathBuf,
}

/// The keys of a `[[sampler]]` table with `name = "recorded"`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RecordedEntry {
    pub dataset: Option<String>,
    pub path: PathBuf,
    pub folder: Option<String>,
}
