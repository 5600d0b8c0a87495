//! Results as tables, figures and one page. This is the only module that uses polars.

mod cells;
mod chart;
mod comparisons;
mod cumulative;
mod export;
mod figures;
mod frame;
mod orderings;
mod output;
mod page;
mod published;
mod sheet;
#[doc(hidden)] // Only for the test against scipy.
pub mod statistics;
mod tables;

use polars::prelude::DataFrame;

pub(crate) use cells::{subject_name, treatment_names};
pub(crate) use cumulative::{CUMULATIVE_FILES, write_cumulative};
pub(crate) use export::{Selection, export};
pub(crate) use published::check_published;

use crate::experiment::Results;
use crate::support::error::Result;
use cells::Cell;
use sheet::Sheet;

/// All that is shown of an experiment's results.
pub struct Report<'a> {
    results: &'a Results,
    cells: Vec<Cell<'a>>,
    tables: Vec<Table>,
}

/// One table of a report.
#[derive(Clone, Debug)]
pub struct Table {
    /// The name of its files.
    pub name: &'static str,
    /// What a table for readers says of itself. Tables of raw data have none, and are not typeset.
    pub caption: Option<&'static str>,
    /// Its rows.
    pub frame: DataFrame,
}

impl<'a> Report<'a> {
    /// Builds all tables.
    pub fn new(results: &'a Results) -> Result<Self> {
        let cells = cells::cells(results);
        let mut tables = tables::all(results, &cells)?;
        tables.insert(1, published::table(&results.plan.published, &tables)?);
        tables.retain(|table| table.frame.height() > 0);
        Ok(Self { results, cells, tables })
    }

    /// The tables that have rows.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The main tables, for a terminal.
    pub fn summary(&self) -> String {
        let main = self.tables.iter().filter(|table| ["stability", "sizes", "apcc", "published"].contains(&table.name));
        itertools::join(main.map(|table| Sheet::new(table).terminal()), "\n\n")
    }
}
