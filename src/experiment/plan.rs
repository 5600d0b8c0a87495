//! What an experiment file resolves to. A plan is plain data from which every job's key follows,
//! so results can be read without the models and samplers that made them.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::str::FromStr;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::dataset::{Dataset, without_credentials};
use super::measures::MeasureRecord;
use super::ordering::{Prioritizer, ProductLineRecord};
use super::store::Key;
use super::style::Style;
use crate::coverage::Criterion;
use crate::model::{Lit, Model};
use crate::process::Limits;
use crate::stability::Renames;
use crate::support::error::{Error, Result, bail};
use crate::workflow::{SettingValues, Terms};

/// All that decides an experiment's jobs, and where it came from.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    /// The name of the experiment file, without its extension.
    pub name: String,
    /// The text of the experiment file.
    pub text: String,
    /// How often each treatment goes through each subject.
    pub repetitions: usize,
    /// Whether each series has a control job, which samples the first model as if it came again.
    pub noise_floor: bool,
    /// What is sampled.
    pub subjects: Vec<Subject>,
    /// How it is sampled.
    pub treatments: Vec<Treatment>,
    /// What has its tests ordered.
    pub product_lines: Vec<ProductLineRecord>,
    /// How they are ordered.
    pub prioritizers: Vec<Prioritizer>,
    /// The public data sets in use.
    pub datasets: Vec<Dataset>,
    /// Values to show beside ours.
    pub published: Vec<Published>,
    /// Whether the results name the machines that made them.
    #[serde(default)]
    pub publish_host: bool,
    /// Whether the valid configurations of each version are counted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub count: bool,
    /// Whether the edit of each step is classified.
    #[serde(default)]
    pub classify: bool,
    /// What is measured of each sound sample.
    #[serde(default)]
    pub(crate) measures: Vec<MeasureRecord>,
    /// How its report looks.
    #[serde(default)]
    pub(crate) style: Style,
}

impl Plan {
    /// The plan without the passwords and tokens in its addresses, since result folders get published.
    pub(super) fn without_credentials(mut self) -> Self {
        self.text = without_credentials(&self.text);
        self.datasets.iter_mut().for_each(|dataset| dataset.git = without_credentials(&dataset.git));
        self
    }
}

/// When a repetition's seed changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reseed {
    /// Each version has its own seed.
    #[default]
    Version,
    /// One seed serves the whole history.
    Repetition,
}

/// Values from a publication, which the report shows beside ours.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Published {
    /// Where they were printed.
    pub source: String,
    /// The table that holds our values; `stability` unless given.
    pub table: Option<String>,
    /// Its column; named like the table unless given.
    pub column: Option<String>,
    /// The column that tells the values apart; `sampler` unless given.
    pub by: Option<String>,
    /// What other columns of a row must hold.
    #[serde(default, rename = "where")]
    pub conditions: SettingValues,
    /// The published values.
    pub values: BTreeMap<String, f64>,
}

/// A history, or models that have nothing to do with each other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    /// What tables call it.
    pub name: String,
    /// Whether consecutive versions are compared.
    pub is_history: bool,
    /// Whether it is a folder, archive or pattern of standalone models.
    #[serde(default)]
    pub(crate) is_collection: bool,
    /// What tells it from other subjects of the same name.
    pub settings: SettingValues,
    /// The versions, oldest first.
    pub(crate) versions: Vec<VersionRecord>,
}

/// What is known of a version without sampling it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VersionRecord {
    /// Its name.
    pub name: String,
    /// The hash of its file.
    pub file: Key,
    /// The hash of its variables and clauses, or why it cannot be read.
    pub model: Result<Key, String>,
    /// The number of features that count.
    pub features: usize,
    /// The number of clauses.
    pub clauses: usize,
    /// How it differs from the version before, if both can be read.
    pub change: Option<Change>,
    /// The renames that take effect from the version before to this one.
    #[serde(default)]
    pub renames: Renames,
}

/// The difference between two versions, by the names of features.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Features that only the later version has.
    pub features_added: usize,
    /// Features that only the earlier version has.
    pub features_removed: usize,
    /// Clauses that only one of them has.
    pub clauses_changed: usize,
}

/// A sampler with one value for every setting.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Treatment {
    /// What tables call it.
    pub label: String,
    /// The sampler's name, or `command` for an outside one.
    pub sampler: String,
    /// The source of its seeds.
    pub seed: u64,
    /// What its samples have to cover.
    pub criterion: Criterion,
    /// Whether variables and clauses are shuffled for each version.
    pub shuffle: bool,
    /// When the seed changes.
    pub(crate) reseed: Reseed,
    /// Its other settings, as written.
    pub settings: SettingValues,
    /// Those of the settings that are no part of its seeds, such as one that spells out a default.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unseeded: Vec<String>,
    /// The share of the valid interactions that its samples must cover, if that is named.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_coverage: Option<f64>,
    /// Whether the coverage of its samples, of which it promises none, is estimated and not counted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) estimates_coverage: bool,
    /// What one of its jobs may take.
    pub(crate) limits: Limits,
    /// Whether it builds on the sample of the version before.
    pub(crate) is_chained: bool,
    /// The hash of the algorithm's version or files, its settings and the criterion.
    pub(crate) fingerprint: Key,
    /// The hashes of the files that it runs or reads.
    pub(crate) files: BTreeMap<String, Key>,
}

/// The `sampler` of an outside command.
pub(super) const COMMAND: &str = "command";
/// The `sampler` of samples that someone else recorded.
pub(super) const RECORDED: &str = "recorded";

impl Treatment {
    /// Its settings in one line. They go into its seeds; the label does not, since it is cosmetic.
    pub(super) fn describe_settings(&self) -> String {
        let seeded = self.settings.iter().filter(|(key, _)| !self.unseeded.contains(key));
        let own = seeded.map(|(key, value)| format!(" {key}={}", plain(value))).join("");
        format!("t={} shuffle={} reseed={:?}{own}", self.criterion.strength, self.shuffle, self.reseed)
    }

    /// What its sample of one version has to meet.
    pub(super) fn terms(&self, model: &Model, kept: Vec<Vec<Lit>>) -> Terms {
        // A command's parameters mean what its author likes.
        let limit = self.settings.get("limit").filter(|_| self.sampler != COMMAND).and_then(Value::as_u64);
        let limit = limit.and_then(|limit| NonZeroUsize::new(limit as usize));
        Terms { criterion: self.criterion.within(model), kept, limit, min_coverage: self.min_coverage }
    }
}

/// A value as one would type it in a shell: text without quotes.
pub(crate) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// One of several parts of an experiment's jobs, written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(super) index: usize,
    pub(super) count: usize,
}

impl Shard {
    /// More shards than the largest job array of a cluster.
    const MAX: usize = 100_000;

    /// Part `number` of `count`, counted from 1.
    pub fn new(number: usize, count: usize) -> Result<Self> {
        if !(1..=count).contains(&number) || count > Self::MAX {
            bail!(BadRequest, "a shard is I/N with I from 1 to N, and N at most {}", Self::MAX);
        }
        Ok(Self { index: number - 1, count })
    }

    /// Whether it does the job of this number, among jobs that are dealt out in turn.
    pub(super) fn takes(self, number: usize) -> bool {
        number % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (number, count) = text.split_once('/').unwrap_or_default();
        Self::new(number.trim().parse().unwrap_or(0), count.trim().parse().unwrap_or(0))
    }
}
