//! A result folder: its store, the plan of its latest run, and the results that follow from both.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ordering::{Ordering, OrderingJob};
use super::packed::{SampleId, SampleReader};
use super::plan::{Plan, Shard};
use super::results::{JobRecord, PairRecord, Results, RunRecord, SampleRecord, Series};
use super::schedule::drain;
use super::status::Status;
use super::store::{self, Key, Store};
use super::track::Track;
use super::{counts, edits, measures};
use crate::sample::Sample;
use crate::stability::{MAX_TABLE_BYTES, Renames, compare};
use crate::support::control::Control;
use crate::support::error::{Locate, Result, bail, error};
use crate::support::files::OutputFile;
use crate::support::memory::{self, Budget};

const STORE: &str = "store";
const PLAN: &str = "store/plan.json";

/// A folder of results, as it was when it was opened, plus what this process has added.
pub struct ResultFolder {
    path: PathBuf,
    pub(super) store: Store,
    samples: SampleReader,
    _lock: Option<File>,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    plan: T,
}

impl ResultFolder {
    /// Reads a folder's store. The folder need not exist, and is created only by a write.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            store: Store::open(&path.join(STORE))?,
            samples: SampleReader::default(),
            _lock: None,
        })
    }

    /// Like [`open`](Self::open), but waits for others that opened it this way, so that no job is
    /// done twice.
    pub fn open_alone(path: &Path, control: &Control) -> Result<Self> {
        let lock = lock(&path.join(STORE), "run.lock", control)?;
        Ok(Self { _lock: Some(lock), ..Self::open(path)? })
    }

    /// Keeps other processes from writing a report of this folder, until the file is dropped.
    pub(crate) fn lock_report(&self, control: &Control) -> Result<File> {
        lock(&self.path.join(STORE), "report.lock", control)
    }

    /// Copies the stores of other result folders of the same experiment into `path`.
    pub fn merge(path: &Path, others: &[PathBuf]) -> Result<()> {
        let Some(first) = others.first() else { return Ok(()) };
        let plan = read_plan(first)?;
        let (key, own) = (plan.key(), path.join(PLAN).exists().then_some(path));
        for other in others[1..].iter().map(PathBuf::as_path).chain(own) {
            if read_plan(other)?.key() != key {
                let (first, other) = (first.display(), other.display());
                bail!(
                    Mismatch,
                    "{first} and {other} hold different experiments; merge the shards of one into a folder of its own"
                );
            }
        }
        write_plan(path, &plan)?;
        for segment in others.iter().map(|other| store::segments(&other.join(STORE))).flatten_ok() {
            let segment = segment?;
            let copy = path.join(STORE).join(segment.file_name().unwrap_or_default());
            // Segments only grow, and their names are unique.
            let length = |path: &Path| fs::metadata(path).map(|metadata| metadata.len()).ok();
            if length(&copy) < length(&segment) {
                let mut source = File::open(&segment).in_file(&segment)?;
                OutputFile::private(copy).write(|out| Ok(std::io::copy(&mut source, out).map(drop)?))?;
            }
        }
        Ok(())
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How many damaged stretches of the store were skipped. A run does their jobs again.
    pub fn damaged(&self) -> usize {
        self.store.damaged()
    }

    /// A stored sample.
    pub fn sample(&self, id: SampleId) -> Result<Sample> {
        self.samples.read(id, &self.store)
    }

    /// The end of what a job's outside sampler wrote to standard error.
    pub fn log(&self, job: &JobRecord) -> Result<Option<String>> {
        job.log.map(|key| self.store.require(key)).transpose()
    }

    /// The results of the latest run's plan. It samples nothing, but compares the samples that
    /// no run has compared yet, such as those of two shards.
    pub fn results(&self, control: &Control) -> Result<Results> {
        self.results_of(read_plan(&self.path)?, control)
    }

    /// Like [`results`](Self::results), for a given plan.
    pub(crate) fn results_of(&self, plan: Plan, control: &Control) -> Result<Results> {
        let tracks = plan.tracks();
        let records = self.records(&tracks)?;
        self.compare(&tracks, &records, None, control)?;
        let orderings = self.orderings(&plan)?;
        let ordering_runs = orderings.iter().filter_map(|ordering| Some(ordering.record.as_ref()?.run));
        let runs = records.iter().flatten().filter_map(|record| record.run).chain(ordering_runs).dedup().unique();
        let mut runs: Vec<RunRecord> = runs.filter_map(|run| self.store.get(run).transpose()).try_collect()?;
        if !plan.publish_host {
            runs.iter_mut().for_each(|run| run.host.clear());
        }
        runs.sort_by(|a, b| a.started.cmp(&b.started));
        let (counts, edits) = (counts::stored(&plan, &self.store)?, edits::stored(&plan, &self.store)?);
        let series = tracks.par_iter().zip(records).map(|(track, records)| self.series(&plan, track, records));
        Ok(Results { series: series.collect::<Result<_>>()?, orderings, counts, edits, runs, plan })
    }

    fn orderings(&self, plan: &Plan) -> Result<Vec<Ordering>> {
        let ordering = |OrderingJob { product_line, prioritizer, key, .. }| {
            Ok(Ordering { product_line, prioritizer, record: self.store.get(key)? })
        };
        plan.ordering_jobs(None).into_iter().map(ordering).collect()
    }

    fn series(&self, plan: &Plan, track: &Track, records: Vec<JobRecord>) -> Result<Series> {
        let pair = |step| neighbours(track, &records, step).map_or(Ok(None), |pair| self.store.get(pair_key(pair)));
        let versions = track.subject.versions.len();
        let pairs = (1..versions).filter(|_| track.subject.is_history).map(pair).try_collect()?;
        let control: Option<PairRecord> = (versions..track.steps()).next().map_or(Ok(None), pair)?;
        let readings = measures::stored(plan, track, &sound_samples(&records), &self.store)?;
        let mut samples =
            records.into_iter().enumerate().map(|(step, job)| SampleRecord { seed: track.job(step).seed, job });
        Ok(Series {
            subject: track.subject_number,
            treatment: track.treatment_number,
            repetition: track.repetition,
            samples: samples.by_ref().take(versions).collect(),
            pairs,
            control: samples.next(),
            noise_floor: control.map(|pair| pair.similarity),
            readings,
        })
    }

    pub(super) fn save_plan(&self, plan: &Plan) -> Result<()> {
        write_plan(&self.path, plan)
    }

    /// A job's record, unless it or something that it refers to is missing.
    pub(super) fn record(&self, key: Key) -> Result<Option<JobRecord>> {
        Ok(self.store.get::<JobRecord>(key)?.filter(|record| {
            record.sample.is_none_or(|sample| sample.is_in(&self.store))
                && record.log.is_none_or(|log| self.store.contains(log))
        }))
    }

    /// The record of each step of each track.
    pub(super) fn records(&self, tracks: &[Track]) -> Result<Vec<Vec<JobRecord>>> {
        let follow = |track: &Track| {
            let mut records: Vec<JobRecord> = Vec::with_capacity(track.steps());
            for step in 0..track.steps() {
                let link = track.previous(step).filter(|_| track.is_chained()).map(|previous| &records[previous]);
                let record = match track.key(step, link.and_then(JobRecord::sound_sample)) {
                    None => {
                        let reason = track.subject.versions[track.version(step)].model.clone().err();
                        JobRecord { status: Status::BadModel, reason, ..JobRecord::default() }
                    }
                    Some(_) if link.is_some_and(|link| link.status == Status::Pending) => JobRecord::default(),
                    Some(key) => self.record(key)?.unwrap_or_default(),
                };
                records.push(record);
            }
            Ok(records)
        };
        tracks.par_iter().map(follow).collect()
    }

    /// Compares the neighbouring samples that have not been compared.
    pub(super) fn compare(
        &self,
        tracks: &[Track],
        records: &[Vec<JobRecord>],
        shard: Option<Shard>,
        control: &Control,
    ) -> Result<()> {
        let missing = tracks.iter().zip(records).flat_map(|(track, records)| {
            let pairs = (0..track.steps()).filter(|&step| track.is_in(step, shard));
            pairs.filter_map(move |step| {
                let pair = neighbours(track, records, step).filter(|&pair| !self.store.contains(pair_key(pair)))?;
                Some((pair_key(pair), (track.subject_number, step, track.number)))
            })
        });
        let missing = missing.unique_by(|&(key, _)| key).map(|(_, item)| item).collect_vec();
        let (budget, quiet) = (Budget::new(memory::capacity() / 2), control.silenced());
        let progress = ("comparing", missing.len());
        drain(missing, progress, control, |(): &mut (), (_, step, number)| {
            let Some(pair @ (old, new, renames)) = neighbours(&tracks[number], &records[number], step) else {
                return Ok(None);
            };
            let _memory = budget.reserve((old.size * new.size * size_of::<u32>()).min(MAX_TABLE_BYTES) as u64);
            let new = self.sample(new)?;
            let comparison = compare(&renames.apply(&self.sample(old)?, new.features())?, &new, &quiet)?;
            let (similarity, upper_bound) = (comparison.similarity(), comparison.upper_bound());
            let record = PairRecord { similarity, upper_bound, ceiling: comparison.ceiling() };
            self.store.put(pair_key(pair), &record).map(|()| None)
        })?;
        self.store.sync()
    }
}

