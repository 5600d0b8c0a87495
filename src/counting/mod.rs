//! The exact number of a model's valid configurations, and each of them by its rank.
//!
//! The clauses are compiled to a decision-DNNF: a search decides one variable at a time, splits what is
//! left into components, and caches those. Only the counted features tell configurations apart.

mod budget;
mod circuit;
mod compiler;
mod components;
mod decomposition;
mod definability;
mod preprocessing;
#[cfg(test)]
mod tests;
mod tuning;

pub use budget::Budget;
pub use dashu_int::UBig;
pub(crate) use tuning::REVISION;

use crate::model::Model;
use crate::support::bits::{Row, SetBuf};
use crate::support::control::Control;
use crate::support::error::{Locate, Result};
use budget::Meter;
use circuit::Circuit;

/// The valid configurations of a model.
///
/// ```
/// use sampline::counting::Space;
/// use sampline::model::{FeatureScope, Model};
///
/// // The third variable has no name, so it does not count.
/// let text = "c 1 Radio\nc 2 Navigation\np cnf 3 2\n-2 1 0\n-3 1 0\n";
/// let model = Model::parse(text, "car.dimacs", FeatureScope::Concrete)?;
/// assert_eq!(Space::of(&model, &Default::default())?.count().to_string(), "3");
/// # Ok::<(), sampline::Error>(())
/// ```
#[derive(Debug)]
pub struct Space(Circuit);

impl Space {
    /// Counts within the default [`Budget`].
    pub fn of(model: &Model, control: &Control) -> Result<Self> {
        Self::within(model, Budget::default(), control)
    }

    /// Counts, or fails with [`TooLarge`](crate::ErrorKind::TooLarge) once the budget is spent.
    pub fn within(model: &Model, budget: Budget, control: &Control) -> Result<Self> {
        let (features, mut meter) = (model.features().len(), Meter::new(budget, control));
        let formula = preprocessing::preprocess(model.cnf(), features, &mut meter);
        formula.and_then(|formula| compiler::compile(&formula, features, &mut meter)).map(Self).in_file(model.source())
    }

    /// How many there are. That is 0 for a model whose constraints conflict.
    pub fn count(&self) -> &UBig {
        self.0.count()
    }

    /// The features that the configuration of a rank selects. Each rank below the count has another one.
    pub(crate) fn configuration(&self, rank: UBig) -> SetBuf<Row> {
        self.0.unrank(rank)
    }
}
