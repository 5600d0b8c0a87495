//! Charts of series on two axes.

use itertools::Itertools;

use super::axis::Axis;
use super::drawing::{Drawing, GREY, Pen, Point};
use super::legend::{Symbol, legend};
use super::look::Trace;
use super::plot::Plot;

/// A point, and the interval of its height.
pub type Estimate = (Point, Option<(f64, f64)>);

/// A line for each trace, whose points ascend on the level axis.
pub fn lines(width: f64, traces: &[Trace<Vec<Point>>], x: &Axis, y: &Axis) -> Drawing {
    let mut drawing = Drawing::new(width);
    legend(&mut drawing, traces.iter().map(|trace| (Symbol::Line(trace.look), &*trace.name)));
    let plot = Plot::labelled(&mut drawing, x, y);
    for (at, trace) in traces.iter().enumerate() {
        plot.line(&mut drawing, &trace.values, trace.look, at as f64 / traces.len() as f64);
    }
    drawing
}

/// The corners of a line that stays level from each point to the next, and after the last up to `end`.
pub fn staircase(points: &[Point], end: f64) -> Vec<Point> {
    let ends = points.iter().skip(1).map(|point| point.0).chain([end]);
    points.iter().zip(ends).flat_map(|(&(x, y), end)| [(x, y), (end, y)]).collect()
}

pub fn scatter(width: f64, traces: &[Trace<Vec<Point>>], x: &Axis, y: &Axis) -> Drawing {
    let mut drawing = Drawing::new(width);
    legend(&mut drawing, traces.iter().map(|trace| (Symbol::Marker(trace.look), &*trace.name)));
    let plot = Plot::labelled(&mut drawing, x, y);
    traces.iter().for_each(|trace| plot.marks(&mut drawing, trace.values.iter().copied(), trace.look));
    drawing
}

/// A point for each trace, with its confidence interval.
pub fn estimates(width: f64, traces: &[Trace<Estimate>], x_title: &str, y_title: &str) -> Drawing {
    const INTERVAL: Pen = Pen::solid(GREY, 0.7);
    let heights = |&((_, y), interval): &Estimate| interval.map_or([y; 2], Into::into);
    let x = Axis::fitting(x_title, traces.iter().map(|trace| trace.values.0.0));
    let y = Axis::linear(y_title, traces.iter().flat_map(|trace| heights(&trace.values)));
    let intervals =
        traces.iter().filter_map(|&Trace { values: ((x, _), interval), .. }| Some((x, interval?))).collect_vec();

    let mut drawing = Drawing::new(width);
    let entries = traces.iter().map(|trace| (Symbol::Marker(trace.look), &*trace.name));
    legend(&mut drawing, entries.chain(intervals.first().map(|_| (Symbol::Upright(INTERVAL), "95% interval"))));
    let plot = Plot::labelled(&mut drawing, &x, &y);
    intervals.into_iter().for_each(|(x, (low, high))| drawing.line([plot.at((x, low)), plot.at((x, high))], INTERVAL));
    traces.iter().for_each(|trace| plot.marks(&mut drawing, [trace.values.0], trace.look));
    drawing
}
