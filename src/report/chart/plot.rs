//! A rectangle with two axes.

use itertools::Itertools;

use super::axis::{Axis, Tick};
use super::drawing::{Anchor, Drawing, GREY, LIGHT, Pen, Point};
use super::font::{self, LINE};
use super::look::Look;

/// The height of a main plot. It suits a column, and saves room on a whole page.
pub const HEIGHT: f64 = 105.0;

const GRID: Pen = Pen::solid(LIGHT, 0.4);
const FRAME: Pen = Pen::solid(GREY, 0.5);

/// Along a line, markers stand about so far apart.
const MARKER_DISTANCE: f64 = 36.0;

pub struct Plot<'a> {
    x: &'a Axis,
    y: &'a Axis,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

fn y_ticks(axis: &Axis, height: f64) -> Vec<Tick> {
    axis.ticks(height, |_| 1.3 * LINE)
}

/// The room that an upright axis needs on its left.
pub fn margin(axis: &Axis, height: f64) -> f64 {
    LINE + 5.0 + y_ticks(axis, height).iter().map(|(_, label)| font::width(label)).fold(0.0, f64::max)
}

impl<'a> Plot<'a> {
    /// Adds a plot with both its axes.
    pub fn labelled(drawing: &mut Drawing, x: &'a Axis, y: &'a Axis) -> Self {
        let plot = Self::new(drawing, x, y, margin(y, HEIGHT), HEIGHT);
        plot.label_y(drawing);
        plot.label_x(drawing);
        plot
    }

    /// Adds a plot that has no labels yet.
    pub fn new(drawing: &mut Drawing, x: &'a Axis, y: &'a Axis, left: f64, height: f64) -> Self {
        let top = drawing.height + 5.0;
        let plot = Self { x, y, left, right: drawing.width - 2.0, top, bottom: top + height };
        for (value, _) in plot.x_ticks() {
            drawing.line([(plot.x(value), plot.top), (plot.x(value), plot.bottom)], GRID);
        }
        drawing.line([(plot.left, plot.top), (plot.left, plot.bottom), (plot.right, plot.bottom)], FRAME);
        drawing.height = plot.bottom + 1.0;
        plot
    }

    fn x_ticks(&self) -> Vec<Tick> {
        self.x.ticks(self.right - self.left, |label| font::width(label) + 12.0)
    }

    pub fn label_y(&self, drawing: &mut Drawing) {
        let height = self.bottom - self.top;
        for (value, label) in y_ticks(self.y, height) {
            drawing.line([(self.left, self.y(value)), (self.right, self.y(value))], GRID);
            drawing.text(label, (self.left - 3.0, self.y(value)), Anchor::End);
        }
        drawing.text(font::fitted(&self.y.title, height + 8.0), (LINE / 2.0, self.top + height / 2.0), Anchor::Upright);
    }

    pub fn label_x(&self, drawing: &mut Drawing) {
        let mut centred = |text: String, x: f64, y: f64| {
            let half = font::width(&text) / 2.0;
            let x = x.min(drawing.width - half).max(half);
            drawing.text(text, (x, y), Anchor::Middle);
            drawing.height = y + LINE / 2.0;
        };
        for (value, label) in self.x_ticks() {
            centred(label, self.x(value), self.bottom + 0.7 * LINE);
        }
        if !self.x.title.is_empty() {
            centred(font::fitted(&self.x.title, self.right), (self.left + self.right) / 2.0, self.bottom + 1.7 * LINE);
        }
    }

    pub fn x(&self, value: f64) -> f64 {
        self.left + self.x.share(value) * (self.right - self.left)
    }

    pub fn y(&self, value: f64) -> f64 {
        self.bottom - self.y.share(value) * (self.bottom - self.top)
    }

    pub fn at(&self, (x, y): Point) -> Point {
        (self.x(x), self.y(y))
    }

    /// Marks values, without those that would hide behind another.
    pub fn marks(&self, drawing: &mut Drawing, values: impl IntoIterator<Item = Point>, look: Look) {
        let cell = |&(x, y): &Point| ((x / 2.0) as i64, (y / 2.0) as i64);
        values.into_iter().map(|value| self.at(value)).unique_by(cell).for_each(|at| look.mark(drawing, at));
    }

    /// Joins values that ascend on the level axis. The `phase`, from 0 to 1, shifts the markers, so
    /// that those of lines which coincide take turns.
    pub fn line(&self, drawing: &mut Drawing, values: &[Point], look: Look, phase: f64) {
        let is_same = |a: &Point, b: &Point| (a.0 - b.0).abs() + (a.1 - b.1).abs() < 0.2;
        let points = values.iter().map(|&value| self.at(value)).dedup_by(is_same).collect_vec();
        let stretch = |point: &Point| ((point.0 - self.left) / MARKER_DISTANCE - phase).floor();
        let firsts = points.chunk_by(|a, b| stretch(a) == stretch(b)).map(|points| points[0]).collect_vec();
        // All lines start at the same place, so a marker there would not take turns.
        firsts[usize::from(firsts.len() > 2 && points.len() > firsts.len())..]
            .iter()
            .for_each(|&at| look.mark(drawing, at));
        if points.len() > 1 {
            drawing.line(points, look.pen());
        }
    }
}
