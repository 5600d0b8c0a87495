//! Reading tables: our CSV as people and spreadsheets save it, and those of other tools.

mod cells;
mod head;
pub(super) mod writer;

use cells::{Cells, plain_row};
use csv::ByteRecord;
use head::{FEATURES_DOWN, Head};
use writer::unguarded;

use super::complete::ensure_distinct;
use super::partial::Place;
use super::{Format, PartialSample};
use crate::model::Model;
use crate::support::error::{Locate, Result, bail};
use crate::support::files::table::{SEPARATORS, is_blank, text_of};

/// Parses a table. Without a `format`, it also finds out which one it is.
pub(super) fn parse(text: &str, format: Option<Format>, model: Option<&Model>) -> Result<(PartialSample, Format)> {
    let heads = SEPARATORS.iter().map(|&separator| Head::find(text, separator));
    let Some(head) = heads.flatten().max_by_key(Head::plausibility) else {
        bail!("the file is empty; expected a header of feature names and rows of 0 and 1");
    };
    let labels = head.label_columns(format, model);
    let named = head.names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1).max(labels);
    let found = format.unwrap_or_else(|| head.format(labels));
    let has_signs = matches!(found, Format::FeatureideCsv | Format::Featjar);
    let has_cell =
        |sought: &[u8]| head.first_rows.iter().flat_map(|(_, row)| row).any(|cell| cell.trim_ascii() == sought);
    if has_signs && format.is_none() && labels == 0 && has_cell(b"0") && !has_cell(b"+") {
        bail!(at head.line, "the cells mix `0` and `-`, and either could mean undecided; write 0 for deselected, and leave undecided cells empty");
    }
    let features_down = labels > 0 && head.names[labels - 1].eq_ignore_ascii_case(FEATURES_DOWN);

    if let Some(nameless) = (labels..named).find(|&column| head.names[column].is_empty()) {
        bail!(at head.line, "column {} has no name; name it after its feature, or remove it", nameless + 1);
    }
    let model = model.filter(|_| !features_down);
    let columns: Vec<usize> = (labels..named).filter(|&column| !head.holds_remarks(column, model)).collect();
    let names: Vec<String> = columns.iter().map(|&column| unguarded(&head.names[column]).to_owned()).collect();
    if names.len() > 2 && names.iter().all(|name| name == "0" || name == "1") {
        bail!(at head.line, "the header is missing; the first row must name the features");
    }
    ensure_distinct(&names).at_line(head.line)?;

    let mut table = PartialSample::new(names.into());
    let cells = Cells::new(has_signs, found == Format::Splcat);
    let mut row_names = Vec::new();
    let naming = if features_down { Some(labels - 1) } else { head.naming_column(labels) };
    let Head { mut records, first_rows, separator, .. } = head;
    let mut add = |table: &mut PartialSample, line: usize, record: &ByteRecord| {
        if record.len() < named || record.iter().skip(named).any(|cell| !is_blank(cell)) {
            bail!(at line, "the row has {} cells, but the header has {named}", record.len());
        }
        row_names.extend(naming.map(|column| text_of(&record[column])));
        let row = cells.row(record, &columns, table.features()).at_line(line)?;
        table.push(&row, Place::Line(line))
    };
    first_rows.iter().try_for_each(|(line, record)| add(&mut table, *line, record))?;
    if found == Format::Csv && columns.len() == named {
        records.take_raw(|text, line| {
            plain_row(text, separator, named)
                .map_or(Ok(false), |row| table.push(&row, Place::Line(line)).map(|()| true))
        })?;
    }
    let mut record = ByteRecord::new();
    while let Some(line) = records.next_into(&mut record) {
        add(&mut table, line, &record)?;
    }

    if features_down {
        ensure_distinct(&row_names)?;
        table = table.transposed(row_names.into());
    } else if format.is_none() && found == Format::FeatureideOldCsv && table.size() > 0 && table.selects_nothing() {
        bail!(
            "all cells are 0, which FeatureIDE up to 3.8 writes for deselected and later ones for undecided; \
             choose the format `featureide-old-csv` or `featureide-csv`"
        );
    } else {
        table.labels = row_names;
    }
    Ok((table, found))
}
