//! Results as tables, figures and one page. This is the only module that uses polars.

mod benchmark;
mod cells;
mod changes;
mod chart;
mod check;
mod cumulative;
mod curves;
mod export;
mod factors;
mod figures;
mod names;
mod orderings;
mod output;
mod page;
mod quantity;
mod sheet;
#[doc(hidden)] // Only for the test against scipy.
pub mod statistics;
mod study;
mod tables;
mod units;

pub(crate) use check::check_plan;
pub(crate) use cumulative::{CUMULATIVE_FILES, write_cumulative};
pub(crate) use export::{Selection, export, export_generated};
pub(crate) use names::{subject_name, treatment_keys};
pub use tables::Table;

use crate::experiment::Results;
use crate::support::error::Result;
use benchmark::Benchmark;
use quantity::Source;
use sheet::Sheet;
use study::Study;
use units::Unit;

/// All that is shown of an experiment's results.
pub struct Report<'a> {
    study: Study<'a>,
    benchmarks: Vec<Benchmark>,
    tables: Vec<Table>,
}

impl<'a> Report<'a> {
    /// Builds all tables.
    pub fn new(results: &'a Results) -> Result<Self> {
        let study = Study::new(results);
        let benchmarks = benchmark::benchmarks(&study);
        let mut tables = tables::all(&study, &benchmarks)?;
        tables.retain(|table| table.frame.height() > 0);
        Ok(Self { study, benchmarks, tables })
    }

    /// The tables that have rows.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// What the experiment names in vain.
    pub fn warnings(&self) -> Vec<String> {
        check::warnings(&self.study, &self.tables)
    }

    /// The main tables, for a terminal.
    pub fn summary(&self) -> String {
        let is_of_sizes = |it: &&Benchmark| {
            it.unit == Unit::Model && matches!(self.study.quantities[it.quantity].source, Source::Size)
        };
        let grid =
            |it: &Benchmark| format!("sizes of all {}\n{}", it.set, Sheet::grid(&self.study, it, false).terminal());
        let grids: Vec<String> = self.benchmarks.iter().filter(is_of_sizes).map(grid).collect();
        // A set of models has too many rows in these.
        let is_main = |name| match name {
            "sizes" | "measures" => grids.is_empty(),
            _ => ["stability", "apcc", "published"].contains(&name),
        };
        let main = self.tables.iter().filter(|table| is_main(table.name));
        itertools::join(
            grids.iter().cloned().chain(main.map(|table| Sheet::on_screen(&self.study, table).terminal())),
            "\n\n",
        )
    }
}
