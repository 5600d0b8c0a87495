//! From `[[product_line]]` and `[[prioritizer]]` tables to a plan.

use std::path::PathBuf;

use itertools::Itertools;

use super::{LineInput, Prioritizer, ProductLineRecord};
use crate::experiment::file::ProductLineEntry;
use crate::experiment::keys::PrioritizerKeys;
use crate::experiment::reader::{Reader, stem};
use crate::experiment::store::Key;
use crate::experiment::sweep::{Combination, Lists};
use crate::regression::prioritize::{Analysis, Factors, Faults, Job, Technique};
use crate::regression::product_line::{FeatureNames, ProductLine};
use crate::support::control::Control;
use crate::support::error::{Locate, Result, bail, error};
use crate::support::text::did_you_mean;

impl Reader<'_> {
    pub(crate) fn product_lines(&self, control: &Control) -> Result<(Vec<ProductLineRecord>, Vec<LineInput>)> {
        let (mut records, mut inputs) = (Vec::<ProductLineRecord>::new(), Vec::new());
        for entry in &self.file.product_line {
            let (record, input) = self.product_line(entry.get_ref(), control).at_line(self.line(entry))?;
            if records.iter().any(|other| other.name == record.name) {
                bail!(BadRequest at self.line(entry), "`{}` is named twice; give each product line a `name` of its own", record.name);
            }
            records.push(record);
            inputs.push(input);
        }
        Ok((records, inputs))
    }

    fn product_line(&self, entry: &ProductLineEntry, control: &Control) -> Result<(ProductLineRecord, LineInput)> {
        let folder = self.locator.locate(entry.dataset.as_deref(), entry.path.as_deref())?;
        let [sample, names, faults] = [&entry.sample, &entry.names, &entry.faults]
            .map(|path| path.as_ref().map(|path| self.locator.folder.join(path)));
        let mut line = ProductLine::read_without(&folder, &entry.exclude)?;
        if let Some(sample) = &sample {
            let names = names.as_deref().map(FeatureNames::read).transpose()?.unwrap_or_default();
            line = line.with_sample_at(sample, None, &names)?;
        } else if names.is_some() {
            bail!("`names` says what a sample calls the features; add the `sample`");
        }
        // A test is named after its file, but no folder's name matters.
        let named = |file: &PathBuf| {
            Key::of_path(file).map(|key| (file.file_name().map(|name| name.display().to_string()), key))
        };
        let files: Vec<_> = line.files().iter().map(named).try_collect()?;
        let extras: Vec<_> = [&sample, &names, &faults]
            .iter()
            .map(|path| path.as_deref().map(Key::of_path).transpose())
            .try_collect()?;
        let mut content = Key::of(&(files.into_iter().sorted().collect_vec(), extras));
        // Results hold the names of the products. Those that a sample only numbers follow from its content.
        let products = line.products().iter().map(|product| &product.name).collect_vec();
        if sample.is_some() && products.iter().zip(1..).any(|(&name, number)| *name != format!("P{number}")) {
            content = Key::of(&(content, products));
        }
        let record = ProductLineRecord {
            name: entry.name.clone().or(entry.path.as_deref().map(stem)).or(entry.dataset.clone()).unwrap_or_default(),
            content,
            products: line.products().len(),
            tests: line.tests().len(),
            warnings: Analysis::of(&line, control)?.warnings(),
        };
        let faults = faults.map(|path| Faults::read(&path, &line)).transpose()?;
        Ok((record, LineInput { line, faults }))
    }

    pub(crate) fn prioritizers(&self) -> Result<Vec<Prioritizer>> {
        let mut prioritizers = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for entry in &self.file.prioritizer {
            let lists = Lists::default().with(entry.get_ref(), &self.lines);
            let line = self.line(entry);
            for combination in lists.combinations().at_line(line)? {
                let prioritizer = self.prioritizer(combination, &lists).at_line(line)?;
                if !seen.insert(Key::of(&(&prioritizer.label, prioritizer.job.factors, prioritizer.job.seed))) {
                    bail!(BadRequest at line, "`{}` stands twice with the same factors; remove one, or give it a `label`", prioritizer.label);
                }
                prioritizers.push(prioritizer);
            }
        }
        Ok(prioritizers)
    }

    fn prioritizer(&self, mut keys: Combination, lists: &Lists) -> Result<Prioritizer> {
        let (PrioritizerKeys { technique, label, seed }, factors): (_, Factors) = (keys.take()?, keys.take()?);
        if let Some(key) = keys.values.keys().next() {
            let hint = did_you_mean(
                key,
                factors.named().into_iter().map(|(name, _)| name).chain(["technique", "label", "seed"]),
            );
            return lists.at(key, Err(error!("a [[prioritizer]] has no `{key}`{hint}")));
        }
        let Some(technique) = technique else {
            bail!(
                BadRequest,
                "a [[prioritizer]] needs a `technique`: one of {}, greedy",
                Technique::PUBLISHED.iter().join(", ")
            );
        };
        factors.check()?;
        let seed = seed.or(self.file.seed.as_ref().map(|seeds| seeds.0[0])).unwrap_or(0);
        Ok(Prioritizer { label: label.unwrap_or_else(|| technique.to_string()), job: Job { technique, factors, seed } })
    }
}
