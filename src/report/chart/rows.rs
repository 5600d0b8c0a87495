//! Charts with one named row for each thing.

use itertools::Itertools;

use super::axis::Axis;
use super::drawing::{Anchor, Drawing, INK, LIGHT, Pen};
use super::font;
use super::legend::{Symbol, legend};
use super::look::{Look, Trace};
use super::plot::Plot;
use crate::report::statistics::quartiles;

const ROW: f64 = 13.0;

/// Draws each row, given the plot and the row's height on its upright axis.
fn rows(drawing: &mut Drawing, names: &[&str], x: &Axis, mut draw: impl FnMut(&mut Drawing, &Plot, usize, f64)) {
    let names = names.iter().map(|name| font::fitted(name, 0.45 * drawing.width)).collect_vec();
    let left = 4.0 + names.iter().map(|name| font::width(name)).fold(0.0, f64::max);
    let y = Axis::names("", names.clone());
    let plot = Plot::new(drawing, x, &y, left, ROW * names.len() as f64);
    plot.label_x(drawing);
    for (row, (height, name)) in (0..names.len()).rev().zip(names).enumerate() {
        drawing.text(name, (left - 3.0, plot.y(height as f64)), Anchor::End);
        draw(drawing, &plot, row, height as f64);
    }
}

/// Tukey's box plots.
pub fn boxes(width: f64, traces: &[Trace<Vec<f64>>], title: &str) -> Drawing {
    const THIN: Pen = Pen::solid(INK, 0.5);
    const MEDIAN: Pen = Pen::solid(INK, 1.5);
    const OUTLIER: Look = Look(3);
    let mut drawing = Drawing::new(width);
    let entries = [
        (Symbol::Upright(MEDIAN), "median"),
        (Symbol::Box, "quartiles"),
        (Symbol::Level(THIN), "1.5 IQR"),
        (Symbol::Marker(OUTLIER), "outlier"),
    ];
    legend(&mut drawing, entries);
    let x = Axis::fitting(title, traces.iter().flat_map(|trace| trace.values.iter().copied()));
    rows(&mut drawing, &traces.iter().map(|trace| &*trace.name).collect_vec(), &x, |drawing, plot, row, y| {
        let values = &traces[row].values;
        let Some([_, lower, median, upper, _]) = quartiles(values) else { return };
        let reach = 1.5 * (upper - lower);
        let (inside, outliers): (Vec<f64>, Vec<f64>) =
            values.iter().partition(|&value| (lower - reach..=upper + reach).contains(value));
        let (least, most) = inside.into_iter().chain([lower, upper]).minmax().into_option().unwrap_or_default();
        drawing.line([(least, y), (most, y)].map(|at| plot.at(at)), THIN);
        drawing.rectangle(plot.at((lower, y + 0.3)), plot.at((upper, y - 0.3)), Some(THIN), LIGHT);
        drawing.line([(median, y - 0.3), (median, y + 0.3)].map(|at| plot.at(at)), MEDIAN);
        plot.marks(drawing, outliers.into_iter().map(|value| (value, y)), OUTLIER);
    });
    drawing
}

/// In each row, a marker for each trace that has a value there.
pub fn dots(width: f64, names: &[&str], traces: &[Trace<Vec<Option<f64>>>], title: &str) -> Drawing {
    let mut drawing = Drawing::new(width);
    legend(&mut drawing, traces.iter().map(|trace| (Symbol::Marker(trace.look), &*trace.name)));
    let x = Axis::linear(title, traces.iter().flat_map(|trace| trace.values.iter().flatten().copied()));
    rows(&mut drawing, names, &x, |drawing, plot, row, y| {
        traces.iter().for_each(|trace| plot.marks(drawing, trace.values[row].map(|value| (value, y)), trace.look));
    });
    drawing
}
