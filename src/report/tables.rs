//! What each table holds.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::cells::Cell;
use super::frame::Frame;
use super::statistics::{deviation, quartiles};
use super::{Table, comparisons, orderings};
use crate::experiment::{Count, Plan, Results, SampleRecord, Series};
use crate::support::average::mean;
use crate::support::error::Result;

/// The tables in the order in which the page shows them.
pub(super) fn all(results: &Results, cells: &[Cell]) -> Result<Vec<Table>> {
    let builders = [
        stability,
        sizes,
        orderings::means,
        comparisons::table,
        times,
        samples,
        similarity,
        noise,
        versions,
        orderings::by_product,
    ];
    builders.par_iter().map(|build| build(results, cells)).collect()
}

/// Rows that start with their subject and treatment.
fn of_series<'a, T>(plan: &Plan, rows: impl IntoIterator<Item = (&'a Series, T)>) -> Frame<(&'a Series, T)> {
    Frame::new(rows).subject(plan, |(series, _)| series.subject).treatment(plan, |(series, _)| series.treatment)
}

fn version<'a>(plan: &'a Plan, series: &Series, at: usize) -> &'a str {
    &plan.subjects[series.subject].versions[at].name
}

fn size(record: &SampleRecord) -> Option<usize> {
    record.job.sample.map(|sample| sample.size)
}

fn jobs<'a>(
    plan: &Plan,
    rows: impl Iterator<Item = (&'a Series, usize, &'a SampleRecord)>,
) -> Frame<(&'a Series, usize, &'a SampleRecord)> {
    let mut frame = Frame::new(rows)
        .subject(plan, |(series, ..)| series.subject)
        .column("version", |&(series, at, _)| version(plan, series, at))
        .treatment(plan, |(series, ..)| series.treatment)
        .count("repetition", |(series, ..)| series.repetition)
        .column("seed", |(.., record)| record.seed)
        .column("status", |(.., record)| record.job.status.name())
        .count("size", |(.., record)| size(record))
        .column("coverage", |(.., record)| record.job.coverage);
    if plan.treatments.iter().any(|treatment| treatment.estimates_coverage) {
        frame = frame
            .column("coverage_low", |(.., record)| record.job.coverage_interval.map(|[low, _]| low))
            .column("coverage_high", |(.., record)| record.job.coverage_interval.map(|[_, high]| high));
    }
    frame
        .column("seconds", |(.., record)| record.job.seconds)
        .column("peak_bytes", |(.., record)| record.job.peak_bytes)
        .column("reason", |&(.., record)| record.job.reason.as_deref())
}

fn samples(results: &Results, _: &[Cell]) -> Result<Table> {
    let rows = results
        .series
        .iter()
        .flat_map(|series| series.samples.iter().enumerate().map(move |(at, record)| (series, at, record)));
    jobs(&results.plan, rows).finish("samples", None)
}

fn noise(results: &Results, _: &[Cell]) -> Result<Table> {
    let rows = results.series.iter().filter_map(|series| Some((series, 0, series.control.as_ref()?)));
    jobs(&results.plan, rows).column("similarity", |(series, ..)| series.noise_floor).finish("noise", None)
}

fn similarity(results: &Results, _: &[Cell]) -> Result<Table> {
    let plan = &results.plan;
    let rows = results.series.iter().flat_map(|series| {
        series.pairs.iter().enumerate().filter_map(move |(from, pair)| Some((series, (from, pair.as_ref()?))))
    });
    of_series(plan, rows)
        .count("repetition", |(series, _)| series.repetition)
        .column("from", |&(series, (from, _))| version(plan, series, from))
        .column("to", |&(series, (from, _))| version(plan, series, from + 1))
        .count("size_from", |&(series, (from, _))| size(&series.samples[from]))
        .count("size_to", |&(series, (from, _))| size(&series.samples[from + 1]))
        .column("similarity", |(_, (_, pair))| pair.similarity)
        .column("ceiling", |(_, (_, pair))| pair.ceiling)
        .column("upper_bound", |(_, (_, pair))| pair.upper_bound)
        .finish("similarity", None)
}

fn versions(results: &Results, _: &[Cell]) -> Result<Table> {
    let subjects = results.plan.subjects.iter().enumerate();
    let mut frame =
        Frame::new(subjects.flat_map(|(at, subject)| subject.versions.iter().map(move |version| (at, version))))
            .subject(&results.plan, |&(at, _)| at)
            .column("version", |&(_, version)| version.name.as_str())
            .count("feature_count", |(_, version)| version.model.is_ok().then_some(version.features))
            .count("clause_count", |(_, version)| version.model.is_ok().then_some(version.clauses))
            .count("features_added", |(_, version)| version.change.map(|change| change.features_added))
            .count("features_removed", |(_, version)| version.change.map(|change| change.features_removed))
            .count("clauses_changed", |(_, version)| version.change.map(|change| change.clauses_changed))
            .column("file_hash", |(_, version)| version.file.to_string());
    if results.plan.count {
        // As text, since the numbers outgrow every numeric type.
        frame = frame.column("valid_configurations", |(_, version)| results.count_of(version).and_then(Count::digits));
    }
    frame.finish("versions", None)
}

