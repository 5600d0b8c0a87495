//! The files of a report.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use polars::prelude::*;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::chart::Drawing;
use super::figures::{self, Figure, Section};
use super::names::{distinct, file_name, file_names, subject_name};
use super::sheet::Sheet;
use super::{Report, page};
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
    Svg(&'a Drawing),
    Pdf(&'a Drawing),
}

impl Report<'_> {
    /// Writes the report into `folder`. If that holds one of the very same experiment with fewer failed
    /// jobs, it goes into the subfolder `failed` instead. Returns where it went.
    pub fn write_unless_worse(&self, folder: &Path) -> Result<PathBuf> {
        let (aside, before) = (folder.join(FAILED), Inventory::read(folder));
        if self.study.results.unfinished() > before.failed_jobs && before.experiment_hash == self.experiment_hash() {
            return self.write(&aside).map(|()| aside);
        }
        self.write(folder)?;
        if aside.is_dir() {
            output(&aside)?.clear()?;
        }
        Ok(folder.to_owned())
    }

    fn experiment_hash(&self) -> String {
        let plan = &self.study.results.plan;
        format!("{:032x}", xxhash_rust::xxh3::xxh3_128(format!("{}{}", plan.key(), plan.text).as_bytes()))
    }

    /// Writes all files in place of the folder's earlier report, or none.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let figures = figures::all(&self.study, &self.benchmarks);
        let (mut files, page) = rayon::join(|| self.printed_tables(), || page::page(self, &figures));
        files.push(("report.html".into(), Content::Text(page)));
        for table in &self.tables {
            files.push((format!("{}.csv", table.name), Content::Csv(&table.frame)));
            files.push((format!("{}.parquet", table.name), Content::Parquet(&table.frame)));
        }
        for (name, figure) in figure_names(self.study.plan, &figures).into_iter().zip(&figures) {
            files.push((format!("figures/{name}.svg"), Content::Svg(&figure.drawing)));
            files.push((format!("figures/{name}.pdf"), Content::Pdf(&figure.drawing)));
        }

        let inventory = Inventory {
            experiment_hash: self.experiment_hash(),
            failed_jobs: self.study.results.unfinished(),
            files: files.iter().map(|(name, _)| name.clone()).collect(),
        };
        let provenance = Provenance {
            format: 1,
            sampline: env!("CARGO_PKG_VERSION"),
            jobs: self.study.results.job_count(),
            inventory: &inventory,
            runs: &self.study.results.runs,
            experiment: &self.study.results.plan,
        };
        files.push((PROVENANCE.into(), Content::Text(serde_json::to_string_pretty(&provenance)? + "\n")));
        write_all(&output(folder)?, &files)
    }

    fn printed_tables(&self) -> Vec<(String, Content<'_>)> {
        let (study, typeset) = (&self.study, self.tables.iter().filter(|table| table.caption.is_some()).collect_vec());
        let grids = self.benchmarks.iter().map(|it| format!("{}-{}", it.set, study.quantities[it.quantity].name));
        let names = file_names(typeset.iter().map(|table| table.name.to_owned()).chain(grids));
        let sheets = typeset.par_iter().map(|table| Sheet::in_print(study, table));
        let sheets = sheets.chain(self.benchmarks.par_iter().map(|benchmark| Sheet::grid(study, benchmark, true)));
        let files = |(sheet, name): (Sheet, String)| {
            let pages = (1..).zip(sheet.latex(study.width()));
            let pages = pages
                .map(|(page, text)| (if page == 1 { ".tex".to_owned() } else { format!("-part{page}.tex") }, text));
            let texts = pages.chain([(".md".to_owned(), sheet.markdown())]);
            texts.map(move |(end, text)| (format!("tables/{name}{end}"), Content::Text(text)))
        };
        sheets.zip(names).flat_map_iter(files).collect()
    }
}

fn figure_names(plan: &Plan, figures: &[Figure]) -> Vec<String> {
    let lines = plan.product_lines.iter().map(|line| line.name.clone());
    let subjects = file_names(plan.subjects.iter().map(subject_name).chain(lines));
    distinct(figures.iter().map(|figure| {
        let section = match &figure.section {
            Section::Set(name) => file_name(name),
            Section::Factors => "factor".to_owned(),
            Section::Subject(at) => subjects[*at].clone(),
            Section::ProductLine(at) => subjects[plan.subjects.len() + at].clone(),
        };
        format!("{section}-{}", file_name(&figure.kind))
    }))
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
            Self::Svg(drawing) => bytes = drawing.svg().into_bytes(),
            Self::Pdf(drawing) => bytes = drawing.pdf()?,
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
