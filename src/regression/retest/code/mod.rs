//! The code changed: which tests reach the change, by their coverage of the code before it.

mod diff;
mod lcov;
mod reach;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Component, Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

use super::files_in;
use crate::regression::Status;
use crate::support::control::Control;
use crate::support::error::{Locate, Result};
use crate::support::files::read_text;
use crate::support::files::search::globs;
use diff::FileChange;
use lcov::{Record, TestCoverage};
use reach::Witnesses;

/// Code in these folders belongs to a compiler or library, and says nothing of where a project's root is.
const FOREIGN_FOLDERS: [&str; 4] = ["/usr/include", "/usr/lib", "/usr/local/include", "/rustc"];

/// The files that a diff changes.
#[derive(Debug)]
pub struct CodeChange(Vec<FileChange>);

/// What a change of the code means for a test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Choice {
    /// The name of the test.
    pub test: String,
    /// [`Status::Retest`] or [`Status::Reusable`].
    pub status: Status,
    /// Why it is a retest.
    pub reason: Option<Reason>,
}

/// Why a test has to run again. The more certain reasons sort first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Reason {
    /// It ran a changed line, or code that leads to one.
    Reaches {
        /// The changed file.
        file: String,
        /// The first old line of the change.
        line: u32,
    },
    /// The change is not known to stay inside a function, or is in a language without rules for that.
    Undecided {
        /// The changed file.
        file: String,
        /// The first old line of the change.
        line: u32,
    },
    /// A file is in no test's coverage, or was added, removed or renamed.
    Uncovered {
        /// The changed file.
        file: String,
    },
    /// Its coverage is empty or cut off.
    NoCoverage,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reaches { file, line } => write!(f, "reaches the change at {file}:{line}"),
            Self::Undecided { file, line } => write!(f, "coverage cannot decide the change at {file}:{line}"),
            Self::Uncovered { file } => write!(f, "coverage cannot decide the change to {file}"),
            Self::NoCoverage => f.write_str("its coverage is empty or cut off"),
        }
    }
}

impl CodeChange {
    /// Reads a unified diff.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&read_text(path)?).in_file(path)
    }

    /// Parses a unified diff.
    pub fn parse(text: &str) -> Result<Self> {
        diff::parse(text).map(Self)
    }

    /// Leaves out the files that match a glob, which the caller knows to affect no test.
    pub fn ignoring(mut self, patterns: &[String]) -> Result<Self> {
        let ignored = globs(patterns)?;
        self.0.retain(|file| !ignored.is_match(&file.path));
        Ok(self)
    }

    /// Whether no file changes.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Judges every test in some LCOV files or folders, in the order of their names.
    ///
    /// `root` is the folder, as the coverage spells it, in which the diff's paths start. Without one, it is
    /// the current folder or any that holds all covered files.
    pub fn select(&self, coverage: &[PathBuf], root: Option<&Path>, control: &Control) -> Result<Vec<Choice>> {
        let tests = self.read_coverage(coverage, control)?;
        let covered: BTreeSet<&str> = tests.values().flat_map(|test| &test.paths).map(String::as_str).collect();
        let roots = Roots::new(root, &covered)?;
        let mut reasons =
            tests.values().map(|test| (test.is_cut_off || !test.has_hits).then_some(Reason::NoCoverage)).collect_vec();
        for file in &self.0 {
            let records = tests
                .values()
                .map(|test| test.records.iter().filter(|it| roots.identify(&it.path, &file.path)).collect());
            for (best, reason) in reasons.iter_mut().zip(judge(file, records.collect())) {
                *best = best.take().into_iter().chain(reason).min();
            }
        }
        let choice = |(test, reason): (String, Option<Reason>)| {
            let reason = reason.filter(|_| !self.is_empty());
            Choice { test, status: if reason.is_some() { Status::Retest } else { Status::Reusable }, reason }
        };
        Ok(tests.into_keys().zip(reasons).map(choice).collect())
    }

    /// Keeps only the records that may be of a changed file.
    fn read_coverage(&self, paths: &[PathBuf], control: &Control) -> Result<BTreeMap<String, TestCoverage>> {
        let files: Vec<PathBuf> =
            paths.iter().map(|path| files_in(path, &["info", "lcov"])).flatten_ok().try_collect()?;
        let changed: BTreeSet<_> = self.0.iter().map(|file| Path::new(&file.path).file_name()).collect();
        let stems = files.iter().map(|file| file.file_stem()).counts();
        let progress = control.counter("reading coverage", files.len());
        let read = |file: &PathBuf| {
            progress.step()?;
            // Tools that give each test a folder call all their files alike.
            let name =
                if stems[&file.file_stem()] == 1 { file.file_stem().unwrap_or_default() } else { file.as_os_str() };
            let is_wanted = |path: &str| changed.contains(&Path::new(path).file_name());
            lcov::parse(&read_text(file)?, &name.to_string_lossy(), is_wanted).in_file(file)
        };
        let mut tests: BTreeMap<String, TestCoverage> = BTreeMap::new();
        for (name, part) in files.par_iter().map(read).collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            let test = tests.entry(name).or_default();
            test.paths.extend(part.paths);
            test.records.extend(part.records);
            test.has_hits |= part.has_hits;
            test.is_cut_off |= part.is_cut_off;
        }
        Ok(tests)
    }
}

