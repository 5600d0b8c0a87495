//! The one way to write a set of files: all or none, in place of the set before, and without harm
//! to any other file in their folder.
//!
//! A manifest records what was written. The new files are first written to a draft. If the folder
//! holds nothing else, the draft then takes its place in one step. Otherwise one step marks the
//! draft as ready and its files are moved in, which the next reader or writer finishes if need be.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::xxh3_64;

use super::draft::{Draft, remove_abandoned};
use super::inputs::ensure_is_no_input;
use super::output_file::OutputFile;
use crate::support::control::Control;
use crate::support::error::{Locate, Result, bail, error};
use crate::support::text::excerpt;

const VERSION: u64 = 1;

/// One kind of output in a folder.
pub(crate) struct OutputFolder<'a> {
    pub folder: &'a Path,
    /// The name of the file that records what was written.
    pub manifest: &'a str,
    /// Whether a file of some name, directly in the folder, would pass for a part of the output.
    pub passes_for_ours: fn(&str) -> bool,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
struct Manifest {
    version: u64,
    /// For each path, digests of the contents that we gave it.
    files: BTreeMap<String, BTreeSet<String>>,
}

/// What it takes to get from the files in a folder to those of a manifest.
#[derive(Default)]
struct Changes {
    written: Vec<String>,
    removed: Vec<String>,
    unchanged: Vec<String>,
}

/// What lies at a path.
enum Found {
    Nothing,
    Current,
    Outdated,
    Foreign,
}

fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

/// Fails unless a relative path names a file below its folder.
pub(crate) fn ensure_inside(path: &str) -> Result<()> {
    if path.ends_with('/') || !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        bail!("`{}` is not the path of a file inside the output folder", excerpt(path));
    }
    Ok(())
}

impl Manifest {
    fn of(digests: impl IntoIterator<Item = (String, String)>) -> Self {
        Self { version: VERSION, files: digests.into_iter().map(|(path, digest)| (path, [digest].into())).collect() }
    }

    /// Without a file, it is empty.
    fn read(path: &Path) -> Result<Self> {
        let read = || {
            let manifest: Self = serde_json::from_slice(&fs::read(path)?)?;
            if manifest.version != VERSION {
                bail!(Unsupported, "another version of Sampline wrote this folder; choose another one");
            }
            manifest.files.keys().try_for_each(|path| ensure_inside(path))?;
            Ok(manifest)
        };
        if path.exists() { read().in_file(path) } else { Ok(Self::of([])) }
    }

    fn lists(&self, path: &str, digest: &str) -> bool {
        self.files.get(path).is_some_and(|digests| digests.contains(digest))
    }
}

impl<'a> OutputFolder<'a> {
    /// An output for which no other file can pass.
    pub fn new(folder: &'a Path, manifest: &'a str) -> Self {
        Self { folder, manifest, passes_for_ours: |_| false }
    }

    /// Fails if no new output could replace the earlier one. Work may take hours, so call this first.
    pub fn ensure_replaceable(&self) -> Result<()> {
        self.finish_interrupted()?;
        self.changes_to(&Manifest::of([])).map(drop)
    }

