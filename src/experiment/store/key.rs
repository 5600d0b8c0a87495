//! Names for content.

use std::fmt;
use std::path::Path;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::support::error::{Error, ErrorKind, Locate, Result};
use crate::support::files;
use crate::support::msgpack::encode;

/// The XXH3-128 hash of some content. It prints as `xxh128sum` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub(crate) u128);

impl Key {
    pub(crate) fn of(value: &impl Serialize) -> Self {
        Self(xxh3_128(&encode(value)))
    }

    /// The key of a file's bytes, or of the names and bytes of all files below a folder.
    pub(crate) fn of_path(path: &Path) -> Result<Self> {
        if !path.is_dir() {
            let mut hasher = Xxh3::new();
            files::open(path).and_then(|mut file| std::io::copy(&mut file, &mut hasher)).in_file(path)?;
            return Ok(Self(hasher.digest128()));
        }
        let mut found = Vec::new();
        for entry in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            let entry = entry.map_err(|error| Error::of(ErrorKind::Io, error))?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(path).unwrap_or(entry.path());
                found.push((name.display().to_string(), Self::of_path(entry.path())?));
            }
        }
        Ok(Self::of(&found))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() { serializer.collect_str(self) } else { self.0.serialize(serializer) }
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserializer.is_human_readable() {
            true => u128::from_str_radix(&String::deserialize(deserializer)?, 16).map_err(D::Error::custom),
            false => u128::deserialize(deserializer),
        }
        .map(Self)
    }
}
