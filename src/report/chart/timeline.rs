//! Lines along a history, above panels of bars.

use itertools::Itertools;

use super::axis::Axis;
use super::drawing::{Drawing, GREY, Point};
use super::legend::{Symbol, legend};
use super::look::Trace;
use super::plot::{HEIGHT, Plot, margin};
use crate::support::average::mean;

/// More points cannot be told apart in a column.
const MAX_POINTS: usize = 160;

const PANEL: f64 = 36.0;

/// Of so many steps each point is the mean, and each bar the sum.
pub fn stretch(steps: usize) -> usize {
    steps.div_ceil(MAX_POINTS).max(1)
}

pub struct Timeline<'a> {
    /// The name of each step.
    pub names: Vec<&'a str>,
    pub title: &'a str,
    /// A line breaks where it has no value.
    pub traces: Vec<Trace<Vec<Option<f64>>>>,
    /// What the bars stand for, and the title and values of each panel.
    pub bars: &'a str,
    pub panels: Vec<(&'a str, Vec<f64>)>,
}

impl Timeline<'_> {
    pub fn draw(&self, width: f64) -> Drawing {
        let ((x, places), stretch) = (Axis::of_versions(&self.names), stretch(self.names.len()));
        let places = places.chunks(stretch).filter_map(|places| mean(places.iter().copied())).collect_vec();
        let averaged = |trace: &Trace<Vec<Option<f64>>>| -> Vec<Option<Point>> {
            let means = trace.values.chunks(stretch).map(|values| mean(values.iter().copied()));
            places.iter().zip(means).map(|(&place, mean)| Some((place, mean?))).collect()
        };
        let lines = self.traces.iter().map(averaged).collect_vec();
        let y = Axis::linear(self.title, lines.iter().flatten().flatten().map(|point| point.1));
        let summed = |(title, values): &(&str, Vec<f64>)| {
            let sums = values.chunks(stretch).map(|values| values.iter().sum::<f64>()).collect_vec();
            (Axis::linear(title, [0.0, sums.iter().copied().fold(1.0, f64::max)]).whole().grounded(), sums)
        };
        let panels = self.panels.iter().map(summed).collect_vec();
        let left = panels.iter().map(|(axis, _)| margin(axis, PANEL)).fold(margin(&y, HEIGHT), f64::max);

        let mut drawing = Drawing::new(width);
        let entries = self.traces.iter().map(|trace| (Symbol::Line(trace.look), &*trace.name));
        legend(&mut drawing, entries.chain(panels.first().map(|_| (Symbol::Bar, self.bars))));
        let mut plot = Plot::new(&mut drawing, &x, &y, left, HEIGHT);
        plot.label_y(&mut drawing);
        for (at, (points, trace)) in lines.iter().zip(&self.traces).enumerate() {
            for run in points.split(Option::is_none).filter(|run| !run.is_empty()) {
                let run = run.iter().flatten().copied().collect_vec();
                plot.line(&mut drawing, &run, trace.look, at as f64 / lines.len() as f64);
            }
        }
        let half = (0.3 * (width - left) / places.len() as f64).min(3.0);
        for (axis, sums) in &panels {
            drawing.height += 3.0;
            plot = Plot::new(&mut drawing, &x, axis, left, PANEL);
            plot.label_y(&mut drawing);
            for (&place, &sum) in places.iter().zip(sums).filter(|&(_, &sum)| sum > 0.0) {
                drawing.rectangle((plot.x(place) - half, plot.y(sum)), (plot.x(place) + half, plot.y(0.0)), None, GREY);
            }
        }
        plot.label_x(&mut drawing);
        drawing
    }
}
