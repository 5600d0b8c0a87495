//! Where a part of the design was written.

use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

use crate::support::error::{Error, Locate, Result};

/// A line of a file. Many errors show only once all files are read, or only in one product.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<Path>,
    pub line: usize,
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

impl Place {
    pub fn error(&self, cause: impl Display) -> Error {
        Error::new(cause).at_line(self.line).in_file(&self.file)
    }

    /// Runs `work`, whose errors lie here.
    pub fn blame<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().at_line(self.line).in_file(&self.file)
    }
}
