//! What all readers and writers of CSV share.

use std::borrow::Cow;

use csv::ByteRecord;

use super::line_at;
use crate::support::error::Result;

/// What people and spreadsheets put between cells, the likeliest last.
pub(crate) const SEPARATORS: [u8; 4] = *b"|\t;,";

/// The header of a table is sought among so many rows.
pub(crate) const ROWS_SEARCHED: usize = 32;

/// The rows of a table that are not empty. As an iterator, it gives them as text.
pub(crate) struct Records<'a> {
    text: &'a str,
    separator: u8,
    reader: csv::Reader<&'a [u8]>,
    /// An offset, and its line.
    known: (usize, usize),
}

/// The trimmed cells of a row, without the empty ones at its end.
pub(crate) struct TextRow {
    pub line: usize,
    pub cells: Vec<String>,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
        Self { text, separator, reader, known: (0, 1) }
    }

    /// Offers `take` the raw text of each further row and its line, until it declines one.
    pub fn take_raw(&mut self, mut take: impl FnMut(&[u8], usize) -> Result<bool>) -> Result<()> {
        let (offset, line) = self.known;
        let mut rest = self.text[self.reader.position().byte() as usize..].trim_start_matches(['\r', '\n']);
        let mut line = line + line_at(&self.text[offset..], self.text.len() - rest.len() - offset) - 1;
        while let Some((row, after)) = rest.split_once('\n')
            && take(row.trim_ascii_end().as_bytes(), line)?
        {
            (rest, line) = (after, line + 1);
        }
        *self = Self { known: (0, line), ..Self::new(rest, self.separator) };
        Ok(())
    }

    /// Reads a row, and returns its line.
    pub fn next_into(&mut self, record: &mut ByteRecord) -> Option<usize> {
        // Reading bytes from memory, in rows of any length, cannot fail.
        while self.reader.read_byte_record(record).ok()? {
            if !record.iter().all(is_blank) {
                // The reader's own count misses empty lines and lags behind CRLF.
                let start = record.position()?.byte() as usize;
                let start = self.text.len() - self.text.get(start..)?.trim_start_matches(['\r', '\n']).len();
                let (offset, line) = self.known;
                self.known = (start, line + line_at(&self.text[offset..], start - offset) - 1);
                return Some(self.known.1);
            }
        }
        None
    }
}

impl Iterator for Records<'_> {
    type Item = TextRow;

    fn next(&mut self) -> Option<TextRow> {
        let mut record = ByteRecord::new();
        loop {
            let line = self.next_into(&mut record)?;
            let mut cells: Vec<String> = record.iter().map(text_of).collect();
            if let Some(last) = cells.iter().rposition(|cell| !cell.is_empty()) {
                cells.truncate(last + 1);
                return Some(TextRow { line, cells });
            }
        }
    }
}

impl TextRow {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// The column that has `title` in this row, whatever its letter case.
    pub fn column(&self, title: &str) -> Option<usize> {
        self.cells.iter().position(|cell| cell.eq_ignore_ascii_case(title))
    }
}

pub(crate) fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}

pub(crate) fn text_of(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).trim().to_owned()
}

/// A cell with a quote before any text that a spreadsheet would run as a formula.
pub(crate) fn defused(text: &str) -> Cow<'_, str> {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}").into() } else { text.into() }
}
