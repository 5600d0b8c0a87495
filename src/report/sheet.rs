//! Tables for readers: rounded, without idle columns, and in each markup with text kept as text.

use std::fmt::Write;

use itertools::Itertools;
use maud::{Markup, html};
use polars::prelude::*;

use super::Table;
use super::cells::CONDITIONS;
use crate::support::text::{aligned, printable};

/// The terminal and the page show so many rows of a table; the files have all.
const ROWS_SHOWN: usize = 200;

/// Columns that the terminal leaves to the files, to fit its width.
const DETAILS: [&str; 4] = ["steps", "distinct_repetitions", "ci_low", "ci_high"];

pub(super) struct Sheet {
    /// The file that has all rows.
    file: String,
    caption: String,
    /// The columns that are the same in all rows, as a sentence.
    constants: String,
    /// Each column's name, and whether it holds numbers.
    header: Vec<(String, bool)>,
    rows: Vec<Vec<String>>,
}

impl Sheet {
    pub fn new(table: &Table) -> Self {
        let height = table.frame.height();
        let texts = |column: &Column| {
            (0..height).map(|row| format(column.name(), &column.get(row).unwrap_or_default())).collect_vec()
        };
        let filled = table.frame.columns().iter().filter(|column| column.null_count() < height);
        let (constant, varying): (Vec<_>, Vec<_>) =
            filled.map(|column| (column, texts(column))).partition(|(column, texts)| {
                let name = column.name().as_str();
                (CONDITIONS.contains(&name) || ["history", "product_line", "source"].contains(&name))
                    && texts.iter().all_equal()
            });
        Self {
            file: format!("{}.csv", table.name),
            caption: table.caption.unwrap_or_default().to_owned(),
            constants: constant.iter().map(|(column, texts)| format!("{}: {}", column.name(), texts[0])).join(", "),
            header: varying
                .iter()
                .map(|(column, _)| (column.name().to_string(), column.dtype().is_primitive_numeric()))
                .collect(),
            rows: (0..height).map(|row| varying.iter().map(|(_, texts)| texts[row].clone()).collect()).collect(),
        }
    }

    /// A sheet of text that is no table of the report.
    pub fn of_text(file: &str, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> Self {
        let header = header.iter().map(|&name| (name.to_owned(), false)).collect();
        Self { file: file.to_owned(), caption: String::new(), constants: String::new(), header, rows: rows.collect() }
    }

    fn full_caption(&self) -> String {
        if self.constants.is_empty() { self.caption.clone() } else { format!("{} ({})", self.caption, self.constants) }
    }

    fn titles(&self) -> impl Iterator<Item = String> {
        self.header.iter().map(|(name, _)| match name.as_str() {
            "ci_low" => "CI low".to_owned(),
            "ci_high" => "CI high".to_owned(),
            "p_holm" => "p (Holm)".to_owned(),
            "peak_bytes" => "peak memory".to_owned(),
            _ => name.replace('_', " "),
        })
    }

    fn omission(&self) -> Option<String> {
        let more = self.rows.len().checked_sub(ROWS_SHOWN).filter(|&more| more > 0)?;
        Some(format!("{more} more rows are in {}", self.file))
    }

    pub fn terminal(&self) -> String {
        let is_shown = |&at: &usize| match self.header[at].0.as_str() {
            "missing_pairs" | "failed" => self.rows.iter().any(|row| row[at] != "0"),
            name => !DETAILS.contains(&name),
        };
        let shown = (0..self.header.len()).filter(is_shown).collect_vec();
        let rows = self.rows.iter().take(ROWS_SHOWN).map(|row| shown.iter().map(|&at| &row[at]));
        let table = aligned(shown.iter().map(|&at| &self.header[at].0), rows, |column| self.header[shown[column]].1);
        let constants = (!self.constants.is_empty()).then(|| self.constants.clone());
        constants.into_iter().chain([table]).chain(self.omission()).join("\n")
    }

    pub fn markdown(&self) -> String {
        let line = |cells: &mut dyn Iterator<Item = String>| format!("| {} |\n", cells.join(" | "));
        let mut text = format!("{}\n\n", markdown(&self.full_caption()));
        text += &line(&mut self.titles().map(|title| markdown(&title)));
        text += &line(&mut self.header.iter().map(|&(_, is_number)| if is_number { "---:" } else { "---" }.to_owned()));
        text.extend(self.rows.iter().map(|row| line(&mut row.iter().map(|cell| markdown(cell)))));
        text
    }

    /// A bare `tabular`, so that the paper decides on float, size and caption.
    pub fn latex(&self) -> String {
        let cell =
            |(text, &(_, is_number)): (&String, &(String, bool))| match text.split_once('e').filter(|_| is_number) {
                Some((digits, power)) => format!("${digits} \\cdot 10^{{{power}}}$"),
                None if is_number && text.starts_with('-') => format!("${text}$"),
                None => latex(text),
            };
        let alignment: String = self.header.iter().map(|&(_, is_number)| if is_number { 'r' } else { 'l' }).collect();
        let mut text = format!("% Needs \\usepackage{{booktabs}}.\n% \\caption{{{}}}\n", latex(&self.full_caption()));
        let titles = self.titles().map(|title| latex(&title)).join(" & ");
        _ = write!(text, "\\begin{{tabular}}{{{alignment}}}\n\\toprule\n{titles} \\\\\n\\midrule\n");
        text.extend(self.rows.iter().map(|row| row.iter().zip(&self.header).map(cell).join(" & ") + " \\\\\n"));
        text + "\\bottomrule\n\\end{tabular}\n"
    }

    pub fn html(&self) -> Markup {
        html! {
            @if !self.caption.is_empty() { p.caption { (self.full_caption()) } }
            .scroll tabindex="0" {
                table {
                    thead { tr { @for (title, (_, is_number)) in self.titles().zip(&self.header) { th.number[*is_number] { (title) } } } }
                    tbody {
                        @for row in self.rows.iter().take(ROWS_SHOWN) {
                            tr { @for (cell, (_, is_number)) in row.iter().zip(&self.header) { td.number[*is_number] { (printable(cell, 300)) } } }
                        }
                    }
                }
            }
            @if let Some(omission) = self.omission() { p.caption { (omission) "." } }
        }
    }
}

fn format(column: &str, value: &AnyValue) -> String {
    match (column, value) {
        (_, AnyValue::Null) => String::new(),
        ("peak_bytes", &AnyValue::UInt64(bytes)) => indicatif::HumanBytes(bytes).to_string(),
        ("mean_size", AnyValue::Float64(size)) => format!("{size:.1}"),
        ("published", AnyValue::Float64(value)) => value.to_string(),
        ("p" | "p_holm", &AnyValue::Float64(p)) if p < 1e-300 => "< 1e-300".to_owned(),
        (_, &AnyValue::Float64(small))
            if small > 0.0 && small < 1e-3 && (["p", "p_holm"].contains(&column) || column.ends_with("seconds")) =>
        {
            format!("{small:.1e}")
        }
        (_, AnyValue::Float64(value)) => format!("{value:.4}"),
        (_, other) => printable(&other.str_value(), usize::MAX),
    }
}

fn markdown(text: &str) -> String {
    text.chars().flat_map(|c| "\\`*_[]<>|&~$#".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn latex(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar{}",
            // At the start of a row, these would be read as part of the line break before.
            '[' | '*' => escaped.extend(['{', c, '}']),
            // Doubled, these would form ligatures.
            '-' | '`' | '\'' if escaped.ends_with([c, '!', '?']) => escaped.extend(['{', '}', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