/// For each test, given its records of a changed file, why that makes it a retest.
fn judge(change: &FileChange, tests: Vec<Vec<&Record>>) -> Vec<Option<Reason>> {
    let file = || change.path.clone();
    let Some(patch) = change.patch.as_ref().filter(|_| tests.iter().any(|records| !records.is_empty())) else {
        return vec![Some(Reason::Uncovered { file: file() }); tests.len()];
    };
    // Tests of one build have the same code, so the diff is read once for all of them.
    let mut builds: Vec<(&Record, Vec<Witnesses>)> = Vec::new();
    let mut reasons = |record| {
        let build = builds.iter().position(|(known, _)| known.has_same_code(record)).unwrap_or_else(|| {
            builds.push((record, reach::witnesses(patch, record)));
            builds.len() - 1
        });
        let reason = |(edit, witnesses): (&diff::Edit, &Witnesses)| match witnesses.clone() {
            Some(lines) => record
                .lines
                .range(lines)
                .any(|(_, &ran)| ran)
                .then(|| Reason::Reaches { file: file(), line: edit.lines.start }),
            None => Some(Reason::Undecided { file: file(), line: edit.lines.start }),
        };
        patch.edits.iter().zip(&builds[build].1).filter_map(reason).collect_vec()
    };
    let own = tests.iter().map(|records| records.iter().copied().flat_map(&mut reasons).collect_vec()).collect_vec();
    // A test without a record ran none of the file's code, but may use what it declares.
    let undecided = own.iter().flatten().filter(|reason| matches!(reason, Reason::Undecided { .. })).min();
    tests
        .iter()
        .zip(&own)
        .map(|(records, own)| if records.is_empty() { undecided } else { own.iter().min() }.cloned())
        .collect()
}

/// The folders in which the paths of a diff may start.
struct Roots(Vec<PathBuf>);

impl Roots {
    fn new(given: Option<&Path>, covered: &BTreeSet<&str>) -> Result<Self> {
        if let Some(given) = given {
            return Ok(Self(vec![PathBuf::new(), normalized(given), normalized(&std::path::absolute(given)?)]));
        }
        let is_own = |path: &PathBuf| !FOREIGN_FOLDERS.iter().any(|folder| path.starts_with(folder));
        let shared =
            |a: PathBuf, b: PathBuf| a.iter().zip(&b).take_while(|(a, b)| a == b).map(|(part, _)| part).collect();
        let common =
            covered.iter().map(|path| normalized(path.as_ref())).filter(is_own).reduce(shared).unwrap_or_default();
        Ok(Self(common.ancestors().map(Path::to_owned).chain([PathBuf::new(), std::env::current_dir()?]).collect()))
    }

    /// Whether a covered file is a changed one.
    fn identify(&self, covered: &str, changed: &str) -> bool {
        let covered = normalized(covered.as_ref());
        self.0.iter().any(|root| normalized(&root.join(changed)) == covered)
    }
}

/// A path without `.` and `..`. The files need not exist on this machine.
fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(part),
        }
    }
    normal
}