fn stability(results: &Results, cells: &[Cell]) -> Result<Table> {
    let rows = cells.iter().filter(|cell| cell.subject.is_history).map(|cell| (&cell.series[0], cell));
    let own_stability = |series: &Series| mean(series.pairs.iter().flatten().map(|pair| pair.similarity));
    let pairs = |cell: &Cell| cell.series.iter().flat_map(|series| &series.pairs).flatten().count();
    of_series(&results.plan, rows)
        .column("stability", |(_, cell)| cell.stability())
        .column("ci_low", |(_, cell)| cell.interval().map(|(low, _)| low))
        .column("ci_high", |(_, cell)| cell.interval().map(|(_, high)| high))
        .column("sd", |(_, cell)| deviation(&cell.series.iter().filter_map(own_stability).collect_vec()))
        .column("mean_size", |(_, cell)| cell.mean_size())
        .column("noise_floor", |(_, cell)| cell.noise_floor())
        .column("ceiling", |(_, cell)| cell.ceiling())
        .count("steps", |(_, cell)| cell.similarities.iter().flatten().count())
        .count("pairs", |(_, cell)| pairs(cell))
        .count("missing_pairs", |(_, cell)| cell.series.len() * cell.similarities.len() - pairs(cell))
        .count("distinct_repetitions", |(_, cell)| cell.distinct_repetitions())
        .finish(
            "stability",
            Some(
                "The mean similarity of consecutive samples, with its 95% confidence interval over the \
                  steps of the history and its standard deviation over the repetitions.",
            ),
        )
}

fn sizes(results: &Results, cells: &[Cell]) -> Result<Table> {
    let standalone = cells.iter().filter(|cell| !cell.subject.is_history).collect_vec();
    let by_subject = standalone.chunk_by(|a, b| a.series[0].subject == b.series[0].subject);
    let rows = by_subject.flat_map(|cells| iproduct!(0..cells[0].sizes.len(), cells)).map(|(at, cell)| {
        let sound =
            cell.series.iter().map(|series| &series.samples[at]).filter(|record| record.job.sound_sample().is_some());
        (*cell, at, sound.collect_vec())
    });
    let mut frame = Frame::new(rows)
        .subject(&results.plan, |(cell, ..)| cell.series[0].subject)
        .column("version", |&(cell, at, _)| cell.subject.versions[at].name.as_str())
        .treatment(&results.plan, |(cell, ..)| cell.series[0].treatment)
        .column("mean_size", |&(cell, at, _)| cell.sizes[at])
        .count("min_size", |(.., sound)| sound.iter().filter_map(|record| size(record)).min())
        .count("max_size", |(.., sound)| sound.iter().filter_map(|record| size(record)).max())
        .column("coverage", |(.., sound)| mean(sound.iter().filter_map(|record| record.job.coverage)));
    if results.plan.treatments.iter().any(|treatment| treatment.estimates_coverage) {
        let is_estimate = |record: &&SampleRecord| record.job.coverage_interval.is_some();
        frame = frame
            .column("coverage_is", |(.., sound)| if sound.iter().any(is_estimate) { "estimated" } else { "counted" });
    }
    frame
        .count("samples", |(.., sound)| sound.len())
        .count("failed", |(cell, _, sound)| cell.series.len() - sound.len())
        .finish("sizes", Some("The number of configurations for each standalone model, over the repetitions."))
}

fn times(results: &Results, cells: &[Cell]) -> Result<Table> {
    let rows = cells.iter().map(|cell| (&cell.series[0], (cell, quartiles(&cell.seconds()))));
    of_series(&results.plan, rows)
        .count("jobs", |(_, (cell, _))| cell.jobs().count())
        .count("failed", |(_, (cell, _))| cell.jobs().filter(|job| job.sound_sample().is_none()).count())
        .column("median_seconds", |(_, (_, quartiles))| quartiles.map(|[_, _, median, ..]| median))
        .column("max_seconds", |(_, (_, quartiles))| quartiles.map(|[.., most]| most))
        .column("total_seconds", |(_, (cell, quartiles))| quartiles.map(|_| cell.seconds().iter().sum::<f64>()))
        .column("peak_bytes", |(_, (cell, _))| cell.jobs().filter_map(|job| job.peak_bytes).max())
        .finish("times", Some("The wall time of the jobs that succeeded, without reading and checking."))
}
