//! Choosing the versions of a history.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::Patterns;
use crate::model::formats;
use crate::support::error::{Result, bail};

/// Which files under a path make up a history.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The model's file name, where each version is a folder or archive of several files; in git, its path.
    pub file: Option<String>,
    /// Keep only what matches this pattern: versions, or folders above them
    pub include: Vec<String>,
    /// Leave out what matches this pattern: versions, or folders above them
    pub exclude: Vec<String>,
    /// The first version, or the start of its name.
    pub from: Option<String>,
    /// The last version, or the start of its name.
    pub to: Option<String>,
    /// Keep the first version and every so many after it.
    pub every: Option<NonZeroUsize>,
}

/// The patterns and bounds of a selection.
pub(super) struct Filter<'a> {
    selection: &'a Selection,
    include: Patterns<'a>,
    exclude: Patterns<'a>,
}

impl Filter<'_> {
    /// Whether a version, which lies below the given names, passes.
    pub fn admits(&self, version: &str, names: &[String]) -> bool {
        let [is_included, is_excluded] = [&self.include, &self.exclude]
            .map(|patterns| patterns.match_any(names.iter().map(String::as_str).chain([version])));
        (is_included || self.selection.include.is_empty()) && !is_excluded && self.selection.spans(version)
    }

    /// Names the patterns that matched none of the versions asked about.
    pub fn warnings(&self) -> Vec<String> {
        [self.include.warnings("include", "version"), self.exclude.warnings("exclude", "version")].concat()
    }
}

impl Selection {
    pub(super) fn filter(&self) -> Result<Filter<'_>> {
        if let (Some(from), Some(to)) = (&self.from, &self.to)
            && !self.spans(from)
        {
            bail!(BadRequest, "the first version, `{from}`, comes after the last, `{to}`");
        }
        Ok(Filter { selection: self, include: Patterns::new(&self.include)?, exclude: Patterns::new(&self.exclude)? })
    }

    /// The version that a file would be, if it is a model at all.
    pub(super) fn version_name<'a>(&self, names: &'a [String]) -> Option<&'a str> {
        match &self.file {
            Some(file) => {
                let depth = Path::new(file).components().count();
                let (folders, tail) = names.split_at(names.len().checked_sub(depth)?);
                (tail.iter().collect::<PathBuf>() == Path::new(file)).then_some(folders.last()?)
            }
            None => {
                let (stem, extension) = names.last()?.rsplit_once('.')?;
                formats::EXTENSIONS.contains(&extension.to_ascii_lowercase().as_str()).then_some(stem)
            }
        }
    }

    /// Whether a version lies between `from` and `to`.
    fn spans(&self, version: &str) -> bool {
        // `to = "2009"` takes in `2009-12-01`, but `to = "v1"` does not take in `v10`.
        let begins_with = |start: &str| {
            version.strip_prefix(start).is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        self.from.as_ref().is_none_or(|from| natord::compare(version, from).is_ge())
            && self.to.as_ref().is_none_or(|to| natord::compare(version, to).is_le() || begins_with(to))
    }
}
