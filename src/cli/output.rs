//! Data goes to standard output or a file, and messages to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};

use crate::support::error::Result;
use crate::support::files::{FileKind, OutputFile, buffered};

/// Prints a message. Unlike `eprintln!`, it does not panic if nobody listens.
macro_rules! say {
    ($($message:tt)+) => {{
        use std::io::Write as _;
        $crate::cli::progress::clear();
        _ = writeln!(std::io::stderr(), $($message)+);
    }};
}
pub(crate) use say;

/// The file that `--out` names. `-` names standard output.
pub fn named_file(out: &Option<PathBuf>) -> Option<&Path> {
    out.as_deref().filter(|path| *path != Path::new("-"))
}

/// Claims the file that `--out` names, if it names one.
pub fn claim(out: &Option<PathBuf>, kind: FileKind) -> Result<Option<OutputFile>> {
    named_file(out).map(|path| OutputFile::claim(path, kind)).transpose()
}

/// Writes data to a file, or else to standard output.
pub fn emit(file: Option<OutputFile>, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    if let Some(file) = file {
        return file.write(write);
    }
    super::progress::clear();
    buffered(UntilClosed(io::stdout()), write).map_err(|error| error.while_writing("standard output"))
}

/// Prints text as a line of standard output.
pub fn print(text: impl Display) -> Result<()> {
    emit(None, |out| Ok(writeln!(out, "{text}")?))
}

/// Prints a value as JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value)?)
}

/// Drops output once the reader has left, as `head` does, so that the exit status keeps its meaning.
struct UntilClosed<W>(W);

impl<W: Write> Write for UntilClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.write(bytes) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(bytes.len()),
            result => result,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
    }
}

/// Reads the path of an output folder.
pub fn folder() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| match path == Path::new("-") {
        true => Err("this output is a folder, and cannot go to standard output"),
        false => Ok(path),
    })
}
