//! What the cells of a table mean.

use csv::ByteRecord;

use crate::sample::partial::PartialRow;
use crate::support::bits::vectorized;
use crate::support::error::{Result, bail};
use crate::support::files::table::text_of;
use crate::support::text::excerpt;

/// With the words that spreadsheets use in some other languages.
const SELECTED: [&str; 9] = ["1", "+", "x", "true", "yes", "y", "on", "wahr", "vrai"];
const DESELECTED: [&str; 8] = ["0", "-", "false", "no", "n", "off", "falsch", "faux"];
const UNDECIDED: [&str; 3] = ["", "?", "*"];

/// A row of `width` cells that are just 0 or 1. Large samples have a billion of those, and no others.
pub(super) fn plain_row(text: &[u8], separator: u8, width: usize) -> Option<PartialRow> {
    let (cells, &[last @ (b'0' | b'1')]) = text.as_chunks::<2>() else { return None };
    if cells.len() + 1 != width {
        return None;
    }
    let (mut row, zero, mut strange) = (PartialRow::deselected(width), u16::from_le_bytes([b'0', separator]), 0);
    vectorized(
        #[inline(always)]
        || {
            for (word, cells) in row.selected.iter_mut().zip(cells.chunks(64)) {
                for (bit, &cell) in cells.iter().enumerate() {
                    let value = u16::from_le_bytes(cell) ^ zero;
                    strange |= value >> 1;
                    *word |= u64::from(value & 1) << bit;
                }
            }
        },
    );
    row.set(width - 1, last == b'1');
    (strange == 0).then_some(row)
}

pub(super) fn is_sign(cell: &[u8]) -> bool {
    matches!(cell.trim_ascii(), b"+" | b"-")
}

/// Whether a cell selects its feature, if it decides it, if it is a value at all.
pub(super) fn meaning(cell: &[u8]) -> Option<Option<bool>> {
    let cell = str::from_utf8(cell).ok()?.trim();
    let is_among = |words: &[&str]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    let as_number = || cell.parse::<f64>().ok().filter(|&number| number == 0.0 || number == 1.0).map(|n| Some(n > 0.0));
    let meanings = [(&SELECTED[..], Some(true)), (&DESELECTED, Some(false)), (&UNDECIDED, None)];
    meanings.into_iter().find(|(words, _)| is_among(words)).map(|(_, meaning)| meaning).or_else(as_number)
}

/// What the cells of one dialect mean, as [`SELECTS`], [`DECIDES`] and [`IS_VALUE`].
pub(super) struct Cells {
    has_signs: bool,
    has_crosses: bool,
    /// For the cells of one byte, which are nearly all.
    by_byte: [u8; 256],
}

const SELECTS: u8 = 1;
const DECIDES: u8 = 2;
const IS_VALUE: u8 = 4;

impl Cells {
    pub(super) fn new(has_signs: bool, has_crosses: bool) -> Self {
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

    pub(super) fn row(&self, record: &ByteRecord, columns: &[usize], names: &[String]) -> Result<PartialRow> {
        let mut row = PartialRow::undecided(names.len());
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
