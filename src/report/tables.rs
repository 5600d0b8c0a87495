//! Records as dataframes, and their aggregation into stability.

use std::collections::BTreeSet;

use polars::prelude::*;

use crate::error::Result;
use crate::experiment::{self, Results, Status};

/// The tables of a run.
#[derive(Clone, Debug)]
pub struct Tables {
    /// One row per sample.
    pub samples: DataFrame,
    /// One row per consecutive pair.
    pub similarity: DataFrame,
    /// One row per history, sampler and setting.
    pub stability: DataFrame,
}

fn column<Row, Cell>(name: &str, rows: &[Row], cell: impl Fn(&Row) -> Cell) -> Column
where
    Series: NamedFrom<Vec<Cell>, [Cell]>,
{
    Column::new(name.into(), rows.iter().map(cell).collect::<Vec<Cell>>())
}

impl Tables {
    /// Builds all tables.
    pub fn new(results: &Results) -> Result<Self> {
        let settings: BTreeSet<&String> = results.series.iter().flat_map(|series| series.settings.keys()).collect();
        let samples: Vec<_> = results
            .series
            .iter()
            .flat_map(|series| series.samples.iter().map(move |sample| (series, sample)))
            .collect();
        let mut columns = treatment_columns(&samples, &settings);
        columns.insert(1, column("version", &samples, |(_, sample)| sample.version.as_str()));
        columns.extend([
            column("repetition", &samples, |(series, _)| series.repetition as u64),
            column("seed", &samples, |(_, sample)| sample.seed),
            column("status", &samples, |(_, sample)| sample.status.describe().0),
            column("size", &samples, |(_, sample)| sample.size.map(|size| size as u64)),
            column("coverage", &samples, |(_, sample)| sample.coverage),
            column("seconds", &samples, |(_, sample)| sample.seconds),
            column("reason", &samples, |(_, sample)| sample.status.describe().1),
        ]);
        let samples = DataFrame::new_infer_height(columns)?;

        let pairs: Vec<_> =
            results.series.iter().flat_map(|series| series.pairs.iter().map(move |pair| (series, pair))).collect();
        let mut columns = treatment_columns(&pairs, &settings);
        columns.extend([
            column("repetition", &pairs, |(series, _)| series.repetition as u64),
            column("from", &pairs, |(series, pair)| series.samples[pair.to - 1].version.as_str()),
            column("to", &pairs, |(series, pair)| series.samples[pair.to].version.as_str()),
            column("size_from", &pairs, |(series, pair)| series.samples[pair.to - 1].size.map(|size| size as u64)),
            column("size_to", &pairs, |(series, pair)| series.samples[pair.to].size.map(|size| size as u64)),
            column("similarity", &pairs, |(_, pair)| pair.similarity),
            column("ceiling", &pairs, |(_, pair)| pair.ceiling),
            column("upper_bound", &pairs, |(_, pair)| pair.upper_bound),
        ]);
        let similarity = DataFrame::new_infer_height(columns)?;
        Ok(Self { samples, similarity, stability: stability(results, &settings)? })
    }
}

/// The columns that say which history, sampler and setting a row belongs to.
fn treatment_columns<T>(rows: &[(&experiment::Series, T)], settings: &BTreeSet<&String>) -> Vec<Column> {
    let mut columns = vec![
        column("history", rows, |(series, _)| series.history.as_str()),
        column("sampler", rows, |(series, _)| series.sampler.as_str()),
        column("t", rows, |(series, _)| series.t as u64),
        column("shuffle", rows, |(series, _)| series.shuffle),
        column("reseed", rows, |(series, _)| format!("{:?}", series.reseed).to_lowercase()),
    ];
    for &setting in settings {
        // The setting `size` must not take the name of the measured size.
        let name = if setting == "size" { "requested_size" } else { setting };
        columns.push(column(name, rows, |(series, _)| series.settings.get(setting).map(String::as_str)));
    }
    columns
}

/// Averages each series, then the repetitions of each treatment.
fn stability(results: &Results, settings: &BTreeSet<&String>) -> Result<DataFrame> {
    let rows: Vec<_> =
        results.series.iter().filter(|series| !series.pairs.is_empty()).map(|series| (series, ())).collect();
    if rows.is_empty() {
        return Ok(DataFrame::empty());
    }
    let mean = |values: Vec<f64>| Float64Chunked::from_vec(PlSmallStr::EMPTY, values).mean();
    let mut columns = treatment_columns(&rows, settings);
    let keys: Vec<PlSmallStr> = columns.iter().map(|column| column.name().clone()).collect();
    columns.extend([
        column("stability", &rows, |(series, ())| mean(series.pairs.iter().map(|pair| pair.similarity).collect())),
        column("ceiling", &rows, |(series, ())| mean(series.pairs.iter().map(|pair| pair.ceiling).collect())),
        column("pairs", &rows, |(series, ())| series.pairs.len() as u64),
        column("mean_size", &rows, |(series, ())| {
            let sound = series.samples.iter().filter(|sample| sample.status == Status::Ok);
            mean(sound.filter_map(|sample| sample.size.map(|size| size as f64)).collect())
        }),
    ]);
    let summarize = |repetitions: DataFrame| {
        let values = |name| repetitions.column(name)?.f64();
        repetitions.select(keys.clone())?.head(Some(1)).hstack(&[
            Column::new("stability".into(), [values("stability")?.mean()]),
            Column::new("sd".into(), [values("stability")?.std(1)]),
            Column::new("mean_size".into(), [values("mean_size")?.mean()]),
            Column::new("ceiling".into(), [values("ceiling")?.mean()]),
            Column::new("pairs".into(), [repetitions.column("pairs")?.u64()?.sum()]),
        ])
    };
    Ok(DataFrame::new_infer_height(columns)?.group_by_stable(keys.clone())?.apply(summarize)?)
}
