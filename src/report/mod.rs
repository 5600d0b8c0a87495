//! Results as tables. This is the only module that uses polars.

mod tables;

use std::path::Path;

use polars::prelude::*;

pub use tables::Tables;

use crate::error::{Locate, Result};
use crate::files::write_atomically;

impl Tables {
    /// Writes each table that has rows as a CSV file in `folder`.
    pub fn write_csv(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir_all(folder).in_file(folder)?;
        for (name, table) in
            [("samples", &self.samples), ("similarity", &self.similarity), ("stability", &self.stability)]
        {
            if table.height() > 0 {
                let write =
                    |out: &mut (dyn std::io::Write + Send)| Ok(CsvWriter::new(out).finish(&mut defused(table)?)?);
                write_atomically(&folder.join(name).with_extension("csv"), write)?;
            }
        }
        Ok(())
    }

    /// The stability table for a terminal or, without a history, the samples.
    pub fn summary(&self) -> String {
        let table = if self.stability.height() > 0 { &self.stability } else { &self.samples };
        let is_telling = |column: &&Column| match column.name().as_str() {
            "seed" => false,
            "shuffle" | "reseed" | "repetition" => {
                (1..column.len()).any(|row| column.get(row).ok() != column.get(0).ok())
            }
            _ => column.null_count() < column.len(),
        };
        let columns: Vec<&Column> = table.columns().iter().filter(is_telling).collect();
        let mut text = comfy_table::Table::new();
        text.load_style(comfy_table::presets::NOTHING).set_header(columns.iter().map(|column| column.name()));
        for row in 0..table.height() {
            text.add_row(columns.iter().map(|column| match column.get(row).unwrap_or_default() {
                AnyValue::Null => String::new(),
                AnyValue::Float64(size) if column.name() == "mean_size" => format!("{size:.1}"),
                AnyValue::Float64(share) => format!("{share:.4}"),
                other => other.str_value().into_owned(),
            }));
        }
        text.trim_fmt()
    }
}

/// The table with a quote before any text that a spreadsheet would run as a formula.
fn defused(table: &DataFrame) -> PolarsResult<DataFrame> {
    let defuse = |column: &Column| match column.str() {
        Ok(texts) => {
            let quoted = texts.apply_values(|text| match text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
                true => format!("'{text}").into(),
                false => text.into(),
            });
            quoted.into_column()
        }
        Err(_) => column.clone(),
    };
    DataFrame::new(table.height(), table.columns().iter().map(defuse).collect())
}
