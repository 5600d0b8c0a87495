//! Small tables of text, as people and spreadsheets save them.

use crate::error::{Result, bail, excerpt};
use crate::files::{line_at, without_bom};

/// On a tie, the last one wins.
const SEPARATORS: [u8; 4] = *b"|\t;,";

/// So many rows tell the separator.
const ROWS_EXAMINED: usize = 32;

/// The trimmed cells of a row that is not empty, without the empty ones at its end.
pub(super) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The column that has `title` in this row, whatever its letter case.
    pub fn column(&self, title: &str) -> Option<usize> {
        self.cells.iter().position(|cell| cell.eq_ignore_ascii_case(title))
    }
}

/// The header, which is the first row with two cells or more and one of them `title`, and the rows below it.
pub(super) fn parse(text: &str, title: &str) -> Result<(Row, Vec<Row>)> {
    let text = without_bom(text);
    let is_header = |row: &Row| row.cells.len() > 1 && row.column(title).is_some();
    let header_width =
        |&separator: &u8| rows(text, separator).take(ROWS_EXAMINED).find(is_header).map(|row| row.cells.len());
    let mut rows = rows(text, SEPARATORS.into_iter().max_by_key(header_width).unwrap_or(b','));
    let Some(header) = rows.find(is_header) else {
        bail!(at 1, "expected a header with a column `{title}` and at least one more");
    };
    let rows: Vec<Row> = rows.filter(|row| row.cells != header.cells).collect();
    if let Some(row) = rows.iter().find(|row| row.cells.len() > header.cells.len()) {
        bail!(at row.line, "`{}` stands in a column without a name", excerpt(row.cell(row.cells.len() - 1)));
    }
    Ok((header, rows))
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = Row> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut offset, mut line) = (0, 1);
    // Reading text from memory, in rows of any length, cannot fail.
    reader.into_records().flatten().filter_map(move |record| {
        // The reader's own count misses empty lines and lags behind CRLF.
        let start = text.len() - text.get(record.position()?.byte() as usize..)?.trim_start_matches(['\r', '\n']).len();
        line += line_at(&text[offset..], start - offset) - 1;
        offset = start;
        let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().to_owned()).collect();
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Row { line, cells })
    })
}
