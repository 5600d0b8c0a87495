//! Stability against each setting that an experiment sweeps.

use itertools::Itertools;

use super::figure::{Figure, MAX_TRACES, Section, marked};
use crate::report::chart::{self, Axis, Look, Trace};
use crate::report::factors::{Factor, Line, factors, mean_stability};
use crate::report::names::column_title;
use crate::report::study::Study;

pub fn figures(study: &Study) -> Vec<Figure> {
    factors(study).iter().map(|factor| figure(study, factor)).collect()
}

fn figure(study: &Study, factor: &Factor) -> Figure {
    let trace = |(at, line): (usize, &Line)| {
        let points = (0..).map(f64::from).zip(&line.cells).filter_map(|(x, cells)| Some((x, mean_stability(cells)?)));
        let failed =
            line.cells.iter().flatten().map(|cell| study.similarity().failures(cell, 0..cell.sizes.len())).sum();
        Trace { name: marked(&line.title, failed), look: Look(at), values: points.collect_vec() }
    };
    let traces = factor.lines.iter().take(MAX_TRACES).enumerate().map(trace).collect_vec();
    let [title, stability] = [factor.name, "stability"].map(|name| column_title(study.plan, name));
    let y = Axis::linear(&stability, traces.iter().flat_map(|trace| &trace.values).map(|point| point.1));
    let caption = "The mean over the histories, at each value of the setting.";
    let drawing = match factor.values.iter().all(|value| value.is_number()) {
        true => chart::lines(study.width(), &traces, &Axis::names(&title, factor.labels()), &y),
        // Words have no order that a line could follow, and they need the room of a row.
        false => {
            let as_row = |(trace, line): (Trace<_>, &Line)| Trace {
                name: trace.name,
                look: trace.look,
                values: line.cells.iter().map(|it| mean_stability(it)).collect(),
            };
            let (labels, traces) = (factor.labels(), traces.into_iter().zip(&factor.lines).map(as_row).collect_vec());
            chart::dots(study.width(), &labels.iter().map(String::as_str).collect_vec(), &traces, &stability)
        }
    };
    Figure::new(&Section::Factors, factor.name, &format!("Stability against {title}"), caption, drawing)
        .of_at_most(factor.lines.len())
}
