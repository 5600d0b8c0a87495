//! What can be compared: each number that jobs and their measures yield.

use std::collections::{BTreeSet, HashMap, HashSet};

use itertools::{Itertools, iproduct};

use super::cells::Cell;
use crate::experiment::{Plan, Reading, Results, Series, Status};
use crate::support::average::mean;

/// The columns of the tables that have one for each quantity, which those must leave free.
const TAKEN: [&str; 18] = [
    "history",
    "version",
    "sampler",
    "sampler_key",
    "repetition",
    "seed",
    "status",
    "size",
    "coverage",
    "coverage_low",
    "coverage_high",
    "lower_bound",
    "seconds",
    "peak_bytes",
    "reason",
    "similarity",
    "failed",
    "p",
];

/// Programs that name their numbers anew each time would otherwise give a column for each job.
const MAX_QUANTITIES: usize = 500;

pub(super) struct Quantity {
    pub name: String,
    pub is_higher_better: bool,
    pub source: Source,
}

pub(super) enum Source {
    /// Of a version's sample to the one before.
    Similarity,
    Size,
    Seconds,
    PeakBytes,
    /// A number of an outside sampler.
    Reported(String),
    /// A number of the measure at some position.
    Measured(usize, String),
    /// The mean height of its curve.
    Area(usize, Horizons),
}

/// How far the curves of a measure are followed: to the end of the longest on the same model and at the same t.
pub(super) struct Horizons {
    /// The t of each treatment.
    strengths: Vec<usize>,
    /// By subject and t, for each version.
    longest: HashMap<(usize, usize), Vec<usize>>,
}

impl Horizons {
    fn new(results: &Results, measure: usize) -> Self {
        let strengths = results.plan.treatments.iter().map(|treatment| treatment.criterion.strength).collect_vec();
        let mut longest = HashMap::<_, Vec<usize>>::new();
        for series in &results.series {
            let longest = longest.entry((series.subject, strengths[series.treatment])).or_default();
            longest.resize(series.samples.len(), 0);
            for (longest, reading) in longest.iter_mut().zip(&series.readings[measure]) {
                *longest = reading.as_ref().map_or(0, |reading| reading.curve.len()).max(*longest);
            }
        }
        Self { strengths, longest }
    }

    /// For each version of a series.
    pub fn of(&self, series: &Series) -> &[usize] {
        &self.longest[&(series.subject, self.strengths[series.treatment])]
    }
}

/// Whether a column may turn up once the samples are measured.
pub(super) fn may_be_added(plan: &Plan, column: &str) -> bool {
    let mut starts = plan.measures.iter().map(|measure| &*measure.label).chain(["reported", "measured_"]);
    starts.any(|start| column.starts_with(start))
}

/// Similarity, size, time and memory, and then what the experiment adds.
pub(super) fn quantities(results: &Results) -> Vec<Quantity> {
    let plan = &results.plan;
    let mut all = vec![
        ("similarity".to_owned(), true, Source::Similarity),
        ("size".to_owned(), false, Source::Size),
        ("seconds".to_owned(), false, Source::Seconds),
        ("peak_bytes".to_owned(), false, Source::PeakBytes),
    ];
    let built_in = all.len();
    let joined = |first: &str, last: &str| [first, last].into_iter().filter(|part| !part.is_empty()).join("_");
    for (at, measure) in plan.measures.iter().enumerate() {
        let readings = || results.series.iter().flat_map(|series| series.readings[at].iter().flatten());
        for number in readings().flat_map(|reading| reading.numbers.keys()).collect::<BTreeSet<_>>() {
            all.push((joined(&measure.label, number), measure.is_higher_better, Source::Measured(at, number.clone())));
        }
        if readings().any(|reading| !reading.curve.is_empty()) {
            let source = Source::Area(at, Horizons::new(results, at));
            all.push((joined(&measure.label, "area"), measure.is_higher_better, source));
        }
    }
    for number in results.jobs().flat_map(|(.., record)| record.job.numbers.keys()).collect::<BTreeSet<_>>() {
        all.push((joined("reported", number), false, Source::Reported(number.clone())));
    }

    let mut taken: HashSet<String> = TAKEN.map(str::to_owned).into();
    let quantity = |(at, (mut name, is_higher_better, source)): (usize, (String, bool, Source))| {
        while at >= built_in && !taken.insert(name.clone()) {
            name.insert_str(0, "measured_");
        }
        Quantity { is_higher_better: is_higher_better || plan.style.higher_is_better.contains(&name), name, source }
    };
    all.into_iter().take(MAX_QUANTITIES).enumerate().map(quantity).collect()
}

/// A curve's height after some rows. It stays level after its end.
pub(super) fn height(reading: &Reading, rows: usize) -> Option<f64> {
    reading.curve.get(rows - 1).or(reading.curve.last()).copied()
}

impl Quantity {
    /// Whether the experiment has added it.
    pub fn is_added(&self) -> bool {
        matches!(self.source, Source::Reported(_) | Source::Measured(..) | Source::Area(..))
    }

    /// Whether only some samplers tell it.
    pub fn is_optional(&self) -> bool {
        matches!(self.source, Source::Reported(_) | Source::PeakBytes)
    }

    /// Its value at a version, if the sample there is sound.
    pub fn value(&self, series: &Series, at: usize) -> Option<f64> {
        let job = &series.samples[at].job;
        let (sample, reading) = (job.sound_sample()?, |measure: usize| series.readings[measure][at].as_deref());
        match &self.source {
            Source::Similarity => series.pairs.get(at.checked_sub(1)?)?.map(|pair| pair.similarity),
            Source::Size => Some(sample.size as f64),
            Source::Seconds => job.seconds,
            Source::PeakBytes => job.peak_bytes.map(|bytes| bytes as f64),
            Source::Reported(name) => job.numbers.get(name).copied(),
            Source::Measured(measure, name) => reading(*measure)?.numbers.get(name).copied(),
            Source::Area(measure, horizons) => {
                let reading = reading(*measure)?;
                mean((1..=horizons.of(series)[at]).map(|rows| height(reading, rows)))
            }
        }
    }

    /// Whether it has no value at a version because the job or its measurement has failed.
    pub fn has_failed(&self, series: &Series, at: usize) -> bool {
        let reading = match self.source {
            Source::Measured(measure, _) | Source::Area(measure, _) => series.readings[measure][at].as_ref(),
            _ => None,
        };
        // A model that cannot be sampled is no sampler's fault.
        ![Status::Ok, Status::Pending, Status::BadModel].contains(&series.samples[at].job.status)
            || reading.is_some_and(|reading| reading.failure.is_some())
    }

    /// How many of a cell's jobs on some versions have.
    pub fn failures(&self, cell: &Cell, versions: std::ops::Range<usize>) -> usize {
        iproduct!(cell.series, versions).filter(|&(series, at)| self.has_failed(series, at)).count()
    }

    /// For each version, the mean of the repetitions that have a value.
    pub fn by_version(&self, cell: &Cell) -> Vec<Option<f64>> {
        (0..cell.subject.versions.len()).map(|at| mean(cell.series.iter().map(|one| self.value(one, at)))).collect()
    }
}
