//! The jobs that order tests: each prioritizer on each product line.

use std::path::PathBuf;
use std::time::Instant;

use itertools::{Itertools, iproduct};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folder::ResultFolder;
use super::plan::{Plan, SettingValues, Shard};
use super::read::{Experiment, Reader, stem};
use super::schedule::drain;
use super::store::Key;
use super::sweep::{Combination, Lists};
use crate::control::Control;
use crate::error::{Locate, Result, bail};
use crate::regression::prioritize::{self, Analysis, Factors, Faults, Job, Record, Technique};
use crate::regression::product_line::{FeatureNames, ProductLine};
use crate::sample::Sample;
use crate::text::did_you_mean;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ProductLineEntry {
    /// What tables call it [default: from the path]
    name: Option<String>,
    /// The public data set that holds it
    dataset: Option<String>,
    /// Its folder, relative to this file or to the data set
    path: Option<PathBuf>,
    /// Patterns of the files in that folder that do not belong to it
    #[serde(default)]
    exclude: Vec<String>,
    /// A sample whose rows are the products, relative to this file
    sample: Option<PathBuf>,
    /// A table of what that sample calls the features, relative to this file
    names: Option<PathBuf>,
    /// A fault matrix, relative to this file
    faults: Option<PathBuf>,
}

/// The keys of a `[[prioritizer]]` table, besides the factors.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct PrioritizerKeys {
    /// How tests are ordered
    technique: Option<Technique>,
    /// What tables call it [default: the technique]
    label: Option<String>,
    /// Overrides the experiment's first seed, which decides the order of `random` but not its scores
    seed: Option<u64>,
}

/// What is known of a product line without ordering its tests.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProductLineRecord {
    /// What tables call it.
    pub name: String,
    /// The hash of its files, its sample and its faults.
    pub content: Key,
    /// The number of its products.
    pub products: usize,
    /// The number of its tests.
    pub tests: usize,
    /// What looks wrong in it.
    pub warnings: Vec<String>,
}

/// A technique with one value for every factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prioritizer {
    /// What tables call it.
    pub label: String,
    /// What it does.
    pub job: Job,
}

/// One prioritizer's way through one product line.
#[derive(Clone, Debug)]
pub struct Ordering {
    /// The position in [`Plan::product_lines`].
    pub product_line: usize,
    /// The position in [`Plan::prioritizers`].
    pub prioritizer: usize,
    /// What came of it, unless it has not run yet.
    pub record: Option<OrderingRecord>,
}

/// What came of an ordering job, as it is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OrderingRecord {
    /// For each product.
    pub products: Vec<Record>,
    /// The wall time of ordering and scoring, without reading and deriving.
    pub seconds: f64,
    /// The run that did it.
    pub run: Key,
}

pub(super) struct LineInput {
    line: ProductLine,
    faults: Option<Faults>,
}

