//! Reading tables: our CSV as people and spreadsheets save it, and those of other tools.

use csv::ByteRecord;

use super::partial::{Place, Row};
use super::table_writer::unguarded;
use super::{Format, PartialSample, ensure_distinct};
use crate::error::{Locate, Result, bail};
use crate::files::table::{ROWS_SEARCHED, Records, SEPARATORS, is_blank, text_of};
use crate::model::Model;
use crate::text::excerpt;

/// So many rows of values tell the dialect.
const ROWS_EXAMINED: usize = 3;

/// With the words that spreadsheets use in some other languages.
const SELECTED: [&str; 9] = ["1", "+", "x", "true", "yes", "y", "on", "wahr", "vrai"];
const DESELECTED: [&str; 8] = ["0", "-", "false", "no", "n", "off", "falsch", "faux"];
const UNDECIDED: [&str; 3] = ["", "?", "*"];

/// SPLCAT's corner cell, if its rows are features.
pub(super) const FEATURES_DOWN: &str = "Feature\\Product";

/// What tools call the leading columns that number the rows.
const LABELS: [&str; 5] = ["Configuration", "ID", "Group", "Product\\Feature", FEATURES_DOWN];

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
    let Head { mut records, first_rows, .. } = head;
    let mut add = |line: usize, record: &ByteRecord| {
        if record.len() < named || record.iter().skip(named).any(|cell| !is_blank(cell)) {
            bail!(at line, "the row has {} cells, but the header has {named}", record.len());
        } else if features_down {
            row_names.push(text_of(&record[labels - 1]));
        }
        let row = cells.row(record, &columns, table.features()).at_line(line)?;
        table.push(&row, Place::Line(line))
    };
    first_rows.iter().try_for_each(|(line, record)| add(*line, record))?;
    let mut record = ByteRecord::new();
    while let Some(line) = records.next_into(&mut record) {
        add(line, &record)?;
    }

    if features_down {
        ensure_distinct(&row_names)?;
        table = table.transposed(row_names.into());
    } else if format.is_none() && found == Format::FeatureideOldCsv && table.size() > 0 && table.selects_nothing() {
        bail!(
            "all cells are 0, which FeatureIDE up to 3.8 writes for deselected and later ones for undecided; \
             choose the format `featureide-old-csv` or `featureide-csv`"
        );
    }
    Ok((table, found))
}

/// The start of a table, as one separator splits it.
struct Head<'a> {
    separator: u8,
    names: Vec<String>,
    line: usize,
    /// The cells in the first row of values, or 0 if there is none.
    values: usize,
    first_rows: Vec<(usize, ByteRecord)>,
    records: Records<'a>,
}

impl<'a> Head<'a> {
    /// The header is the fullest row above the first row of values. Titles and comments precede it.
    fn find(text: &'a str, separator: u8) -> Option<Self> {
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
    fn plausibility(&self) -> (usize, usize) {
        (self.values, if self.values == 0 { self.names.len() } else { 0 })
    }

    fn column(&self, column: usize) -> impl Iterator<Item = &[u8]> {
        self.first_rows.iter().filter_map(move |(_, record)| record.get(column))
    }

    /// Whether a column has text rather than values. Only a model shows that it is no damaged feature.
    fn holds_remarks(&self, column: usize, model: Option<&Model>) -> bool {
        let is_text = |cell: &[u8]| meaning(cell).is_none() && cell.iter().any(|byte| !byte.is_ascii_digit());
        self.column(column).any(is_text)
            && self.column(column).all(|cell| is_text(cell) || is_blank(cell))
            && model.is_some_and(|model| model.find_ignoring_case(&self.names[column]).is_none())
    }

    /// How many leading columns are no features.
    fn label_columns(&self, format: Option<Format>, model: Option<&Model>) -> usize {
        let has_signs = self.has_signs(0);
        let is_label = |&(column, name): &(usize, &String)| {
            if !LABELS.iter().any(|label| name.eq_ignore_ascii_case(label)) {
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

    fn format(&self, labels: usize) -> Format {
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

fn is_sign(cell: &[u8]) -> bool {
    matches!(cell.trim_ascii(), b"+" | b"-")
}

/// Whether a cell selects its feature, if it decides it, if it is a value at all.
fn meaning(cell: &[u8]) -> Option<Option<bool>> {
    let cell = str::from_utf8(cell).ok()?.trim();
    let is_among = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    let as_number = || cell.parse::<f64>().ok().filter(|&number| number == 0.0 || number == 1.0).map(|n| Some(n > 0.0));
    let meanings = [(&SELECTED[..], Some(true)), (&DESELECTED, Some(false)), (&UNDECIDED, None)];
    meanings.into_iter().find(|(words, _)| is_among(words)).map(|(_, meaning)| meaning).or_else(as_number)
}

/// What the cells of one dialect mean, as [`SELECTS`], [`DECIDES`] and [`IS_VALUE`].
struct Cells {
    has_signs: bool,
    has_crosses: bool,
    /// For the cells of one byte, which are nearly all.
    by_byte: [u8; 256],
}

const SELECTS: u8 = 1;
const DECIDES: u8 = 2;
const IS_VALUE: u8 = 4;

impl Cells {
    fn new(has_signs: bool, has_crosses: bool) -> Self {
        let cells = Self { has_signs, has_crosses, by_byte: [0; 256] };
        Self { by_byte: std::array::from_fn(|byte| cells.code(&[byte as u8])), ..cells }
    }

    /// Beside signs, 0 is undecided. So signs and digits must not mix.
    fn code(&self, cell: &[u8]) -> u8 {
        match meaning(cell) {
            None => 0,
            Some(None) => IS_VALUE,
            Some(_) if self.has_signs && cell.trim_ascii() == b"0" => IS_VALUE,
            Some(_) if self.has_signs != is_sign(cell) && !self.has_crosses => 0,
            Some(Some(selected)) => IS_VALUE | DECIDES | (u8::from(selected) * SELECTS),
        }
    }

    fn row(&self, record: &ByteRecord, columns: &[usize], names: &[String]) -> Result<Row> {
        let mut row = Row::undecided(names.len());
        for (column, cell) in columns.iter().map(|&column| &record[column]).enumerate() {
            let code = if let &[byte] = cell { self.by_byte[usize::from(byte)] } else { self.code(cell) };
            if code & IS_VALUE == 0 {
                let values = match (self.has_signs, self.has_crosses) {
                    (true, _) => "+, - or 0",
                    (_, true) => "X or -",
                    _ => "0 or 1",
                };
                let [name, cell] = [names[column].clone(), text_of(cell)].map(|text| excerpt(&text));
                bail!("`{name}` must be {values}, not `{cell}`");
            }
            row.selected[column / 64] |= u64::from(code & SELECTS != 0) << (column % 64);
            row.decided[column / 64] |= u64::from(code & DECIDES != 0) << (column % 64);
        }
        Ok(row)
    }
}
