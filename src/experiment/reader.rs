//! What all parts of reading an experiment file need.

use std::path::Path;

use toml::Spanned;

use super::dataset::Locator;
use super::file::ExperimentFile;
use super::host::Host;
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
}

pub(super) fn stem(path: &Path) -> String {
    path.file_prefix().unwrap_or(path.as_os_str()).display().to_string()
}
