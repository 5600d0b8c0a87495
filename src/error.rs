//! The one error type: a cause, and the file and line where it lies.

use std::fmt;
use std::path::Path;

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong and where. It prints as `file:line: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    file: Option<String>,
    line: Option<usize>,
    cause: String,
}

impl Error {
    /// An error with no place yet. Callers that know the place add it on the way up.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { file: None, line: None, cause: cause.to_string() }
    }

    /// Sets the line, counted from 1, unless the error has a place already.
    #[must_use]
    pub fn at_line(mut self, line: usize) -> Self {
        if self.file.is_none() {
            self.line.get_or_insert(line);
        }
        self
    }

    /// Adds what to do about it.
    pub(crate) fn advising(self, remedy: &str) -> Self {
        Self { cause: format!("{}; {remedy}", self.cause), ..self }
    }

    /// Sets the file, unless the error names one already.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.file.get_or_insert_with(|| file.as_ref().display().to_string());
        self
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

macro_rules! convert_from {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::new(error)
            }
        }
    )*};
}

convert_from!(std::io::Error, csv::Error, serde_json::Error, zip::result::ZipError, globset::Error);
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

/// Returns an [`Error`] with a formatted cause, optionally `at` a line.
macro_rules! bail {
    (at $line:expr, $($cause:tt)+) => {
        return Err($crate::error::Error::new(format_args!($($cause)+)).at_line($line))
    };
    ($($cause:tt)+) => {
        return Err($crate::error::Error::new(format_args!($($cause)+)))
    };
}
pub(crate) use bail;
