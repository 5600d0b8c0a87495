//! A scratch file for content that is read once and needed later.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::support::error::Result;

/// Identifies content.
pub type Digest = u128;

/// Holds each distinct content once, outside memory. Archives can only be read front to back,
/// while a history is needed in the order of its names.
#[derive(Debug)]
pub(crate) struct Spool {
    file: Mutex<File>,
    places: FxHashMap<Digest, (u64, usize)>,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self { file: Mutex::new(tempfile::tempfile()?), places: FxHashMap::default() })
    }

    pub fn put(&mut self, content: &[u8]) -> Result<Digest> {
        let digest = xxhash_rust::xxh3::xxh3_128(content);
        if !self.places.contains_key(&digest) {
            let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(content)?;
            self.places.insert(digest, (offset, content.len()));
        }
        Ok(digest)
    }

    /// The content for which [`put`](Self::put) returned `digest`.
    pub fn get(&self, digest: Digest) -> Result<Vec<u8>> {
        let (offset, length) = self.places[&digest];
        let mut content = vec![0; length];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut content)?;
        Ok(content)
    }
}
