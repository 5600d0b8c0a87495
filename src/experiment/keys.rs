//! The keys of `[[sampler]]` and `[[prioritizer]]` tables, which are read once their lists are expanded.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use super::plan::Reseed;
use crate::regression::prioritize::Technique;

/// The keys that every `[[sampler]]` table may have.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct CommonKeys {
    /// A built-in sampler, or "recorded"
    pub name: Option<String>,
    /// What tables call it [default: the name]
    pub label: Option<String>,
    /// Overrides the experiment's seed
    pub seed: Option<u64>,
    /// Overrides the experiment's t
    pub t: Option<usize>,
    /// Overrides the experiment's shuffle
    pub shuffle: Option<bool>,
    /// Overrides the experiment's reseed
    pub reseed: Option<Reseed>,
}

/// The keys of a `[[sampler]]` table with `name = "recorded"`.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct RecordedKeys {
    /// recorded: the public data set that holds the samples
    pub dataset: Option<String>,
    /// recorded: a folder or archive with a folder of .config files for each version
    pub path: Option<PathBuf>,
    /// recorded: only files below a folder of this name count
    pub folder: Option<String>,
}

/// The keys of a `[[prioritizer]]` table, besides the factors.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct PrioritizerKeys {
    /// How tests are ordered
    pub technique: Option<Technique>,
    /// What tables call it [default: the technique]
    pub label: Option<String>,
    /// Overrides the experiment's first seed, which decides the order of `random` but not its scores
    pub seed: Option<u64>,
}
