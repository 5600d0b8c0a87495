//! The columns of a table that the screen shows, and the fewer that are printed.

use std::collections::HashMap;

use itertools::Itertools;
use polars::prelude::*;

use super::layout::{Heading, ROWS_SHOWN, Row, Sheet};
use super::notation::number;
use crate::report::names::{CONDITIONS, column_title};
use crate::report::study::Study;
use crate::report::tables::Table;
use crate::support::text::printable;

/// What is printed unless an experiment chooses. Other tables print all their figures.
const PRINTED: [(&str, &[&str]); 9] = [
    ("stability", &["sampler", "stability", "ci_low", "ci_high", "mean_size", "noise_floor", "missing_pairs"]),
    ("sizes", &["sampler", "mean_size", "min_size", "max_size", "coverage", "coverage_is", "failed"]),
    ("ranking", &["sampler", "failed", "best", "ratio", "common", "mean_rank", "friedman_p"]),
    ("correlations", &["sampler", "steps", "spearman", "p"]),
    ("edits", &["sampler", "steps", "similarity"]),
    ("factors", &["sampler", "value", "histories", "stability", "mean_size", "spearman"]),
    ("comparisons", &["b", "wins", "ties", "losses", "n", "p_holm"]),
    ("times", &["sampler", "failed", "median_seconds", "max_seconds", "peak_bytes"]),
    ("published", &["of", "published", "ours", "difference"]),
];

/// In print, these make headings between the rows, unless they are chosen as columns.
const SECTIONS: [&str; 10] =
    ["source", "set", "history", "product_line", "version", "measure", "a", "factor", "changed", "edit_class"];

/// These are left out where they are zero throughout.
pub(super) const FAILURES: [&str; 2] = ["failed", "missing_pairs"];

/// Turns the cells of one table into text.
struct View<'a> {
    study: &'a Study<'a>,
    table: &'a Table,
    titles: HashMap<&'a str, &'a str>,
}

impl<'a> View<'a> {
    fn new(study: &'a Study, table: &'a Table) -> Self {
        let titles = study.names.keys.iter().zip(&study.names.titles).map(|(key, title)| (&**key, &**title)).collect();
        Self { study, table, titles }
    }

    /// The columns that hold anything.
    fn columns(&self) -> impl Iterator<Item = &'a Column> + use<'a> {
        self.table.frame.columns().iter().filter(|column| column.null_count() < column.len())
    }

    fn text(&self, name: &str, value: &AnyValue) -> String {
        let plan = self.study.plan;
        match (name, value) {
            (_, AnyValue::Null) => String::new(),
            (_, &AnyValue::Float64(value)) if !self.is_setting(name) => number(plan, name, value),
            ("peak_bytes", &AnyValue::UInt64(bytes)) => number(plan, name, bytes as f64),
            ("a" | "b" | "sampler_key", AnyValue::String(key)) => {
                printable(self.titles.get(key).unwrap_or(key), usize::MAX)
            }
            ("measure", AnyValue::String(measure)) => printable(&column_title(plan, measure), usize::MAX),
            (_, other) => printable(plan.style.label(&other.str_value()), usize::MAX),
        }
    }

    fn texts(&self, column: &Column, rows: usize) -> Vec<String> {
        column.as_materialized_series().iter().take(rows).map(|value| self.text(column.name(), &value)).collect()
    }

    fn is_subject_setting(&self, name: &str) -> bool {
        self.study.plan.subjects.iter().any(|subject| subject.settings.contains_key(name))
    }

    fn is_setting(&self, name: &str) -> bool {
        // Settings stand before the key, and what was measured after it.
        let place = |name: &str| self.table.frame.get_column_index(name);
        place(name) < place("sampler_key") || self.is_subject_setting(name)
    }

    fn heading(&self, column: &Column) -> Heading {
        let name = column.name().to_string();
        Heading { title: column_title(self.study.plan, &name), name, is_number: column.dtype().is_primitive_numeric() }
    }