    /// Writes a file for each path, with the content that `content_of` makes of its value, in place of the
    /// earlier output. If an input or another file is in the way, or one that was edited since, it fails.
    pub fn replace<T: Sync, Content: AsRef<[u8]>>(
        &self,
        files: &'a BTreeMap<String, T>,
        content_of: impl Fn(&'a T) -> Content + Sync,
        control: &Control,
    ) -> Result<()> {
        self.finish_interrupted()?;
        let digest_of = |(path, value): (&String, &'a T)| (path.clone(), digest(content_of(value).as_ref()));
        let manifest = Manifest::of(files.par_iter().map(digest_of).collect::<Vec<_>>());
        let changes = self.changes_to(&manifest)?;

        fs::create_dir_all(self.folder).in_file(self.folder)?;
        let draft = Draft::folder_in(self.folder).in_file(self.folder)?;
        create_parents(&draft.path, &changes.written).in_file(self.folder)?;
        let progress = control.counter("writing files", changes.written.len());
        changes.written.par_iter().try_for_each(|path| {
            progress.step()?;
            fs::write(draft.path.join(path), content_of(&files[path])).in_file(self.folder.join(path))
        })?;
        fs::write(draft.path.join(self.manifest), serde_json::to_vec(&manifest)?)
            .in_file(self.folder.join(self.manifest))?;

        if self.exchange(&draft, &changes).is_ok() {
            return Ok(());
        }
        fs::rename(&draft.path, self.ready()).in_file(self.folder)?;
        self.move_in(&changes)
    }

    /// Removes the output, and the folder if that leaves it empty.
    pub fn clear(&self) -> Result<()> {
        self.finish_interrupted()?;
        self.remove(&self.changes_to(&Manifest::of([]))?.removed)?;
        _ = fs::remove_file(self.folder.join(self.manifest)).and_then(|()| fs::remove_dir(self.folder));
        Ok(())
    }

    /// Where there is no manifest yet, takes the files that `listed` gives for earlier output, as they are.
    pub fn adopt(&self, listed: impl FnOnce() -> Vec<String>) -> Result<()> {
        let path = self.folder.join(self.manifest);
        if path.exists() || self.ready().exists() {
            return Ok(());
        }
        let present = |path: String| Some((digest(&fs::read(self.folder.join(&path)).ok()?), path));
        let files = listed().into_iter().filter(|path| ensure_inside(path).is_ok()).filter_map(present);
        let manifest = Manifest::of(files.map(|(digest, path)| (path, digest)));
        if manifest.files.is_empty() {
            return Ok(());
        }
        OutputFile::private(path).write(|out| Ok(serde_json::to_writer(out, &manifest)?))
    }

    /// Moves in the rest of an output whose writer was killed while it did that.
    pub fn finish_interrupted(&self) -> Result<()> {
        let Ok(ready) = File::open(self.ready()) else { return Ok(()) };
        // A writer that is still at work holds this lock.
        _ = ready.lock();
        let manifest = self.ready().join(self.manifest);
        if !manifest.exists() {
            _ = fs::remove_dir_all(self.ready());
            return Ok(());
        }
        let mut changes = self.changes_to(&Manifest::read(&manifest)?)?;
        changes.written.retain(|path| self.ready().join(path).exists());
        self.move_in(&changes)
    }

    /// Where a draft waits while its files are moved in.
    fn ready(&self) -> PathBuf {
        self.folder.join(format!("{}.ready", self.manifest))
    }

    fn changes_to(&self, new: &Manifest) -> Result<Changes> {
        if self.folder.exists() && !self.folder.is_dir() {
            return Err(
                error!(WouldLoseData, "this is a file, but the output is several; name a folder").in_file(self.folder)
            );
        }
        let old = Manifest::read(&self.folder.join(self.manifest))?;
        let entries = fs::read_dir(self.folder).into_iter().flatten().flatten();
        let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let lookalikes: BTreeSet<String> = names.filter(|name| (self.passes_for_ours)(name)).collect();
        let paths = new.files.keys().merge(old.files.keys()).merge(&lookalikes).dedup().collect_vec();
        let inspect = |path: &&String| self.inspect(path, &old, new).in_file(self.folder.join(path));
        let found: Vec<Found> = paths.par_iter().map(inspect).collect::<Result<_>>()?;

        let mut changes = Changes::default();
        for (path, found) in paths.into_iter().cloned().zip(found) {
            let is_wanted = new.files.contains_key(&path);
            match found {
                Found::Foreign if is_wanted || lookalikes.contains(&path) => {
                    let cause =
                        "this was not written by Sampline, or was changed since; move it, or choose another folder";
                    return Err(error!(WouldLoseData, "{cause}").in_file(self.folder.join(path)));
                }
                Found::Current => changes.unchanged.push(path),
                Found::Nothing | Found::Outdated if is_wanted => changes.written.push(path),
                Found::Outdated => changes.removed.push(path),
                Found::Nothing | Found::Foreign => {}
            }
        }
        Ok(changes)
    }

    fn inspect(&self, path: &str, old: &Manifest, new: &Manifest) -> Result<Found> {
        let file = self.folder.join(path);
        let digest = match fs::symlink_metadata(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Found::Nothing),
            Err(error) => return Err(error.into()),
            Ok(found) if found.is_file() => digest(&fs::read(&file)?),
            Ok(_) => return Ok(Found::Foreign),
        };
        if new.lists(path, &digest) {
            return Ok(Found::Current);
        }
        let is_ours = old.lists(path, &digest);
        if is_ours || new.files.contains_key(path) {
            ensure_is_no_input(&file)?;
        }
        Ok(if is_ours { Found::Outdated } else { Found::Foreign })
    }

    /// Puts the draft in the place of the folder in one step, where that is possible and harms nothing.
    fn exchange(&self, draft: &Draft, changes: &Changes) -> io::Result<()> {
        let folder = self.folder.canonicalize()?;
        let (Some(parent), Some(name)) = (folder.parent(), draft.path.file_name()) else {
            return Err(io::ErrorKind::Unsupported.into());
        };
        let ours = itertools::chain!(&changes.written, &changes.removed, &changes.unchanged).map(Path::new);
        let ours: HashSet<&Path> = ours.chain([self.manifest.as_ref()]).flat_map(Path::ancestors).collect();
        let mut entries = WalkDir::new(&folder).into_iter().filter_entry(|entry| entry.file_name() != name);
        let is_ours =
            |entry: walkdir::DirEntry| entry.path().strip_prefix(&folder).is_ok_and(|path| ours.contains(path));
        // The shell that started us would be left in a folder that is gone.
        let is_in_use = std::env::current_dir()?.starts_with(&folder);
        if is_in_use || !entries.all(|entry| entry.is_ok_and(is_ours)) {
            return Err(io::ErrorKind::DirectoryNotEmpty.into());
        }

        // A link keeps a file's date, so that a build does not take it for new.
        create_parents(&draft.path, &changes.unchanged)?;
        changes.unchanged.par_iter().try_for_each(|path| fs::hard_link(folder.join(path), draft.path.join(path)))?;
        fs::set_permissions(&draft.path, folder.metadata()?.permissions())?;
        remove_abandoned(parent);
        let beside = parent.join(name);
        fs::rename(&draft.path, &beside)?;
        swap(&beside, &folder).inspect_err(|_| _ = fs::rename(&beside, &draft.path))?;
        _ = fs::remove_dir_all(&beside);
        Ok(())
    }

    fn move_in(&self, changes: &Changes) -> Result<()> {
        self.remove(&changes.removed)?;
        create_parents(self.folder, &changes.written).in_file(self.folder)?;
        // The manifest comes last, and so marks the end.
        for path in changes.written.iter().map(String::as_str).chain([self.manifest]) {
            fs::rename(self.ready().join(path), self.folder.join(path)).in_file(self.folder.join(path))?;
        }
        fs::remove_dir_all(self.ready()).in_file(self.ready())
    }

    /// Removes files, and the folders that this leaves empty.
    fn remove(&self, paths: &[String]) -> Result<()> {
        for path in paths.iter().map(Path::new) {
            fs::remove_file(self.folder.join(path)).in_file(self.folder.join(path))?;
            let parents = path.ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty());
            _ = parents.map(|parent| self.folder.join(parent)).try_for_each(fs::remove_dir);
        }
        Ok(())
    }
}

fn create_parents(folder: &Path, paths: &[String]) -> io::Result<()> {
    let parents = paths.iter().filter_map(|path| Path::new(path).parent()).dedup();
    parents.map(|parent| folder.join(parent)).try_for_each(fs::create_dir_all)
}

/// Exchanges two folders in one step.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn swap(a: &Path, b: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn swap(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
