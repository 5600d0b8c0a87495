//! What each table holds.

mod benchmarks;
mod changes;
mod comparisons;
mod frame;
mod jobs;
mod measures;
mod published;
mod summaries;

pub(super) use frame::Frame;
use polars::prelude::DataFrame;
use rayon::prelude::*;

use super::benchmark::Benchmark;
use super::orderings;
use super::study::Study;
use crate::support::error::Result;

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

/// The tables in the order in which the page shows them, even those without rows.
pub(super) fn all(study: &Study, benchmarks: &[Benchmark]) -> Result<Vec<Table>> {
    type Builder<'a> = &'a (dyn Fn(&Study) -> Result<Table> + Sync);
    let builders: &[Builder] = &[
        &summaries::stability,
        &summaries::sizes,
        &measures::means,
        &orderings::means,
        &|study| benchmarks::ranking(study, benchmarks),
        &changes::correlations,
        &changes::by_edit_class,
        &changes::by_factor,
        &|study| comparisons::table(study, benchmarks),
        &summaries::times,
        &jobs::samples,
        &jobs::similarity,
        &jobs::noise,
        &jobs::versions,
        &|study| benchmarks::values(study, benchmarks),
        &measures::curves,
        &orderings::by_product,
    ];
    let mut tables: Vec<Table> =
        builders.par_iter().with_max_len(1).map(|build| build(study)).collect::<Result<_>>()?;
    tables.insert(1, published::table(study.plan, &tables)?);
    Ok(tables)
}
