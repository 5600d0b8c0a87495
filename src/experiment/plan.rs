//! What an experiment file resolves to: open histories, and each sampler in each of its settings.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::{Itertools, iproduct};
use serde::de::DeserializeOwned;
use toml::{Spanned, Table, Value};

use super::file::{ExperimentFile, HistoryEntry, ModelEntry, RecordedEntry, Reseed, SamplerEntry};
use crate::error::{Error, Locate, Result, bail};
use crate::files::{line_at, parse_toml, read_text};
use crate::model::FeatureScope;
use crate::model::history::{History, Selection};
use crate::sample::Recording;
use crate::samplers::{self, Sampler, Settings};

/// The environment variable that names the folder of public data sets.
const DATA_VARIABLE: &str = "SAMPLINE_DATA";

/// An experiment that is ready to [run](Self::run).
pub struct Experiment {
    pub(super) seed: u64,
    pub(super) repetitions: usize,
    pub(super) scope: FeatureScope,
    pub(super) subjects: Vec<Subject>,
    pub(super) treatments: Vec<Treatment>,
}

/// What is sampled: a history, or models that have nothing to do with each other.
pub(super) struct Subject {
    pub name: String,
    pub history: History,
    pub is_history: bool,
    /// The positions of the versions that may be unlike their neighbours.
    pub accepted: Vec<usize>,
}

/// A sampler with one value for every setting.
pub(super) struct Treatment {
    pub label: String,
    pub source: Source,
    pub strength: usize,
    pub shuffle: bool,
    pub reseed: Reseed,
    /// The sampler's own settings, as written.
    pub settings: BTreeMap<String, String>,
}

/// Where a treatment's samples come from.
#[derive(Clone)]
pub(super) enum Source {
    Sampler(Arc<dyn Sampler>),
    Recording(Arc<Recording>),
}

impl Experiment {
    /// Reads an experiment file and finds the histories that it names.
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let planner = Planner { text: &text, folder: path.parent().unwrap_or(Path::new("")) };
        parse_toml(&text).and_then(|file| planner.plan(&file)).in_file(path)
    }
}

struct Planner<'a> {
    text: &'a str,
    folder: &'a Path,
}

