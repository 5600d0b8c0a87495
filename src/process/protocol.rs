//! What a worker and its supervisor say to each other.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitStatus;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::limits::Usage;

/// A worker's first message.
pub(super) const GREETING: &str = concat!("sampline worker ", env!("CARGO_PKG_VERSION"));

#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    /// A question for the worker's own code.
    Compute(ByteBuf),
    Launch(Launch),
}

pub(super) type Reply = (Usage, Result<ByteBuf, Abort>);

/// An outside program to run.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    /// The folder around all its files, which the worker removes if the run is killed.
    pub scratch: PathBuf,
    pub stdout: Option<PathBuf>,
    pub stderr: PathBuf,
}

/// Why a process did not finish its work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Abort {
    pub cause: Cause,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Cause {
    NoStart,
    Crash,
    Kill,
    TimeLimit,
    MemoryLimit,
}

/// The abort that the end of a process stands for.
pub(super) fn ended_by(status: ExitStatus) -> Abort {
    /// Hangup, interrupt, kill and terminate come from a user, a scheduler or the kernel.
    const FROM_OUTSIDE: [i32; 4] = [1, 2, 9, 15];
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None;
    // Shells and the JVM report a signal as an exit status above 128.
    let is_killed = signal
        .or(status.code().map(|code| code.wrapping_sub(128)))
        .is_some_and(|signal| FROM_OUTSIDE.contains(&signal));
    Abort { cause: if is_killed { Cause::Kill } else { Cause::Crash }, reason: format!("ended with {status}") }
}

pub(super) fn send(out: &mut impl Write, message: &[u8]) -> io::Result<()> {
    out.write_all(&(message.len() as u64).to_le_bytes())?;
    out.write_all(message)?;
    out.flush()
}

pub(super) fn receive(source: &mut impl Read) -> io::Result<Vec<u8>> {
    let (mut length, mut message) = ([0; 8], Vec::new());
    source.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    match source.take(length).read_to_end(&mut message)? as u64 == length {
        true => Ok(message),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}
