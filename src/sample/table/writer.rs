//! Writing tables: our CSV, and those of other tools.

use std::io::Write;

use itertools::Itertools;

use super::head::FEATURES_DOWN;
use crate::sample::{Format, Sample};
use crate::support::bits::Row;
use crate::support::error::{Result, bail};

/// Whether a spreadsheet would run a name as a formula, or the name looks like the guard against that.
fn needs_guard(name: &str) -> bool {
    let name = name.trim_start().trim_start_matches('\'');
    name.starts_with('=') || name.starts_with(['+', '-', '@']) && name.contains(['(', '|', '!'])
}

fn guarded(name: &str) -> String {
    if needs_guard(name) { format!("'{}", name.trim_start()) } else { name.to_owned() }
}

/// The name that a header cell stands for.
pub(in crate::sample) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|_| needs_guard(cell)).unwrap_or(cell)
}

pub(in crate::sample) fn write_csv(sample: &Sample, out: &mut dyn Write) -> Result<()> {
    let mut header = csv::Writer::from_writer(Vec::new());
    header.write_record(sample.features().iter().map(|name| guarded(name)))?;
    header.flush()?;
    out.write_all(header.get_ref())?;
    let mut cells = CellWriter::new(*b"01", b',');
    sample.rows().rows().try_for_each(|row| cells.write_line(row, sample.features().len(), b"\n", out))
}

/// Writes one of the semicolon-separated tables, which know no quoting.
pub(in crate::sample) fn write_foreign(sample: &Sample, format: Format, out: &mut dyn Write) -> Result<()> {
    let features = sample.features();
    let is_unfit = |name: &&String| name.contains([';', '\n', '\r']) || name.starts_with('"') || needs_guard(name);
    if let Some(name) = features.iter().find(is_unfit) {
        bail!(Unsupported, "the format `{format}` cannot hold the name {name:?}; choose `csv` or `json`");
    }
    if format == Format::Splcat {
        writeln!(out, "{FEATURES_DOWN};{};", (0..sample.size()).format(";"))?;
        let mut cells = CellWriter::new(*b"-X", b';');
        return features.iter().zip(sample.rows().transposed().rows()).try_for_each(|(name, row)| {
            write!(out, "{name};")?;
            cells.write_line(row, sample.size(), b";\n", out)
        });
    }
    let (labels, group) = if format == Format::Featjar { ("ID;Group", "0;") } else { ("Configuration", "") };
    writeln!(out, "{labels};{}", features.iter().format(";"))?;
    let mut cells = CellWriter::new(if format == Format::FeatureideOldCsv { *b"01" } else { *b"-+" }, b';');
    sample.rows().rows().enumerate().try_for_each(|(number, row)| {
        write!(out, "{number};{group}")?;
        cells.write_line(row, features.len(), b"\n", out)
    })
}

/// Cells need no quoting, and large samples have a billion, so this writes eight at a time.
pub(in crate::sample) struct CellWriter {
    by_byte: [[u8; 16]; 256],
    line: Vec<u8>,
}

impl CellWriter {
    /// `symbols` stand for deselected and selected.
    pub fn new(symbols: [u8; 2], separator: u8) -> Self {
        let cell = |byte: usize, at: usize| if at % 2 == 1 { separator } else { symbols[byte >> (at / 2) & 1] };
        Self { by_byte: std::array::from_fn(|byte| std::array::from_fn(|at| cell(byte, at))), line: Vec::new() }
    }

    pub fn write_line(&mut self, row: &Row, width: usize, ending: &[u8], out: &mut dyn Write) -> Result<()> {
        self.line.clear();
        for byte in row.iter().flat_map(|word| word.to_le_bytes()) {
            self.line.extend_from_slice(&self.by_byte[usize::from(byte)]);
        }
        self.line.truncate((2 * width).saturating_sub(1));
        self.line.extend_from_slice(ending);
        Ok(out.write_all(&self.line)?)
    }
}
