//! The tables with a row for each job, pair of samples or version.

use super::Table;
use super::frame::Frame;
use crate::experiment::{Count, Plan, SampleRecord, Series};
use crate::report::study::Study;
use crate::stability::EditClass;
use crate::support::error::Result;

const CUT_SHORT: &str = "the time limit ended the search";

fn version<'a>(plan: &'a Plan, series: &Series, at: usize) -> &'a str {
    &plan.subjects[series.subject].versions[at].name
}

fn size(record: &SampleRecord) -> Option<usize> {
    record.job.sample.map(|sample| sample.size)
}

fn jobs<'a>(
    study @ Study { plan, .. }: &Study,
    rows: impl Iterator<Item = (&'a Series, usize, &'a SampleRecord)>,
) -> Frame<(&'a Series, usize, &'a SampleRecord)> {
    let mut frame = Frame::new(rows)
        .subject(plan, |(series, ..)| series.subject)
        .column("version", |&(series, at, _)| version(plan, series, at))
        .treatment(study, |(series, ..)| series.treatment)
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
        .column("reason", |&(.., record)| record.job.reason.as_deref().or(record.job.is_cut_short.then_some(CUT_SHORT)))
        .count("lower_bound", |(.., record)| record.job.lower_bound)
}

pub fn samples(study @ Study { results, .. }: &Study) -> Result<Table> {
    let rows = results
        .series
        .iter()
        .flat_map(|series| series.samples.iter().enumerate().map(move |(at, record)| (series, at, record)));
    jobs(study, rows).added(study, |quantity, &(series, at, _)| quantity.value(series, at)).finish("samples", None)
}

pub fn noise(study @ Study { results, .. }: &Study) -> Result<Table> {
    let rows = results.series.iter().filter_map(|series| Some((series, 0, series.control.as_ref()?)));
    jobs(study, rows).column("similarity", |(series, ..)| series.noise_floor).finish("noise", None)
}

pub fn similarity(study @ Study { results, .. }: &Study) -> Result<Table> {
    let plan = &results.plan;
    let rows = results.series.iter().flat_map(|series| {
        series.pairs.iter().enumerate().filter_map(move |(from, pair)| Some((series, (from, pair.as_ref()?))))
    });
    Frame::new(rows)
        .subject(plan, |(series, _)| series.subject)
        .treatment(study, |(series, _)| series.treatment)
        .count("repetition", |(series, _)| series.repetition)
        .column("from", |&(series, (from, _))| version(plan, series, from))
        .column("to", |&(series, (from, _))| version(plan, series, from + 1))
        .count("size_from", |&(series, (from, _))| size(&series.samples[from]))
        .count("size_to", |&(series, (from, _))| size(&series.samples[from + 1]))
        .column("similarity", |(_, (_, pair))| pair.similarity)
        .column("ceiling", |(_, (_, pair))| pair.ceiling)
        .column("upper_bound", |(_, (_, pair))| pair.upper_bound)
        .column("edit_class", |&(series, (from, _))| results.edits[series.subject][from + 1].map(EditClass::name))
        .finish("similarity", None)
}

pub fn versions(Study { results, .. }: &Study) -> Result<Table> {
    let subjects = results.plan.subjects.iter().enumerate();
    let mut frame = Frame::new(subjects.flat_map(|(at, subject)| {
        (0..subject.versions.len()).map(move |place| ((at, place), &subject.versions[place]))
    }))
    .subject(&results.plan, |&((at, _), _)| at)
    .column("version", |&(_, version)| version.name.as_str())
    .count("feature_count", |(_, version)| version.model.is_ok().then_some(version.features))
    .count("clause_count", |(_, version)| version.model.is_ok().then_some(version.clauses))
    .count("features_added", |(_, version)| version.change.map(|change| change.features_added))
    .count("features_removed", |(_, version)| version.change.map(|change| change.features_removed))
    .count("clauses_changed", |(_, version)| version.change.map(|change| change.clauses_changed))
    .column("file_hash", |(_, version)| version.file.to_string())
    .column("edit_class", |&((at, place), _)| {
        results.edits.get(at).and_then(|edits| edits[place]).map(EditClass::name)
    });
    if results.plan.count {
        // As text, since the numbers outgrow every numeric type.
        frame = frame.column("valid_configurations", |(_, version)| results.count_of(version).and_then(Count::digits));
    }
    frame.finish("versions", None)
}
