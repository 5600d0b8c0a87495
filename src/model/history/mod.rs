//! The versions of a model, found in folders, archives or git, or generated.

mod change;
mod generator;
mod git;
mod patterns;
mod random_tree;
mod selection;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use itertools::Itertools;
use rustc_hash::FxHashMap;

#[cfg(feature = "experiments")]
pub(crate) use change::clause_digests;
pub(crate) use change::{Change, Snapshot};
pub use generator::{EditKind, Generator};
pub use git::{Period, Revisions};
#[cfg(feature = "experiments")]
pub(crate) use git::{does_not_start, git_in};
pub(crate) use patterns::Patterns;
pub use selection::Selection;

use super::formats::Surroundings;
use super::{FeatureScope, Model, formats};
use crate::support::error::{Error, ErrorKind, Locate, Result, bail};
use crate::support::files::{Digest, Spool, into_text, visit_files};
use crate::support::text::did_you_mean;

/// One version of a history.
#[derive(Clone, Debug)]
pub struct Version {
    /// The name of its file or folder without extensions, or its tag or date in git.
    pub name: String,
    /// Where it was found, as messages name it.
    pub source: String,
    /// Equal for versions whose files are equal.
    pub(crate) digest: Digest,
}

/// A sequence of model versions. A model is parsed only when it is asked for.
#[derive(Debug)]
pub struct History {
    versions: Vec<Version>,
    contents: Spool,
    /// By the digest of a version that has several files.
    bundles: FxHashMap<Digest, Bundle>,
    warnings: Vec<String>,
}

/// A UVL model, and the files in and below its folder that it may import.
#[derive(Debug)]
struct Bundle {
    model: Digest,
    beside: BTreeMap<PathBuf, Digest>,
}

impl History {
    /// Finds the versions under a folder or archive, at any depth, in natural order of names.
    pub fn open(path: &Path, selection: &Selection) -> Result<Self> {
        Self::open_matching(path, None, selection)
    }

    /// The same for the files whose path below `path` matches a `pattern`, as in a shell.
    pub(crate) fn open_matching(path: &Path, pattern: Option<&str>, selection: &Selection) -> Result<Self> {
        let filter = selection.filter()?;
        let glob = pattern.map(|pattern| GlobBuilder::new(pattern).literal_separator(true).build()).transpose()?;
        let glob = glob.map(|glob| glob.compile_matcher());
        let wanted = |names: &[String]| {
            glob.as_ref().is_none_or(|glob| glob.is_match(names.join("/")))
                && selection.version_name(names).is_some_and(|version| filter.admits(version, names))
        };
        let mut history = Self::empty()?;
        let may_import = selection.file.as_deref().is_some_and(is_uvl);
        let is_importable = |names: &[String]| may_import && names.last().is_some_and(|name| is_uvl(name));
        let (mut importable, mut folders) = (BTreeMap::new(), Vec::new());
        visit_files(path, &|names| wanted(names) || is_importable(names), &mut |entry, content| {
            let path: PathBuf = entry.names.iter().collect();
            if wanted(&entry.names) {
                let name = selection.version_name(&entry.names).unwrap_or_default();
                history.push(name, &entry.path.display().to_string(), &content)?;
                folders.push(path.with_file_name(""));
            }
            if may_import {
                importable.insert(path, history.contents.put(&content)?);
            }
            Ok(())
        })?;
        folders.iter().enumerate().for_each(|(version, folder)| history.bundle(version, folder, &importable));
        history.warnings = filter.warnings();
        history.sort()?;
        history.thin(selection);
        if history.versions.is_empty() {
            let sought = pattern.map(str::to_owned).or(selection.file.clone());
            let sought = sought.unwrap_or_else(|| format!("*.{}", formats::EXTENSIONS.join(", *.")));
            let cause = format!("no version found (looked for {sought}); check `path`, `file` and the filters");
            return Err(Error::of(ErrorKind::BadRequest, cause).in_file(path));
        }
        Ok(history)
    }

    /// The versions, oldest first.
    pub fn versions(&self) -> &[Version] {
        &self.versions
    }

    /// What looks wrong in the selection, such as a pattern that matches nothing.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The position of the version with a name.
    pub fn position(&self, name: &str) -> Result<usize> {
        let names = || self.versions.iter().map(|version| version.name.as_str());
        match names().position(|known| known == name) {
            Some(position) => Ok(position),
            None => bail!(UnknownName, "the history has no version `{name}`{}", did_you_mean(name, names())),
        }
    }

    /// The text of the model of one of this history's versions, without what it imports.
    pub fn text(&self, version: &Version) -> Result<String> {
        let digest = self.bundles.get(&version.digest).map_or(version.digest, |bundle| bundle.model);
        self.contents.get(digest).and_then(into_text).in_file(&version.source)
    }

    /// Parses the model of one of this history's versions.
    pub fn model(&self, version: &Version, scope: FeatureScope) -> Result<Model> {
        let bundle = self.bundles.get(&version.digest);
        let read = &|import: &Path| match bundle.and_then(|bundle| bundle.beside.get(import)) {
            Some(&digest) => self.contents.get(digest).and_then(into_text).in_file(import),
            None => bail!(
                "the version has no file {}; where versions are folders, name the model with `file`",
                import.display()
            ),
        };
        Model::parse_in(&self.text(version)?, Surroundings { source: &version.source, read }, scope)
    }

    fn empty() -> Result<Self> {
        Ok(Self { versions: Vec::new(), contents: Spool::new()?, bundles: FxHashMap::default(), warnings: Vec::new() })
    }

    /// Makes the files in and below the folder of a version a part of it, and of its digest.
    fn bundle(&mut self, version: usize, folder: &Path, files: &BTreeMap<PathBuf, Digest>) {
        let below = files.range(folder.to_owned()..);
        let beside: BTreeMap<PathBuf, Digest> =
            below.map_while(|(path, &digest)| Some((path.strip_prefix(folder).ok()?.to_owned(), digest))).collect();
        if beside.len() > 1 {
            let digest = &mut self.versions[version].digest;
            let bundle = Bundle { model: *digest, beside };
            let files = bundle.beside.iter().map(|(path, digest)| format!("{digest} {}\0", path.display()));
            *digest = xxhash_rust::xxh3::xxh3_128(format!("{digest}\0{}", files.format("")).as_bytes());
            self.bundles.insert(*digest, bundle);
        }
    }

    fn push(&mut self, name: &str, source: &str, content: &[u8]) -> Result<()> {
        let digest = self.contents.put(content)?;
        self.versions.push(Version { name: name.to_owned(), source: source.to_owned(), digest });
        Ok(())
    }

    fn thin(&mut self, selection: &Selection) {
        self.versions = self.versions.drain(..).step_by(selection.every.map_or(1, NonZeroUsize::get)).collect();
    }

    /// Orders the versions, and merges the copies that a folder and its archive hold.
    fn sort(&mut self) -> Result<()> {
        self.versions.sort_by(|a, b| {
            natord::compare(&a.name, &b.name).then_with(|| (&a.name, &a.source).cmp(&(&b.name, &b.source)))
        });
        self.versions.dedup_by(|a, b| a.name == b.name && a.digest == b.digest);
        if let Some((a, b)) = self.versions.iter().tuple_windows().find(|(a, b)| a.name == b.name) {
            bail!(
                "{} and {} differ, but both would be version `{}`; if each version is a folder, \
                 name its model with `file`, or else `exclude` one of them",
                a.source,
                b.source,
                a.name
            );
        }
        Ok(())
    }
}

fn is_uvl(file: &str) -> bool {
    file.to_ascii_lowercase().ends_with(".uvl")
}
