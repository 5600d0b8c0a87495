//! Data goes to standard output or a file, and messages to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use crate::support::error::{Locate, Result, error};
use crate::support::files::{is_same_file, write_atomically};

/// Prints a message. Unlike `eprintln!`, it does not panic if nobody listens.
macro_rules! say {
    ($($message:tt)+) => {{
        use std::io::Write as _;
        $crate::cli::progress::clear();
        _ = writeln!(std::io::stderr(), $($message)+);
    }};
}
pub(crate) use say;

/// Writes data to a file, whole or not at all, or else to standard output.
pub fn emit(file: Option<&Path>, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    if let Some(file) = file {
        return write_atomically(file, write);
    }
    super::progress::clear();
    let mut out = BufWriter::with_capacity(1 << 16, UntilClosed(io::stdout()));
    write(&mut out).and_then(|()| Ok(out.flush()?)).in_file("standard output")
}

/// Fails if writing `outputs` would replace one of `inputs`.
pub fn ensure_inputs_survive(inputs: impl IntoIterator<Item: AsRef<Path>>, outputs: &[impl AsRef<Path>]) -> Result<()> {
    let is_replaced = |input: &Path| outputs.iter().any(|output| is_same_file(input, output.as_ref()));
    match inputs.into_iter().find(|input| is_replaced(input.as_ref())) {
        Some(input) => Err(error!("the output would replace this input; choose another path").in_file(input)),
        None => Ok(()),
    }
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
