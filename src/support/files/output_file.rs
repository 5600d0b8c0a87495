//! The one way to write a file: whole or not at all, and never over an input or a file of another kind.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::inputs::{ensure_is_no_input, resolved};
use super::{MAX_MODEL_BYTES, into_text};
use crate::support::error::{Error, Locate, Result, bail};

/// The start of a file has at least so many bytes and lines, if the file has.
const START: (usize, usize) = (1 << 17, 4);

/// A kind of file, and how to tell one.
#[derive(Clone, Copy)]
pub(crate) struct FileKind<'a> {
    /// As in "this is not a sample".
    pub name: &'a str,
    pub is_one: Recognizer<'a>,
}

/// Tells a kind of file from its text.
#[derive(Clone, Copy)]
pub(crate) enum Recognizer<'a> {
    /// From the first lines, for files that may be large.
    Start(&'a dyn Fn(&str) -> bool),
    Whole(&'a dyn Fn(&str) -> bool),
}

/// A path that may be written.
pub(crate) struct OutputFile(PathBuf);

impl OutputFile {
    /// Fails unless a file of some kind may be written at `path`. Work may take hours, so call this first.
    pub fn claim(path: &Path, kind: FileKind) -> Result<Self> {
        let check = || {
            let target = resolved(path);
            if path.is_dir() {
                bail!(BadRequest, "this is a folder; name a file");
            } else if let Some(folder) = target.parent().filter(|folder| !path.exists() && !folder.is_dir()) {
                bail!(Io, "the folder {} does not exist", folder.display());
            } else if path.is_file() {
                ensure_is_no_input(path)?;
                if !kind.is_one.accepts(File::open(path)?)? {
                    bail!(WouldLoseData, "this is not {}, so it stays; move it, or choose another path", kind.name);
                }
            }
            Ok(())
        };
        check().in_file(path).map(|()| Self(path.to_owned()))
    }

    /// A file in a place that only Sampline uses, such as a result store.
    pub fn private(path: PathBuf) -> Self {
        Self(path)
    }

    /// Replaces the file once all of its new content is written.
    pub fn write(self, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
        let path = &self.0;
        let replace = || {
            let old = fs::metadata(path).ok();
            if old.as_ref().is_some_and(|old| !old.is_file()) {
                // A device or pipe cannot be replaced, only written to.
                return buffered(&File::create(path)?, write);
            }
            ensure_is_no_input(path)?;
            // Follow a link, so that it stays a link.
            let target = resolved(path);
            let draft = Draft::file_in(target.parent().unwrap_or(&target))?;
            buffered(&draft.handle, write)?;
            if let Some(old) = old {
                draft.handle.set_permissions(old.permissions())?;
                draft.handle.sync_all()?;
            }
            Ok(fs::rename(&draft.path, &target)?)
        };
        replace().map_err(|error: Error| error.while_writing(path))
    }
}

/// Lets `write` write through a buffer, and empties that.
pub(crate) fn buffered(
    out: impl Write + Send,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>,
) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    write(&mut out)?;
    Ok(out.flush()?)
}

impl Recognizer<'_> {
    /// An empty file is of every kind, since replacing it loses nothing.
    fn accepts(self, file: File) -> Result<bool> {
        let (is_one, (least_bytes, least_lines)) = match self {
            Self::Start(is_one) => (is_one, START),
            Self::Whole(is_one) => (is_one, (usize::MAX, 0)),
        };
        let (mut source, mut bytes, mut lines) = (BufReader::new(file.take(MAX_MODEL_BYTES)), Vec::new(), 0);
        while (bytes.len() < least_bytes || lines < least_lines) && source.read_until(b'\n', &mut bytes)? > 0 {
            lines += 1;
        }
        Ok(bytes.is_empty() || into_text(bytes).is_ok_and(|text| is_one(&text)))
    }
}