/// The sample of each record, if it is sound.
pub(super) fn sound_samples(records: &[JobRecord]) -> Vec<Option<SampleId>> {
    records.iter().map(JobRecord::sound_sample).collect()
}

/// An old and a new sample, and the renames between them.
type Neighbours<'a> = (SampleId, SampleId, &'a Renames);

/// The samples of a step and of the one before, if both are sound. A gap is never bridged.
fn neighbours<'a>(track: &Track<'a>, records: &[JobRecord], step: usize) -> Option<Neighbours<'a>> {
    let renames = &track.subject.versions[track.version(step)].renames;
    Some((records[track.previous(step)?].sound_sample()?, records[step].sound_sample()?, renames))
}

fn pair_key(pair: Neighbours) -> Key {
    Key::of(&("similarity", pair))
}

fn write_plan(folder: &Path, plan: &Plan) -> Result<()> {
    fs::create_dir_all(folder.join(STORE)).in_file(folder)?;
    let (path, bytes) = (folder.join(PLAN), serde_json::to_vec(&Versioned { format: store::FORMAT, plan })?);
    // The shards on a cluster all bring the same plan, and so need not write at once.
    if fs::read(&path).is_ok_and(|stored| stored == bytes) {
        return Ok(());
    }
    OutputFile::private(path).write(|out| Ok(out.write_all(&bytes)?))
}

