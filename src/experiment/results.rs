//! What a run yields.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::SystemTime;

use itertools::iproduct;
use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, System};

use super::counts::Count;
use super::measures::Reading;
use super::ordering::Ordering;
use super::packed::SampleId;
use super::plan::{Plan, Subject, Treatment, VersionRecord};
use super::status::{Failure, Status};
use super::store::Key;
use crate::process::Limits;
use crate::stability::EditClass;

/// All records of a plan, in an order that does not depend on scheduling.
#[derive(Clone, Debug, Default)]
pub struct Results {
    /// What was to be done.
    pub(crate) plan: Plan,
    /// One series per subject, treatment and repetition, in that order.
    pub series: Vec<Series>,
    /// One per product line and prioritizer, in that order.
    pub(crate) orderings: Vec<Ordering>,
    /// What counting has found, by the key of the model.
    pub(crate) counts: BTreeMap<Key, Count>,
    /// For each subject and version, the class of the edit that led to it, if that is known.
    pub(crate) edits: Vec<Vec<Option<EditClass>>>,
    /// The runs that the records come from, oldest first.
    pub(crate) runs: Vec<RunRecord>,
}

/// One treatment's way through one subject, in one repetition.
#[derive(Clone, Debug)]
pub struct Series {
    /// The position in [`Plan::subjects`].
    pub(crate) subject: usize,
    /// The position in [`Plan::treatments`].
    pub(crate) treatment: usize,
    /// The repetition, counted from 1.
    pub repetition: usize,
    /// One record per version.
    pub samples: Vec<SampleRecord>,
    /// For each version but the first, its comparison with the one before, if both samples are sound.
    pub pairs: Vec<Option<PairRecord>>,
    /// The job that sampled the first model again, as if it were the second version.
    pub control: Option<SampleRecord>,
    /// The similarity of the control job's sample and the first.
    pub noise_floor: Option<f64>,
    /// For each measure and version, what was measured of its sample.
    pub(crate) readings: Vec<Vec<Option<Arc<Reading>>>>,
}

impl Results {
    /// What a series sampled, and how.
    pub fn describe(&self, series: &Series) -> (&Subject, &Treatment) {
        (&self.plan.subjects[series.subject], &self.plan.treatments[series.treatment])
    }

    /// What counting has found for a version, if it was asked for and has been tried.
    pub(crate) fn count_of(&self, version: &VersionRecord) -> Option<&Count> {
        self.counts.get(version.model.as_ref().ok()?)
    }

    /// The number of jobs of all kinds.
    pub fn job_count(&self) -> usize {
        self.jobs().count() + self.orderings.len()
    }

    /// How many of the jobs that order tests have not run. None can fail.
    pub(crate) fn pending_orderings(&self) -> usize {
        self.orderings.iter().filter(|ordering| ordering.record.is_none()).count()
    }

    /// How many jobs of all kinds, and measurements, have failed or not run.
    pub fn unfinished(&self) -> usize {
        self.failures().count() + self.pending_orderings() + self.missing_readings().count()
    }

    /// The measurements of sound samples that have failed, with the failure, or that were not taken.
    pub(crate) fn missing_readings(&self) -> impl Iterator<Item = MissingReading<'_>> {
        let all = self.series.iter().flat_map(|series| {
            iproduct!(0..series.readings.len(), 0..series.samples.len()).map(move |place| (series, place))
        });
        all.filter_map(|(series, (measure, at))| {
            series.samples[at].job.sound_sample()?;
            let failure = match &series.readings[measure][at] {
                Some(reading) => Some(reading.failure.as_ref()?),
                None => None,
            };
            let (measure, version) = (&self.plan.measures[measure].label, &self.describe(series).0.versions[at].name);
            Some(MissingReading { series, version, measure, failure })
        })
    }

    /// Every sampling job, with its series and the name of its version.
    pub fn jobs(&self) -> impl Iterator<Item = (&Series, &str, &SampleRecord)> {
        self.series.iter().flat_map(|series| {
            let names = self.describe(series).0.versions.iter().map(|version| version.name.as_str()).cycle();
            names.zip(series.samples.iter().chain(&series.control)).map(move |(name, record)| (series, name, record))
        })
    }

    /// The jobs that have no sound sample.
    pub fn failures(&self) -> impl Iterator<Item = (&Series, &str, &SampleRecord)> {
        self.jobs().filter(|(.., record)| record.job.status != Status::Ok)
    }
}

