//! Running an experiment's jobs in parallel, a window of each history at a time.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::job::SamplingJob;
use super::plan::{Experiment, Source, Subject, Treatment};
use super::survey::survey;
use super::{PairRecord, Results, SampleRecord, Series};
use crate::control::Control;
use crate::coverage::Judge;
use crate::error::Result;
use crate::model::history::{Digest, Version};
use crate::sample::Sample;
use crate::stability::compare;

/// A window holds about this many jobs per thread: enough that few threads idle at its end.
const JOBS_PER_THREAD: usize = 64;

/// A window holds at most this many versions per thread, since a large model's tables are large.
const VERSIONS_PER_THREAD: usize = 2;

impl Experiment {
    /// Runs all jobs on the current rayon pool. A job that fails becomes a record; bad input is
    /// an error before any job starts.
    pub fn run(&self, control: &Control) -> Result<Results> {
        self.subjects.iter().try_for_each(|subject| survey(subject, self.scope, control))?;
        let versions: usize = self.subjects.iter().map(|subject| subject.history.versions().len()).sum();
        let total = versions * self.treatments.len() * self.repetitions;
        let run = Run { experiment: self, control, done: AtomicUsize::new(0), total };
        let series = self.subjects.iter().map(|subject| run.subject(subject)).flatten_ok().try_collect()?;
        Ok(Results { series })
    }
}

struct Run<'a> {
    experiment: &'a Experiment,
    control: &'a Control,
    done: AtomicUsize,
    total: usize,
}

/// A series under way.
struct Track<'a> {
    treatment: &'a Treatment,
    series: Series,
    /// The sample of the last version, if it is sound.
    latest: Option<Sample>,
}

impl Run<'_> {
    fn subject(&self, subject: &Subject) -> Result<Vec<Series>> {
        let experiment = self.experiment;
        let mut tracks: Vec<Track> = iproduct!(&experiment.treatments, 1..=experiment.repetitions)
            .map(|(treatment, repetition)| Track::new(subject, treatment, repetition))
            .collect();
        let window = rayon::current_num_threads() * (JOBS_PER_THREAD / tracks.len()).clamp(1, VERSIONS_PER_THREAD);
        let mut judges: FxHashMap<Digest, Arc<Judge>> = FxHashMap::default();
        for versions in subject.history.versions().chunks(window) {
            let judge_of = |version: &&Version| match judges.get(&version.digest) {
                Some(known) => Ok((version.digest, known.clone())),
                None => Ok((version.digest, Arc::new(Judge::new(subject.history.model(version, experiment.scope)?)?))),
            };
            let distinct = versions.iter().unique_by(|version| version.digest).collect_vec();
            judges = distinct.par_iter().map(judge_of).collect::<Result<_>>()?;
            let window: Vec<_> = versions.iter().map(|version| (version, &*judges[&version.digest])).collect();
            tracks.par_iter_mut().with_max_len(1).try_for_each(|track| self.advance(subject, track, &window))?;
        }
        Ok(tracks.into_iter().map(|track| track.series).collect())
    }

    /// Takes a series through a window of versions.
    fn advance(&self, subject: &Subject, track: &mut Track, window: &[(&Version, &Judge)]) -> Result<()> {
        let (treatment, repetition) = (track.treatment, track.series.repetition);
        let quiet = self.control.silenced();
        let run_job = |&(version, judge): &(&Version, &Judge), earlier: Option<&Sample>| {
            let job = SamplingJob::new(self.experiment.seed, &subject.name, &version.name, treatment, repetition);
            let outcome = job.run(&treatment.source, judge, earlier, &quiet);
            let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
            self.control.checkpoint("sampling", done, self.total).map(|()| outcome)
        };

        let is_chained =
            subject.is_history && matches!(&treatment.source, Source::Sampler(sampler) if sampler.follows_history());
        if is_chained {
            for version in window {
                let outcome = run_job(version, track.latest.as_ref())?;
                track.append(outcome, true, &quiet)?;
            }
        } else {
            let outcomes: Vec<_> = window.par_iter().map(|version| run_job(version, None)).collect::<Result<_>>()?;
            outcomes.into_iter().try_for_each(|outcome| track.append(outcome, subject.is_history, &quiet))?;
        }
        Ok(())
    }
}

impl<'a> Track<'a> {
    fn new(subject: &Subject, treatment: &'a Treatment, repetition: usize) -> Self {
        let series = Series {
            history: subject.name.clone(),
            sampler: treatment.label.clone(),
            t: treatment.strength,
            shuffle: treatment.shuffle,
            reseed: treatment.reseed,
            settings: treatment.settings.clone(),
            repetition,
            samples: Vec::new(),
            pairs: Vec::new(),
        };
        Self { treatment, series, latest: None }
    }

    fn append(
        &mut self,
        (record, sample): (SampleRecord, Option<Sample>),
        is_history: bool,
        control: &Control,
    ) -> Result<()> {
        if let (Some(old), Some(new)) = (&self.latest, &sample) {
            let comparison = compare(old, new, control)?;
            self.series.pairs.push(PairRecord {
                to: self.series.samples.len(),
                similarity: comparison.similarity(),
                upper_bound: comparison.upper_bound(),
                ceiling: comparison.ceiling(),
            });
        }
        self.series.samples.push(record);
        self.latest = sample.filter(|_| is_history);
        Ok(())
    }
}
