//! The files of a report.

use std::collections::HashSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use polars::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cells::subject_name;
use super::sheet::Sheet;
use super::{Report, figures, orderings, page};
use crate::experiment::{Plan, RunRecord};
use crate::support::error::{Locate, Result, error};
use crate::support::files::managed::{is_inside, remove_empty_parents};
use crate::support::files::table::defused;

const PROVENANCE: &str = "provenance.json";

/// Where a report goes that would replace a better one.
const FAILED: &str = "failed";

/// The start of the name of a folder in which a report is being written.
const DRAFT: &str = ".sampline-draft";

/// What the next report needs to know of this one.
#[derive(Default, Serialize, Deserialize)]
struct Inventory {
    failed_jobs: usize,
    files: Vec<PathBuf>,
}

#[derive(Serialize)]
struct Provenance<'a> {
    format: u32,
    sampline: &'static str,
    jobs: usize,
    #[serde(flatten)]
    inventory: &'a Inventory,
    runs: &'a [RunRecord],
    experiment: &'a Plan,
}

pub(super) enum Content<'a> {
    Text(String),
    Csv(&'a DataFrame),
    Parquet(&'a DataFrame),
}

impl Report<'_> {
    /// Writes the report into `folder` or, if that holds one with fewer failed jobs, into its
    /// subfolder `failed`. Returns where it went.
    pub fn write_unless_worse(&self, folder: &Path) -> Result<PathBuf> {
        let aside = folder.join(FAILED);
        if folder.join(PROVENANCE).exists() && self.results.unfinished() > Inventory::read(folder).failed_jobs {
            return self.write(&aside).map(|()| aside);
        }
        self.write(folder)?;
        if aside.join(PROVENANCE).exists() {
            let outdated = Inventory::read(&aside).files.into_iter().chain([PROVENANCE.into()]);
            remove(&aside, outdated);
            _ = fs::remove_dir(aside);
        }
        Ok(folder.to_owned())
    }

    /// Writes all files, and removes those that only the folder's earlier report had.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let mut figures = figures::figures(&self.cells)?;
        figures.extend(orderings::figures(self.results)?);
        let mut files = Vec::new();
        for table in &self.tables {
            files.push((format!("{}.csv", table.name), Content::Csv(&table.frame)));
            files.push((format!("{}.parquet", table.name), Content::Parquet(&table.frame)));
            if let Some(sheet) = table.caption.map(|_| Sheet::new(table)) {
                files.push((format!("tables/{}.tex", table.name), Content::Text(sheet.latex())));
                files.push((format!("tables/{}.md", table.name), Content::Text(sheet.markdown())));
            }
        }
        files.push(("report.html".into(), Content::Text(page::page(self, &figures))));
        let lines = self.results.plan.product_lines.iter().map(|line| line.name.clone());
        let subjects = file_names(self.results.plan.subjects.iter().map(subject_name).chain(lines));
        for figure in figures {
            files
                .push((format!("figures/{}-{}.svg", subjects[figure.subject], figure.kind), Content::Text(figure.svg)));
        }

        // All files are written before any replaces an old one, so a full disk leaves the old report whole.
        fs::create_dir_all(folder).in_file(folder)?;
        let before = Inventory::read(folder);
        before.ensure_owns(folder, files.iter().map(|(name, _)| name.as_str()))?;
        remove_abandoned_drafts(folder);
        let draft = tempfile::Builder::new().prefix(DRAFT).tempdir_in(folder).in_file(folder)?;
        let inventory = Inventory {
            failed_jobs: self.results.unfinished(),
            files: files.iter().map(|(name, _)| name.into()).collect(),
        };
        let provenance = Provenance {
            format: 1,
            sampline: env!("CARGO_PKG_VERSION"),
            jobs: self.results.job_count(),
            inventory: &inventory,
            runs: &self.results.runs,
            experiment: &self.results.plan,
        };
        files.push((PROVENANCE.into(), Content::Text(serde_json::to_string_pretty(&provenance)? + "\n")));
        let drafted = |at: usize| draft.path().join(at.to_string());
        let write = |(at, (name, content)): (usize, &(String, Content))| {
            let file = fs::File::create(drafted(at)).in_file(folder.join(name))?;
            content.write(&mut std::io::BufWriter::new(file)).in_file(folder.join(name))
        };
        files.par_iter().enumerate().with_max_len(1).try_for_each(write)?;
        for (at, path) in files.iter().map(|(name, _)| folder.join(name)).enumerate() {
            fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::rename(drafted(at), &path))
                .in_file(&path)?;
        }
        let current: HashSet<_> = inventory.files.iter().collect();
        remove(folder, before.files.into_iter().filter(|file| !current.contains(file)));
        Ok(())
    }
}

