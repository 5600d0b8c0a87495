//! The files of a report.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use polars::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cells::subject_name;
use super::sheet::Sheet;
use super::{Report, figures, orderings, page};
use crate::experiment::{Plan, RunRecord};
use crate::support::control::Control;
use crate::support::error::{Locate, Result};
use crate::support::files::OutputFolder;
use crate::support::files::table::defused;

const PROVENANCE: &str = "provenance.json";

/// Where a report goes that would replace a better one.
const FAILED: &str = "failed";

/// The record of a report's files.
const MANIFEST: &str = ".sampline-report.json";

/// What the next report needs to know of this one.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Inventory {
    /// Equal for reports of the same experiment file on the same inputs.
    experiment_hash: String,
    failed_jobs: usize,
    files: Vec<String>,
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
    /// Writes the report into `folder`. If that holds one of the very same experiment with fewer failed
    /// jobs, it goes into the subfolder `failed` instead. Returns where it went.
    pub fn write_unless_worse(&self, folder: &Path) -> Result<PathBuf> {
        let (aside, before) = (folder.join(FAILED), Inventory::read(folder));
        if self.results.unfinished() > before.failed_jobs && before.experiment_hash == self.experiment_hash() {
            return self.write(&aside).map(|()| aside);
        }
        self.write(folder)?;
        if aside.is_dir() {
            output(&aside)?.clear()?;
        }
        Ok(folder.to_owned())
    }

    fn experiment_hash(&self) -> String {
        let plan = &self.results.plan;
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(format!("{}{}", plan.key(), plan.text).as_bytes()))
    }

    /// Writes all files in place of the folder's earlier report, or none.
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

        let inventory = Inventory {
            experiment_hash: self.experiment_hash(),
            failed_jobs: self.results.unfinished(),
            files: files.iter().map(|(name, _)| name.clone()).collect(),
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
        write_all(&output(folder)?, &files)
    }
}

/// The place of a report in a folder. Where no manifest records its files, its provenance does.
fn output(folder: &Path) -> Result<OutputFolder<'_>> {
    let output = OutputFolder::new(folder, MANIFEST);
    output.adopt(|| {
        let mut files = Inventory::read(folder).files;
        files.extend((!files.is_empty()).then(|| PROVENANCE.to_owned()));
        files
    })?;
    Ok(output)
}

/// Writes named contents in place of the earlier ones.
pub(super) fn write_all(output: &OutputFolder, files: &[(String, Content)]) -> Result<()> {
    let render =
        |(name, content): &(String, Content)| Ok((name.clone(), content.bytes().in_file(output.folder.join(name))?));
    let files: BTreeMap<String, Vec<u8>> = files.par_iter().with_max_len(1).map(render).collect::<Result<_>>()?;
    output.replace(&files, Vec::as_slice, &Control::default())
}

impl Content<'_> {
    fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self {
            Self::Text(text) => bytes.extend(text.as_bytes()),
            Self::Csv(frame) => CsvWriter::new(&mut bytes).finish(&mut for_spreadsheets(frame)?)?,
            Self::Parquet(frame) => _ = ParquetWriter::new(&mut bytes).finish(&mut (*frame).clone())?,
        }
        Ok(bytes)
    }
}

impl Inventory {
    /// Empty if the folder has no report.
    fn read(folder: &Path) -> Self {
        fs::read(folder.join(PROVENANCE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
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