fn read_plan(folder: &Path) -> Result<Plan> {
    let path = folder.join(PLAN);
    if !path.exists() {
        return Err(error!(BadRequest, "no experiment has run here; name the result folder of a run").in_file(folder));
    }
    let bytes = fs::read(&path).in_file(&path)?;
    let damaged = |error| error!("{error}; run the experiment again, which keeps the finished jobs");
    let read = || match serde_json::from_slice::<Versioned<serde::de::IgnoredAny>>(&bytes).map_err(damaged)?.format {
        store::FORMAT => Ok(serde_json::from_slice::<Versioned<Plan>>(&bytes).map_err(damaged)?.plan),
        other => Err(store::unknown_format(other)),
    };
    let plan = read().in_file(&path)?;
    if plan.subjects.iter().any(|subject| subject.versions.len() <= usize::from(subject.is_history)) {
        return Err(error!("versions are missing; run the experiment again").in_file(path));
    }
    Ok(plan.without_credentials())
}

fn lock(folder: &Path, name: &str, control: &Control) -> Result<File> {
    let path = folder.join(name);
    let file = fs::create_dir_all(folder).and_then(|()| File::create(&path)).in_file(&path)?;
    let start = std::time::Instant::now();
    // Some cluster file systems have no locks. The store is safe without them.
    while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
        control.checkpoint("waiting for another run in this folder, seconds", start.elapsed().as_secs() as usize, 0)?;
        std::thread::sleep(Duration::from_millis(20));
    }
    Ok(file)
}
