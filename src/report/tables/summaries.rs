//! Stability, sizes and times, over the repetitions.

use itertools::{Itertools, iproduct};

use super::Table;
use super::frame::{Frame, of_cells};
use crate::experiment::{JobRecord, Series};
use crate::report::cells::Cell;
use crate::report::statistics::{deviation, quartiles};
use crate::report::study::Study;
use crate::report::units::stability_interval;
use crate::support::average::mean;
use crate::support::error::Result;

pub fn stability(study: &Study) -> Result<Table> {
    let own_stability = |series: &Series| mean(series.pairs.iter().flatten().map(|pair| pair.similarity));
    let pairs = |cell: &Cell| cell.series.iter().flat_map(|series| &series.pairs).flatten().count();
    of_cells(study, study.along_histories().map(|cell| (cell, stability_interval(study.similarity(), cell))))
        .column("stability", |(cell, _)| cell.stability())
        .column("ci_low", |(_, interval)| interval.map(|(low, _)| low))
        .column("ci_high", |(_, interval)| interval.map(|(_, high)| high))
        .column("sd", |(cell, _)| deviation(&cell.series.iter().filter_map(own_stability).collect_vec()))
        .column("mean_size", |(cell, _)| cell.mean_size())
        .column("noise_floor", |(cell, _)| cell.noise_floor())
        .column("ceiling", |(cell, _)| cell.ceiling())
        .count("steps", |(cell, _)| cell.similarities.iter().flatten().count())
        .count("pairs", |(cell, _)| pairs(cell))
        .count("missing_pairs", |(cell, _)| cell.series.len() * cell.similarities.len() - pairs(cell))
        .count("distinct_repetitions", |(cell, _)| cell.distinct_repetitions())
        .finish(
            "stability",
            Some("The mean similarity of consecutive samples, with its 95% confidence interval where chance has a part in it."),
        )
}

pub fn sizes(study: &Study) -> Result<Table> {
    let standalone = study.subjects().filter(|cells| !cells[0].subject.is_history);
    let rows = standalone.flat_map(|cells| iproduct!(0..cells[0].sizes.len(), cells)).map(|(at, cell)| {
        let jobs = cell.series.iter().map(|series| &series.samples[at].job);
        (cell, at, jobs.filter(|job| job.sound_sample().is_some()).collect_vec())
    });
    let size = |job: &&JobRecord| job.sample.map(|sample| sample.size);
    let mut frame = Frame::new(rows)
        .subject(study.plan, |(cell, ..)| cell.subject_at)
        .column("version", |&(cell, at, _)| cell.subject.versions[at].name.as_str())
        .treatment(study, |(cell, ..)| cell.treatment_at)
        .column("mean_size", |&(cell, at, _)| cell.sizes[at])
        .count("min_size", |(.., sound)| sound.iter().filter_map(size).min())
        .count("max_size", |(.., sound)| sound.iter().filter_map(size).max())
        .column("coverage", |(.., sound)| mean(sound.iter().filter_map(|job| job.coverage)));
    if study.plan.treatments.iter().any(|treatment| treatment.estimates_coverage) {
        let is_estimate = |job: &&JobRecord| job.coverage_interval.is_some();
        frame = frame
            .column("coverage_is", |(.., sound)| if sound.iter().any(is_estimate) { "estimated" } else { "counted" });
    }
    frame
        .count("samples", |(.., sound)| sound.len())
        .count("failed", |(cell, _, sound)| cell.series.len() - sound.len())
        .count("lower_bound", |(.., sound)| sound.iter().filter_map(|job| job.lower_bound).max())
        .finish("sizes", Some("The number of configurations for each standalone model, over the repetitions."))
}

pub fn times(study: &Study) -> Result<Table> {
    of_cells(study, study.cells.iter().map(|cell| (cell, quartiles(&cell.seconds()))))
        .count("jobs", |(cell, _)| cell.jobs().count())
        .count("failed", |(cell, _)| cell.failed())
        .column("median_seconds", |(_, quartiles)| quartiles.map(|[_, _, median, ..]| median))
        .column("max_seconds", |(_, quartiles)| quartiles.map(|[.., most]| most))
        .column("total_seconds", |(cell, quartiles)| quartiles.map(|_| cell.seconds().iter().sum::<f64>()))
        .column("peak_bytes", |(cell, _)| cell.jobs().filter_map(|job| job.peak_bytes).max())
        .finish("times", Some("The wall time of the jobs that succeeded, without reading and checking."))
}
