//! Building a dataframe from rows of any type, a column at a time.

use itertools::Itertools;
use polars::prelude::*;
use serde_json::Value;

use super::Table;
use crate::experiment::{Plan, SettingValues, plain};
use crate::report::cells::Cell;
use crate::report::names::CONDITIONS;
use crate::report::quantity::Quantity;
use crate::report::study::Study;
use crate::support::error::{Error, Result};

pub struct Frame<Row> {
    rows: Vec<Row>,
    columns: Vec<Column>,
    /// The positions of the columns that users named.
    settings: Vec<usize>,
}

impl<Row> Frame<Row> {
    pub fn new(rows: impl IntoIterator<Item = Row>) -> Self {
        Self { rows: rows.into_iter().collect(), columns: Vec::new(), settings: Vec::new() }
    }

    pub fn column<Entry>(mut self, name: &str, cell: impl Fn(&Row) -> Entry) -> Self
    where
        Series: NamedFrom<Vec<Entry>, [Entry]>,
    {
        self.columns.push(Column::new(name.into(), self.rows.iter().map(cell).collect_vec()));
        self
    }

    /// A column of whole numbers.
    pub fn count<Entry: Into<Option<usize>>>(self, name: &str, cell: impl Fn(&Row) -> Entry) -> Self {
        self.column(name, |row| cell(row).into().map(|count| count as u64))
    }

    /// The columns that say which subject a row belongs to.
    pub fn subject(self, plan: &Plan, at: impl Fn(&Row) -> usize) -> Self {
        let settings = plan.subjects.iter().map(|subject| subject.settings.clone()).collect_vec();
        self.column("history", |row| plan.subjects[at(row)].name.as_str()).settings(&settings, &at)
    }

    /// The columns that say which treatment a row belongs to.
    pub fn treatment(self, study: &Study, at: impl Fn(&Row) -> usize) -> Self {
        self.column("sampler", |row| study.plan.treatments[at(row)].label.as_str())
            .settings(&study.names.settings, &at)
            .column("sampler_key", |row| study.names.keys[at(row)].as_str())
    }

    /// A column for each quantity that the experiment has added.
    pub fn added(self, study: &Study, value: impl Fn(&Quantity, &Row) -> Option<f64>) -> Self {
        study.added().fold(self, |frame, quantity| frame.column(&quantity.name, |row| value(quantity, row)))
    }

    /// One column for each key of any of `all`, with the type that its values share.
    pub fn settings(mut self, all: &[SettingValues], at: &impl Fn(&Row) -> usize) -> Self {
        let keys = all.iter().flat_map(|settings| settings.keys()).unique();
        for key in
            keys.sorted_by_key(|key| (CONDITIONS.iter().position(|first| first == key).unwrap_or(usize::MAX), *key))
        {
            let values = all.iter().map(|settings| settings.get(key)).collect_vec();
            let all_are = |kind: fn(&Value) -> bool| values.iter().flatten().all(|value| kind(value));
            self.settings.push(self.columns.len());
            self = if all_are(Value::is_i64) {
                self.column(key, |row| values[at(row)].and_then(Value::as_i64))
            } else if all_are(Value::is_number) {
                self.column(key, |row| values[at(row)].and_then(Value::as_f64))
            } else if all_are(Value::is_boolean) {
                self.column(key, |row| values[at(row)].and_then(Value::as_bool))
            } else {
                let texts = values.iter().map(|value| value.map(plain)).collect_vec();
                self.column(key, |row| texts[at(row)].as_deref())
            };
        }
        self
    }

    pub fn finish(mut self, name: &'static str, caption: Option<&'static str>) -> Result<Table> {
        // A setting must not take the name of something measured. These two are so in all tables.
        for at in self.settings {
            let is_taken = |columns: &[Column]| {
                let name = columns[at].name();
                ["size", "seed"].contains(&name.as_str())
                    || columns.iter().filter(|other| other.name() == name).count() > 1
            };
            while is_taken(&self.columns) {
                let name = format!("requested_{}", self.columns[at].name());
                self.columns[at].rename(name.into());
            }
        }
        Ok(Table { name, caption, frame: DataFrame::new(self.rows.len(), self.columns)? })
    }
}

/// Rows that start with the subject and treatment of their cell.
pub fn of_cells<'a, T>(study: &Study, rows: impl IntoIterator<Item = (&'a Cell<'a>, T)>) -> Frame<(&'a Cell<'a>, T)> {
    Frame::<(&Cell, T)>::new(rows)
        .subject(study.plan, |(cell, _)| cell.subject_at)
        .treatment(study, |(cell, _)| cell.treatment_at)
}

impl From<PolarsError> for Error {
    fn from(error: PolarsError) -> Self {
        Self::new(error)
    }
}
