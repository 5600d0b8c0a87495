//! Pairwise tests between the treatments that ran under the same conditions.

use std::cmp::Ordering;

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::Table;
use super::frame::Frame;
use crate::experiment::SettingValues;
use crate::report::benchmark::{Benchmark, Instance};
use crate::report::cells::Cell;
use crate::report::names::CONDITIONS;
use crate::report::quantity::{Quantity, Source};
use crate::report::statistics::{RankTest, holm, margin_of_error, order, rank_sum, signed_rank, superiority};
use crate::report::study::Study;
use crate::report::units::{Observations, Unit, merged, observations};
use crate::support::average::mean;
use crate::support::error::Result;

/// In a larger family, each treatment is compared with the first only.
const ALL_PAIRS_UP_TO: usize = 50;

/// The comparisons that one correction covers.
#[derive(Clone, Copy)]
struct Family<'a> {
    /// The position of a subject, or else the name of a set.
    on: Result<usize, &'a str>,
    quantity: &'a Quantity,
    treatments: &'a [usize],
}

struct Comparison {
    unit: Unit,
    count: usize,
    /// How often the first is better, neither is, and the second is.
    outcomes: [usize; 3],
    difference: Option<f64>,
    margin: Option<f64>,
    test: RankTest,
    test_name: &'static str,
    superiority: f64,
}

impl Comparison {
    /// A value is infinite where its job has failed.
    fn of(Observations { unit, all, independent, are_unpaired }: Observations, is_higher_better: bool) -> Option<Self> {
        let difference = |&(a, b): &(f64, f64)| if order(a, b).is_eq() { 0.0 } else { a - b };
        let finite = |pairs: &[(f64, f64)]| {
            pairs.iter().filter(|(a, b)| a.is_finite() && b.is_finite()).map(difference).collect_vec()
        };
        let count = |outcome| all.iter().filter(|&&(a, b)| order(a, b) == outcome).count();
        let better = if is_higher_better { Ordering::Greater } else { Ordering::Less };
        let (a, b): (Vec<f64>, Vec<f64>) = independent.iter().copied().unzip();
        (!independent.is_empty()).then(|| Self {
            unit,
            count: independent.len(),
            outcomes: [better, Ordering::Equal, better.reverse()].map(count),
            difference: mean(finite(&all)),
            margin: margin_of_error(&finite(&independent)),
            test: if are_unpaired {
                rank_sum(&a, &b)
            } else {
                signed_rank(&independent.iter().map(difference).collect_vec())
            },
            test_name: if are_unpaired { "rank-sum" } else { "signed-rank" },
            superiority: superiority(&a, &b),
        })
    }
}

struct Row<'a> {
    family: Family<'a>,
    /// Positions in the plan.
    a: usize,
    b: usize,
    comparison: Comparison,
    p_holm: f64,
}

impl<'a> Family<'a> {
    /// `observe` gets two positions among the family's treatments.
    fn rows(self, observe: impl Fn(usize, usize) -> Observations + Sync) -> Vec<Row<'a>> {
        let count = self.treatments.len();
        let firsts = if count <= ALL_PAIRS_UP_TO { count } else { 1 };
        let pairs = (0..firsts).flat_map(|a| (a + 1..count).map(move |b| (a, b))).collect_vec();
        let compare =
            |&(a, b): &(usize, usize)| Some((a, b, Comparison::of(observe(a, b), self.quantity.is_higher_better)?));
        let compared: Vec<_> = pairs.par_iter().filter_map(compare).collect();
        let adjusted = holm(&compared.iter().map(|(.., comparison)| comparison.test.p).collect_vec());
        let row = |((a, b, comparison), p_holm): ((usize, usize, _), _)| Row {
            family: self,
            a: self.treatments[a],
            b: self.treatments[b],
            comparison,
            p_holm,
        };
        compared.into_iter().zip(adjusted).map(row).collect()
    }
}

