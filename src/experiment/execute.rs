//! Doing one sampling job: on this thread or, under limits, in a worker process.

use std::sync::atomic::{AtomicU64, Ordering};

use super::folder::ResultFolder;
use super::job::{self, Checked, Remarks};
use super::loaded::{Loaded, RecentModels};
use super::outside::{Call, Outside};
use super::packed::{PackedModel, PackedSample, SampleId};
use super::read::Experiment;
use super::results::JobRecord;
use super::status::{Failure, Halt, Status};
use super::store::Key;
use super::track::Track;
use super::treatments::Source;
use super::worker::{Question, Workers};
use crate::process::{Limits, Usage, Watch};
use crate::sample::Sample;
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::memory::Budget;
use crate::workflow::{Goal, Terms};

pub(super) struct Executor<'a> {
    experiment: &'a Experiment,
    folder: &'a ResultFolder,
    run: Key,
    control: Control,
    budget: Budget,
    models: RecentModels,
    /// For each treatment, the most memory that one of its jobs was seen to take.
    peaks: Vec<AtomicU64>,
}

/// A job under way.
struct Attempt<'a> {
    executor: &'a Executor<'a>,
    track: &'a Track<'a>,
    step: usize,
    workers: &'a mut Workers,
    loaded: &'a Loaded,
    terms: Terms,
    record: JobRecord,
}

impl<'a> Executor<'a> {
    pub fn new(experiment: &'a Experiment, folder: &'a ResultFolder, run: Key, control: &Control) -> Self {
        let (budget, peaks) =
            (Budget::new(experiment.memory_budget), experiment.sources.iter().map(|_| 0.into()).collect());
        Self { experiment, folder, run, control: control.silenced(), budget, models: RecentModels::default(), peaks }
    }

    /// Does a step and stores its record, unless an equal job has a record that stands.
    pub fn settle(
        &self,
        track: &Track,
        step: usize,
        earlier: Option<SampleId>,
        workers: &mut Workers,
    ) -> Result<JobRecord> {
        let (version, limits) = (&track.subject.versions[track.version(step)], track.treatment.limits);
        let (Some(key), &Ok(model_key)) = (track.key(step, earlier), &version.model) else {
            unreachable!("a model that cannot be read has no job")
        };
        if let Some(record) = self.folder.record(key)?.filter(|record| !record.is_due(&limits)) {
            return Ok(record);
        }

        // Without a limit, a job is taken to hold four bit matrices over all pairs of literals.
        let peak = &self.peaks[track.treatment_number];
        let estimate = || peak.load(Ordering::Relaxed).max(2 * (version.features as u64).pow(2));
        let _memory = self.budget.reserve(limits.memory_limit.unwrap_or_else(estimate));
        let loaded = self.models.load(&self.experiment.inputs[track.subject_number], track.version(step), model_key)?;
        let earlier =
            earlier.map(|id| version.renames.apply(&self.folder.sample(id)?, loaded.model.features())).transpose()?;

        let record = JobRecord { status: Status::Ok, limits, run: Some(self.run), ..JobRecord::default() };
        let terms = track.treatment.terms(&loaded.model, loaded.kept.clone());
        let mut attempt = Attempt { executor: self, track, step, workers, loaded: &loaded, terms, record };
        let outcome = attempt.run(earlier.as_ref());
        let mut record = attempt.record;
        // A sampler that is stopped may return less than it would have.
        self.control.checkpoint("sampling; run again to resume", 0, 0)?;
        match outcome {
            Ok(()) => {}
            Err(Halt::Job(Failure { status, reason, is_transient })) => {
                record = JobRecord { status, reason: Some(reason), is_transient, ..record }
            }
            Err(Halt::Run(error)) => return Err(error),
        }
        peak.fetch_max(record.peak_bytes.unwrap_or(0), Ordering::Relaxed);
        self.folder.store.put(key, &record).map(|()| record)
    }
}

