//! What an experiment file resolves to. A plan is plain data from which every job's key follows,
//! so results can be read without the models and samplers that made them.

use std::collections::BTreeMap;
use std::str::FromStr;

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::dataset::Dataset;
use super::file::{Limits, Published, Reseed};
use super::job::SamplingJob;
use super::ordering::{Prioritizer, ProductLineRecord};
use super::packed::SampleId;
use super::store::Key;
use crate::coverage::Criterion;
use crate::stability::Renames;
use crate::support::error::{Error, Result, bail};
use crate::support::seed;

/// Settings by name.
pub type SettingValues = BTreeMap<String, Value>;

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
}

/// A history, or models that have nothing to do with each other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Subject {
    /// What tables call it.
    pub name: String,
    /// Whether consecutive versions are compared.
    pub is_history: bool,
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
        let own = self.settings.iter().map(|(key, value)| format!(" {key}={}", plain(value))).join("");
        format!("t={} shuffle={} reseed={:?}{own}", self.criterion.strength, self.shuffle, self.reseed)
    }
}

/// A value as one would type it in a shell: text without quotes.
pub(crate) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// One of several parts of an experiment's jobs, written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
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

/// One treatment's way through one subject, in one repetition. Its steps are the versions, and
/// then the control job if there is one.
#[derive(Clone, Copy)]
pub(super) struct Track<'a> {
    /// Its position among all tracks.
    pub number: usize,
    pub subject_number: usize,
    pub treatment_number: usize,
    pub subject: &'a Subject,
    pub treatment: &'a Treatment,
    pub repetition: usize,
    has_control: bool,
    series_seed: u64,
    treated_seed: u64,
}

impl Plan {
    pub(super) fn tracks(&self) -> Vec<Track<'_>> {
        let all = iproduct!(0..self.subjects.len(), 0..self.treatments.len(), 1..=self.repetitions);
        let track = |(number, (subject_number, treatment_number, repetition)): (usize, (usize, usize, usize))| {
            let (subject, treatment) = (&self.subjects[subject_number], &self.treatments[treatment_number]);
            let series_seed = seed::derive(treatment.seed, &[&subject.name, &repetition.to_string()]);
            let identity = format!("{} {}", treatment.sampler, treatment.describe_settings());
            let treated_seed = seed::derive(series_seed, &[&identity]);
            let has_control = self.noise_floor && subject.is_history && treatment.sampler != RECORDED;
            Track {
                number,
                subject_number,
                treatment_number,
                subject,
                treatment,
                repetition,
                has_control,
                series_seed,
                treated_seed,
            }
        };
        all.enumerate().map(track).collect()
    }

    /// Equal for plans that have the same jobs in the same shards.
    pub(super) fn key(&self) -> Key {
        let jobs = |track: &Track| (0..track.steps()).map(|step| track.key(step, None)).collect_vec();
        let orderings = self.ordering_jobs(None).iter().map(|job| job.key).collect_vec();
        Key::of(&(self.tracks().iter().map(jobs).collect_vec(), orderings))
    }
}

impl Track<'_> {
    pub fn steps(&self) -> usize {
        self.subject.versions.len() + usize::from(self.has_control)
    }

    pub fn is_chained(&self) -> bool {
        self.treatment.is_chained && self.subject.is_history
    }

    /// The position of the version that a step samples.
    pub fn version(&self, step: usize) -> usize {
        step % self.subject.versions.len()
    }

    /// The step whose sample this step's is compared with, and in a chain builds on.
    pub fn previous(&self, step: usize) -> Option<usize> {
        (self.subject.is_history && step > 0).then(|| self.version(step).saturating_sub(1))
    }

    /// A job's seeds come from its identity, never from scheduling.
    pub fn job(&self, step: usize) -> SamplingJob {
        // The control job is the second version's job, on the first version's model.
        let version = &self.subject.versions.get(step).unwrap_or_else(|| &self.subject.versions[1]).name;
        let seed = match self.treatment.reseed {
            Reseed::Version => seed::derive(self.treated_seed, &[version]),
            Reseed::Repetition => self.treated_seed,
        };
        // Spreadsheets hold 15 digits exactly, and outside tools a signed 32-bit number.
        let bits = if self.treatment.sampler == COMMAND { 31 } else { 48 };
        SamplingJob {
            seed: seed & ((1 << bits) - 1),
            // All samplers see the same shuffled model.
            shuffle_seed: self.treatment.shuffle.then(|| seed::derive(self.series_seed, &["shuffle", version])),
        }
    }

    /// The key of a step's record, unless its model cannot be read.
    pub fn key(&self, step: usize, earlier: Option<SampleId>) -> Option<Key> {
        let version = &self.subject.versions[self.version(step)];
        let recorded_as = (self.treatment.sampler == RECORDED).then_some(&version.name);
        let model = version.model.as_ref().ok()?;
        let earlier = earlier.map(|sample| (sample, &version.renames));
        Some(Key::of(&("sampling", self.treatment.fingerprint, model, self.job(step), earlier, recorded_as)))
    }

    /// Which of `count` shards does a step, counted from 0. A chain stays within one. Other tracks
    /// are cut into one stretch per shard, so that shards get like work and most neighbours meet.
    pub fn shard(&self, step: usize, count: usize) -> usize {
        let stretch = if self.is_chained() { 0 } else { self.version(step) * count / self.subject.versions.len() };
        (self.number + stretch) % count
    }

    pub fn is_in(&self, step: usize, shard: Option<Shard>) -> bool {
        shard.is_none_or(|Shard { index, count }| self.shard(step, count) == index)
    }
}
