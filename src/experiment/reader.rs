//! What all parts of reading an experiment file need.

use std::path::Path;

use toml::Spanned;

use super::dataset::Locator;
use super::file::ExperimentFile;
use super::host::Host;
use crate::process::Limits;
use crate::support::files::Lines;

pub(super) struct Reader<'a> {
    pub text: &'a str,
    pub lines: Lines,
    pub file: &'a ExperimentFile,
    pub locator: Locator<'a>,
    pub host: &'a Host,
}

impl Reader<'_> {
    pub fn line<T>(&self, item: &Spanned<T>) -> usize {
        self.lines.at(item.span().start)
    }

    /// A table's own limits, and else the experiment's.
    pub fn limits(&self, own: Limits) -> Limits {
        Limits {
            time_limit: own.time_limit.or(self.file.time_limit),
            memory_limit: own.memory_limit.or(self.file.memory_limit),
        }
    }
}

pub(super) fn stem(path: &Path) -> String {
    path.file_prefix().unwrap_or(path.as_os_str()).display().to_string()
}
