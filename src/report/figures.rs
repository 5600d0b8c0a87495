//! What each figure shows.

use itertools::Itertools;
use rayon::prelude::*;

use super::cells::{Cell, present};
use super::chart::{self, GREY, MAX_POINTS, Trace};
use crate::experiment::Change;
use crate::support::error::Result;

/// More treatments than these cannot be told apart in one figure.
pub(super) const MAX_TREATMENTS: usize = 100;

pub(super) struct Figure {
    /// The position of its subject in the plan, where the product lines follow those that are sampled.
    pub subject: usize,
    /// The end of its file's name.
    pub kind: &'static str,
    pub title: &'static str,
    pub caption: String,
    pub svg: String,
}

/// Draws a figure of one subject's cells and gives its caption, if there is something to show.
type Draw = fn(&[Cell]) -> Option<(String, Result<String>)>;

const KINDS: [(&str, &str, Draw); 6] = [
    ("timeline", "Similarity over time", timeline),
    ("similarity", "Similarity", similarity),
    ("size", "Sample size", size),
    ("noise", "Noise floor", noise),
    ("time", "Run time", time),
    ("tradeoff", "Size against stability", tradeoff),
];

pub(super) fn figures(cells: &[Cell]) -> Result<Vec<Figure>> {
    let subjects = cells.chunk_by(|a, b| a.series[0].subject == b.series[0].subject);
    let draw = |&(cells, (kind, title, draw)): &(&[Cell], (&'static str, &'static str, Draw))| {
        let (mut caption, svg) = draw(&cells[..cells.len().min(MAX_TREATMENTS)])?;
        if cells.len() > MAX_TREATMENTS {
            caption += &format!(" Only the first {MAX_TREATMENTS} of {} settings are shown.", cells.len());
        }
        Some(svg.map(|svg| Figure { subject: cells[0].series[0].subject, kind, title, caption, svg }))
    };
    subjects.cartesian_product(KINDS).collect_vec().par_iter().filter_map(draw).collect()
}

/// One trace for each cell that has values, unless none has.
fn traces<'a, T>(cells: &'a [Cell], values: impl Fn(&'a Cell) -> Option<T>) -> Option<Vec<Trace<T>>> {
    let trace = |(at, cell): (usize, &'a Cell)| {
        Some(Trace { name: cell.name.clone(), colour: chart::colour(at), values: values(cell)? })
    };
    Some(cells.iter().enumerate().filter_map(trace).collect_vec()).filter(|traces| !traces.is_empty())
}

fn distributions(cells: &[Cell], values: impl Fn(&Cell) -> Vec<f64>) -> Option<Vec<Trace<Vec<f64>>>> {
    traces(cells, |cell| Some(values(cell)).filter(|values| !values.is_empty()))
}

fn timeline(cells: &[Cell]) -> Option<(String, Result<String>)> {
    let lines = traces(cells, |cell| cell.stability().map(|_| &cell.similarities[..]))?;
    let later = &cells[0].subject.versions[1..];
    let panel = |name: &str, size: fn(Change) -> usize| {
        let values = later.iter().map(|version| version.change.map_or(0, size) as f64).collect();
        Trace { name: name.to_owned(), colour: GREY, values }
    };
    let panels = [
        panel("features", |change| change.features_added + change.features_removed),
        panel("clauses", |change| change.clauses_changed),
    ];
    let mut caption = "The similarity of each version's sample to the one before, above the number of features and \
                       clauses that the version added or removed."
        .to_owned();
    if later.len() > MAX_POINTS {
        caption +=
            &format!(" Each point is the mean, and each bar the sum, of {} steps.", later.len().div_ceil(MAX_POINTS));
    }
    let names = later.iter().map(|version| version.name.as_str()).collect_vec();
    Some((caption, chart::timeline(&names, "similarity", &lines, &panels)))
}

fn similarity(cells: &[Cell]) -> Option<(String, Result<String>)> {
    let caption = "One value per step. Boxes span the quartiles, and whiskers the values within 1.5 box lengths.";
    Some((
        caption.into(),
        chart::boxes(&distributions(cells, |cell| present(&cell.similarities))?, "similarity", false),
    ))
}

fn noise(cells: &[Cell]) -> Option<(String, Result<String>)> {
    cells.iter().find_map(Cell::noise_floor)?;
    let marks = traces(cells, |cell| {
        Some([cell.noise_floor(), cell.stability(), cell.ceiling()]).filter(|marks| *marks != [None; 3])
    })?;
    let caption = "Ring: similarity on the first model, sampled again unchanged. Dot: stability along the history. \
                   Stroke: the most that added and removed features allow.";
    Some((caption.into(), chart::marks(&marks, "similarity")))
}

fn size(cells: &[Cell]) -> Option<(String, Result<String>)> {
    let sizes = distributions(cells, |cell| present(&cell.sizes))?;
    Some(("One value per version or model.".into(), chart::boxes(&sizes, "configurations", false)))
}

fn tradeoff(cells: &[Cell]) -> Option<(String, Result<String>)> {
    let points = traces(cells, |cell| Some(((cell.mean_size()?, cell.stability()?), cell.interval())))?;
    let caption = "Up and to the left is better. Lines are 95% confidence intervals.";
    Some((caption.into(), chart::scatter(&points, "mean size", "stability")))
}

fn time(cells: &[Cell]) -> Option<(String, Result<String>)> {
    let caption = "One value per job that succeeded, on a logarithmic scale. Whiskers reach the extremes.";
    Some((caption.into(), chart::boxes(&distributions(cells, |cell| cell.seconds())?, "seconds", true)))
}
