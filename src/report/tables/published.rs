//! Our values beside those of a publication.

use itertools::Itertools;
use polars::prelude::*;

use super::Table;
use super::frame::Frame;
use crate::experiment::{Plan, Published, plain};
use crate::report::quantity::may_be_added;
use crate::support::error::{Result, bail};
use crate::support::text::did_you_mean;

struct Row<'a> {
    source: &'a str,
    column: &'a str,
    subject: String,
    published: f64,
    ours: Option<f64>,
    /// Why we have no value.
    note: Option<String>,
}

pub fn table(plan: &Plan, tables: &[Table]) -> Result<Table> {
    let rows: Vec<Row> =
        plan.published.iter().map(|published| rows(plan, published, tables)).flatten_ok().try_collect()?;
    Frame::new(rows)
        .column("source", |row| row.source)
        .column("measure", |row| row.column)
        .column("of", |row| row.subject.clone())
        .column("published", |row| row.published)
        .column("ours", |row| row.ours)
        .column("difference", |row| row.ours.map(|ours| ours - row.published))
        .column("note", |row| row.note.clone())
        .finish("published", Some("Our values beside the published ones."))
}

fn rows<'a>(plan: &Plan, published: &'a Published, tables: &[Table]) -> Result<Vec<Row<'a>>> {
    let name = published.table.as_deref().unwrap_or("stability");
    let Some(Table { frame, .. }) = tables.iter().find(|table| table.name == name) else {
        let known = tables.iter().map(|table| table.name).join(", ");
        bail!(UnknownName, "[[published]] names the table `{name}`; choose one of {known}");
    };
    let column = |wanted: &str| match frame.column(wanted) {
        Ok(column) => Ok(column),
        Err(_) => {
            let known = || frame.columns().iter().map(|column| column.name().as_str());
            let (hint, known) = (did_you_mean(wanted, known()), known().join(", "));
            bail!(UnknownName, "[[published]] names the column `{wanted}`{hint}, but `{name}` has only {known}")
        }
    };
    let holds = |name: &str, value: &str| -> Result<BooleanChunked> {
        Ok(column(name)?.cast(&DataType::String)?.str()?.equal(value))
    };
    let measure = published.column.as_deref().unwrap_or(name);
    let ours = match column(measure) {
        Err(_) if may_be_added(plan, measure) => Column::full_null(measure.into(), frame.height(), &DataType::Float64),
        found => found?.cast(&DataType::Float64)?,
    };

    let row = |(key, &value): (&String, &f64)| {
        let (mut matches, mut subject) = (holds(published.by.as_deref().unwrap_or("sampler"), key)?, key.clone());
        for (name, value) in &published.conditions {
            matches = matches & holds(name, &plain(value))?;
            subject += &format!(" {name}={}", plain(value));
        }
        let found = ours.f64()?.filter(&matches)?;
        let (ours, note) = match found.len() {
            0 => (None, Some("the experiment has no such row".to_owned())),
            1 => (found.get(0), None),
            several => (None, Some(format!("{several} rows match; choose one with `where`"))),
        };
        Ok(Row { source: &published.source, column: measure, subject, published: value, ours, note })
    };
    published.values.iter().map(row).collect()
}