fn within<'a>(cells: &[Cell], treatments: &'a [usize], quantity: &'a Quantity) -> Vec<Row<'a>> {
    let values = treatments.iter().map(|&at| quantity.by_version(&cells[at])).collect_vec();
    let valued = |at: usize| (&cells[treatments[at]], &values[at][..]);
    Family { on: Ok(cells[0].subject_at), quantity, treatments }
        .rows(|a, b| observations(quantity, valued(a), valued(b)))
}

fn across<'a>(study: &'a Study, benchmark: &'a Benchmark) -> Vec<Row<'a>> {
    let quantity = &study.quantities[benchmark.quantity];
    let worst = if quantity.is_higher_better { f64::NEG_INFINITY } else { f64::INFINITY };
    Family { on: Err(&benchmark.set), quantity, treatments: &benchmark.treatments }.rows(|a, b| {
        let pair = |instance: &Instance| (instance.values[a].unwrap_or(worst), instance.values[b].unwrap_or(worst));
        let independent = merged(benchmark.instances.iter().map(|instance| (instance.unit, Some(pair(instance)))));
        Observations {
            unit: benchmark.unit,
            are_unpaired: false,
            all: benchmark.instances.iter().map(pair).collect(),
            independent,
        }
    })
}

pub fn table(study: &Study, benchmarks: &[Benchmark]) -> Result<Table> {
    let plan = study.plan;
    let has_set_of_models = benchmarks.iter().any(|benchmark| benchmark.unit == Unit::Model);
    let subjects = study.subjects().filter(|cells| cells[0].subject.is_history || !has_set_of_models).collect_vec();
    // Without time and memory, the rows of a history are the same on every machine.
    let quantities = study.quantities.iter().filter(|it| !matches!(it.source, Source::Seconds | Source::PeakBytes));
    let families = study.families();
    let of_subjects =
        iproduct!(subjects, &families, quantities).flat_map(|(cells, family, it)| within(cells, family, it));
    let rows = of_subjects.chain(benchmarks.iter().flat_map(|benchmark| across(study, benchmark)));

    let of_subject = plan.subjects.iter().map(|subject| subject.settings.clone()).chain([SettingValues::new()]);
    let mut conditions = study.names.settings.clone();
    conditions.iter_mut().for_each(|settings| settings.retain(|key, _| CONDITIONS.contains(&key.as_str())));
    let bound = |row: &Row, side: f64| Some(row.comparison.difference? + side * row.comparison.margin?);
    Frame::new(rows)
        .column("history", |row| {
            row.family.on.map_or_else(|set| format!("all {set}"), |at| plan.subjects[at].name.clone())
        })
        .settings(&of_subject.collect_vec(), &|row| row.family.on.unwrap_or(plan.subjects.len()))
        .settings(&conditions, &|row| row.a)
        .column("measure", |row| row.family.quantity.name.as_str())
        .column("a", |row| study.names.keys[row.a].as_str())
        .column("b", |row| study.names.keys[row.b].as_str())
        .column("unit", |row| <&str>::from(row.comparison.unit))
        .count("n", |row| row.comparison.count)
        .column("difference", |row| row.comparison.difference)
        .column("ci_low", |row| bound(row, -1.0))
        .column("ci_high", |row| bound(row, 1.0))
        .column("p", |row| row.comparison.test.p)
        .column("p_holm", |row| row.p_holm)
        .column("rank_biserial", |row| row.comparison.test.effect)
        .column("a12", |row| row.comparison.superiority)
        .count("wins", |row| row.comparison.outcomes[0])
        .count("ties", |row| row.comparison.outcomes[1])
        .count("losses", |row| row.comparison.outcomes[2])
        .column("test", |row| row.comparison.test_name)
        .finish(
            "comparisons",
            Some(
                "How often a wins against b, and a test by ranks of n independent units with Holm's correction. One \
                 unit allows no conclusion. On a set of systems, a failure is a loss.",
            ),
        )
}
