//! The sample file: a header of feature names, then a row of 0 and 1 per configuration.

use std::io::Write;
use std::sync::Arc;

use itertools::Itertools;

use super::Sample;
use crate::bits::{self, BitMatrix};
use crate::error::{Result, bail};

pub(super) fn parse(text: &str) -> Result<Sample> {
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(text.as_bytes());
    let features: Arc<[String]> = reader.headers()?.iter().map(str::to_owned).collect();
    if let Some(name) = features.iter().duplicates().next() {
        bail!(at 1, "two columns are named `{name}`; remove one of them");
    }
    let mut rows = BitMatrix::new(0, features.len());
    let mut record = csv::ByteRecord::new();
    while reader.read_byte_record(&mut record)? {
        let line = record.position().map_or(0, |position| position.line() as usize);
        if record.len() != features.len() {
            bail!(at line, "the row has {} cells, but the header has {}", record.len(), features.len());
        }
        let mut row = bits::empty(features.len());
        for (column, cell) in record.iter().enumerate() {
            let &[digit @ (b'0' | b'1')] = cell else {
                bail!(at line, "`{}` must be 0 or 1, not `{}`", features[column], String::from_utf8_lossy(cell));
            };
            row[column / 64] |= u64::from(digit - b'0') << (column % 64);
        }
        rows.push(&row);
    }
    if rows.height() == 0 {
        bail!("the sample has no configuration; expected a header of feature names and rows of 0 and 1");
    }
    Ok(Sample::new(features, rows))
}

pub(super) fn write(sample: &Sample, out: &mut dyn Write) -> Result<()> {
    let mut header = csv::Writer::from_writer(Vec::new());
    header.write_record(sample.features().iter())?;
    header.flush()?;
    out.write_all(header.get_ref())?;

    // Cells need no quoting, and large samples have a billion, so write eight at a time.
    let cells: [[u8; 16]; 256] = std::array::from_fn(|byte| {
        std::array::from_fn(|at| if at % 2 == 1 { b',' } else { b'0' + (byte >> (at / 2) & 1) as u8 })
    });
    let mut line = Vec::new();
    for row in sample.rows().rows() {
        line.clear();
        for byte in row.iter().flat_map(|word| word.to_le_bytes()) {
            line.extend_from_slice(&cells[usize::from(byte)]);
        }
        line.truncate((2 * sample.features().len()).saturating_sub(1));
        line.push(b'\n');
        out.write_all(&line)?;
    }
    Ok(())
}
