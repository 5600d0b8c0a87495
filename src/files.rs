//! Reading text within a size limit, and writing files so that a failure damages nothing.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::error::{Error, Locate, Result, bail};

/// The largest file that is read, packed or not. A sample of the largest public model is 1.4 GB.
pub const MAX_FILE_BYTES: u64 = 4 << 30;

/// Reads a text file.
pub fn read_text(path: &Path) -> Result<String> {
    read_text_within(path, MAX_FILE_BYTES)
}

/// Reads a text file of at most `limit` bytes.
pub(crate) fn read_text_within(path: &Path, limit: u64) -> Result<String> {
    let read = || {
        let file = File::open(path)?;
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
        bail!("the file is larger than the limit of {} GiB", limit >> 30);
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

/// The line, counted from 1, that holds a byte offset.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

/// Text without the byte-order mark that a caller's own decoding may have left.
pub(crate) fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The lines that are not blank, trimmed, each with its number.
pub(crate) fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, content)| !content.is_empty())
}

/// An XML document that knows the lines of its nodes.
pub(crate) struct Xml<'a> {
    document: roxmltree::Document<'a>,
    line_ends: Vec<usize>,
}

impl<'a> Xml<'a> {
    /// Parses XML. A document type is refused, and with it all entities but the standard ones.
    pub fn parse(text: &'a str) -> Result<Self> {
        // A declaration must come first, but editors leave blank lines before it.
        let start = text.trim_start();
        let skipped_lines = line_at(text, text.len() - start.len()) - 1;
        let document = roxmltree::Document::parse(start).map_err(|error| {
            Error::new(format_args!("malformed XML: {error}")).at_line(skipped_lines + error.pos().row as usize)
        })?;
        let after_line_ends = start.match_indices('\n').map(|(offset, _)| offset + 1);
        Ok(Self { document, line_ends: std::iter::repeat_n(0, skipped_lines).chain(after_line_ends).collect() })
    }

    pub fn root(&self) -> roxmltree::Node<'_, 'a> {
        self.document.root_element()
    }

    /// The line, counted from 1, on which a node starts.
    pub fn line(&self, node: roxmltree::Node) -> usize {
        1 + self.line_ends.partition_point(|&end| end <= node.range().start)
    }
}

/// The text of an element, which comments may interrupt.
pub(crate) fn text_in(node: roxmltree::Node) -> String {
    node.children().filter(|child| child.is_text()).filter_map(|child| child.text()).collect()
}

/// Text as it stands in an XML element, or in an attribute in double quotes.
pub(crate) fn escape_xml(text: &str) -> Result<String> {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => escaped.push_str(&format!("&#{};", u32::from(c))),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => bail!("XML cannot hold the name {text:?}; rename the feature"),
            _ => escaped.push(c),
        }
    }
    Ok(escaped)
}

/// Parses TOML, with the line in any error.
pub fn parse_toml<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| match error.span() {
        Some(span) => Error::new(error.message()).at_line(line_at(text, span.start)),
        None => Error::new(error.message()),
    })
}

/// Replaces a file only once all of its new content is written.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    let buffered = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        Ok::<_, Error>(out.flush()?)
    };
    let replace = || {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            // A device or pipe cannot be replaced, only written to.
            return buffered(&File::create(path)?);
        }
        // Follow a link, so that it stays a link.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().unwrap_or(&target);
        if !folder.is_dir() {
            bail!("the folder {} does not exist", folder.display());
        }
        let draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        buffered(draft.as_file())?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
            draft.as_file().sync_all()?;
        }
        draft.persist(&target).map(drop).map_err(Error::new)
    };
    replace().in_file(path)
}
