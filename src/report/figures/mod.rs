//! What each figure shows.

mod benchmark;
mod factors;
mod figure;
mod history;
mod measures;

pub(super) use figure::{Figure, MAX_TRACES, Placement, Section};
use rayon::prelude::*;

use super::benchmark::Benchmark;
use super::orderings;
use super::study::Study;
use super::units::Unit;

/// In the order of the page, where those of a section stand together.
pub(super) fn all(study: &Study, benchmarks: &[Benchmark]) -> Vec<Figure> {
    // The models of a set have its figures.
    let has_set_of_models = benchmarks.iter().any(|benchmark| benchmark.unit == Unit::Model);
    let subjects: Vec<_> = study.subjects().filter(|cells| cells[0].subject.is_history || !has_set_of_models).collect();
    let mut figures: Vec<Figure> = subjects.par_iter().flat_map_iter(|cells| history::figures(study, cells)).collect();
    figures.extend(benchmarks.iter().flat_map(|one| benchmark::figures(study, one)));
    figures.extend(itertools::chain!(factors::figures(study), measures::curves(study), orderings::figures(study)));
    figures.sort_by(|a, b| a.section.cmp(&b.section));
    figures
}
