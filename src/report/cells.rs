//! One treatment on one subject, with all its repetitions.

use itertools::Itertools;

use crate::experiment::{JobRecord, PairRecord, Reseed, Results, SampleId, Series, Subject, Treatment};
use crate::support::average::mean;

pub(super) struct Cell<'a> {
    pub subject: &'a Subject,
    pub treatment: &'a Treatment,
    /// The positions of those in the plan.
    pub subject_at: usize,
    pub treatment_at: usize,
    /// One series per repetition.
    pub series: &'a [Series],
    /// For each step of the history, the mean similarity of the repetitions that have it.
    pub similarities: Vec<Option<f64>>,
    /// For each version, the mean size of its sound samples.
    pub sizes: Vec<Option<f64>>,
    /// For each repetition, a number that is equal for those with the same samples.
    pub outcomes: Vec<usize>,
}

pub(super) fn cells(results: &Results) -> Vec<Cell<'_>> {
    let groups = results.series.chunk_by(|a, b| (a.subject, a.treatment) == (b.subject, b.treatment));
    let cells = groups.map(|series| {
        let (subject, treatment) = results.describe(&series[0]);
        let size =
            |at: usize| mean(series.iter().filter_map(|one| Some(one.samples[at].job.sound_sample()?.size as f64)));
        let mut firsts = rustc_hash::FxHashMap::default();
        let outcome = |(at, one): (usize, &Series)| *firsts.entry(sound_samples(one).collect_vec()).or_insert(at);
        Cell {
            subject,
            treatment,
            subject_at: series[0].subject,
            treatment_at: series[0].treatment,
            series,
            similarities: by_step(series, |pair| pair.similarity),
            sizes: (0..subject.versions.len()).map(size).collect(),
            outcomes: series.iter().enumerate().map(outcome).collect(),
        }
    });
    cells.collect()
}

fn sound_samples(series: &Series) -> impl Iterator<Item = Option<SampleId>> {
    series.samples.iter().map(|record| record.job.sound_sample())
}

fn by_step(series: &[Series], measure: fn(PairRecord) -> f64) -> Vec<Option<f64>> {
    (0..series[0].pairs.len()).map(|step| mean(series.iter().filter_map(|one| one.pairs[step].map(measure)))).collect()
}

/// The values that are there.
pub(super) fn present(values: &[Option<f64>]) -> Vec<f64> {
    values.iter().flatten().copied().collect()
}

impl Cell<'_> {
    pub fn stability(&self) -> Option<f64> {
        mean(present(&self.similarities))
    }

    pub fn ceiling(&self) -> Option<f64> {
        mean(present(&by_step(self.series, |pair| pair.ceiling)))
    }

    pub fn mean_size(&self) -> Option<f64> {
        mean(present(&self.sizes))
    }

    pub fn noise_floor(&self) -> Option<f64> {
        mean(self.series.iter().filter_map(|series| series.noise_floor))
    }

    /// The jobs of all versions and repetitions.
    pub fn jobs(&self) -> impl Iterator<Item = &JobRecord> {
        self.series.iter().flat_map(|series| &series.samples).map(|record| &record.job)
    }

    /// How many of them have no sound sample.
    pub fn failed(&self) -> usize {
        self.jobs().filter(|job| job.sound_sample().is_none()).count()
    }

    /// The times of the jobs that succeeded.
    pub fn seconds(&self) -> Vec<f64> {
        self.jobs().filter_map(|job| job.sound_sample().and(job.seconds)).collect()
    }

    /// How many repetitions differ from each other in some sample.
    pub fn distinct_repetitions(&self) -> usize {
        let firsts = self.series.iter().enumerate().filter(|&(at, _)| self.outcomes[at] == at);
        firsts.filter(|(_, series)| sound_samples(series).any(|sample| sample.is_some())).count()
    }

    /// Whether one seed or one sample bears on the samples of many versions.
    pub fn is_serial(&self) -> bool {
        self.treatment.is_chained || self.treatment.reseed == Reseed::Repetition
    }

    /// Whether it was seen to draw the same samples from other seeds.
    pub fn ignores_seeds(&self) -> bool {
        let first = &self.series[0];
        let repeats_first = first.control.as_ref().is_some_and(|it| it.job.sample == first.samples[0].job.sample);
        if self.series.len() > 1 { self.outcomes.iter().all_equal() } else { repeats_first }
    }
}
