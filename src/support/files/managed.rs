//! Folders in which a run replaces the files of the one before, without harm to any other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{read_text, write_atomically};
use crate::support::control::Control;
use crate::support::error::{Error, Locate, Result, bail};
use crate::support::text::excerpt;

const VERSION: u64 = 1;

/// One kind of output in a folder.
pub(crate) struct Managed<'a> {
    pub folder: &'a Path,
    /// The name of the file that records what was written.
    pub manifest: &'a str,
    /// Files that must be gone afterwards, since they would pass for a part of the output.
    pub in_the_way: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u64,
    /// For each path, digests of the contents that we gave it.
    files: BTreeMap<String, BTreeSet<String>>,
}

/// What lies at a path.
#[derive(PartialEq, Eq)]
enum Found {
    Nothing,
    Current,
    Outdated,
    Foreign,
}

fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

/// Whether a relative path names a file below its folder.
pub(crate) fn is_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_)))
}

pub(crate) fn ensure_inside(path: &str) -> Result<()> {
    if path.ends_with('/') || !is_inside(path.as_ref()) {
        bail!("`{}` is not the path of a file inside the output folder", excerpt(path));
    }
    Ok(())
}

/// Removes the folders below `folder` that the removal of `file` has left empty.
pub(crate) fn remove_empty_parents(folder: &Path, file: &Path) {
    let parents = file.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty());
    _ = parents.map(|parent| folder.join(parent)).try_for_each(fs::remove_dir);
}

impl Managed<'_> {
    /// Writes a file for each path, with the text that `text_of` makes of its value, in place of the earlier
    /// output. If another file is in the way, or one that was edited since, it fails and changes nothing.
    pub fn replace<T: Sync, Text: AsRef<str>>(
        &self,
        files: &BTreeMap<String, T>,
        text_of: impl Fn(&T) -> Text + Sync,
        control: &Control,
    ) -> Result<()> {
        let folder = self.folder;
        let digests =
            |(path, value): (&String, &T)| (path.clone(), [digest(text_of(value).as_ref().as_bytes())].into());
        let current = Manifest { version: VERSION, files: files.par_iter().map(digests).collect() };
        let mut known = self.read_manifest()?;
        let in_the_way: BTreeSet<&String> = self.in_the_way.iter().collect();
        let paths =
            files.keys().merge(known.files.keys()).merge(in_the_way.iter().copied()).dedup().cloned().collect_vec();
        let inspect = |path: &String| self.inspect(path, &known, &current).in_file(folder.join(path));
        let found: Vec<Found> = paths.par_iter().map(inspect).collect::<Result<_>>()?;
        let having =
            |state: Found| paths.iter().zip(&found).filter(move |(_, found)| **found == state).map(|(path, _)| path);
        if let Some(path) = having(Found::Foreign).find(|path| files.contains_key(*path) || in_the_way.contains(path)) {
            let cause = "this was not written by Sampline, or was changed since; move it, or choose another folder";
            return Err(Error::new(cause).in_file(folder.join(path)));
        }

        // The manifest knows both states while the files change, so that an interrupted run can be repeated.
        fs::create_dir_all(folder).in_file(folder)?;
        for (path, digests) in &current.files {
            known.files.entry(path.clone()).or_default().extend(digests.iter().cloned());
        }
        self.save(&known)?;
        for path in having(Found::Outdated) {
            fs::remove_file(folder.join(path)).in_file(folder.join(path))?;
            if !files.contains_key(path) {
                remove_empty_parents(folder, path.as_ref());
            }
        }
        let missing = having(Found::Nothing).chain(having(Found::Outdated));
        let missing = missing.filter_map(|path| Some((folder.join(path), files.get(path)?))).collect_vec();
        for parent in missing.iter().filter_map(|(path, _)| path.parent()).dedup() {
            fs::create_dir_all(parent).in_file(parent)?;
        }
        let progress = control.counter("writing files", missing.len());
        missing.par_iter().try_for_each(|(path, value)| {
            progress.step()?;
            write_atomically(path, |out| Ok(out.write_all(text_of(value).as_ref().as_bytes())?))
        })?;
        self.save(&current)
    }

    fn read_manifest(&self) -> Result<Manifest> {
        let path = self.folder.join(self.manifest);
        let read = || {
            let manifest: Manifest = serde_json::from_str(&read_text(&path)?)?;
            if manifest.version != VERSION {
                bail!(Unsupported, "another version of Sampline wrote this folder; choose another one");
            }
            manifest.files.keys().try_for_each(|path| ensure_inside(path))?;
            Ok(manifest)
        };
        if path.exists() { read().in_file(&path) } else { Ok(Manifest { version: VERSION, files: BTreeMap::new() }) }
    }

    fn save(&self, manifest: &Manifest) -> Result<()> {
        write_atomically(&self.folder.join(self.manifest), |out| Ok(serde_json::to_writer(out, manifest)?))
    }

    fn inspect(&self, path: &str, known: &Manifest, current: &Manifest) -> std::io::Result<Found> {
        let file = self.folder.join(path);
        let digests = match (fs::symlink_metadata(&file), known.files.get(path)) {
            (Err(error), _) if error.kind() == ErrorKind::NotFound => return Ok(Found::Nothing),
            (Err(error), _) => return Err(error),
            (Ok(found), Some(digests)) if found.is_file() => digests,
            _ => return Ok(Found::Foreign),
        };
        Ok(match digest(&fs::read(file)?) {
            found if current.files.get(path).is_some_and(|wanted| wanted.contains(&found)) => Found::Current,
            found if digests.contains(&found) => Found::Outdated,
            _ => Found::Foreign,
        })
    }
}
