//! Finding and reading the files of a product line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use super::architecture::Architectures;
use super::machines::Machines;
use super::{MAX_TESTS, ProductLine, charts, products};
use crate::model::history::Patterns;
use crate::regression::Scenario;
use crate::support::error::{Locate, Result, bail};
use crate::support::files::read_text;
use crate::support::files::search::{files_below, has_extension};
use crate::support::text::{excerpt, some_of};

const ARCHITECTURE: &str = "darx";
const CHART: &str = "dmsc";
const MACHINES: &str = "deltastatemachine";
const MAPPING: &str = "mcsm";
const PRODUCTS: &str = "configmanagement";

/// The files below a folder that belong to a product line.
pub(super) struct Folder {
    /// By their extension.
    files: BTreeMap<&'static str, Vec<PathBuf>>,
    warnings: Vec<String>,
}

impl Folder {
    pub fn search(folder: &Path, excluded: &[String]) -> Result<Self> {
        if !std::fs::metadata(folder)?.is_dir() {
            bail!("expected the folder that holds the architecture and the tests, not a file");
        }
        let mut files = BTreeMap::<_, Vec<_>>::new();
        let excluded = Patterns::new(excluded)?;
        let is_kept = |path: &PathBuf| !excluded.match_any(path.strip_prefix(folder).unwrap_or(path).ancestors());
        for path in files_below(folder)?.into_iter().filter(is_kept) {
            let is_its_kind = |kind: &&str| has_extension(&path, kind);
            if let Some(kind) = [ARCHITECTURE, CHART, MACHINES, MAPPING, PRODUCTS].into_iter().find(is_its_kind) {
                files.entry(kind).or_default().push(path);
            }
        }
        Ok(Self { files, warnings: excluded.warnings("exclude", "file") })
    }

    pub fn read(&self) -> Result<ProductLine> {
        let mut warnings = self.warnings.clone();
        let (architectures, described) = self.architectures()?;
        let mut machines = Machines::default();
        match (self.at_most_one(MACHINES)?, self.at_most_one(MAPPING)?) {
            (Some(file), Some(mapping)) => {
                machines = parse(file, Machines::parse)?;
                parse(mapping, |text| machines.assign(text, &architectures.components()))?;
            }
            (None, None) => {}
            _ => bail!("state machines need both a `.{MACHINES}` and a `.{MAPPING}` file, but only one is here"),
        }
        let products = self.at_most_one(PRODUCTS)?.map(|file| parse(file, products::parse)).transpose()?;
        let tests = self.tests(&mut warnings)?;
        let files = self.files.values().flatten().cloned().collect();
        Ok(ProductLine {
            files,
            architectures,
            described,
            machines,
            products: products.unwrap_or_default(),
            tests,
            warnings,
        })
    }

    fn all(&self, kind: &str) -> &[PathBuf] {
        self.files.get(kind).map_or(&[], Vec::as_slice)
    }

    fn at_most_one(&self, kind: &str) -> Result<Option<&PathBuf>> {
        match self.all(kind) {
            files @ [_, _, ..] => bail!("expected one `.{kind}` file, but found {}", listed(files)),
            files => Ok(files.first()),
        }
    }

    /// The architecture with deltas, and those that describe single products.
    fn architectures(&self) -> Result<(Architectures, Vec<Architectures>)> {
        let files = self.all(ARCHITECTURE);
        let mut all: Vec<_> = files.iter().map(|file| parse(file, Architectures::parse)).try_collect()?;
        let main = match all.iter().positions(|file| !file.deltas.is_empty() || files.len() == 1).collect_vec()[..] {
            [main] => main,
            _ if files.is_empty() => bail!("found no architecture: there is no `.{ARCHITECTURE}` file"),
            _ => bail!("expected deltas in exactly one of {}", listed(files)),
        };
        all[main].check_removals().in_file(&files[main])?;
        Ok((all.remove(main), all))
    }

    fn tests(&self, warnings: &mut Vec<String>) -> Result<Vec<Scenario>> {
        let files = self.all(CHART);
        let charts: Vec<_> = files.par_iter().map(|file| parse(file, charts::parse)).collect();
        let mut tests = Vec::new();
        let mut inner_names = Vec::new();
        for (file, charts) in files.iter().zip(charts) {
            let (stem, charts) = (file.file_stem().unwrap_or_default().to_string_lossy(), charts?);
            let is_alone = charts.len() == 1;
            for Scenario { name: inner, messages } in charts {
                let name = if is_alone { stem.to_string() } else { format!("{stem}.{inner}") };
                inner_names.extend(is_alone.then_some(inner));
                tests.push((Scenario { name, messages }, file));
            }
        }
        tests.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        if let Some([(test, first), (_, second)]) = tests.array_windows().find(|[a, b]| a.0.name == b.0.name) {
            bail!(
                "two tests are called `{}`, in {} and {}; rename or exclude one",
                excerpt(&test.name),
                first.display(),
                second.display()
            );
        } else if tests.is_empty() {
            bail!("found no test: there is no `.{CHART}` file");
        } else if tests.len() > MAX_TESTS {
            bail!(TooLarge, "there are {} tests, more than the limit of {MAX_TESTS}", tests.len());
        }
        let reused = inner_names.iter().duplicates().collect_vec();
        if !reused.is_empty() {
            warnings.push(format!("tests go by their file's name, but several call themselves {}", some_of(&reused)));
        }
        Ok(tests.into_iter().map(|(test, _)| test).collect())
    }
}

fn parse<T>(file: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    parse(&read_text(file)?).in_file(file)
}

fn listed(files: &[PathBuf]) -> String {
    some_of(&files.iter().map(|file| file.display()).collect_vec())
}
