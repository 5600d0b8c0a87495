//! A file of records that one process appends to.
//!
//! A record is a marker, a checksum of the rest, the key, a stamp, the value's length and the
//! value; numbers are little-endian. After damage, reading goes on at the next marker.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::Key;

const MARKER: [u8; 4] = *b"\xf5SLr";
/// Where the part that the checksum covers begins.
const CHECKED_FROM: usize = MARKER.len() + 8;
const HEADER: usize = CHECKED_FROM + 16 + 8 + 8;

/// A sound record.
pub(super) struct Record<'a> {
    pub key: Key,
    /// Of two records with one key, that with the higher stamp counts.
    pub stamp: u64,
    pub value: &'a [u8],
}

impl Record<'_> {
    pub fn to_bytes(&self) -> Vec<u8> {
        let (key, stamp, length) =
            (self.key.0.to_le_bytes(), self.stamp.to_le_bytes(), (self.value.len() as u64).to_le_bytes());
        let mut bytes = [&MARKER[..], &[0; 8], &key, &stamp, &length, self.value].concat();
        let checksum = xxh3_64(&bytes[CHECKED_FROM..]);
        bytes[MARKER.len()..CHECKED_FROM].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }
}

/// Reads the record that `source` is at, if that is sound and within `available` bytes.
pub(super) fn read<'a>(
    source: &mut impl Read,
    available: u64,
    buffer: &'a mut Vec<u8>,
) -> io::Result<Option<Record<'a>>> {
    let Some(room) = available.checked_sub(HEADER as u64) else { return Ok(None) };
    let mut header = [0; HEADER];
    source.read_exact(&mut header)?;
    let word = |at: usize| u64::from_le_bytes(std::array::from_fn(|byte| header[at + byte]));
    let [checksum, key_low, key_high, stamp, length] = std::array::from_fn(|field| word(MARKER.len() + 8 * field));
    if !header.starts_with(&MARKER) || length > room {
        return Ok(None);
    }
    buffer.clear();
    buffer.extend(header);
    source.take(length).read_to_end(buffer)?;
    let key = Key(u128::from(key_high) << 64 | u128::from(key_low));
    Ok((xxh3_64(&buffer[CHECKED_FROM..]) == checksum).then_some(Record { key, stamp, value: &buffer[HEADER..] }))
}

/// Calls `visit` with each sound record and its offset, and returns the number of damaged
/// stretches. A torn end is no damage: its job never finished.
pub(super) fn scan(path: &Path, mut visit: impl FnMut(Record, u64)) -> io::Result<usize> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    let mut source = BufReader::with_capacity(1 << 18, file);
    let (mut offset, mut damaged, mut is_lost, mut buffer) = (0, 0, false, Vec::new());
    while offset < size {
        if let Some(record) = read(&mut source, size - offset, &mut buffer)? {
            damaged += usize::from(std::mem::take(&mut is_lost));
            let length = HEADER + record.value.len();
            visit(record, offset);
            offset += length as u64;
        } else {
            is_lost = true;
            source.seek(SeekFrom::Start(offset + 1))?;
            offset = next_marker(&mut source)?.unwrap_or(size);
        }
    }
    Ok(damaged)
}

/// Moves to the next marker, and returns its offset.
fn next_marker(source: &mut BufReader<File>) -> io::Result<Option<u64>> {
    while source.skip_until(MARKER[0])? > 0 {
        // Where the buffer ends inside a marker, the checksum decides.
        if source.fill_buf()?.iter().zip(&MARKER[1..]).all(|(found, wanted)| found == wanted) {
            if source.buffer().is_empty() {
                break;
            }
            source.seek_relative(-1)?;
            return source.stream_position().map(Some);
        }
    }
    Ok(None)
}
