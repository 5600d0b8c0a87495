//! Pairwise tests between the treatments that ran under the same conditions.

use itertools::Itertools;
use rayon::prelude::*;

use super::Table;
use super::cells::{CONDITIONS, Cell, treatment_settings};
use super::frame::Frame;
use super::statistics::{SignedRank, confidence_interval, holm, signed_rank, superiority};
use crate::experiment::Results;
use crate::support::average::mean;
use crate::support::error::Result;

/// In a larger family, each treatment is compared with the first only.
const ALL_PAIRS_UP_TO: usize = 50;

/// What is compared, and one value for each of its units of observation.
type Measure = (&'static str, &'static str, fn(&Cell) -> Vec<Option<f64>>);

const MEASURES: [Measure; 2] =
    [("similarity", "step", |cell| cell.similarities.clone()), ("size", "model", size_by_model)];

/// A model that stands in a history many times is one observation.
fn size_by_model(cell: &Cell) -> Vec<Option<f64>> {
    let sizes =
        cell.subject.versions.iter().map(|version| version.model.as_ref().ok()).zip(&cell.sizes).into_group_map();
    let sizes = sizes.into_iter().sorted_by_key(|&(model, _)| model);
    sizes.map(|(_, sizes)| mean(sizes.into_iter().flatten().copied())).collect()
}

struct Row<'a> {
    a: &'a Cell<'a>,
    b: &'a Cell<'a>,
    measure: Measure,
    count: usize,
    difference: f64,
    interval: Option<(f64, f64)>,
    test: SignedRank,
    superiority: f64,
}

fn family<'a>(cells: &[&'a Cell<'a>], measure: Measure) -> Vec<(Row<'a>, f64)> {
    let values = cells.iter().map(|cell| measure.2(cell)).collect_vec();
    let firsts = if cells.len() <= ALL_PAIRS_UP_TO { cells.len() } else { 1 };
    let pairs = (0..firsts).flat_map(|a| (a + 1..cells.len()).map(move |b| (a, b))).collect_vec();
    let compare = |&(a, b): &(usize, usize)| {
        let (of_a, of_b): (Vec<f64>, Vec<f64>) =
            values[a].iter().zip(&values[b]).filter_map(|(a, b)| a.zip(*b)).unzip();
        let differences = of_a.iter().zip(&of_b).map(|(a, b)| a - b).collect_vec();
        Some(Row {
            a: cells[a],
            b: cells[b],
            measure,
            count: differences.len(),
            difference: mean(differences.iter().copied())?,
            interval: confidence_interval(&differences),
            test: signed_rank(&differences),
            superiority: superiority(&of_a, &of_b),
        })
    };
    let rows: Vec<Row> = pairs.par_iter().filter_map(compare).collect();
    let adjusted = holm(&rows.iter().map(|row| row.test.p).collect_vec());
    rows.into_iter().zip(adjusted).collect()
}

pub(super) fn table(results: &Results, cells: &[Cell]) -> Result<Table> {
    let conditions = |cell: &Cell| {
        (cell.series[0].subject, cell.treatment.criterion.strength, cell.treatment.shuffle, cell.treatment.reseed as u8)
    };
    let sorted = cells.iter().sorted_by_key(|cell| conditions(cell)).collect_vec();
    let families = sorted.chunk_by(|a, b| conditions(a) == conditions(b));
    let mut settings = treatment_settings(&results.plan);
    settings.iter_mut().for_each(|settings| settings.retain(|key, _| CONDITIONS.contains(&key.as_str())));
    Frame::new(families.flat_map(|cells| MEASURES.into_iter().flat_map(|measure| family(cells, measure))))
        .subject(&results.plan, |(row, _)| row.a.series[0].subject)
        .settings(&settings, &|(row, _)| row.a.series[0].treatment)
        .column("measure", |(row, _)| row.measure.0)
        .column("a", |(row, _)| row.a.short_name.as_str())
        .column("b", |(row, _)| row.b.short_name.as_str())
        .column("unit", |(row, _)| row.measure.1)
        .count("n", |(row, _)| row.count)
        .column("difference", |(row, _)| row.difference)
        .column("ci_low", |(row, _)| row.interval.map(|(low, _)| low))
        .column("ci_high", |(row, _)| row.interval.map(|(_, high)| high))
        .column("p", |(row, _)| row.test.p)
        .column("p_holm", |&(_, adjusted)| adjusted)
        .column("rank_biserial", |(row, _)| row.test.effect)
        .column("a12", |(row, _)| row.superiority)
        .finish(
            "comparisons",
            Some(
                "The mean of a minus b with its 95% confidence interval, Wilcoxon's \
                  signed-rank test with Holm's correction, and two effect sizes.",
            ),
        )
}