impl Planner<'_> {
    fn line<T>(&self, item: &Spanned<T>) -> usize {
        line_at(self.text, item.span().start)
    }

    fn plan(&self, file: &ExperimentFile) -> Result<Experiment> {
        if file.history.is_empty() && file.model.is_empty() {
            bail!("there is nothing to sample; add a [[history]] or a [[model]]");
        } else if file.sampler.is_empty() {
            bail!("there is no sampler; add a [[sampler]] with a name such as \"yasa\"");
        }
        let histories = file.history.iter().map(|entry| (self.line(entry), self.history(entry.get_ref())));
        let models = file.model.iter().map(|entry| (self.line(entry), self.models(entry.get_ref())));
        let mut subjects: Vec<Subject> = Vec::new();
        for (line, subject) in histories.chain(models) {
            let subject = subject.at_line(line)?;
            if subjects.iter().any(|other| other.name == subject.name) {
                bail!(at line, "`{}` is named twice; give each history and model a `name` of its own", subject.name);
            }
            subjects.push(subject);
        }

        let mut treatments: Vec<Treatment> = Vec::new();
        for entry in &file.sampler {
            for treatment in self.treatments(file, entry.get_ref(), &subjects).at_line(self.line(entry))? {
                if treatments.iter().any(|other| other.identity() == treatment.identity()) {
                    bail!(at self.line(entry), "`{}` stands twice with the same settings; give one a `label`", treatment.label);
                }
                treatments.push(treatment);
            }
        }
        let repetitions = file.repetitions.map_or(1, NonZeroUsize::get);
        Ok(Experiment { seed: file.seed, repetitions, scope: file.features, subjects, treatments })
    }

    /// Resolves a path against the experiment's folder, or against a public data set.
    fn locate(&self, dataset: Option<&str>, path: &Path) -> Result<PathBuf> {
        let found = match (dataset, std::env::var_os(DATA_VARIABLE)) {
            (None, _) => self.folder.join(path),
            (Some(dataset), Some(root)) => Path::new(&root).join(dataset).join(path),
            (Some(dataset), None) => bail!("set {DATA_VARIABLE} to the folder that holds the data set `{dataset}`"),
        };
        if !found.exists() {
            bail!("{} does not exist; correct `path`", found.display());
        }
        Ok(found)
    }

    fn history(&self, entry: &HistoryEntry) -> Result<Subject> {
        let history = History::open(&self.locate(entry.dataset.as_deref(), &entry.path)?, &entry.selection())?;
        if let [only] = history.versions() {
            bail!("the history has only the version `{}`; add another, or list it as a [[model]]", only.name);
        }
        let accepted = entry.accept.iter().map(|name| history.position(name)).try_collect()?;
        Ok(Subject { name: name_or_stem(entry.name.as_deref(), &entry.path), history, is_history: true, accepted })
    }

    fn models(&self, entry: &ModelEntry) -> Result<Subject> {
        let history = History::open(&self.locate(entry.dataset.as_deref(), &entry.path)?, &Selection::default())?;
        let name = name_or_stem(entry.name.as_deref(), &entry.path);
        Ok(Subject { name, history, is_history: false, accepted: Vec::new() })
    }

    /// Expands a `[[sampler]]` table into every combination of its lists and the experiment's.
    fn treatments(&self, file: &ExperimentFile, entry: &SamplerEntry, subjects: &[Subject]) -> Result<Vec<Treatment>> {
        let lists = entry.iter().map(|(key, sweep)| sweep.get_ref().0.iter().map(|value| (key.clone(), value.clone())));
        let mut treatments = Vec::new();
        for mut table in lists.multi_cartesian_product().map(Table::from_iter) {
            let Some(name) = self.take::<String>(entry, &mut table, "name")? else {
                bail!("a [[sampler]] needs a `name`: one of {}, recorded", samplers::NAMES.join(", "));
            };
            let label = self.take(entry, &mut table, "label")?.unwrap_or_else(|| name.to_ascii_lowercase());
            let strengths = match self.take(entry, &mut table, "t")? {
                Some(strength) => vec![strength],
                None => file.t.as_ref().map_or(vec![2], |sweep| sweep.0.clone()),
            };
            let source = if name.eq_ignore_ascii_case("recorded") {
                let recorded: RecordedEntry = std::mem::take(&mut table).try_into().map_err(toml_cause)?;
                let path = self.locate(recorded.dataset.as_deref(), &recorded.path)?;
                let versions = subjects.iter().flat_map(|subject| subject.history.versions());
                let versions = versions.map(|version| version.name.as_str()).collect();
                Source::Recording(Arc::new(Recording::open(&path, recorded.folder.as_deref(), &versions)?))
            } else {
                let sampler =
                    samplers::named(&name, &self.settings(entry, &table)?).at_line(self.line(&entry["name"]))?;
                strengths.iter().try_for_each(|&strength| samplers::ensure_strength(&*sampler, &name, strength))?;
                Source::Sampler(sampler.into())
            };
            let written = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let settings: BTreeMap<_, _> = table.iter().map(|(key, value)| (key.clone(), written(value))).collect();
            for (strength, &shuffle, &reseed) in iproduct!(strengths, &file.shuffle.0, &file.reseed.0) {
                let (label, source, settings) = (label.clone(), source.clone(), settings.clone());
                treatments.push(Treatment { label, source, strength, shuffle, reseed, settings });
            }
        }
        Ok(treatments)
    }

    /// Removes a key that the experiment interprets itself.
    fn take<T: DeserializeOwned>(&self, entry: &SamplerEntry, table: &mut Table, key: &str) -> Result<Option<T>> {
        let typed = |value: Value| value.try_into().map_err(toml_cause).at_line(self.line(&entry[key]));
        table.remove(key).map(typed).transpose()
    }

    fn settings(&self, entry: &SamplerEntry, table: &Table) -> Result<Settings> {
        // One key at a time first, so that an error has the key's line.
        for (key, value) in table {
            let alone = Table::from_iter([(key.clone(), value.clone())]);
            alone.try_into::<Settings>().map_err(toml_cause).at_line(self.line(&entry[key]))?;
        }
        table.clone().try_into().map_err(toml_cause)
    }
}

impl Treatment {
    /// What tells this treatment from the others, and goes into its seeds.
    pub fn identity(&self) -> String {
        let settings = self.settings.iter().map(|(key, value)| format!(" {key}={value}")).join("");
        format!("{} t={} shuffle={} reseed={:?}{settings}", self.label, self.strength, self.shuffle, self.reseed)
    }
}

fn toml_cause(error: toml::de::Error) -> Error {
    Error::new(error.message())
}

fn name_or_stem(name: Option<&str>, path: &Path) -> String {
    name.map_or_else(|| path.file_prefix().unwrap_or(path.as_os_str()).display().to_string(), str::to_owned)
}
