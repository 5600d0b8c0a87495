//! Stability against each setting that an experiment sweeps.

use itertools::Itertools;
use serde_json::Value;

use super::cells::Cell;
use super::names::labelled;
use super::statistics::spearman;
use super::study::Study;
use crate::experiment::{SettingValues, plain};
use crate::support::average::mean;

/// Their values have no order and no meaning.
const SEEDS: [&str; 2] = ["seed", "model_seed"];

pub(super) struct Factor<'a> {
    pub name: &'a str,
    /// Numbers ascend, and others stand as they were written.
    pub values: Vec<&'a Value>,
    pub lines: Vec<Line<'a>>,
}

/// The cells of a sampler that differ in nothing but the factor, and in their history.
pub(super) struct Line<'a> {
    pub title: String,
    /// For each value of the factor.
    pub cells: Vec<Vec<&'a Cell<'a>>>,
}

pub(super) fn factors<'a>(study: &'a Study) -> Vec<Factor<'a>> {
    let settings = |cell: &'a Cell| cell.subject.settings.iter().chain(&study.names.telling[cell.treatment_at]);
    let names = study.along_histories().flat_map(settings).map(|(name, _)| name.as_str()).unique();
    let factor = |name: &'a str| {
        let valued = study.along_histories().filter_map(|cell| Some((settings(cell).find(|it| it.0 == name)?.1, cell)));
        Factor::new(study, name, valued.collect())
    };
    names.filter(|name| !SEEDS.contains(name)).map(factor).filter(|factor| !factor.lines.is_empty()).collect()
}

impl<'a> Factor<'a> {
    fn new(study: &'a Study, name: &'a str, valued: Vec<(&'a Value, &'a Cell<'a>)>) -> Self {
        let mut values = valued.iter().map(|&(value, _)| value).unique().collect_vec();
        values.sort_by(|a, b| a.as_f64().unwrap_or(0.0).total_cmp(&b.as_f64().unwrap_or(0.0)));
        let places: rustc_hash::FxHashMap<&Value, usize> = values.iter().copied().zip(0..).collect();
        let telling = |cell: &Cell| &study.names.telling[cell.treatment_at];
        // A setting that is paired with the factor advances with it along a line.
        let is_paired = |key: &&String| {
            let seen = valued
                .iter()
                .filter_map(|&(value, cell)| Some((&cell.treatment.label, value, telling(cell).get(*key)?)));
            seen.unique().map(|(label, value, _)| (label, value)).all_unique()
        };
        let paired = valued.iter().flat_map(|(_, cell)| telling(cell).keys()).unique().filter(is_paired).collect_vec();
        // Entries of histories have lists of their own, so a line along several would mix other histories at each value.
        let names = valued
            .iter()
            .filter(|(_, cell)| cell.subject.settings.contains_key(name))
            .map(|(_, cell)| &cell.subject.name);
        let is_by_history = !{ names }.all_equal();
        let title = |cell: &Cell| {
            let mut others: SettingValues = telling(cell).clone();
            others.retain(|key, _| !paired.contains(&key));
            let sampler = labelled(study.plan.style.label(&cell.treatment.label), &others);
            if is_by_history { format!("{sampler} on {}", study.plan.style.label(&cell.subject.name)) } else { sampler }
        };
        let titled = valued.iter().map(|&(value, cell)| (title(cell), (places[value], cell))).collect_vec();
        let mut by_title = titled.iter().cloned().into_group_map();
        let line = |(title, _): (String, _)| {
            let mut cells = vec![Vec::new(); values.len()];
            by_title.remove(&title)?.into_iter().for_each(|(place, cell)| cells[place].push(cell));
            (cells.iter().filter(|cells| !cells.is_empty()).count() > 1).then_some(Line { title, cells })
        };
        Self { name, lines: titled.into_iter().filter_map(line).collect(), values }
    }

    pub fn labels(&self) -> Vec<String> {
        self.values.iter().map(|value| plain(value)).collect()
    }

    /// The rank correlation of a numeric factor with the stability of each of a line's cells.
    pub fn correlation(&self, line: &Line) -> Option<f64> {
        let cells =
            self.values.iter().zip(&line.cells).flat_map(|(value, cells)| cells.iter().map(move |it| (value, it)));
        spearman(&cells.filter_map(|(value, cell)| value.as_f64().zip(cell.stability())).collect_vec())
    }
}

pub(super) fn mean_stability(cells: &[&Cell]) -> Option<f64> {
    mean(cells.iter().map(|cell| cell.stability()))
}
