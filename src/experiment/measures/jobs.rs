//! Taking the readings that a result folder lacks.

use std::sync::Arc;
use std::time::Instant;

use itertools::{Itertools, iproduct};

use super::measure::{Measure, Specimen};
use super::records::{MeasureRecord, Reading};
use crate::experiment::host::Host;
use crate::experiment::input::Input;
use crate::experiment::loaded::{Loaded, RecentModels};
use crate::experiment::packed::SampleId;
use crate::experiment::plan::{Plan, Shard};
use crate::experiment::schedule::drain;
use crate::experiment::status::{Failure, Halt, Status};
use crate::experiment::store::{Key, Store};
use crate::experiment::track::Track;
use crate::experiment::worker::Workers;
use crate::process::{Launch, Usage, Watch};
use crate::sample::Sample;
use crate::support::control::Control;
use crate::support::error::Result;

/// For each step of a track, the sample if it is sound.
pub type SoundSamples = Vec<Option<SampleId>>;

/// One measure of one sample. In this order, the measurements of a model follow each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measurement {
    subject: usize,
    pub version: usize,
    measure: usize,
    pub track: usize,
    model: Key,
    sample: SampleId,
}

impl Measurement {
    fn key(&self, plan: &Plan) -> Key {
        plan.measures[self.measure].key(self.model, self.sample)
    }
}

fn of_track(measure: usize, version: usize, track: &Track, samples: &[Option<SampleId>]) -> Option<Measurement> {
    let (model, sample) = (*track.subject.versions[version].model.as_ref().ok()?, samples[version]?);
    Some(Measurement { subject: track.subject_number, version, measure, track: track.number, model, sample })
}

/// Those of a shard. Equal samples of a model are measured once.
fn all(plan: &Plan, tracks: &[Track], samples: &[SoundSamples], shard: Option<Shard>) -> Vec<Measurement> {
    let of_tracks = tracks.iter().zip(samples).flat_map(|(track, samples)| {
        let versions = (0..track.subject.versions.len()).filter(move |&version| track.is_in(version, shard));
        iproduct!(0..plan.measures.len(), versions).filter_map(|(measure, at)| of_track(measure, at, track, samples))
    });
    of_tracks.unique_by(|it| (it.measure, it.model, it.sample)).collect()
}

/// For each measure and version of a track, the reading that a store has.
pub fn stored(
    plan: &Plan,
    track: &Track,
    samples: &[Option<SampleId>],
    store: &Store,
) -> Result<Vec<Vec<Option<Arc<Reading>>>>> {
    let reading = |measure, at| of_track(measure, at, track, samples).map_or(Ok(None), |it| store.get(it.key(plan)));
    let versions = 0..track.subject.versions.len();
    (0..plan.measures.len()).map(|measure| versions.clone().map(|at| reading(measure, at)).collect()).collect()
}

/// The measurements that a run would take of the samples that there are.
pub fn due(
    plan: &Plan,
    (tracks, samples): (&[Track], &[SoundSamples]),
    shard: Option<Shard>,
    store: &Store,
) -> Result<Vec<Measurement>> {
    let mut due = Vec::new();
    for measurement in all(plan, tracks, samples, shard) {
        let (reading, limits) =
            (store.get::<Reading>(measurement.key(plan))?, &plan.measures[measurement.measure].limits);
        due.extend(reading.is_none_or(|reading| reading.is_due(limits)).then_some(measurement));
    }
    Ok(due)
}

/// Removes the readings of the measures with these labels.
pub fn forget(
    plan: &Plan,
    (tracks, samples): (&[Track], &[SoundSamples]),
    shard: Option<Shard>,
    labels: &[String],
    store: &Store,
) -> Result<()> {
    let is_chosen =
        |it: &Measurement| labels.iter().any(|label| plan.measures[it.measure].label.eq_ignore_ascii_case(label));
    all(plan, tracks, samples, shard).into_iter().filter(is_chosen).try_for_each(|it| store.remove(it.key(plan)))
}

/// Takes measurements and stores their readings. One that fails becomes a reading too.
pub fn measure_due(
    due: Vec<Measurement>,
    (plan, inputs, measures): (&Plan, &[Input], &[Box<dyn Measure>]),
    (store, read_sample): (&Store, impl Fn(SampleId) -> Result<Sample> + Sync),
    host: &Host,
    control: &Control,
) -> Result<()> {
    let (progress, models, quiet) = (("measuring samples", due.len()), RecentModels::default(), control.silenced());
    let measured = drain(due, progress, control, |workers: &mut Workers, measurement| {
        let Measurement { subject, version, measure, model, sample, .. } = measurement;
        let (loaded, sample) = (models.load(&inputs[subject], version, model)?, read_sample(sample)?);
        let reading = take((&*measures[measure], &plan.measures[measure]), &loaded, &sample, (workers, host), &quiet)?;
        quiet.checkpoint("measuring; run again to resume", 0, 0)?;
        store.put(measurement.key(plan), &reading).map(|()| None)
    });
    measured.and(store.sync())
}

fn take(
    (measure, &MeasureRecord { limits, .. }): (&dyn Measure, &MeasureRecord),
    loaded: &Loaded,
    sample: &Sample,
    (workers, host): (&mut Workers, &Host),
    control: &Control,
) -> Result<Reading> {
    let timed = control.until(limits.time_limit.and_then(|limit| Instant::now().checked_add(limit)));
    let launch = &mut |launch: &Launch| {
        workers.launch(host, launch, Watch { activity: "measuring", limits, usage: &mut Usage::default(), control })
    };
    let failure = match (measure.take(Specimen { sample, loaded, launch, control: &timed }), limits.time_limit) {
        (Ok(reading), _) => return Ok(reading),
        (Err(Halt::Run(error)), _) => return Err(error),
        (Err(Halt::Job(_)), Some(limit)) if timed.is_stopped() => {
            Failure::new(Status::Timeout, format!("measuring took more than {}", humantime::format_duration(limit)))
        }
        (Err(Halt::Job(failure)), _) => failure,
    };
    Ok(Reading { failure: Some(failure), limits, ..Reading::default() })
}
