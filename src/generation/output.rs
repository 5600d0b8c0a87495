//! Writing generated files without harm to any other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path};
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::control::Control;
use crate::error::{Error, Locate, Result, bail, excerpt};
use crate::files::{read_text, write_atomically};

/// The file that records what we wrote to a folder.
const MANIFEST: &str = ".sampline-tests.json";
const VERSION: u64 = 1;

/// The text of a file, which products share where it is the same.
#[derive(Clone, Debug)]
pub(super) struct Content {
    text: Arc<str>,
    digest: String,
}

impl Content {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), digest: digest(text.as_bytes()) }
    }
}

fn digest(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

/// The generated files, before they are written.
#[derive(Clone, Debug, Default)]
pub struct Generated {
    files: BTreeMap<String, Content>,
    pub(super) cases: usize,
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

fn ensure_inside(path: &str) -> Result<()> {
    if path.ends_with('/') || !Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        bail!("`{}` is not the path of a file inside the output folder", excerpt(path));
    }
    Ok(())
}

impl Manifest {
    fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        let read = || {
            let manifest: Self = serde_json::from_str(&read_text(&path)?)?;
            if manifest.version != VERSION {
                bail!("another version of Sampline wrote this folder; choose another one");
            }
            manifest.files.keys().try_for_each(|path| ensure_inside(path))?;
            Ok(manifest)
        };
        if path.exists() { read().in_file(&path) } else { Ok(Self { version: VERSION, files: BTreeMap::new() }) }
    }

    fn save(&self, folder: &Path) -> Result<()> {
        write_atomically(&folder.join(MANIFEST), |out| Ok(serde_json::to_writer(out, self)?))
    }

    fn add(&mut self, generated: &Generated) {
        for (path, content) in &generated.files {
            self.files.entry(path.clone()).or_default().insert(content.digest.clone());
        }
    }

    fn inspect(&self, folder: &Path, path: &str, wanted: Option<&Content>) -> std::io::Result<Found> {
        let file = folder.join(path);
        let digests = match (fs::symlink_metadata(&file), self.files.get(path)) {
            (Err(error), _) if error.kind() == ErrorKind::NotFound => return Ok(Found::Nothing),
            (Err(error), _) => return Err(error),
            (Ok(found), Some(digests)) if found.is_file() => digests,
            _ => return Ok(Found::Foreign),
        };
        Ok(match digest(&fs::read(file)?) {
            found if wanted.is_some_and(|wanted| wanted.digest == found) => Found::Current,
            found if digests.contains(&found) => Found::Outdated,
            _ => Found::Foreign,
        })
    }
}

impl Generated {
    pub(super) fn add(&mut self, path: String, content: Content) -> Result<()> {
        ensure_inside(&path)?;
        if self.files.contains_key(&path) {
            bail!("the template puts two suites into `{}`; its macro `path` has to use their names", excerpt(&path));
        }
        self.files.insert(path, content);
        Ok(())
    }

    /// Each file's path in the output folder, and its text.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, content)| (path.as_str(), &*content.text))
    }

    /// How many test cases all products have together.
    pub fn cases(&self) -> usize {
        self.cases
    }

    /// Writes the files to a folder, in place of those that were generated there before. If another
    /// file is in the way, or one that was edited since, it fails and changes nothing.
    pub fn write(&self, folder: impl AsRef<Path>, control: &Control) -> Result<()> {
        let folder = folder.as_ref();
        let mut manifest = Manifest::read(folder)?;
        let paths = self.files.keys().merge(manifest.files.keys()).dedup().cloned().collect_vec();
        let inspect = |path: &String| manifest.inspect(folder, path, self.files.get(path)).in_file(folder.join(path));
        let found: Vec<Found> = paths.par_iter().map(inspect).collect::<Result<_>>()?;
        let having =
            |state: Found| paths.iter().zip(&found).filter(move |(_, found)| **found == state).map(|(path, _)| path);
        if let Some(path) = having(Found::Foreign).find(|path| self.files.contains_key(*path)) {
            let cause = "this was not written by Sampline, or was changed since; move it, or choose another folder";
            return Err(Error::new(cause).in_file(folder.join(path)));
        }

        // The manifest knows both states while the files change, so that an interrupted run can be repeated.
        fs::create_dir_all(folder).in_file(folder)?;
        manifest.add(self);
        manifest.save(folder)?;
        for path in having(Found::Outdated) {
            fs::remove_file(folder.join(path)).in_file(folder.join(path))?;
            if !self.files.contains_key(path) {
                // Only an empty folder can be removed.
                let parents = Path::new(path).ancestors().skip(1).filter(|parent| !parent.as_os_str().is_empty());
                _ = parents.map(|parent| folder.join(parent)).try_for_each(fs::remove_dir);
            }
        }
        let missing = having(Found::Nothing).chain(having(Found::Outdated));
        let missing = missing.filter_map(|path| Some((folder.join(path), self.files.get(path)?))).collect_vec();
        for parent in missing.iter().filter_map(|(path, _)| path.parent()).dedup() {
            fs::create_dir_all(parent).in_file(parent)?;
        }
        let progress = super::Counter::new(control, "writing tests", missing.len());
        missing.par_iter().try_for_each(|(path, content)| {
            progress.step()?;
            write_atomically(path, |out| Ok(out.write_all(content.text.as_bytes())?))
        })?;
        manifest.files.clear();
        manifest.add(self);
        manifest.save(folder)
    }
}
