//! The values and standings of all benchmarks.

use itertools::izip;

use super::Table;
use super::frame::Frame;
use crate::report::benchmark::Benchmark;
use crate::report::study::Study;
use crate::support::error::Result;

pub fn values(study: &Study, benchmarks: &[Benchmark]) -> Result<Table> {
    let rows = benchmarks.iter().flat_map(|benchmark| {
        benchmark.instances.iter().flat_map(move |instance| {
            let figures = izip!(&instance.values, benchmark.ratios(instance), benchmark.ranks(instance));
            benchmark.treatments.iter().zip(figures).map(move |(&treatment, it)| (benchmark, instance, treatment, it))
        })
    });
    Frame::new(rows)
        .column("set", |(benchmark, ..)| benchmark.set.as_str())
        .column("measure", |(benchmark, ..)| study.quantities[benchmark.quantity].name.as_str())
        .subject(study.plan, |(_, instance, ..)| instance.subject)
        .column("version", |(_, it, ..)| {
            it.version.map(|at| study.plan.subjects[it.subject].versions[at].name.as_str())
        })
        .treatment(study, |&(_, _, treatment, _)| treatment)
        .column("value", |&(.., (value, _, _))| *value)
        .column("failed", |(.., (value, _, _))| value.is_none())
        .column("ratio", |&(.., (_, ratio, _))| ratio)
        .column("rank", |&(.., (_, _, rank))| rank)
        .finish("benchmark", None)
}

pub fn ranking(study: &Study, benchmarks: &[Benchmark]) -> Result<Table> {
    let rows = benchmarks.iter().flat_map(|benchmark| {
        let overall = (benchmark.common_ratios().len(), benchmark.friedman_p());
        benchmark.treatments.iter().zip(benchmark.standings()).map(move |(&at, it)| (benchmark, overall, at, it))
    });
    Frame::new(rows)
        .column("set", |(benchmark, ..)| benchmark.set.as_str())
        .column("measure", |(benchmark, ..)| study.quantities[benchmark.quantity].name.as_str())
        .treatment(study, |&(_, _, treatment, _)| treatment)
        .count("systems", |(benchmark, ..)| benchmark.instances.len())
        .count("failed", |(.., standing)| standing.failed)
        .count("best", |(.., standing)| standing.best)
        .column("ratio", |(.., standing)| standing.ratio)
        .count("common", |&(_, (common, _), ..)| common)
        .column("mean_rank", |(.., standing)| standing.mean_rank)
        .column("friedman_p", |&(_, (_, p), ..)| p)
        .finish(
            "ranking",
            Some(
                "How often each sampler is best, its ratio to the best in geometric mean over the common systems that \
                 all have solved, and its mean rank with Friedman's test. A failure ranks last.",
            ),
        )
}
