//! An experiment file as the user wrote it. The comments on keys are what editors show.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use toml::Spanned;

use super::dataset::Dataset;
use super::plan::{Published, Reseed};
use super::style::Style;
use super::sweep::{Lists, Sweep, SweptEntry};
use crate::coverage::Group;
use crate::model::FeatureScope;
use crate::model::history::{EditKind, Period, Revisions, Selection};
use crate::stability::Renames;
use crate::workflow::schema_of;

/// The JSON Schema that gives editors completion and checks for experiment files.
pub fn schema() -> serde_json::Value {
    schema_of::<ExperimentFile>()
}

/// A Sampline experiment.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Sampline experiment")]
pub(super) struct ExperimentFile {
    /// The source of all seeds [default: 0]
    pub seed: Option<Sweep<u64>>,
    /// How often each sampler goes through each history [default: 1]
    pub repetitions: Option<NonZeroUsize>,
    /// How many features make an interaction [default: 2]
    pub t: Option<Sweep<usize>>,
    /// Whether each version's variables and clauses are shuffled [default: false]
    pub shuffle: Option<Sweep<bool>>,
    /// When the seed changes [default: version]
    pub reseed: Option<Sweep<Reseed>>,
    /// Settings whose lists advance together, instead of in every combination
    pub paired: Option<Vec<String>>,
    /// Which features count: "concrete" or "all" [default: concrete]
    #[schemars(with = "Option<Sweep<String>>")]
    pub features: Option<Sweep<FeatureScope>>,
    /// Features that every configuration selects, in the versions that have them
    #[serde(default)]
    pub require: Vec<String>,
    /// Features that no configuration selects
    #[serde(default)]
    pub forbid: Vec<String>,
    /// Formulas that every configuration satisfies, in the versions that have all their features
    #[serde(default)]
    pub constraints: Vec<String>,
    /// A file of rows, possibly partial, that every sample begins with, relative to this file
    pub keep: Option<PathBuf>,
    /// The share of the valid interactions that every sample must cover [default: what its sampler promises]
    pub min_coverage: Option<f64>,
    /// Whether to estimate the coverage of samplers that promise none, which is faster than counting [default: false]
    pub estimate_coverage: Option<bool>,
    /// Whether the results name the machines that made them [default: false]
    pub publish_host: Option<bool>,
    /// Whether the first model of each history is sampled once more, as if it had not changed [default: true]
    pub noise_floor: Option<bool>,
    /// Whether the table of versions has the exact number of valid configurations [default: false]
    pub count: Option<bool>,
    /// Whether each step is classified by what it does to the valid configurations [default: true]
    pub classify: Option<bool>,
    /// The wall time that a job may take, such as "10min"
    #[serde(default, with = "humantime_serde")]
    #[schemars(with = "Option<String>")]
    pub time_limit: Option<Duration>,
    /// The memory that a job may take, such as "4 GiB"
    #[serde(default, deserialize_with = "crate::process::size")]
    #[schemars(with = "Option<String>")]
    pub memory_limit: Option<u64>,
    /// The memory that concurrent jobs share [default: four fifths of the machine's]
    #[serde(default, deserialize_with = "crate::process::size")]
    #[schemars(with = "Option<String>")]
    pub memory_budget: Option<u64>,
    /// The versions of a model
    #[serde(default)]
    #[schemars(with = "Vec<HistoryEntry>")]
    pub history: Vec<Spanned<HistoryEntry>>,
    /// Histories that are made up from a seed
    #[serde(default)]
    #[schemars(with = "Vec<GeneratedEntry>")]
    pub generated: Vec<Spanned<GeneratedEntry>>,
    /// Models that have nothing to do with each other
    #[serde(default)]
    #[schemars(with = "Vec<ModelEntry>")]
    pub model: Vec<Spanned<ModelEntry>>,
    /// A sampler and its settings
    #[serde(default)]
    #[schemars(with = "Vec<super::schema::SamplerTable>")]
    pub sampler: Vec<Spanned<SweptEntry>>,
    /// Something to measure in each sample
    #[serde(default)]
    #[schemars(with = "Vec<super::schema::MeasureTable>")]
    pub measure: Vec<Spanned<SweptEntry>>,
    /// How tables and figures look
    #[schemars(with = "Option<Style>")]
    pub report: Option<Spanned<Style>>,
    /// Features whose interactions are covered at a strength of their own
    #[serde(default)]
    #[schemars(with = "Vec<super::schema::GroupTable>")]
    pub group: Vec<Spanned<Group>>,
    /// A product line whose tests are ordered
    #[serde(default)]
    #[schemars(with = "Vec<ProductLineEntry>")]
    pub product_line: Vec<Spanned<ProductLineEntry>>,
    /// A way to order tests, and its factors
    #[serde(default)]
    #[schemars(with = "Vec<super::schema::PrioritizerTable>")]
    pub prioritizer: Vec<Spanned<SweptEntry>>,
    /// A data set in a git repository, besides the built-in ones
    #[serde(default)]
    pub dataset: Vec<Dataset>,
    /// Values from a publication, which the report shows beside ours
    #[serde(default)]
    pub published: Vec<Published>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct HistoryEntry {
    /// What tables call it; part of its seeds [default: from the path]
    pub name: Option<String>,
    /// The public data set that holds it
    pub dataset: Option<String>,
    /// A folder or archive, relative to this file or to the data set
    pub path: Option<PathBuf>,
    /// Instead of `path`: a git repository or a folder in one, relative to this file
    pub git: Option<PathBuf>,
    /// git: the commits, such as "v1.0..main" [default: HEAD]
    revisions: Option<String>,
    /// git: what makes a version [default: commit]
    per: Option<Period>,
    /// The model's file name, where each version is a folder or archive of several files; in git, its path
    file: Option<String>,
    /// Patterns, of which a version must match one
    #[serde(default)]
    include: Vec<String>,
    /// Patterns, of which a version must match none
    #[serde(default)]
    exclude: Vec<String>,
    /// The first version, or the start of its name
    from: Option<String>,
    /// The last version, or the start of its name
    to: Option<String>,
    /// Keep the first version and every so many after it
    every: Option<NonZeroUsize>,
    /// Versions that may share almost no features with their neighbours
    #[serde(default)]
    pub accept: Vec<String>,
    /// The new names of features, by their old ones
    #[serde(default)]
    pub rename: Renames,
}

impl HistoryEntry {
    pub fn revisions(&self) -> Revisions {
        Revisions { range: self.revisions.clone(), per: self.per }
    }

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

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GeneratedEntry {
    /// What tables call it; part of its seeds [default: generated]
    pub name: Option<String>,
    /// The source of the first version and of the edits [default: 0]
    model_seed: Option<Sweep<u64>>,
    /// How many features the first version has [default: 100]
    initial_features: Option<Sweep<usize>>,
    /// How many versions there are [default: 10]
    versions: Option<Sweep<usize>>,
    /// What edits do to the set of valid configurations [default: arbitrary]
    edit: Option<Sweep<EditKind>>,
    /// The edits per version, as a share of the initial features [default: 0.05]
    rate: Option<Sweep<f64>>,
    /// The share of the initial features that are mandatory [default: 0.2]
    mandatory: Option<Sweep<f64>>,
}

impl GeneratedEntry {
    pub fn lists(&self) -> Lists {
        let mut lists = Lists::default();
        lists.sweep("model_seed", &self.model_seed);
        lists.sweep("initial_features", &self.initial_features);
        lists.sweep("versions", &self.versions);
        lists.sweep("edit", &self.edit);
        lists.sweep("rate", &self.rate);
        lists.sweep("mandatory", &self.mandatory);
        lists
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ModelEntry {
    /// What tables call it; part of its seeds [default: from the path]
    pub name: Option<String>,
    /// The public data set that holds it
    pub dataset: Option<String>,
    /// A model, a folder or archive of models, or a pattern such as "models/*.uvl"
    pub path: Option<PathBuf>,
    /// The file name of the model, where each is a folder or archive of several files
    file: Option<String>,
    /// Patterns, of which a model's name must match one
    #[serde(default)]
    include: Vec<String>,
    /// Patterns, of which a model's name must match none
    #[serde(default)]
    exclude: Vec<String>,
}

impl ModelEntry {
    pub fn selection(&self) -> Selection {
        let (file, include, exclude) = (self.file.clone(), self.include.clone(), self.exclude.clone());
        Selection { file, include, exclude, ..Selection::default() }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ProductLineEntry {
    /// What tables call it [default: from the path]
    pub name: Option<String>,
    /// The public data set that holds it
    pub dataset: Option<String>,
    /// Its folder, relative to this file or to the data set
    pub path: Option<PathBuf>,
    /// Patterns of the files in that folder that do not belong to it
    #[serde(default)]
    pub exclude: Vec<String>,
    /// A sample whose rows are the products, relative to this file
    pub sample: Option<PathBuf>,
    /// A table of what that sample calls the features, relative to this file
    pub names: Option<PathBuf>,
    /// A fault matrix, relative to this file
    pub faults: Option<PathBuf>,
}
