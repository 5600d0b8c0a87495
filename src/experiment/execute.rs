//! Doing one sampling job: on this thread or, under limits, in a worker process.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::folder::ResultFolder;
use super::job::{self, Checked};
use super::outside::Call;
use super::packed::{PackedModel, PackedSample, SampleId};
use super::read::Experiment;
use super::results::JobRecord;
use super::status::{Failure, Halt, Status};
use super::store::Key;
use super::track::Track;
use super::treatments::Source;
use super::worker::{Question, Workers};
use crate::coverage::Judge;
use crate::model::{Lit, Model};
use crate::process::{Limits, Usage, Watch};
use crate::sample::Sample;
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::memory::Budget;
use crate::workflow::{Goal, Terms};

type KeptRows = Vec<Vec<Lit>>;

/// What all jobs on one model share. Each part is made by the first job that needs it.
#[derive(Default)]
struct Shared {
    model: OnceLock<Result<(Arc<Model>, KeptRows)>>,
    judge: OnceLock<Result<Arc<Judge>, Failure>>,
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
    terms: Terms,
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
        let input = &self.experiment.inputs[track.subject_number];
        let parse = || input.model(track.version(step)).map(|(model, kept)| (Arc::new(model), kept));
        let (model, kept) = shared.model.get_or_init(parse).clone()?;
        let earlier =
            earlier.map(|id| version.renames.apply(&self.folder.sample(id)?, model.features())).transpose()?;

        let record = JobRecord { status: Status::Ok, limits, run: Some(self.run), ..JobRecord::default() };
        let terms = track.treatment.terms(&model, kept);
        let mut attempt = Attempt { executor: self, track, step, workers, model, model_key, terms, record };
        let outcome = attempt.run(&shared, earlier.as_ref());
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
        let Executor { experiment, folder, control, .. } = self.executor;
        let (source, limits) = (&experiment.sources[self.track.treatment_number], self.track.treatment.limits);
        // The solver cannot be interrupted, so under limits even the judge lives in a worker.
        let goal = if limits == Limits::default() {
            Some(Goal::new(shared.judge.get_or_init(|| job::judge(self.model.clone())).clone()?, self.terms.clone()))
        } else {
            let watch = Watch { activity: "analysing the model", limits, usage: &mut Usage::default(), control };
            self.workers.load(&experiment.host, self.model_key, || PackedModel::new(&self.model), watch)?;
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
        let sample = drawn?;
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
        failure.map_or(Ok(()), |failure| Err(failure.into()))
    }

    /// Without a `goal`, a sampler of ours runs in a worker.
    fn draw(
        &mut self,
        source: &Source,
        goal: Option<&Goal>,
        earlier: Option<&Sample>,
        watch: Watch,
    ) -> Result<Sample, Halt> {
        let (treatment, job, model) = (self.track.treatment, self.track.job(self.step), &self.model);
        let host = &self.executor.experiment.host;
        match (source, goal) {
            (Source::Recording(recording), _) => {
                let recorded = recording.sample(&self.track.subject.versions[self.step].name, model);
                Ok(recorded.and_then(|sample| sample.aligned_to(model)).map_err(Failure::from)?)
            }
            (Source::Sampler(sampler), Some(goal)) => {
                let (sample, seconds) = job::draw(goal, &**sampler, job, earlier, watch.control)?;
                watch.usage.seconds = Some(seconds);
                Ok(sample)
            }
            (Source::Sampler(_), None) => {
                let question = Question::Draw {
                    sampler: treatment.sampler.clone(),
                    settings: treatment.settings.clone(),
                    terms: self.terms.clone(),
                    job,
                    earlier: earlier.map(PackedSample::new),
                };
                self.workers.ask(host, &question, watch).map(PackedSample::unpack)
            }
            (Source::Outside(outside), _) => {
                let presented = job.presented(model);
                let call = outside.prepare(&presented, treatment, job.seed, earlier)?;
                let ended = self.workers.launch(host, &call.launch, watch);
                let log = call.log()?;
                if !log.is_empty() {
                    self.record.log = Some(self.executor.folder.store.intern(&log)?);
                }
                match ended.and_then(|()| Ok(call.sample(&presented, model)?)) {
                    Err(Halt::Job(failure)) => Err(Call::explain(failure, &log).into()),
                    other => other,
                }
            }
        }
    }
}
