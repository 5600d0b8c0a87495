//! Doing one sampling job: on this thread or, under limits, in a worker process.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::file::Limits;
use super::folder::ResultFolder;
use super::job::{self, Failure, Halt, Verdict};
use super::outside::Call;
use super::packed::{PackedModel, PackedSample, SampleId};
use super::plan::Track;
use super::read::Experiment;
use super::results::{JobRecord, Status};
use super::store::Key;
use super::treatments::Source;
use super::worker::{Request, Role, Usage, Workers};
use crate::coverage::Judge;
use crate::model::Model;
use crate::sample::Sample;
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::memory::Budget;

/// What all jobs on one model share. Each part is made by the first job that needs it.
#[derive(Default)]
struct Shared {
    model: OnceLock<Result<Arc<Model>>>,
    judge: OnceLock<Result<Judge, Failure>>,
}

pub(super) struct Executor<'a> {
    experiment: &'a Experiment,
    folder: &'a ResultFolder,
    run: Key,
    control: Control,
    budget: Budget,
    /// The models that were used last.
    models: Mutex<VecDeque<(Key, Arc<Shared>)>>,
    /// For each treatment, the most memory that one of its jobs was seen to take.
    peaks: Vec<AtomicU64>,
}

/// A job under way.
struct Attempt<'a> {
    executor: &'a Executor<'a>,
    track: &'a Track<'a>,
    step: usize,
    workers: &'a mut Workers,
    model: Arc<Model>,
    model_key: Key,
    record: JobRecord,
}

impl<'a> Executor<'a> {
    pub fn new(experiment: &'a Experiment, folder: &'a ResultFolder, run: Key, control: &Control) -> Self {
        let (budget, peaks) =
            (Budget::new(experiment.memory_budget), experiment.sources.iter().map(|_| 0.into()).collect());
        Self { experiment, folder, run, control: control.silenced(), budget, models: Mutex::default(), peaks }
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
        let shared = self.shared(model_key);
        let parse = || self.experiment.inputs[track.subject_number].model(track.version(step)).map(Arc::new);
        let model = shared.model.get_or_init(parse).clone()?;
        let earlier =
            earlier.map(|id| version.renames.apply(&self.folder.sample(id)?, model.features())).transpose()?;

        let record = JobRecord { status: Status::Ok, limits, run: Some(self.run), ..JobRecord::default() };
        let mut attempt = Attempt { executor: self, track, step, workers, model, model_key, record };
        let outcome = attempt.run(&shared, earlier.as_ref());
        let mut record = attempt.record;
        // A sampler that is stopped may return less than it would have.
        self.control.checkpoint("sampling; run again to resume", 0, 0)?;
        match outcome {
            Ok(()) => {}
            Err(Halt::Job(failure)) => (record.status, record.reason) = (failure.status, Some(failure.reason)),
            Err(Halt::Run(error)) => return Err(error),
        }
        peak.fetch_max(record.peak_bytes.unwrap_or(0), Ordering::Relaxed);
        self.folder.store.put(key, &record).map(|()| record)
    }

    fn shared(&self, key: Key) -> Arc<Shared> {
        let mut models = self.models.lock().unwrap_or_else(PoisonError::into_inner);
        let known = models.iter().position(|(known, _)| *known == key).and_then(|at| models.remove(at));
        let shared = known.map(|(_, shared)| shared).unwrap_or_default();
        models.push_front((key, shared.clone()));
        models.truncate(rayon::current_num_threads() + 1);
        shared
    }
}

