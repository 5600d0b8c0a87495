//! Small tables of text, as people and spreadsheets save them.

use crate::support::error::{Result, bail};
use crate::support::files::table::{ROWS_SEARCHED, Records, SEPARATORS, TextRow};
use crate::support::files::without_bom;
use crate::support::text::excerpt;

/// The header, which is the first row with two cells or more and one of them `title`, and the rows below it.
pub(super) fn parse(text: &str, title: &str) -> Result<(TextRow, Vec<TextRow>)> {
    let text = without_bom(text);
    let is_header = |row: &TextRow| row.cells.len() > 1 && row.column(title).is_some();
    let header_width =
        |&separator: &u8| Records::new(text, separator).take(ROWS_SEARCHED).find(is_header).map(|row| row.cells.len());
    let mut rows = Records::new(text, SEPARATORS.into_iter().max_by_key(header_width).unwrap_or(b','));
    let Some(header) = rows.find(is_header) else {
        bail!(at 1, "expected a header with a column `{title}` and at least one more");
    };
    let rows: Vec<TextRow> = rows.filter(|row| row.cells != header.cells).collect();
    if let Some(row) = rows.iter().find(|row| row.cells.len() > header.cells.len()) {
        bail!(at row.line, "`{}` stands in a column without a name", excerpt(row.cell(row.cells.len() - 1)));
    }
    Ok((header, rows))
}