impl Reader<'_> {
    pub(super) fn product_lines(&self, control: &Control) -> Result<(Vec<ProductLineRecord>, Vec<LineInput>)> {
        let (mut records, mut inputs) = (Vec::<ProductLineRecord>::new(), Vec::new());
        for entry in &self.file.product_line {
            let (record, input) = self.product_line(entry.get_ref(), control).at_line(self.line(entry))?;
            if records.iter().any(|other| other.name == record.name) {
                bail!(at self.line(entry), "`{}` is named twice; give each product line a `name` of its own", record.name);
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
            line = line.with_sample(&Sample::read(sample)?, &names).in_file(sample)?;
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
        let record = ProductLineRecord {
            name: entry.name.clone().or(entry.path.as_deref().map(stem)).or(entry.dataset.clone()).unwrap_or_default(),
            content: Key::of(&(files.into_iter().sorted().collect_vec(), extras)),
            products: line.products().len(),
            tests: line.tests().len(),
            warnings: Analysis::of(&line, control)?.warnings(),
        };
        let faults = faults.map(|path| Faults::read(&path, &line)).transpose()?;
        Ok((record, LineInput { line, faults }))
    }

    pub(super) fn prioritizers(&self) -> Result<Vec<Prioritizer>> {
        let mut prioritizers = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for entry in &self.file.prioritizer {
            let lists = Lists::default().with(entry.get_ref(), &self.lines);
            let line = self.line(entry);
            for combination in lists.combinations().at_line(line)? {
                let prioritizer = self.prioritizer(combination, &lists).at_line(line)?;
                if !seen.insert(Key::of(&(&prioritizer.label, prioritizer.job.factors, prioritizer.job.seed))) {
                    bail!(at line, "`{}` stands twice with the same factors; remove one, or give it a `label`", prioritizer.label);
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
            return lists.at(key, Err(crate::Error::new(format_args!("a [[prioritizer]] has no `{key}`{hint}"))));
        }
        let Some(technique) = technique else {
            bail!("a [[prioritizer]] needs a `technique`: one of {}, greedy", Technique::PUBLISHED.iter().join(", "));
        };
        factors.check()?;
        let seed = seed.or(self.file.seed.as_ref().map(|seeds| seeds.0[0])).unwrap_or(0);
        Ok(Prioritizer { label: label.unwrap_or_else(|| technique.to_string()), job: Job { technique, factors, seed } })
    }
}

/// An ordering job of a plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OrderingJob {
    /// Its position among all of them.
    pub number: usize,
    product_line: usize,
    pub prioritizer: usize,
    pub key: Key,
}

impl Plan {
    pub(super) fn ordering_jobs(&self, shard: Option<Shard>) -> Vec<OrderingJob> {
        let job = |(number, (product_line, prioritizer)): (usize, (usize, usize))| {
            let (content, job) = (self.product_lines[product_line].content, self.prioritizers[prioritizer].job);
            OrderingJob {
                number,
                product_line,
                prioritizer,
                key: Key::of(&("ordering", prioritize::REVISION, content, job)),
            }
        };
        let all = iproduct!(0..self.product_lines.len(), 0..self.prioritizers.len()).enumerate().map(job);
        all.filter(|job| shard.is_none_or(|shard| shard.takes(job.number))).collect()
    }

    /// For each prioritizer, the factors that any of them changes, and its seed if those differ.
    pub fn prioritizer_settings(&self) -> Vec<SettingValues> {
        let defaults = Factors::default().named();
        let factors = self.prioritizers.iter().map(|prioritizer| prioritizer.job.factors.named()).collect_vec();
        let changed = (0..defaults.len()).filter(|&at| factors.iter().any(|own| own[at] != defaults[at])).collect_vec();
        let is_seed_swept = !self.prioritizers.iter().map(|prioritizer| prioritizer.job.seed).all_equal();
        let settings = |(own, prioritizer): (&Vec<(&str, f64)>, &Prioritizer)| {
            let seed = is_seed_swept.then(|| ("seed".to_owned(), prioritizer.job.seed.into()));
            changed.iter().map(|&at| (own[at].0.to_owned(), own[at].1.into())).chain(seed).collect()
        };
        factors.iter().zip(&self.prioritizers).map(settings).collect()
    }
}

impl ResultFolder {
    pub(super) fn orderings(&self, plan: &Plan) -> Result<Vec<Ordering>> {
        let ordering = |OrderingJob { product_line, prioritizer, key, .. }| {
            Ok(Ordering { product_line, prioritizer, record: self.store.get(key)? })
        };
        plan.ordering_jobs(None).into_iter().map(ordering).collect()
    }
}

impl Experiment {
    /// How many ordering jobs there are, and how many of them a run would do after [forgetting](Self::forget) `rerun`.
    pub(crate) fn ordering_workload(
        &self,
        folder: &ResultFolder,
        shard: Option<Shard>,
        rerun: &[String],
    ) -> (usize, usize) {
        let jobs = self.plan.ordering_jobs(shard);
        (jobs.len(), jobs.iter().filter(|job| self.is_labelled(job, rerun) || !folder.store.contains(job.key)).count())
    }

    pub(super) fn is_labelled(&self, job: &OrderingJob, labels: &[String]) -> bool {
        labels.iter().any(|label| self.plan.prioritizers[job.prioritizer].label.eq_ignore_ascii_case(label))
    }

    pub(super) fn due_orderings(&self, folder: &ResultFolder, shard: Option<Shard>) -> Vec<OrderingJob> {
        self.plan.ordering_jobs(shard).into_iter().filter(|job| !folder.store.contains(job.key)).collect()
    }

    /// Does the jobs. The products of each line are derived once for all of its jobs.
    pub(super) fn order(&self, jobs: &[OrderingJob], folder: &ResultFolder, run: Key, control: &Control) -> Result<()> {
        let quiet = control.silenced();
        for jobs in jobs.chunk_by(|a, b| a.product_line == b.product_line) {
            let LineInput { line, faults } = &self.lines[jobs[0].product_line];
            let analysis = Analysis::of(line, control)?;
            drain(jobs.iter().copied(), ("ordering tests", jobs.len()), control, |(): &mut (), job| {
                let start = Instant::now();
                let products = analysis.run(&self.plan.prioritizers[job.prioritizer].job, faults.as_ref(), &quiet)?;
                folder
                    .store
                    .put(job.key, &OrderingRecord { products, seconds: start.elapsed().as_secs_f64(), run })
                    .map(|()| None)
            })?;
        }
        Ok(())
    }
}
