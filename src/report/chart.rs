//! The kinds of chart, as SVG. They know nothing of samplers.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::statistics::quartiles;
use crate::support::average::mean;
use crate::support::error::{Error, Result};
use crate::support::text::printable;

type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

pub(super) const NARROW: u32 = 520;
pub(super) const WIDE: u32 = 1064;
const ROW: u32 = 28;
const LEGEND_ROW: u32 = 20;
/// A generous width of one character, since SVG text cannot be measured here.
const CHARACTER: u32 = 8;
const LONGEST_NAME: usize = 44;
/// A longer history is averaged in so many stretches.
pub(super) const MAX_POINTS: usize = 320;

const INK: RGBColor = RGBColor(34, 34, 34);
const GRID: RGBColor = RGBColor(226, 226, 226);
pub(super) const GREY: RGBColor = RGBColor(120, 120, 120);

/// Okabe and Ito's colours, which the colour-blind can tell apart, with a darker yellow.
const COLOURS: [(u8, u8, u8); 8] = [
    (0, 114, 178),
    (213, 94, 0),
    (0, 158, 115),
    (204, 121, 167),
    (230, 159, 0),
    (86, 180, 233),
    (0, 0, 0),
    (150, 140, 20),
];

pub(super) fn colour(number: usize) -> RGBColor {
    let (red, green, blue) = COLOURS.get(number).copied().unwrap_or_else(|| Palette99::pick(number).rgb());
    RGBColor(red, green, blue)
}

/// Named values in one colour.
pub(super) struct Trace<T> {
    pub name: String,
    pub colour: RGBColor,
    pub values: T,
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 15).into_font().color(&INK)
}

fn svg(size: (u32, u32), draw: impl FnOnce(&Canvas) -> Drawn) -> Result<String> {
    let mut text = String::new();
    let canvas = SVGBackend::with_string(&mut text, size).into_drawing_area();
    canvas.fill(&WHITE).and_then(|()| draw(&canvas)).and_then(|()| canvas.present()).map_err(Error::new)?;
    drop(canvas);
    Ok(text)
}

/// A range with some room around the values, even if there is only one.
fn padded(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let (low, high) = values.into_iter().minmax().into_option().unwrap_or((0.0, 1.0));
    let room = if high - low > 1e-9 { (high - low) * 0.06 } else { (high.abs() * 0.05).max(0.01) };
    low - room..high + room
}

fn plain(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

fn frame<'a, 'b>(
    canvas: &'a Canvas<'b>,
    (left, bottom): (u32, u32),
    x: Range<f64>,
    y: Range<f64>,
) -> Drawn<Chart<'a, 'b>> {
    let mut builder = ChartBuilder::on(canvas);
    builder
        .margin_top(8)
        .margin_left(6)
        .margin_right(24)
        .y_label_area_size(left)
        .x_label_area_size(bottom)
        .build_cartesian_2d(x, y)
}

/// An axis: its title, about how many ticks it has, and their text.
type Axis<'a> = (&'a str, usize, &'a dyn Fn(&f64) -> String);
const BARE: Axis = ("", 0, &plain);

fn axes(chart: &mut Chart, x: Axis, y: Axis) -> Drawn {
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).light_line_style(TRANSPARENT).bold_line_style(GRID).axis_style(GREY).label_style(font());
    mesh.x_desc(x.0).x_labels(x.1).x_label_formatter(x.2).y_desc(y.0).y_labels(y.1).y_label_formatter(y.2).draw()
}

fn line(chart: &Chart, points: impl Into<Vec<(f64, f64)>>, style: impl Into<ShapeStyle>) -> Drawn {
    chart.plotting_area().draw(&PathElement::new(points, style))
}

fn dot(chart: &Chart, at: (f64, f64), radius: u32, style: impl Into<ShapeStyle>) -> Drawn {
    chart.plotting_area().draw(&Circle::new(at, radius, style))
}

fn name_width<T>(traces: &[Trace<T>]) -> u32 {
    traces.iter().map(|trace| trace.name.chars().count().min(LONGEST_NAME) as u32).max().unwrap_or(0) * CHARACTER
}

/// A chart with one named row per trace, at the heights 0, −1, −2 and so on.
fn rows<T>(
    traces: &[Trace<T>],
    range: Range<f64>,
    axis: Axis,
    draw: impl Fn(&Chart, f64, &Trace<T>) -> Drawn,
) -> Result<String> {
    let left = name_width(traces) + 24;
    svg((NARROW.max(left + 340), ROW * traces.len() as u32 + 54), |canvas| {
        let mut chart = frame(canvas, (left, 44), range.clone(), 0.5 - traces.len() as f64..0.5)?;
        axes(&mut chart, axis, BARE)?;
        traces.iter().enumerate().try_for_each(|(row, trace)| {
            let (x, y) = chart.backend_coord(&(range.start, -(row as f64)));
            let style = font().pos(Pos::new(HPos::Right, VPos::Center));
            canvas.draw_text(&printable(&trace.name, LONGEST_NAME), &style, (x - 8, y))?;
            draw(&chart, -(row as f64), trace)
        })
    })
}

