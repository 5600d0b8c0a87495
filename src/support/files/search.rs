//! Finding input files by their extension.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};
use itertools::Itertools;
use walkdir::{DirEntry, WalkDir};

use crate::support::error::{Error, ErrorKind, Locate, Result, error};

/// All files below a folder that are not hidden, sorted by name.
pub(crate) fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|error| Error::of(ErrorKind::Io, error))?;
        files.extend((!entry.file_type().is_dir()).then(|| entry.into_path()));
    }
    Ok(files)
}

/// Patterns of paths, in which `*` also matches `/`.
pub(crate) fn globs(patterns: &[String]) -> Result<GlobSet> {
    let globs: Vec<_> = patterns.iter().map(|pattern| Glob::new(pattern)).try_collect()?;
    Ok(GlobSet::new(globs)?)
}

/// Splits a path such as `models/*.uvl` into the folder before its first wildcard, and a pattern of paths in that.
#[cfg(feature = "experiments")]
pub(crate) fn split_pattern(path: &Path) -> Option<(PathBuf, String)> {
    let first = path.iter().position(|name| name.to_string_lossy().contains(['*', '?', '[', '{']))?;
    let folder = Path::new(".").iter().filter(|_| first == 0).chain(path.iter().take(first));
    Some((folder.collect(), path.iter().skip(first).map(|name| name.to_string_lossy()).join("/")))
}

pub(crate) fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// A file itself, or those below a folder that have one of `extensions`, of which there must be some.
pub(crate) fn files_in(path: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    if !std::fs::metadata(path).in_file(path)?.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = files_below(path)?;
    files.retain(|file| extensions.iter().any(|extension| has_extension(file, extension)));
    match files.is_empty() {
        true => Err(error!("the folder has no `.{}` file", extensions.join("` or `.")).in_file(path)),
        false => Ok(files),
    }
}