/// See [`Results::missing_readings`].
pub(crate) struct MissingReading<'a> {
    pub series: &'a Series,
    pub version: &'a str,
    pub measure: &'a str,
    pub failure: Option<&'a Failure>,
}

/// One job of a series.
#[derive(Clone, Debug)]
pub struct SampleRecord {
    /// The job's seed.
    pub seed: u64,
    /// What came of it.
    pub job: JobRecord,
}

/// What came of a job, as it is stored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct JobRecord {
    /// How it ended.
    pub status: Status,
    /// Why it failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether it failed for want of a larger machine, so that the next run tries again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_transient: bool,
    /// Its sample, sound or not.
    pub sample: Option<SampleId>,
    /// The covered share of the valid interactions.
    pub coverage: Option<f64>,
    /// Its 95% confidence interval, if it is an estimate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage_interval: Option<[f64; 2]>,
    /// The wall time that sampling took, without reading and checking.
    pub seconds: Option<f64>,
    /// The most memory that sampling took, if it had a process of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_bytes: Option<u64>,
    /// How many configurations its sampler has shown a complete sample to need.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower_bound: Option<usize>,
    /// Whether the time limit ended its search, so that the sample is the best one until then.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_cut_short: bool,
    /// What an outside sampler has reported, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub numbers: BTreeMap<String, f64>,
    /// The limits that it ran under.
    pub(crate) limits: Limits,
    /// An outside sampler's standard error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) log: Option<Key>,
    /// The run that did it.
    pub(crate) run: Option<Key>,
}

impl JobRecord {
    /// The sample, if the job succeeded.
    pub fn sound_sample(&self) -> Option<SampleId> {
        self.sample.filter(|_| self.status == Status::Ok)
    }

    /// Whether a run under `limits` should do this job, or do it again.
    pub(super) fn is_due(&self, limits: &Limits) -> bool {
        let status = if self.is_cut_short { Status::Timeout } else { self.status };
        self.is_transient || status.may_change(&self.limits, limits)
    }
}

/// The comparison of two samples.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct PairRecord {
    /// The similarity.
    pub similarity: f64,
    /// If the samples were too large to match exactly, the most that it can be.
    pub upper_bound: Option<f64>,
    /// The most that any samples of these two versions could score.
    pub ceiling: f64,
}

/// One process that did jobs, and its machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunRecord {
    /// Sampline's version.
    pub version: String,
    /// When it began, in UTC.
    pub started: String,
    /// The machine's name, if the experiment asks for it.
    pub host: String,
    /// Its operating system and architecture.
    pub system: String,
    /// Its processor.
    pub cpu: String,
    /// Its memory.
    pub memory_bytes: u64,
    /// How many jobs ran at a time, at most.
    pub threads: usize,
    /// Its wall time, unless it was killed.
    pub seconds: Option<f64>,
    /// The time that its threads together spent reading and writing the store.
    pub store_seconds: Option<f64>,
}

impl RunRecord {
    pub(super) fn begin(names_host: bool) -> Self {
        let mut system = System::new();
        system.refresh_cpu_list(CpuRefreshKind::nothing());
        Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            started: humantime::format_rfc3339_micros(SystemTime::now()).to_string(),
            host: System::host_name().filter(|_| names_host).unwrap_or_default(),
            system: format!("{} {}", System::long_os_version().unwrap_or_default(), std::env::consts::ARCH),
            cpu: system.cpus().first().map(|cpu| cpu.brand().to_owned()).unwrap_or_default(),
            memory_bytes: crate::support::memory::capacity(),
            threads: rayon::current_num_threads(),
            ..Self::default()
        }
    }
}