/// Tukey's box plots. On a logarithmic scale, the whiskers reach the extremes.
pub(super) fn boxes(traces: &[Trace<Vec<f64>>], title: &str, is_logarithmic: bool) -> Result<String> {
    let scale = |value: f64| if is_logarithmic { value.max(1e-6).log10() } else { value };
    let values = || traces.iter().flat_map(|trace| &trace.values).map(|&value| scale(value));
    let range =
        padded(values().flat_map(|value| if is_logarithmic { [value.floor(), value.ceil()] } else { [value; 2] }));
    let power = |exponent: &f64| plain(&10_f64.powf(*exponent));
    let axis: Axis =
        if is_logarithmic { (title, (range.end - range.start) as usize + 1, &power) } else { (title, 7, &plain) };
    rows(traces, range, axis, |chart, y, Trace { colour, values, .. }| {
        let Some([_, lower, median, upper, _]) = quartiles(values) else { return Ok(()) };
        let reach = if is_logarithmic { f64::INFINITY } else { 1.5 * (upper - lower) };
        let (inside, outliers): (Vec<f64>, Vec<f64>) =
            values.iter().partition(|&value| (lower - reach..=upper + reach).contains(value));
        let (least, most) = inside.into_iter().chain([lower, upper]).minmax().into_option().unwrap_or_default();
        let [least, lower, median, upper, most] = [least, lower, median, upper, most].map(scale);
        for (end, edge) in [(least, lower), (most, upper)] {
            line(chart, [(end, y - 0.15), (end, y + 0.15), (end, y), (edge, y)], colour)?;
        }
        for style in [colour.mix(0.3).filled(), colour.into()] {
            chart.plotting_area().draw(&Rectangle::new([(lower, y + 0.3), (upper, y - 0.3)], style))?;
        }
        line(chart, [(median, y - 0.3), (median, y + 0.3)], colour.stroke_width(3))?;
        let mut visible = outliers.into_iter().map(|value| (value, y)).unique_by(|at| chart.backend_coord(at).0 / 3);
        visible.try_for_each(|at| dot(chart, at, 2, colour.mix(0.6)))
    })
}

/// Per row, a ring, a dot and a stroke on one scale.
pub(super) fn marks(traces: &[Trace<[Option<f64>; 3]>], title: &str) -> Result<String> {
    let range = padded(traces.iter().flat_map(|trace| trace.values).flatten());
    rows(traces, range, (title, 7, &plain), |chart, y, &Trace { colour, values: [ring, point, stroke], .. }| {
        stroke.map_or(Ok(()), |x| line(chart, [(x, y - 0.3), (x, y + 0.3)], GREY.stroke_width(2)))?;
        ring.zip(point).map_or(Ok(()), |(from, to)| line(chart, [(from, y), (to, y)], colour))?;
        ring.map_or(Ok(()), |x| dot(chart, (x, y), 7, colour.stroke_width(2)))?;
        point.map_or(Ok(()), |x| dot(chart, (x, y), 4, colour.filled()))
    })
}

/// A legend above a chart of some height.
fn with_legend<T>(
    traces: &[Trace<T>],
    (width, height): (u32, u32),
    draw: impl FnOnce(&Canvas) -> Drawn,
) -> Result<String> {
    let entry = name_width(traces) + 30;
    let columns = ((width - 64) / entry).max(1);
    let top = (traces.len() as u32).div_ceil(columns) * LEGEND_ROW + 4;
    svg((width, top + height), |canvas| {
        for (at, trace) in (0..).zip(traces) {
            let (x, y) = ((70 + at % columns * entry) as i32, (12 + at / columns * LEGEND_ROW) as i32);
            canvas.draw(&Circle::new((x, y), 5, trace.colour.filled()))?;
            let style = font().pos(Pos::new(HPos::Left, VPos::Center));
            canvas.draw_text(&printable(&trace.name, LONGEST_NAME), &style, (x + 10, y))?;
        }
        draw(&canvas.split_vertically(top).1)
    })
}

/// A point, and the interval of its height.
pub(super) type Estimate = ((f64, f64), Option<(f64, f64)>);