impl Content<'_> {
    pub fn write(&self, out: &mut (impl Write + Send)) -> Result<()> {
        match self {
            Self::Text(text) => out.write_all(text.as_bytes())?,
            Self::Csv(frame) => CsvWriter::new(&mut *out).finish(&mut for_spreadsheets(frame)?)?,
            Self::Parquet(frame) => _ = ParquetWriter::new(&mut *out).finish(&mut (*frame).clone())?,
        }
        Ok(out.flush()?)
    }
}

impl Inventory {
    /// Empty if the folder has no report.
    fn read(folder: &Path) -> Self {
        fs::read(folder.join(PROVENANCE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    /// Fails if a file to be written exists, and the earlier report did not write it.
    fn ensure_owns<'a>(&self, folder: &Path, names: impl Iterator<Item = &'a str>) -> Result<()> {
        let own: HashSet<&Path> = self.files.iter().map(PathBuf::as_path).collect();
        let names = names.chain(own.is_empty().then_some(PROVENANCE));
        let mut unknown = names.filter(|name| !own.contains(Path::new(name))).map(|name| folder.join(name));
        match unknown.find(|path| path.exists()) {
            // A report that was killed leaves its draft, and may have left files that it had not listed yet.
            Some(path) if drafts(folder).next().is_none() => {
                Err(error!("no report wrote this file, so it stays; move it, or choose another --out").in_file(path))
            }
            _ => Ok(()),
        }
    }
}

fn drafts(folder: &Path) -> impl Iterator<Item = fs::DirEntry> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT))
}

/// Removes the drafts of runs that were killed. No report takes an hour to write.
fn remove_abandoned_drafts(folder: &Path) {
    let age = |draft: &fs::DirEntry| draft.metadata().ok()?.modified().ok()?.elapsed().ok();
    for draft in drafts(folder).filter(|draft| age(draft).is_some_and(|age| age.as_secs() > 3600)) {
        _ = fs::remove_dir_all(draft.path());
    }
}

/// Removes files below a folder, and the folders that this leaves empty.
fn remove(folder: &Path, files: impl Iterator<Item = PathBuf>) {
    for file in files.filter(|file| is_inside(file)) {
        _ = fs::remove_file(folder.join(&file));
        remove_empty_parents(folder, &file);
    }
}

/// Names that any file system and LaTeX take, and that differ even where letter case does not count.
pub(super) fn file_names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut taken = HashSet::new();
    let file_name = |name: &str| {
        let words = name.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).filter(|word| !word.is_empty());
        let joined: String = { words }.join("-").trim_matches(['.', '-']).chars().take(60).collect();
        if joined.is_empty() { "unnamed".to_owned() } else { joined }
    };
    let unique = |stem: String| {
        let mut candidates = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
        candidates.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    names.into_iter().map(|name| file_name(name.as_ref())).map(unique).collect()
}

/// The table with a quote before any text that a spreadsheet would run as a formula.
fn for_spreadsheets(table: &DataFrame) -> PolarsResult<DataFrame> {
    let defuse = |column: &Column| match column.str() {
        Ok(texts) if texts.iter().flatten().any(|text| defused(text) != text) => {
            texts.apply_values(defused).into_column()
        }
        _ => column.clone(),
    };
    DataFrame::new(table.height(), table.columns().iter().map(defuse).collect())
}
