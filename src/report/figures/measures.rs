//! The curves of measures along the rows of a sample.

use itertools::Itertools;

use super::figure::{Figure, MAX_TRACES, Section, marked};
use crate::report::cells::Cell;
use crate::report::chart::{self, Axis, Look, Trace};
use crate::report::curves::{Curves, System, systems};
use crate::report::names::column_title;
use crate::report::study::Study;

/// So many histories and models get a figure. The table `curves` has all.
const MAX_SYSTEMS: usize = 100;

pub fn curves(study: &Study) -> Vec<Figure> {
    let of_system = |system: System| {
        let figures = system.curves(study).into_iter().map(|curves| figure(study, &system, curves));
        figures.flatten().collect_vec()
    };
    systems(study).take(MAX_SYSTEMS).flat_map(of_system).collect()
}

fn figure(study: &Study, system: &System, Curves { measure, area, by_cell: curves }: Curves) -> Option<Figure> {
    let rows = curves.iter().map(Vec::len).max().filter(|&rows| rows > 0)?;
    let trace = |(cell, curve): (&Cell, Vec<f64>)| {
        let failed = area.failures(cell, system.versions());
        let values = (1..).map(f64::from).zip(curve).collect_vec();
        Trace { name: marked(&study.names.titles[cell.treatment_at], failed), look: Look(cell.treatment_at), values }
    };
    let traces = system.cells.iter().zip(curves).take(MAX_TRACES).map(trace).collect_vec();
    let x = Axis::fitting(&column_title(study.plan, "rows"), [1.0, rows as f64]).whole();
    let y = Axis::linear(&column_title(study.plan, "coverage"), traces.iter().flat_map(|it| &it.values).map(|it| it.1));
    let model = system.version_name().filter(|_| system.cells[0].subject.versions.len() > 1);
    let (kind, title) = (model.into_iter().chain([measure, "curve"]).join("-"), column_title(study.plan, measure));
    let title = format!("Curve of {title}{}", model.map(|name| format!(" on {name}")).unwrap_or_default());
    let caption = "The mean coverage of each sample's first rows. A sample that has ended keeps its last value.";
    let (section, drawing) =
        (Section::Subject(system.cells[0].subject_at), chart::lines(study.width(), &traces, &x, &y));
    Some(Figure::new(&section, &kind, &title, caption, drawing).of_at_most(system.cells.len()))
}
