//! Choosing the versions of a history.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use globset::GlobSet;

use crate::model::formats;
use crate::support::error::{Result, bail};
use crate::support::files::search::globs;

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

impl Selection {
    /// Tells whether a version, which lies below the given names, passes the patterns and bounds.
    pub(super) fn filter(&self) -> Result<impl Fn(&str, &[String]) -> bool> {
        if let (Some(from), Some(to)) = (&self.from, &self.to)
            && !self.spans(from)
        {
            bail!(BadRequest, "the first version, `{from}`, comes after the last, `{to}`");
        }
        let (include, exclude) = (globs(&self.include)?, globs(&self.exclude)?);
        Ok(move |version: &str, names: &[String]| {
            let matches = |set: &GlobSet| set.is_match(version) || names.iter().any(|name| set.is_match(name));
            (include.is_empty() || matches(&include)) && !matches(&exclude) && self.spans(version)
        })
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
