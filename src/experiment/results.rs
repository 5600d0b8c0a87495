//! What a run yields.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Reseed;

/// All records of a run, in an order that does not depend on scheduling.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// One series per history, sampler, setting and repetition.
    pub series: Vec<Series>,
}

/// One sampler's way through one history, in one setting and repetition.
#[derive(Clone, Debug)]
pub struct Series {
    /// The name of the history, or of the standalone models.
    pub history: String,
    /// The sampler's label.
    pub sampler: String,
    /// The strength.
    pub t: usize,
    /// Whether variables and clauses were shuffled for each version.
    pub shuffle: bool,
    /// When the seed changed.
    pub reseed: Reseed,
    /// The sampler's own settings, as written.
    pub settings: BTreeMap<String, String>,
    /// The repetition, counted from 1.
    pub repetition: usize,
    /// One record per version.
    pub samples: Vec<SampleRecord>,
    /// One record per two consecutive versions that both have a sound sample.
    pub pairs: Vec<PairRecord>,
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// The sample is valid, and complete if the sampler promises that.
    Ok,
    /// A configuration breaks the model.
    Invalid(String),
    /// A t-wise sampler left a valid interaction out.
    Incomplete(String),
    /// There is no sample.
    Error(String),
}

impl Status {
    /// The word that tables show, and the reason for a failure.
    pub fn describe(&self) -> (&'static str, Option<&str>) {
        match self {
            Self::Ok => ("ok", None),
            Self::Invalid(reason) => ("invalid", Some(reason)),
            Self::Incomplete(reason) => ("incomplete", Some(reason)),
            Self::Error(reason) => ("error", Some(reason)),
        }
    }
}

/// One sample.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SampleRecord {
    /// The version's name.
    pub version: String,
    /// The job's seed.
    pub seed: u64,
    /// How the job ended.
    pub status: Status,
    /// The number of configurations.
    pub size: Option<usize>,
    /// The covered share of the valid interactions.
    pub coverage: Option<f64>,
    /// The time that sampling took, without reading and checking.
    pub seconds: f64,
}

/// The comparison of two consecutive samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PairRecord {
    /// The position of the later sample in [`Series::samples`].
    pub to: usize,
    /// The similarity.
    pub similarity: f64,
    /// If the samples were too large to match exactly, the most that it can be.
    pub upper_bound: Option<f64>,
    /// The most that any samples of these two versions could score.
    pub ceiling: f64,
}