pub(super) fn scatter(traces: &[Trace<Estimate>], x_title: &str, y_title: &str) -> Result<String> {
    let x = padded(traces.iter().map(|trace| trace.values.0.0));
    let heights = |&Trace { values: ((_, y), interval), .. }: &Trace<Estimate>| interval.map_or([y; 2], Into::into);
    with_legend(traces, (NARROW, 280), |canvas| {
        let mut chart = frame(canvas, (64, 44), x, padded(traces.iter().flat_map(heights)))?;
        axes(&mut chart, (x_title, 7, &plain), (y_title, 7, &plain))?;
        let places = traces.iter().map(|trace| chart.backend_coord(&trace.values.0)).collect_vec();
        traces.iter().enumerate().try_for_each(|(number, &Trace { colour, values: (at, interval), .. })| {
            let (x, y) = places[number];
            let is_hidden = places[number + 1..].iter().any(|later| (later.0 - x).abs() + (later.1 - y).abs() < 4);
            interval.map_or(Ok(()), |(low, high)| line(&chart, [(at.0, low), (at.0, high)], colour.stroke_width(2)))?;
            dot(&chart, at, if is_hidden { 9 } else { 5 }, colour.filled())
        })
    })
}

/// Lines over named positions, above panels of bars. A line breaks where it has no value.
pub(super) fn timeline(
    names: &[&str],
    title: &str,
    traces: &[Trace<&[Option<f64>]>],
    panels: &[Trace<Vec<f64>>],
) -> Result<String> {
    const MAIN: u32 = 270;
    const PANEL: u32 = 92;
    let stretch = names.len().div_ceil(MAX_POINTS);
    let middle = |at: usize| (at * stretch + names.len().min((at + 1) * stretch) - 1) as f64 / 2.0;
    let x = -0.5..names.len() as f64 - 0.5;
    let averaged = |trace: &Trace<&[Option<f64>]>| {
        let means = trace.values.chunks(stretch).map(|values| mean(values.iter().flatten().copied()));
        means.enumerate().map(|(at, mean)| mean.map(|mean| (middle(at), mean))).collect_vec()
    };
    let lines = traces.iter().map(averaged).collect_vec();
    with_legend(traces, (WIDE, MAIN + PANEL * panels.len() as u32 + 28), |canvas| {
        let (main, mut rest) = canvas.split_vertically(MAIN);
        let mut chart =
            frame(&main, (64, 6), x.clone(), padded(lines.iter().flatten().flatten().map(|point| point.1)))?;
        axes(&mut chart, BARE, (title, 7, &plain))?;
        for (at, (points, trace)) in lines.iter().zip(traces).enumerate() {
            // A line that a later one would hide is drawn wider.
            let hides = |later: &Vec<_>| {
                2 * points.iter().zip(later).filter(|(a, b)| a.is_some() && a == b).count() > points.len()
            };
            let extra = if lines[at + 1..].iter().any(hides) { 3 } else { 0 };
            for run in points.split(Option::is_none).map(|run| run.iter().flatten().copied().collect_vec()) {
                if names.len() <= 60 || run.len() == 1 {
                    run.iter().try_for_each(|&at| dot(&chart, at, 3 + extra, trace.colour.filled()))?;
                }
                if run.len() > 1 {
                    line(&chart, run, trace.colour.stroke_width(2 + extra))?;
                }
            }
        }
        for Trace { name, colour, values } in panels {
            let (panel, below) = rest.split_vertically(PANEL);
            let sums = values.chunks(stretch).map(|values| values.iter().sum::<f64>()).collect_vec();
            let highest = sums.iter().copied().fold(2.0, f64::max);
            let mut bars = frame(&panel, (64, 6), x.clone(), 0.0..highest * 1.05)?;
            axes(&mut bars, BARE, (name, 3, &plain))?;
            let half = (stretch as f64 * 0.4).min(names.len() as f64 / 60.0);
            let sums = sums.into_iter().enumerate().filter(|&(_, sum)| sum > 0.0);
            bars.draw_series(sums.map(|(at, sum)| {
                Rectangle::new([(middle(at) - half, sum), (middle(at) + half, 0.0)], colour.filled())
            }))?;
            rest = below;
        }
        // Names stand in the middle of equal parts of the axis, so that none is cut off.
        let parts = names.len().min(6);
        (0..parts).map(|part| (2 * part + 1) * names.len() / (2 * parts)).try_for_each(|at| {
            let x = chart.backend_coord(&(at as f64, 0.0)).0;
            rest.draw(&PathElement::new([(x, 0), (x, 5)], GREY))?;
            rest.draw_text(&printable(names[at], 20), &font().pos(Pos::new(HPos::Center, VPos::Top)), (x, 9))
        })
    })
}
