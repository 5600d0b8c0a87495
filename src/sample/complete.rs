//! Configurations that decide every feature.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::model::{LiteralSet, Model, Role, literals_to_row, name_key};
use crate::support::bits::{BitMatrix, Bits, Matrix, Row, RowSet};
use crate::support::error::{Remedy, Result, bail, error};
use crate::support::text::{did_you_mean, excerpt, some_of};

const OUTDATED: &str = "if it was made for another version, bring it up to date";

/// Complete configurations over the same features.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    features: Arc<[String]>,
    rows: BitMatrix,
}

impl Sample {
    /// A sample in which bit `i` of a row says whether `features[i]` is selected.
    ///
    /// # Panics
    /// If the rows are not as wide as there are features.
    pub fn new(features: Arc<[String]>, rows: BitMatrix) -> Self {
        assert_eq!(features.len(), rows.width(), "a sample needs one column per feature");
        Self { features, rows }
    }

    /// The configurations that solutions of a model stand for.
    pub(crate) fn from_solutions<'a>(model: &Model, solutions: impl IntoIterator<Item = &'a LiteralSet>) -> Self {
        let rows = BitMatrix::from_rows(model.features().len(), solutions.into_iter().map(literals_to_row));
        Self::new(model.features().clone(), rows)
    }

    /// The rows of all `samples` over the given features. What a sample does not have, it did not select.
    pub(crate) fn stacked(features: &Arc<[String]>, samples: &[Self]) -> Self {
        let mut rows = BitMatrix::new(0, features.len());
        for sample in samples {
            let (columns, nowhere) = (sample.rows.columns(), RowSet::empty(0));
            let found =
                positions(features, &sample.features).into_iter().map(|at| at.map_or(&*nowhere, |at| &columns[at]));
            BitMatrix::from_columns(&Matrix::from_rows(sample.size(), found)).rows().for_each(|row| rows.push(row));
        }
        Self::new(features.clone(), rows)
    }

    /// The names of the columns.
    pub fn features(&self) -> &Arc<[String]> {
        &self.features
    }

    /// The configurations.
    pub fn rows(&self) -> &BitMatrix {
        &self.rows
    }

    /// The names of the features that a configuration selects.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn selected(&self, row: usize) -> impl Iterator<Item = &str> {
        selected(&self.features, &self.rows[row])
    }

    /// The number of configurations.
    pub fn size(&self) -> usize {
        self.rows.height()
    }

    /// The same configurations with their columns in the order of a model's features.
    pub fn aligned_to(&self, model: &Model) -> Result<Self> {
        if self.features == *model.features() {
            return Ok(self.clone());
        }
        let columns = positions(model.features(), &self.features);
        let lacking = unmatched(model.features(), &columns);
        let surplus = unmatched(&self.features, &positions(&self.features, model.features()));
        if !surplus.is_empty() {
            let mismatch =
                error!(Mismatch, "the sample has {}, which {} does not count", some_of(&surplus), model.source());
            return Err(match model.find(surplus[0]).map(|variable| model.role(variable)) {
                Some(Role::Auxiliary) => mismatch.advising("helper variables never count, so remove their columns"),
                Some(_) => mismatch.advising("count abstract features too").mended_by(Remedy::CountAbstractFeatures),
                None => {
                    let hint = did_you_mean(surplus[0], lacking.iter().copied());
                    mismatch.advising(&format!("check the name{hint}, or {OUTDATED}")).mended_by(Remedy::UpdateSample)
                }
            });
        } else if !lacking.is_empty() {
            bail!(Mismatch try UpdateSample, "the sample lacks {} of {}; {OUTDATED}", some_of(&lacking), model.source());
        }
        Ok(Self::new(model.features().clone(), self.rows.select_columns(columns.into_iter().flatten())))
    }
}

/// For each of `names`, its position in `among`.
pub(crate) fn positions(names: &[String], among: &[String]) -> Vec<Option<usize>> {
    let index: FxHashMap<_, usize> = among.iter().map(|name| name_key(name)).zip(0..).collect();
    names.iter().map(|name| index.get(&name_key(name)).copied()).collect()
}

pub(super) fn ensure_distinct(features: &[String]) -> Result<()> {
    match features.iter().map(|name| name_key(name)).duplicates().next() {
        Some(name) => bail!("two columns are named `{}`; remove one of them", excerpt(&name)),
        None => Ok(()),
    }
}

/// The names that [`positions`] did not find.
pub(crate) fn unmatched<'a>(names: &'a [String], positions: &[Option<usize>]) -> Vec<&'a str> {
    let absent = names.iter().zip(positions).filter(|(_, position)| position.is_none());
    absent.map(|(name, _)| name.as_str()).collect()
}

/// The names of the features that a row selects.
pub(super) fn selected<'a>(names: &'a [String], row: &'a Row) -> impl Iterator<Item = &'a str> {
    row.ones().map(|feature| names[feature].as_str())
}
