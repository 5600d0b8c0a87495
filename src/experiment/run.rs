//! Doing the jobs that a result folder lacks.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use itertools::Itertools;

use super::execute::Executor;
use super::folder::{ResultFolder, sound_samples};
use super::measures::{self, Measurement, SoundSamples};
use super::packed::SampleId;
use super::plan::Shard;
use super::read::Experiment;
use super::results::{JobRecord, RunRecord};
use super::schedule::drain;
use super::store::Key;
use super::track::Track;
use super::{counts, edits};
use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::support::text::did_you_mean;

/// How much of one treatment's work on one subject is left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    /// The position in [`Plan::subjects`](super::Plan::subjects).
    pub subject: usize,
    /// The position in [`Plan::treatments`](super::Plan::treatments).
    pub treatment: usize,
    /// All jobs.
    pub jobs: usize,
    /// Those that a run would do. In a chain, all after the first count, since they depend on it.
    pub due: usize,
    /// Those that failed, and that a run would leave so.
    pub failed: usize,
}

impl Experiment {
    /// What a run would do, by subject and treatment, after [forgetting](Self::forget) `rerun`.
    pub(crate) fn workload(
        &self,
        folder: &ResultFolder,
        shard: Option<Shard>,
        rerun: &[String],
    ) -> Result<Vec<Workload>> {
        let (tracks, forgotten) = (self.plan.tracks(), self.labelled(rerun)?);
        let count = |(track, records): (&Track, Vec<JobRecord>)| {
            let steps = || (0..track.steps()).filter(|&step| track.is_in(step, shard));
            let due = match forgotten.contains(&track.treatment_number) {
                true => steps().filter(|&step| track.key(step, None).is_some()).collect(),
                false => due_steps(track, &records, shard),
            };
            let failed =
                steps().filter(|step| records[*step].sound_sample().is_none() && due.binary_search(step).is_err());
            let (subject, treatment) = (track.subject_number, track.treatment_number);
            Workload { subject, treatment, jobs: steps().count(), due: due.len(), failed: failed.count() }
        };
        let add = |a: Workload, b: Workload| match (a.subject, a.treatment) == (b.subject, b.treatment) {
            true => Ok(Workload { jobs: a.jobs + b.jobs, due: a.due + b.due, failed: a.failed + b.failed, ..a }),
            false => Err((a, b)),
        };
        Ok(tracks.iter().zip(folder.records(&tracks)?).map(count).coalesce(add).collect())
    }

    /// The numbers, from 1, of those of `count` shards that have jobs to do.
    pub(crate) fn unfinished_shards(&self, folder: &ResultFolder, count: usize) -> Result<Vec<usize>> {
        let tracks = self.plan.tracks();
        let records = folder.records(&tracks)?;
        let due = tracks.iter().zip(&records).flat_map(|(track, records)| {
            due_steps(track, records, None).into_iter().map(move |step| track.shard(step, count) + 1)
        });
        let orderings = self.due_orderings(folder, None).into_iter().map(|job| job.number % count + 1);
        let counts = counts::due(&self.plan, &folder.store)?.into_iter().map(|model| model.number % count + 1);
        let edits = edits::due(&self.plan, &folder.store).into_iter().map(|step| step.number % count + 1);
        let measurements = self.due_measurements(folder, None)?.into_iter();
        let measurements = measurements.map(|due| tracks[due.track].shard(due.version, count) + 1);
        let all = itertools::chain!(due, orderings, counts, edits, measurements);
        Shard::new(1, count).map(|_| all.sorted_unstable().dedup().collect())
    }

    /// The measurements that a run would take of the samples that are there.
    pub(crate) fn due_measurements(&self, folder: &ResultFolder, shard: Option<Shard>) -> Result<Vec<Measurement>> {
        let (tracks, samples) = self.samples_to_measure(folder)?;
        measures::due(&self.plan, (&tracks, &samples), shard, &folder.store)
    }

    fn samples_to_measure(&self, folder: &ResultFolder) -> Result<(Vec<Track<'_>>, Vec<SoundSamples>)> {
        let tracks = if self.measures.is_empty() { Vec::new() } else { self.plan.tracks() };
        let samples = folder.records(&tracks)?.iter().map(|records| sound_samples(records)).collect();
        Ok((tracks, samples))
    }

    /// Removes the records of the samplers, measures and prioritizers with these labels, so that the next run does
    /// them again.
    pub fn forget(&self, folder: &ResultFolder, shard: Option<Shard>, labels: &[String]) -> Result<()> {
        let chosen = self.labelled(labels)?;
        if !labels.is_empty() {
            let (tracks, samples) = self.samples_to_measure(folder)?;
            measures::forget(&self.plan, (&tracks, &samples), shard, labels, &folder.store)?;
        }
        let tracks =
            self.plan.tracks().into_iter().filter(|track| chosen.contains(&track.treatment_number)).collect_vec();
        for (track, records) in tracks.iter().zip(folder.records(&tracks)?) {
            let steps = (0..track.steps()).filter(|&step| track.is_in(step, shard));
            let mut keys = steps.filter_map(|step| track.key(step, earlier(track, &records, step)));
            keys.try_for_each(|key| folder.store.remove(key))?;
        }
        let orderings = self.plan.ordering_jobs(shard).into_iter().filter(|job| self.is_labelled(job, labels));
        orderings.map(|job| job.key).try_for_each(|key| folder.store.remove(key))?;
        folder.store.sync()
    }

