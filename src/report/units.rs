//! The observations within one history that are independent enough for a test.
//!
//! Chance enters a history only through seeds. So versions are independent only where each has its own seed
//! and builds on no other, and steps only where they share no sample. All else leaves the repetition.

use itertools::Itertools;

use super::cells::Cell;
use super::quantity::{Quantity, Source};
use super::statistics::margin_of_error;
use crate::support::average::mean;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Unit {
    /// Every second one.
    Step,
    /// A model that stands in a history many times is one.
    Model,
    /// Those with the same samples are one.
    Repetition,
    /// Those that start with the same model are one.
    History,
}

/// The values of two cells, on the versions where both have one.
pub(super) struct Observations {
    pub unit: Unit,
    /// One for each version, with the repetitions averaged.
    pub all: Vec<(f64, f64)>,
    /// One for each unit.
    pub independent: Vec<(f64, f64)>,
    /// Whether each side is a group of draws of its own, so that nothing pairs them.
    pub are_unpaired: bool,
}

/// A cell with the values of a quantity [by version](Quantity::by_version).
pub(super) type Valued<'a> = (&'a Cell<'a>, &'a [Option<f64>]);

pub(super) fn observations(quantity: &Quantity, (a, of_a): Valued, (b, of_b): Valued) -> Observations {
    let by_version = of_a.iter().zip(of_b).map(|(a, b)| a.zip(*b)).collect_vec();
    let is_one_draw = a.is_serial() || b.is_serial() || (a.ignores_seeds() && b.ignores_seeds());
    let (unit, independent) = match quantity.source {
        _ if is_one_draw || !a.subject.is_history => {
            let repetition = |(one, other)| {
                let both = |at| quantity.value(one, at).zip(quantity.value(other, at));
                means((0..by_version.len()).filter_map(both))
            };
            let outcomes = a.outcomes.iter().zip(&b.outcomes);
            (Unit::Repetition, merged(outcomes.zip(a.series.iter().zip(b.series).map(repetition))))
        }
        Source::Similarity => (Unit::Step, by_version.iter().skip(1).step_by(2).flatten().copied().collect()),
        _ => {
            let models = a.subject.versions.iter().map(|version| version.model.as_ref().ok());
            (Unit::Model, merged(models.zip(by_version.iter().copied())))
        }
    };
    // A sampler that ignores its seeds has one value, against which each of the other's stands.
    let are_unpaired = unit == Unit::Repetition && !a.ignores_seeds() && !b.ignores_seeds();
    Observations { unit, are_unpaired, all: by_version.into_iter().flatten().collect(), independent }
}

/// The means of the pairs that share a key.
pub(super) fn merged<Key: Ord>(pairs: impl Iterator<Item = (Key, Option<(f64, f64)>)>) -> Vec<(f64, f64)> {
    let sorted = pairs.sorted_by(|a, b| a.0.cmp(&b.0)).collect_vec();
    sorted.chunk_by(|a, b| a.0 == b.0).filter_map(|same| means(same.iter().filter_map(|(_, pair)| *pair))).collect()
}

fn means(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> Option<(f64, f64)> {
    mean(pairs.clone().map(|(a, _)| a)).zip(mean(pairs.map(|(_, b)| b)))
}

/// The 95% confidence interval of a cell's stability.
pub(super) fn stability_interval(similarity: &Quantity, cell: &Cell) -> Option<(f64, f64)> {
    let valued = (cell, &similarity.by_version(cell)[..]);
    let values = observations(similarity, valued, valued).independent.into_iter().map(|(value, _)| value);
    let (stability, margin) = (cell.stability()?, margin_of_error(&values.collect_vec())?);
    Some(((stability - margin).max(0.0), (stability + margin).min(1.0)))
}