    fn sheet(&self, constant: &[&Column], header: Vec<Heading>, texts: &[Vec<String>]) -> Sheet {
        let constants = constant.iter().map(|column| format!("{}: {}", column.name(), self.texts(column, 1).concat()));
        let height = texts.first().map_or(0, Vec::len);
        Sheet {
            file: format!("{}.csv", self.table.name),
            caption: self.table.caption.unwrap_or_default().to_owned(),
            constants: { constants }.join(", "),
            header,
            rows: (0..height).map(|row| Row::of(texts.iter().map(|texts| texts[row].clone()))).collect(),
            omitted: self.table.frame.height() - height,
            ..Sheet::default()
        }
    }
}

fn is_constant(column: &Column) -> bool {
    column.as_materialized_series().iter().all_equal()
}

impl Sheet {
    /// The first rows of a table, with all columns that tell anything.
    pub fn on_screen(study: &Study, table: &Table) -> Self {
        let view = View::new(study, table);
        let is_context =
            |name: &str| CONDITIONS.contains(&name) || ["history", "product_line", "source"].contains(&name);
        let (constant, shown): (Vec<&Column>, Vec<_>) = view
            .columns()
            .filter(|column| column.name() != "sampler_key")
            .partition(|column| is_context(column.name()) && is_constant(column));
        let texts = shown.iter().map(|column| view.texts(column, ROWS_SHOWN)).collect_vec();
        view.sheet(&constant, shown.into_iter().map(|column| view.heading(column)).collect(), &texts)
    }

    /// All rows of a table, with the columns that its experiment chooses or that suit a paper.
    pub fn in_print(study: &Study, table: &Table) -> Self {
        let view = View::new(study, table);
        let is_section = |name: &str| SECTIONS.contains(&name) || view.is_subject_setting(name);
        let find = |name: &str| view.columns().find(|column| column.name() == name);
        let shown = match study.plan.style.columns.get(table.name) {
            Some(chosen) => chosen.iter().filter_map(|name| table.frame.column(name).ok()).collect_vec(),
            None => {
                let listed = PRINTED.iter().find(|(name, _)| *name == table.name);
                let is_figure = |name: &str| {
                    name == "sampler" || !(is_section(name) || view.is_setting(name) || name == "sampler_key")
                };
                let mut shown = match listed {
                    Some((_, names)) => names.iter().filter_map(|name| find(name)).collect_vec(),
                    None => view.columns().filter(|column| is_figure(column.name())).collect(),
                };
                let is_zero = |column: &Column| is_constant(column) && view.texts(column, 1) == ["0"];
                shown.retain(|column| !FAILURES.contains(&column.name().as_str()) || !is_zero(column));
                shown
            }
        };
        // A sampler's title has the settings that tell it from the others.
        let source = |column: &'_ Column| find("sampler_key").filter(|_| column.name() == "sampler");
        let texts = shown.iter().map(|column| view.texts(source(column).unwrap_or(column), usize::MAX)).collect_vec();
        let hidden = view.columns().filter(|column| !shown.iter().any(|it| it.name() == column.name()));
        let (constant, mut sections): (Vec<&Column>, Vec<_>) = hidden
            .filter(|column| is_section(column.name()) || CONDITIONS.contains(&column.name().as_str()))
            .partition(|column| is_constant(column));
        sections.retain(|column| is_section(column.name()));
        let mut sheet = view.sheet(&constant, shown.iter().map(|column| view.heading(column)).collect(), &texts);

        let part = |column: &&Column| {
            let prefix = if column.name() == "a" {
                "a: ".to_owned()
            } else if SECTIONS.contains(&column.name().as_str()) {
                String::new()
            } else {
                format!("{}=", column.name())
            };
            view.texts(column, usize::MAX)
                .into_iter()
                .map(|text| (!text.is_empty()).then(|| prefix.clone() + &text))
                .collect_vec()
        };
        let (parts, mut last) = (sections.iter().map(part).collect_vec(), String::new());
        for (at, row) in sheet.rows.iter_mut().enumerate() {
            let title = parts.iter().filter_map(|parts| parts[at].as_ref()).dedup().join(", ");
            row.section = (title != last).then(|| title.clone());
            last = title;
        }
        sheet
    }
}