impl Attempt<'_> {
    fn run(&mut self, shared: &Shared, earlier: Option<&Sample>) -> Result<(), Halt> {
        let (executor, treatment) = (self.executor, self.track.treatment);
        let source = &executor.experiment.sources[self.track.treatment_number];
        // The solver cannot be interrupted, so under limits even the judge lives in a worker.
        let judge = match treatment.limits == Limits::default() {
            true => Some(shared.judge.get_or_init(|| job::judge(self.model.clone())).as_ref().map_err(Failure::clone)?),
            false => self.load().map(|()| None)?,
        };
        let sample = self.draw(source, earlier, judge.is_none())?;
        self.record.sample = Some(SampleId::save(&sample, &executor.folder.store)?);

        let (criterion, must_be_complete) = (treatment.criterion.clone(), source.promises_coverage());
        let verdict: Verdict = match judge {
            Some(judge) => job::check(judge, &sample, &criterion, must_be_complete, &executor.control)?,
            None => {
                let request = Request::Check { sample: PackedSample::new(&sample), criterion, must_be_complete };
                self.call(Role::Compute, &request, &mut Usage::default())?
            }
        };
        self.record.coverage = Some(verdict.coverage);
        verdict.fault.map_or(Ok(()), |fault| Err(fault.into()))
    }

    fn draw(&mut self, source: &Source, earlier: Option<&Sample>, is_limited: bool) -> Result<Sample, Halt> {
        let (treatment, job, model) = (self.track.treatment, self.track.job(self.step), self.model.clone());
        match source {
            Source::Recording(recording) => {
                let version = &self.track.subject.versions[self.step].name;
                Ok(recording
                    .sample(version, &model)
                    .and_then(|sample| sample.aligned_to(&model))
                    .map_err(Failure::from)?)
            }
            Source::Sampler(sampler) if !is_limited => {
                let (sample, seconds) =
                    job.draw(&**sampler, &model, &treatment.criterion, earlier, &self.executor.control)?;
                self.record.seconds = Some(seconds);
                Ok(sample)
            }
            Source::Sampler(_) => {
                let request = Request::Draw {
                    sampler: treatment.sampler.clone(),
                    settings: treatment.settings.clone(),
                    criterion: treatment.criterion.clone(),
                    job,
                    earlier: earlier.map(PackedSample::new),
                };
                self.measured::<PackedSample>(Role::Compute, &request).map(PackedSample::unpack)
            }
            Source::Outside(outside) => {
                let presented = job.presented(&model);
                let call = outside.prepare(&presented, treatment, job.seed, earlier)?;
                let ended = self.measured::<()>(Role::Launch, &Request::Launch(call.launch.clone()));
                let log = call.log()?;
                if !log.is_empty() {
                    self.record.log = Some(self.executor.folder.store.intern(&log)?);
                }
                match ended.and_then(|()| Ok(call.sample(&presented, &model)?)) {
                    Err(Halt::Job(failure)) => Err(Call::explain(failure, &log).into()),
                    other => other,
                }
            }
        }
    }

    /// Gives the model to this thread's worker, unless it has it.
    fn load(&mut self) -> Result<(), Halt> {
        let limits = self.track.treatment.limits;
        if self.workers.model(&limits).is_none_or(|loaded| *loaded != Some(self.model_key)) {
            self.workers.model(&limits).map(Option::take);
            self.call::<()>(Role::Compute, &Request::Load(PackedModel::new(&self.model)), &mut Usage::default())?;
            self.workers.model(&limits).map(|loaded| loaded.replace(self.model_key));
        }
        Ok(())
    }

    /// A call whose time and memory are the job's, however it ends.
    fn measured<T: serde::de::DeserializeOwned>(&mut self, role: Role, request: &Request) -> Result<T, Halt> {
        let mut usage = Usage::default();
        let reply = self.call(role, request, &mut usage);
        (self.record.seconds, self.record.peak_bytes) = (usage.seconds, usage.peak_bytes);
        reply
    }

    fn call<T: serde::de::DeserializeOwned>(
        &mut self,
        role: Role,
        request: &Request,
        usage: &mut Usage,
    ) -> Result<T, Halt> {
        let Executor { experiment, control, .. } = self.executor;
        self.workers.call(&experiment.host, role, &self.track.treatment.limits, request, usage, control)
    }
}