    /// Makes this the experiment that the folder's results are about. A run does that too.
    pub(crate) fn register(&self, folder: &ResultFolder) -> Result<()> {
        folder.save_plan(&self.plan)
    }

    /// Does the jobs that `folder` lacks on the current rayon pool, and returns how many those
    /// were. A job that fails becomes a record, and the run goes on.
    pub fn run(&self, folder: &ResultFolder, shard: Option<Shard>, control: &Control) -> Result<usize> {
        self.register(folder)?;
        counts::count_due((&self.plan, &self.inputs), &folder.store, shard, self.memory_budget, control)?;
        edits::classify_due((&self.plan, &self.inputs), &folder.store, shard, control)?;
        let done = self.do_jobs(folder, shard, control)?;
        let (due, store) = (self.due_measurements(folder, shard)?, (&folder.store, |id| folder.sample(id)));
        measures::measure_due(due, (&self.plan, &self.inputs, &self.measures), store, &self.host, control)?;
        Ok(done)
    }

    fn do_jobs(&self, folder: &ResultFolder, shard: Option<Shard>, control: &Control) -> Result<usize> {
        let tracks = self.plan.tracks();
        let records = folder.records(&tracks)?;
        let due = tracks.iter().zip(&records).map(|(track, records)| due_steps(track, records, shard)).collect_vec();
        let (samplings, orderings) = (due.iter().map(Vec::len).sum(), self.due_orderings(folder, shard));
        let total = samplings + orderings.len();
        if total == 0 {
            return Ok(0);
        }

        let (start, run) = (Instant::now(), RunRecord::begin(self.plan.publish_host));
        let run_key = Key::of(&("run", &run, std::process::id()));
        folder.store.put(run_key, &run)?;
        let executor = Executor::new(self, folder, run_key, control);
        let records = records.into_iter().map(Mutex::new).collect_vec();
        let records_of = |track: &Track| records[track.number].lock().unwrap_or_else(PoisonError::into_inner);
        // In this order, all tracks go through a history together and share each model. Their turns
        // on it are drawn by lot, or the same sampler would always be timed with cold caches.
        let turn = |track: &Track, step: usize| Key::of(&(track.job(step).seed, track.number, step));
        let item = |track: &Track, step: usize| (track.subject_number, step, turn(track, step), track.number);
        let ready = tracks.iter().zip(&due).flat_map(|(track, steps)| {
            steps.iter().take(if track.is_chained() { 1 } else { steps.len() }).map(|&step| item(track, step))
        });
        let sampled = drain(ready, ("sampling", samplings), control, |workers, (_, step, _, number)| {
            let track = &tracks[number];
            let earlier = earlier(track, &records_of(track), step);
            let record = executor.settle(track, step, earlier, workers)?;
            records_of(track)[step] = record;
            let next = due[number].get(due[number].partition_point(|&other| other <= step));
            Ok(next.filter(|_| track.is_chained()).map(|&next| item(track, next)))
        });
        drop(executor);
        sampled
            .and_then(|()| self.order(&orderings, folder, run_key, control))
            .inspect_err(|_| _ = folder.store.sync())?;

        let records = records.into_iter().map(|records| records.into_inner().unwrap_or_else(PoisonError::into_inner));
        folder.compare(&tracks, &records.collect_vec(), shard, control)?;
        let (seconds, store_seconds) = (Some(start.elapsed().as_secs_f64()), Some(folder.store.busy().as_secs_f64()));
        folder.store.put(run_key, &RunRecord { seconds, store_seconds, ..run }).map(|()| total)
    }

    /// The positions of the treatments with these labels.
    fn labelled(&self, labels: &[String]) -> Result<Vec<usize>> {
        let samplers = || self.plan.treatments.iter().map(|treatment| treatment.label.as_str());
        let prioritizers = || self.plan.prioritizers.iter().map(|prioritizer| prioritizer.label.as_str());
        let known = || samplers().chain(prioritizers()).chain(self.plan.measures.iter().map(|it| it.label.as_str()));
        if let Some(label) = labels.iter().find(|label| !known().any(|known| known.eq_ignore_ascii_case(label))) {
            let hint = did_you_mean(label, known());
            bail!(
                UnknownName,
                "the experiment has no sampler `{label}`{hint}; choose one of {}",
                known().unique().join(", ")
            );
        }
        Ok(samplers().positions(|known| labels.iter().any(|label| known.eq_ignore_ascii_case(label))).collect())
    }
}

/// The sample that a step of a chain builds on. After a failure, the chain starts afresh.
fn earlier(track: &Track, records: &[JobRecord], step: usize) -> Option<SampleId> {
    records[track.previous(step).filter(|_| track.is_chained())?].sound_sample()
}

/// The steps that a run does, in ascending order.
fn due_steps(track: &Track, records: &[JobRecord], shard: Option<Shard>) -> Vec<usize> {
    let mut due = Vec::new();
    for step in (0..track.steps()).filter(|&step| track.is_in(step, shard)) {
        let follows_due =
            track.is_chained() && track.previous(step).is_some_and(|link| due.binary_search(&link).is_ok());
        let is_readable = track.subject.versions[track.version(step)].model.is_ok();
        if is_readable && (follows_due || records[step].is_due(&track.treatment.limits)) {
            due.push(step);
        }
    }
    due
}
