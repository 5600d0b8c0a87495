//! Samples: configurations as rows of bits over named features.

mod config;
mod csv;
mod recorded;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use recorded::Recording;

use crate::bits::BitMatrix;
use crate::error::{Locate, Result, bail, some_of};
use crate::files;
use crate::model::{Model, literals_to_row};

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
    pub(crate) fn from_solutions<'a>(model: &Model, solutions: impl IntoIterator<Item = &'a [u64]>) -> Self {
        let rows = BitMatrix::from_rows(model.features().len(), solutions.into_iter().map(literals_to_row));
        Self::new(model.features().clone(), rows)
    }

    /// Reads a sample file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&files::read_text(path)?).in_file(path)
    }

    /// Parses the text of a sample file.
    pub fn parse(text: &str) -> Result<Self> {
        csv::parse(text)
    }

    /// Writes the text of a sample file.
    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        csv::write(self, out)
    }

    /// The names of the columns.
    pub fn features(&self) -> &Arc<[String]> {
        &self.features
    }

    /// The configurations.
    pub fn rows(&self) -> &BitMatrix {
        &self.rows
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
            let remedy = match model.variable(surplus[0]) {
                Ok(_) => "`--features all` counts abstract features too",
                Err(_) => "was it made for another version?",
            };
            bail!("the sample has {}, which {} does not count; {remedy}", some_of(&surplus), model.source());
        } else if !lacking.is_empty() {
            bail!("the sample lacks {} of {}; was it made for another version?", some_of(&lacking), model.source());
        }
        Ok(Self::new(model.features().clone(), self.rows.select_columns(columns.into_iter().flatten())))
    }
}

/// For each of `names`, its position in `among`.
pub(crate) fn positions(names: &[String], among: &[String]) -> Vec<Option<usize>> {
    let index: FxHashMap<&String, usize> = among.iter().zip(0..).collect();
    names.iter().map(|name| index.get(name).copied()).collect()
}

/// The names that [`positions`] did not find.
pub(crate) fn unmatched<'a>(names: &'a [String], positions: &[Option<usize>]) -> Vec<&'a str> {
    let absent = names.iter().zip(positions).filter(|(_, position)| position.is_none());
    absent.map(|(name, _)| name.as_str()).collect()
}
