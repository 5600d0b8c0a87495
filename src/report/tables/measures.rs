//! The tables of what an experiment measures beyond size, time and similarity.

use itertools::{Itertools, iproduct};

use super::Table;
use super::frame::Frame;
use crate::report::curves::{Curves, systems};
use crate::report::study::Study;
use crate::support::average::mean;
use crate::support::error::Result;

pub fn means(study: &Study) -> Result<Table> {
    let systems = systems(study).filter(|_| study.added().next().is_some()).collect_vec();
    Frame::new(systems.iter().flat_map(|system| system.cells.iter().map(move |cell| (system, cell))))
        .subject(study.plan, |(_, cell)| cell.subject_at)
        .column("version", |(system, _)| system.version_name())
        .treatment(study, |(_, cell)| cell.treatment_at)
        .added(study, |quantity, (system, cell)| {
            mean(system.versions().map(|at| mean(cell.series.iter().map(|series| quantity.value(series, at)))))
        })
        .count("failed", |(system, cell)| {
            let jobs = iproduct!(cell.series, system.versions());
            jobs.filter(|&(series, at)| study.added().any(|quantity| quantity.has_failed(series, at))).count()
        })
        .finish("measures", Some("The mean of each measure, over the samples for which it has not failed."))
}

pub fn curves(study: &Study) -> Result<Table> {
    let mut rows = Vec::new();
    for system in systems(study) {
        for Curves { measure, by_cell, .. } in system.curves(study) {
            for (cell, curve) in system.cells.iter().zip(by_cell) {
                rows.extend((1..).zip(curve).map(|point| (cell, system.version_name(), measure, point)));
            }
        }
    }
    Frame::new(rows)
        .subject(study.plan, |(cell, ..)| cell.subject_at)
        .column("version", |&(_, version, ..)| version)
        .treatment(study, |(cell, ..)| cell.treatment_at)
        .column("measure", |&(_, _, measure, _)| measure)
        .count("rows", |&(.., (rows, _))| -> usize { rows })
        .column("value", |&(.., (_, value))| value)
        .finish("curves", None)
}
