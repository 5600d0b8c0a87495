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
#[cfg(feature = "report")]
convert_from!(polars::error::PolarsError);

/// Adds a place to the error of a result.
pub trait Locate<T> {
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
        return Err($crate::Error::new(format_args!($($cause)+)).at_line($line))
    };
    ($($cause:tt)+) => {
        return Err($crate::Error::new(format_args!($($cause)+)))
    };
}
pub(crate) use bail;

/// Text to append to a message about an unknown name: the likeliest known one, if any is close.
pub(crate) fn did_you_mean<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let unknown = unknown.to_lowercase();
    // Comparing costs the product of the lengths, and no close name is twice as long.
    let lengths = unknown.len() / 2..=(2 * unknown.len()).min(LONGEST_EXCERPT);
    known
        .into_iter()
        .filter(|name| lengths.contains(&name.len()))
        .map(|name| (strsim::normalized_damerau_levenshtein(&unknown, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or_else(String::new, |(_, name)| format!(" (did you mean `{name}`?)"))
}

/// Users' text in a message is cut after so many characters.
const LONGEST_EXCERPT: usize = 240;

/// Users' text, cut to a length that a message can show, without codes that a terminal would obey.
pub(crate) fn excerpt(text: &str) -> String {
    let shown = text.chars().take(LONGEST_EXCERPT).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(LONGEST_EXCERPT).map(|_| '…')).collect()
}

/// Names the first few items of a list that may be long.
pub(crate) fn some_of<T: fmt::Display>(items: &[T]) -> String {
    const SHOWN: usize = 5;
    let shown = itertools::join(items.iter().take(SHOWN).map(|item| format!("`{}`", excerpt(&item.to_string()))), ", ");
    match items.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
