//! Reading text within a size limit, and writing files so that a failure damages nothing.

mod draft;
mod inputs;
mod lines;
mod output_file;
mod output_folder;
pub(crate) mod search;
mod spool;
pub(crate) mod table;
mod tree;
mod xml;

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

pub(crate) use inputs::{allow_update, is_same_file, open, protect_inputs};
pub(crate) use lines::{Lines, content_lines, line_at, without_bom};
pub(crate) use output_file::{FileKind, OutputFile, Recognizer, buffered};
pub(crate) use output_folder::OutputFolder;
#[cfg(feature = "regression")]
pub(crate) use output_folder::ensure_inside;
pub(crate) use spool::{Digest, Spool};
#[cfg(feature = "experiments")]
pub(crate) use tree::Entry;
pub(crate) use tree::{is_tree, visit_files};
pub(crate) use xml::{Xml, escape_xml, text_in};

use crate::support::error::{Error, Locate, Result, bail};

/// The largest file that is read, packed or not. A sample of the largest public model is 1.4 GB.
pub(crate) const MAX_FILE_BYTES: u64 = 4 << 30;

/// The largest model, and the largest file that is read from a folder or archive.
pub(crate) const MAX_MODEL_BYTES: u64 = 1 << 30;

/// Reads a text file.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    read_text_within(path, MAX_FILE_BYTES)
}

/// Reads a text file of at most `limit` bytes.
pub(crate) fn read_text_within(path: &Path, limit: u64) -> Result<String> {
    let read = || {
        if path.is_dir() {
            bail!(BadRequest, "this is a folder; name a file");
        }
        let file = open(path)?;
        let size = file.metadata()?.len();
        into_text(read_bytes(file, size, limit)?)
    };
    read().in_file(path)
}

/// Reads all of a source that announces `size` bytes, if it has at most `limit`.
pub(crate) fn read_bytes(source: impl Read, size: u64, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if size <= limit {
        // An archive may announce more than it holds.
        bytes.reserve(size.min(1 << 26) as usize);
        source.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > limit {
        bail!(TooLarge, "the file is larger than the limit of {} GiB", limit >> 30);
    }
    Ok(bytes)
}

/// Decodes UTF-8, or the encoding that a byte-order mark names.
pub(crate) fn into_text(bytes: Vec<u8>) -> Result<String> {
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, true) => {
            let line = line_at(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
            bail!(at line, "this is not UTF-8 text; save the file as UTF-8")
        }
        // Where all lines end in a carriage return alone, a first comment would swallow the file.
        (text, ..) if !text.contains('\n') => Ok(text.replace('\r', "\n")),
        // Keeping the buffer halves the memory that a large sample needs.
        (Cow::Borrowed(text), ..) if text.len() == bytes.len() => String::from_utf8(bytes).map_err(Error::new),
        (text, ..) => Ok(text.into_owned()),
    }
}

/// Serde's names for types, and what the author of a TOML file calls them.
const TOML_TYPES: [(&str, &str); 6] = [
    ("map, expected a sequence", "one table, expected a list of them, each under a name in [[double brackets]]"),
    ("expected a sequence", "expected a list in [brackets]"),
    ("expected a map", "expected a table, such as { key = \"value\" }"),
    ("expected a nonzero usize", "expected a whole number above 0"),
    ("expected usize", "expected a whole number"),
    ("expected u64", "expected a whole number"),
];

/// Parses TOML, with the line in any error.
pub(crate) fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let cause = TOML_TYPES.iter().fold(error.message().to_owned(), |cause, (rust, toml)| cause.replace(rust, toml));
        match error.span() {
            Some(span) => Error::new(cause).at_line(line_at(text, span.start)),
            None => Error::new(cause),
        }
    })
}