impl Attempt<'_> {
    fn run(&mut self, earlier: Option<&Sample>) -> Result<(), Halt> {
        let Executor { experiment, folder, control, .. } = self.executor;
        let (source, limits) = (&experiment.sources[self.track.treatment_number], self.track.treatment.limits);
        // The solver cannot be interrupted, so under limits even the judge lives in a worker.
        let goal = if limits == Limits::default() {
            Some(Goal::new(self.loaded.judge()?, self.terms.clone()))
        } else {
            let watch = Watch { activity: "analysing the model", limits, usage: &mut Usage::default(), control };
            self.workers.load(&experiment.host, self.loaded.key, || PackedModel::new(&self.loaded.model), watch)?;
            None
        };

        let mut usage = Usage::default();
        let drawn = self.draw(
            source,
            goal.as_ref(),
            earlier,
            Watch { activity: "sampling", limits, usage: &mut usage, control },
        );
        (self.record.seconds, self.record.peak_bytes) = (usage.seconds, usage.peak_bytes);
        let (sample, remarks) = drawn?;
        Remarks {
            lower_bound: self.record.lower_bound,
            is_cut_short: self.record.is_cut_short,
            numbers: self.record.numbers,
        } = remarks;
        self.record.sample = Some(SampleId::save(&sample, &folder.store)?);

        let scrutiny = source.scrutiny(self.track.treatment.estimates_coverage);
        let Checked { coverage, interval, failure } = match goal {
            Some(goal) => job::check(&goal, &sample, scrutiny, control)?,
            None => {
                let (sample, terms) = (PackedSample::new(&sample), self.terms.clone());
                let watch = Watch { activity: "checking the sample", limits, usage: &mut Usage::default(), control };
                self.workers.ask(&experiment.host, &Question::Check { sample, terms, scrutiny }, watch)?
            }
        };
        (self.record.coverage, self.record.coverage_interval) = (coverage, interval);
        match failure {
            // More time might have completed it.
            Some(Failure { status: Status::Incomplete, reason, .. }) if self.record.is_cut_short => {
                Err(Failure::new(Status::Timeout, format!("at the time limit, {reason}")).into())
            }
            Some(failure) => Err(failure.into()),
            None => Ok(()),
        }
    }

    /// Without a `goal`, a sampler of ours runs in a worker.
    fn draw(
        &mut self,
        source: &Source,
        goal: Option<&Goal>,
        earlier: Option<&Sample>,
        watch: Watch,
    ) -> Result<(Sample, Remarks), Halt> {
        let (treatment, job, model) = (self.track.treatment, self.track.job(self.step), &self.loaded.model);
        match (source, goal) {
            (Source::Recording(recording), _) => {
                let recorded = recording.sample(&self.track.subject.versions[self.step].name, model);
                Ok((recorded.and_then(|sample| sample.aligned_to(model)).map_err(Failure::from)?, Remarks::default()))
            }
            (Source::Sampler(sampler), Some(goal)) => {
                Ok(job::draw(goal, &**sampler, job, earlier, watch.usage, watch.control)?)
            }
            (Source::Sampler(_), None) => {
                let question = Question::Draw {
                    sampler: treatment.sampler.clone(),
                    settings: treatment.settings.clone(),
                    terms: self.terms.clone(),
                    job,
                    earlier: earlier.map(PackedSample::new),
                    time_limit: treatment.limits.time_limit,
                };
                let (sample, remarks) = self.workers.ask(&self.executor.experiment.host, &question, watch)?;
                Ok((PackedSample::unpack(sample), remarks))
            }
            (Source::Outside(outside), _) => self.call(outside, earlier, watch),
        }
    }

    fn call(&mut self, outside: &Outside, earlier: Option<&Sample>, watch: Watch) -> Result<(Sample, Remarks), Halt> {
        let (job, model) = (self.track.job(self.step), &self.loaded.model);
        let presented = job.presented(model);
        let call = outside.prepare(&presented, self.track.treatment, job.seed, earlier)?;
        let ended = self.workers.launch(&self.executor.experiment.host, &call.launch, watch);
        let log = call.log()?;
        if !log.is_empty() {
            self.record.log = Some(self.executor.folder.store.intern(&log)?);
        }
        let handed_in = |is_cut_short| {
            let sample = outside.sample(&call, &presented, model)?;
            Ok((sample, Remarks { is_cut_short, numbers: call.numbers()?, lower_bound: None }))
        };
        let handed_in = match ended {
            Ok(()) => handed_in(false),
            Err(Halt::Job(late)) if late.status == Status::Timeout && outside.is_anytime => {
                handed_in(true).or(Err(late))
            }
            Err(Halt::Job(failure)) => Err(failure),
            Err(halt) => return Err(halt),
        };
        handed_in.map_err(|failure| Call::explain(failure, &log).into())
    }
}
