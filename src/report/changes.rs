//! Similarity against the size and the class of each step's change.

use itertools::Itertools;

use super::cells::Cell;
use super::study::Study;
use crate::experiment::Change;
use crate::stability::EditClass;

/// What is counted, and how much of it a step has changed.
pub(super) type Extent = (&'static str, fn(Change) -> usize);

pub(super) const EXTENTS: [Extent; 2] = [
    ("features", |change| change.features_added + change.features_removed),
    ("clauses", |change| change.clauses_changed),
];

/// For each step, the extent of its change and the similarity, if it has both.
pub(super) fn by_extent(cell: &Cell, (_, extent): Extent) -> Vec<Option<(f64, f64)>> {
    let steps = cell.subject.versions[1..].iter().zip(&cell.similarities);
    steps.map(|(version, &similarity)| version.change.map(|change| extent(change) as f64).zip(similarity)).collect()
}

/// The similarities of the steps of each class that the history has.
pub(super) fn by_class(study: &Study, cell: &Cell) -> Vec<(EditClass, Vec<f64>)> {
    let steps = study.results.edits[cell.subject_at][1..].iter().zip(&cell.similarities);
    let groups = steps.filter_map(|(&class, &similarity)| Some((class?, similarity))).into_group_map();
    groups
        .into_iter()
        .map(|(class, all)| (class, all.into_iter().flatten().collect()))
        .sorted_by_key(|it| it.0)
        .collect()
}
