//! Finding the header, the separator and the dialect of a table.

use csv::ByteRecord;

use super::cells::{is_sign, meaning};
use crate::model::Model;
use crate::sample::Format;
use crate::support::files::table::{ROWS_SEARCHED, Records, is_blank, text_of};

/// SPLCAT's corner cell, if its rows are features.
pub(super) const FEATURES_DOWN: &str = "Feature\\Product";

/// So many rows of values tell the dialect.
const ROWS_EXAMINED: usize = 3;

/// What tools call the leading columns that number the rows.
const LABELS: [&str; 5] = ["Configuration", "ID", "Group", "Product\\Feature", FEATURES_DOWN];

/// What people call a first column that names the rows.
const TITLES: [&str; 2] = ["Product", "Name"];

/// The start of a table, as one separator splits it.
pub(super) struct Head<'a> {
    pub(super) separator: u8,
    pub(super) names: Vec<String>,
    pub(super) line: usize,
    /// The cells in the first row of values, or 0 if there is none.
    values: usize,
    pub(super) first_rows: Vec<(usize, ByteRecord)>,
    pub(super) records: Records<'a>,
}

impl<'a> Head<'a> {
    /// The header is the fullest row above the first row of values. Titles and comments precede it.
    pub(super) fn find(text: &'a str, separator: u8) -> Option<Self> {
        let mut records = Records::new(text, separator);
        let mut rows: Vec<(usize, ByteRecord)> = Vec::new();
        let mut first_values = None;
        let mut record = ByteRecord::new();
        while rows.len() < first_values.map_or(ROWS_SEARCHED, |first| first + ROWS_EXAMINED)
            && let Some(line) = records.next_into(&mut record)
        {
            if first_values.is_none() && !rows.is_empty() && holds_values(&record) {
                first_values = Some(rows.len());
            }
            // A clone would keep the room that the longest row so far needed.
            rows.push((line, record.iter().collect()));
        }
        let above = first_values.unwrap_or(rows.len());
        let fullness = |&row: &usize| match rows[row].1.as_slice().starts_with(b"#") && row + 1 < above {
            true => 0,
            false => rows[row].1.iter().filter(|cell| !is_blank(cell)).count(),
        };
        let header = (0..above).rev().max_by_key(fullness)?;
        let (line, names) = (rows[header].0, rows[header].1.iter().map(text_of).collect());
        let values = first_values.map_or(0, |first| rows[first].1.len());
        Some(Self { separator, names, line, values, first_rows: rows.split_off(header + 1), records })
    }

    /// How well the separator fits. Rows of values tell best, since names may hold any separator.
    pub(super) fn plausibility(&self) -> (usize, usize) {
        (self.values, if self.values == 0 { self.names.len() } else { 0 })
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &[u8]> {
        self.first_rows.iter().filter_map(move |(_, record)| record.get(column))
    }

    /// Whether a column has text rather than values.
    fn holds_text(&self, column: usize) -> bool {
        let is_text = |cell: &[u8]| meaning(cell).is_none() && cell.iter().any(|byte| !byte.is_ascii_digit());
        self.column(column).any(is_text) && self.column(column).all(|cell| is_text(cell) || is_blank(cell))
    }

    /// Only a model shows that a column of text is no damaged feature.
    pub(super) fn holds_remarks(&self, column: usize, model: Option<&Model>) -> bool {
        self.holds_text(column) && model.is_some_and(|model| model.find_ignoring_case(&self.names[column]).is_none())
    }

    /// Which of the first `labels` columns names the rows.
    pub(super) fn naming_column(&self, labels: usize) -> Option<usize> {
        (0..labels).find(|&column| self.column(column).any(|cell| !is_blank(cell)))
    }

    /// How many leading columns are no features.
    pub(super) fn label_columns(&self, format: Option<Format>, model: Option<&Model>) -> usize {
        let has_signs = self.has_signs(0);
        let is_label = |&(column, name): &(usize, &String)| {
            if column == 0 && TITLES.iter().any(|title| name.eq_ignore_ascii_case(title)) {
                return self.holds_text(column) && model.is_none_or(|model| model.find_ignoring_case(name).is_none());
            } else if !LABELS.iter().any(|label| name.eq_ignore_ascii_case(label)) {
                return name.is_empty();
            }
            let follows_id = column > 0 && self.names[column - 1].eq_ignore_ascii_case("ID");
            let is_in_place = match name.eq_ignore_ascii_case("Group") {
                true => follows_id && has_signs,
                false => self.names[..column].iter().all(String::is_empty),
            };
            // A feature may have such a name too.
            let counts_rows = self.column(column).zip(0..).all(|(cell, row)| text_of(cell) == row.to_string());
            let is_foreign = match (format, model) {
                (Some(Format::Csv), _) => false,
                (Some(_), _) => true,
                (None, Some(model)) => model.find(name).is_none() || self.names[column + 1..].contains(name),
                (None, None) => self.separator == b';' && counts_rows,
            };
            is_in_place && (is_foreign || has_signs || self.column(column).any(|cell| meaning(cell).is_none()))
        };
        self.names.iter().enumerate().take_while(is_label).count()
    }

    fn has_signs(&self, labels: usize) -> bool {
        self.first_rows.iter().flat_map(|(_, record)| record.iter().skip(labels)).any(is_sign)
    }

    pub(super) fn format(&self, labels: usize) -> Format {
        let has_crosses =
            || self.first_rows.iter().flat_map(|(_, row)| row).any(|cell| cell.eq_ignore_ascii_case(b"x"));
        let label = labels.checked_sub(1).map_or("", |last| &self.names[last]).to_ascii_lowercase();
        match label.as_str() {
            _ if label.contains('\\') || self.has_signs(labels) && has_crosses() => Format::Splcat,
            "group" => Format::Featjar,
            _ if self.has_signs(labels) => Format::FeatureideCsv,
            "configuration" => Format::FeatureideOldCsv,
            _ => Format::Csv,
        }
    }
}

/// Whether a row has values, after up to two labels.
fn holds_values(record: &ByteRecord) -> bool {
    let labels = record.len().saturating_sub(1).min(2);
    let is_label = |cell: &[u8]| cell.trim_ascii().iter().all(u8::is_ascii_digit);
    record.iter().skip(labels).all(|cell| meaning(cell).is_some())
        && !record.iter().next().is_some_and(|corner| corner.eq_ignore_ascii_case(FEATURES_DOWN.as_bytes()))
        && record.iter().any(|cell| meaning(cell).flatten().is_some())
        && (labels < 2 || meaning(&record[1]).is_some() || is_label(&record[1]))
}
