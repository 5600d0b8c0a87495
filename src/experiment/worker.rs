//! Jobs under limits: what a run asks of its worker processes, and how they answer.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::host::Host;
use super::job;
use super::packed::{PackedModel, PackedSample};
use super::status::{Failure, Halt};
use super::store::Key;
use super::track::SamplingJob;
use crate::coverage::Judge;
use crate::process::{self, Launch, Limits, Usage, Watch, Worker};
use crate::support::control::Control;
use crate::support::error::{Result, error};
use crate::support::msgpack::{decode, encode};
use crate::workflow::{Goal, Scrutiny, SettingValues, Terms};

/// A search ends a tenth of its time limit early, but within these bounds, so that it can hand in its sample.
const TIME_TO_HAND_IN: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(60));

#[derive(Serialize, Deserialize)]
pub(super) enum Question {
    /// Makes this the model of the questions that follow.
    Load(PackedModel),
    Draw {
        sampler: String,
        settings: SettingValues,
        terms: Terms,
        job: SamplingJob,
        earlier: Option<PackedSample>,
        time_limit: Option<Duration>,
    },
    Check {
        sample: PackedSample,
        terms: Terms,
        scrutiny: Scrutiny,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Compute,
    Launch,
}

/// The workers of one thread, each with the key of the model that it holds. There is one for each
/// memory limit, since a process may keep memory that an earlier job was allowed.
#[derive(Default)]
pub(super) struct Workers(FxHashMap<(Role, Option<u64>), (Worker, Option<Key>)>);

impl Workers {
    /// Gives a model to the computing worker, unless it has it.
    pub fn load(
        &mut self,
        host: &Host,
        key: Key,
        model: impl FnOnce() -> PackedModel,
        watch: Watch,
    ) -> Result<(), Halt> {
        let (worker, loaded) = self.running(host, Role::Compute, &watch.limits)?;
        if *loaded != Some(key) {
            *loaded = None;
            ask::<()>(worker, &Question::Load(model()), watch)?;
            *loaded = Some(key);
        }
        Ok(())
    }

    pub fn ask<T: DeserializeOwned>(&mut self, host: &Host, question: &Question, watch: Watch) -> Result<T, Halt> {
        ask(&mut self.running(host, Role::Compute, &watch.limits)?.0, question, watch)
    }

    pub fn launch(&mut self, host: &Host, launch: &Launch, watch: Watch) -> Result<(), Halt> {
        let (worker, _) = self.running(host, Role::Launch, &watch.limits)?;
        Ok(worker.launch(launch, watch)?.map_err(Failure::from)?)
    }

    fn running(&mut self, host: &Host, role: Role, limits: &Limits) -> Result<&mut (Worker, Option<Key>)> {
        self.0.retain(|_, (worker, _)| worker.is_running());
        Ok(match self.0.entry((role, limits.memory_limit)) {
            Entry::Occupied(running) => running.into_mut(),
            Entry::Vacant(vacant) => vacant.insert((Worker::start(host.worker()?)?, None)),
        })
    }
}

fn ask<T: DeserializeOwned>(worker: &mut Worker, question: &Question, watch: Watch) -> Result<T, Halt> {
    let answer = worker.compute(encode(question), watch)?.map_err(Failure::from)?;
    Ok(decode::<Result<T, Failure>>(&answer)??)
}

/// Makes this process a worker for the run that started it, and exits when that run ends.
/// See [`Host::with_worker`].
pub fn serve(host: &Host) -> Result<()> {
    let mut judge = None;
    process::serve(|question, usage| {
        let decoded = decode(&question);
        drop(question);
        let answer = decoded.map_err(Failure::from).and_then(|question| answer(question, host, &mut judge, usage));
        answer.unwrap_or_else(|failure| encode(&Err::<(), _>(failure)))
    })
}

fn answer(
    question: Question,
    host: &Host,
    judge: &mut Option<Arc<Judge>>,
    usage: &mut Usage,
) -> Result<Vec<u8>, Failure> {
    fn reply(value: impl Serialize) -> Result<Vec<u8>, Failure> {
        Ok(encode(&Ok::<_, Failure>(value)))
    }
    let goal = |terms| {
        judge.clone().map(|judge| Goal::new(judge, terms)).ok_or_else(|| error!(Internal, "no model is loaded"))
    };
    match question {
        Question::Load(model) => {
            *judge = None;
            *judge = Some(job::judge(Arc::new(model.unpack()?))?);
            reply(())
        }
        Question::Draw { sampler, settings, terms, job, earlier, time_limit } => {
            let control = Control::default().ending_searches_at(time_limit.and_then(end_of_search));
            let (goal, sampler) = (goal(terms)?, host.samplers.named(&sampler, &settings)?);
            let earlier = earlier.map(PackedSample::unpack);
            let draw = || job::draw(&goal, &*sampler, job, earlier.as_ref(), usage, &control);
            let (drawn, peak_bytes) = process::measuring_peak(draw);
            let (sample, remarks) = drawn?;
            usage.peak_bytes = peak_bytes;
            reply((PackedSample::new(&sample), remarks))
        }
        Question::Check { sample, terms, scrutiny } => {
            reply(job::check(&goal(terms)?, &sample.unpack(), scrutiny, &Control::default())?)
        }
    }
}

fn end_of_search(time_limit: Duration) -> Option<Instant> {
    let (least, most) = TIME_TO_HAND_IN;
    Instant::now().checked_add(time_limit - (time_limit / 10).clamp(least, most).min(time_limit / 2))
}
