//! Samples that someone else recorded for the versions of a history.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sample;
use super::folder::TextFile;
use super::read::parse_files;
use crate::model::Model;
use crate::support::error::{Error, Locate, Result, bail};
use crate::support::files::{Digest, Entry, Spool, into_text, visit_files};
use crate::support::text::some_of;

/// Folders of `.config` files, somewhere below a folder named after their version.
#[derive(Debug)]
pub struct Recording {
    path: PathBuf,
    by_version: FxHashMap<String, Vec<(Entry, Digest)>>,
    contents: Spool,
}

impl Recording {
    /// Finds the files of `versions` under a folder or archive. With `folder`, only those count
    /// that also lie below a folder of that name.
    pub fn open(path: &Path, folder: Option<&str>, versions: &FxHashSet<&str>) -> Result<Self> {
        let version_of = |names: &[String]| names.iter().rfind(|name| versions.contains(name.as_str())).cloned();
        let wanted = |names: &[String]| {
            names.last().is_some_and(|file| file.to_ascii_lowercase().ends_with(".config"))
                && folder.is_none_or(|folder| names.iter().any(|name| name.eq_ignore_ascii_case(folder)))
        };
        let mut recording = Self { path: path.to_owned(), by_version: FxHashMap::default(), contents: Spool::new()? };
        visit_files(path, &wanted, &mut |entry, content| {
            if let Some(version) = version_of(&entry.names) {
                let digest = recording.contents.put(&content)?;
                recording.by_version.entry(version).or_default().push((entry, digest));
            }
            Ok(())
        })?;
        for files in recording.by_version.values_mut() {
            files.sort_by(|(a, _), (b, _)| natord::compare(&a.names.join("/"), &b.names.join("/")));
            // A folder and its archive hold the same files.
            files.dedup_by(|a, b| a.0.names == b.0.names && a.1 == b.1);
        }
        Ok(recording)
    }

    /// The sample recorded for a version, whose model is `model`.
    pub fn sample(&self, version: &str, model: &Model) -> Result<Sample> {
        let Some(files) = self.by_version.get(version) else {
            let cause = format!("no .config files lie below a folder `{version}`; check `recorded` and `folder`");
            return Err(Error::new(cause).in_file(&self.path));
        };
        let folder_of = |(entry, _): &(Entry, Digest)| entry.names[..entry.names.len() - 1].join("/");
        let folders: Vec<String> = files.iter().map(folder_of).unique().collect();
        if folders.len() > 1 {
            bail!(
                "{} has several samples for one version, in {}; choose one with `folder`",
                self.path.display(),
                some_of(&folders)
            );
        }
        let read = |(entry, digest): &(Entry, Digest)| -> Result<TextFile> {
            let text = self.contents.get(*digest).and_then(into_text).in_file(&entry.path)?;
            Ok(TextFile { path: entry.path.clone(), text })
        };
        let files: Vec<TextFile> = files.iter().map(read).try_collect()?;
        parse_files(&files, None, Some(model))?.0.into_complete()
    }
}
