//! The sampling jobs of a plan, with their seeds, keys and shards.

use std::borrow::Cow;

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use super::packed::SampleId;
use super::plan::{COMMAND, Plan, RECORDED, Reseed, Shard, Subject, Treatment};
use super::store::Key;
use crate::model::Model;
use crate::support::seed;

/// The seeds of one job.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct SamplingJob {
    pub seed: u64,
    pub shuffle_seed: Option<u64>,
}

impl SamplingJob {
    /// The model as the sampler gets it.
    pub fn presented<'a>(&self, model: &'a Model) -> Cow<'a, Model> {
        self.shuffle_seed.map_or(Cow::Borrowed(model), |seed| Cow::Owned(model.shuffled(seed)))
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
    pub(crate) fn key(&self) -> Key {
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
