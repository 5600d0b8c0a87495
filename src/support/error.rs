//! The one error type: a kind, a cause, and the file and line where it lies.

use std::fmt;
use std::path::Path;

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong and where. It prints as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    file: Option<String>,
    line: Option<usize>,
    cause: String,
    remedy: Option<Remedy>,
}

/// What kind of thing went wrong. Match on this; the wording of a cause may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An input breaks the rules of its format, or contradicts itself.
    Malformed,
    /// A name is that of no feature, sampler, version or other such thing.
    UnknownName,
    /// The model has no valid configuration.
    Unsatisfiable,
    /// A configuration breaks the model.
    InvalidConfiguration,
    /// A configuration leaves a feature undecided.
    Partial,
    /// Two inputs do not belong together, such as a sample and another model.
    Mismatch,
    /// A setting is missing or out of range, or settings contradict each other.
    BadRequest,
    /// The input is sound, but this sampler, format or version of Sampline cannot handle it.
    Unsupported,
    /// The input is past a stated limit.
    TooLarge,
    /// The work would not fit in this machine's memory.
    OutOfMemory,
    /// Writing would lose a file, or a part of one.
    WouldLoseData,
    /// The system failed to read, write or run something.
    Io,
    /// The work was stopped before it had a result.
    Interrupted,
    /// Sampline or a sampler broke one of its own invariants.
    Internal,
}

/// The choice that mends an error. An interface can add its own name for it to the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Remedy {
    CountAbstractFeatures,
    CountExactly,
    LimitRows,
    NameModel,
    NameStrength,
    RelaxConstraints,
    NameOutput,
    NameOutputFormat,
    RaiseStateLimit,
    UpdateSample,
}

impl Error {
    /// An error for [malformed](ErrorKind::Malformed) input, with no place yet. Callers that know
    /// the place add it on the way up.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self::of(ErrorKind::Malformed, cause)
    }

    /// Like [`new`](Self::new), of any kind.
    pub fn of(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self { kind, file: None, line: None, cause: cause.to_string(), remedy: None }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file to blame, if there is one.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line to blame, counted from 1, if there is one.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What went wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    pub(crate) fn remedy(&self) -> Option<Remedy> {
        self.remedy
    }

    /// Sets the line, counted from 1, unless the error has a place already.
    #[must_use]
    pub fn at_line(mut self, line: usize) -> Self {
        if self.file.is_none() {
            self.line.get_or_insert(line);
        }
        self
    }

    /// Sets the file, unless the error names one already.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| file.as_ref().display().to_string());
        self
    }

    /// Blames the file that is being written for a failure of the system, and for any error without a file.
    pub(crate) fn while_writing(self, file: impl AsRef<Path>) -> Self {
        if self.kind == ErrorKind::Io { Self { file: None, line: None, ..self } } else { self }.in_file(file)
    }

    /// Adds what to do about it, in place of an earlier remedy.
    pub(crate) fn advising(self, advice: &str) -> Self {
        Self { cause: format!("{}; {advice}", self.cause), remedy: None, ..self }
    }

    /// Names the choice that the end of the cause asks for.
    pub(crate) fn mended_by(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let is_memory = error.kind() == std::io::ErrorKind::OutOfMemory;
        Self::of(if is_memory { ErrorKind::OutOfMemory } else { ErrorKind::Io }, error)
    }
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        Self::of(if error.is_io_error() { ErrorKind::Io } else { ErrorKind::Malformed }, error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::of(if error.is_io() { ErrorKind::Io } else { ErrorKind::Malformed }, error)
    }
}

impl From<zip::result::ZipError> for Error {
    fn from(error: zip::result::ZipError) -> Self {
        Self::new(error)
    }
}

impl From<globset::Error> for Error {
    fn from(error: globset::Error) -> Self {
        Self::of(ErrorKind::BadRequest, error)
    }
}

/// Adds a place to the error of a result.
pub(crate) trait Locate<T> {
    /// See [`Error::in_file`].
    fn in_file(self, file: impl AsRef<Path>) -> Result<T>;
    /// See [`Error::at_line`].
    fn at_line(self, line: usize) -> Result<T>;
}

impl<T, E: Into<Error>> Locate<T> for Result<T, E> {
    fn in_file(self, file: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| error.into().in_file(file))
    }

    fn at_line(self, line: usize) -> Result<T> {
        self.map_err(|error| error.into().at_line(line))
    }
}

/// An [`Error`] with a formatted cause. Before the cause may stand an [`ErrorKind`], which is
/// otherwise `Malformed`, and then `at` a line or `try` a [`Remedy`].
macro_rules! error {
    (at $line:expr, $($cause:tt)+) => {
        $crate::support::error::error!($($cause)+).at_line($line)
    };
    ($kind:ident at $line:expr, $($cause:tt)+) => {
        $crate::support::error::error!($kind, $($cause)+).at_line($line)
    };
    ($kind:ident try $remedy:ident, $($cause:tt)+) => {
        $crate::support::error::error!($kind, $($cause)+).mended_by($crate::support::error::Remedy::$remedy)
    };
    ($kind:ident, $($cause:tt)+) => {
        $crate::support::error::Error::of($crate::support::error::ErrorKind::$kind, format_args!($($cause)+))
    };
    ($($cause:tt)+) => {
        $crate::support::error::Error::new(format_args!($($cause)+))
    };
}
pub(crate) use error;

/// Returns an [`error!`].
macro_rules! bail {
    ($($error:tt)+) => {
        return Err($crate::support::error::error!($($error)+))
    };
}
pub(crate) use bail;
