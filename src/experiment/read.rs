//! From an experiment file to a plan, with the histories and samplers that carry it out.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use super::dataset::Locator;
use super::file::{ExperimentFile, GeneratedEntry, HistoryEntry, ModelEntry};
use super::host::Host;
use super::input::{Demands, Input};
use super::measures::{Measure, measures};
use super::ordering::LineInput;
use super::plan::{Plan, Subject, Treatment};
use super::provenance::Provenance;
use super::reader::{Reader, stem};
use super::survey::{Unmet, survey};
use super::treatments::{Source, treatments};
use crate::model::history::{Generator, History, Selection};
use crate::process::Limits;
use crate::sample::PartialSample;
use crate::support::control::Control;
use crate::support::error::{ErrorKind, Locate, Result, bail, error};
use crate::support::files::search::split_pattern;
use crate::support::files::{Lines, is_tree, parse_toml, read_text};
use crate::support::memory;
use crate::workflow::{Pin, Request, SettingValues, parse};

/// Each job has a row in memory when the tables are made; so many take about 10 GiB.
const MAX_JOBS: f64 = 1e7;

/// Each generated history keeps a file open, and systems commonly allow 1,024.
const MAX_GENERATED: usize = 500;

/// An experiment that is ready to [run](Self::run).
pub struct Experiment {
    pub(super) plan: Plan,
    /// The models of each subject of the plan.
    pub(super) inputs: Vec<Input>,
    /// Where each treatment of the plan gets its samples.
    pub(super) sources: Vec<Source>,
    /// How each measure of the plan is taken.
    pub(super) measures: Vec<Box<dyn Measure>>,
    /// The contents of each product line of the plan.
    pub(super) lines: Vec<LineInput>,
    pub(super) host: Host,
    pub(super) memory_budget: u64,
    /// How it differs from the provenance that it was read from.
    differences: Vec<String>,
}

impl Experiment {
    /// Reads an experiment file, fetches the data sets that it names, and looks at every model.
    ///
    /// The `provenance.json` of a report stands for the file that it records, as if that lay in the
    /// current folder.
    pub fn read(path: &Path, host: Host, control: &Control) -> Result<Self> {
        let text = read_text(path)?;
        let read = |text: &str, name: &str, folder: &Path| {
            let file: ExperimentFile = parse_toml(text)?;
            let locator = Locator::new(folder, &file.dataset, control)?;
            Reader { text, lines: Lines::of(text), file: &file, locator, host: &host }.experiment(name, control)
        };
        if !Provenance::is_at(path) {
            return read(&text, &stem(path), path.parent().unwrap_or(Path::new(""))).in_file(path);
        }
        let recorded = Provenance::parse(&text).in_file(path)?;
        let experiment = read(&recorded.experiment.text, &recorded.experiment.name, Path::new(""))
            .map_err(|error| match error.kind() {
                ErrorKind::Io => error.advising("the paths of a provenance start in the current folder"),
                _ => error,
            })
            .in_file(format!("the experiment in {}", path.display()))?;
        Ok(Self { differences: recorded.differences(&experiment.plan), ..experiment })
    }

    /// What looks wrong in its histories and product lines, though it can run.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let of_histories = self.inputs.iter().flat_map(|Input { name, history, .. }| {
            history.warnings().iter().map(move |warning| format!("{name}: {warning}"))
        });
        let of_lines = self.plan.product_lines.iter().flat_map(|line| line.warnings.clone());
        of_histories.chain(of_lines).chain(self.differences.iter().cloned())
    }

    /// The histories that it makes up, each with its position in the plan.
    pub(crate) fn generated_histories(&self) -> impl Iterator<Item = (usize, &History)> {
        self.inputs.iter().enumerate().filter(|(_, input)| input.is_generated).map(|(at, input)| (at, &*input.history))
    }

    /// Its jobs, as data.
    pub(crate) fn plan(&self) -> &Plan {
        &self.plan
    }
}

impl Reader<'_> {
    fn experiment(self, name: &str, control: &Control) -> Result<Experiment> {
        let file = self.file;
        let has_models = !file.history.is_empty() || !file.generated.is_empty() || !file.model.is_empty();
        if file.product_line.is_empty() != file.prioritizer.is_empty() {
            bail!("ordering tests takes both a [[product_line]] and a [[prioritizer]]; add the one that is missing");
        } else if !has_models && (file.product_line.is_empty() || !file.sampler.is_empty()) {
            bail!(BadRequest, "there is nothing to sample; add a [[history]] or a [[model]]");
        } else if has_models && file.sampler.is_empty() {
            bail!(BadRequest, "there is no sampler; add a [[sampler]] with a name such as \"yasa\"");
        }
        if let Some(table) = file.measure.first().filter(|_| !has_models) {
            bail!(BadRequest at self.line(table), "a [[measure]] is of samples, and this experiment draws none");
        }
        let style = file.report.as_ref().map(|table| table.get_ref().clone().checked().at_line(self.line(table)));
        let style = style.transpose()?.unwrap_or_default();
        if let Some((key, _)) =
            file.published.iter().flat_map(|table| &table.values).find(|(_, value)| !value.is_finite())
        {
            bail!("the published value of `{key}` is no number; leave it out");
        }
        let demands = Arc::new(self.demands()?);
        let inputs = self.inputs(&demands)?;
        let (treatments, sources): (Vec<Treatment>, _) = treatments(&self, &inputs)?.into_iter().unzip();
        let repetitions = file.repetitions.map_or(1, NonZeroUsize::get);
        let versions: usize = inputs.iter().map(|input| input.history.versions().len()).sum();
        let jobs = versions as f64 * treatments.len() as f64 * repetitions as f64;
        if jobs > MAX_JOBS {
            bail!(
                TooLarge,
                "the experiment has {jobs} jobs, but the limit is {MAX_JOBS}; lower `repetitions` or split it"
            );
        }

        // Solving may take for ever, so where limits are set it is left to the jobs.
        let may_solve = treatments.iter().all(|treatment| treatment.limits == Limits::default());
        let members = file.group.iter().flat_map(|group| &group.get_ref().features).map(String::as_str).collect();
        let mut unmet = Unmet { members, pins: demands.request.pins.iter().collect(), kept: demands.kept_features() };
        let subjects: Vec<Subject> =
            inputs.iter().map(|input| survey(input, may_solve, &mut unmet, control)).try_collect()?;
        let mut models = subjects.iter().flat_map(|subject| &subject.versions).map(|version| &version.model);
        if let Some(Err(fault)) = models.clone().next().filter(|_| models.all(Result::is_err)) {
            return Err(error!("no model can be sampled: {fault}"));
        }
        for entry in &file.group {
            let group = entry.get_ref();
            if let Some(name) = group.features.iter().find(|name| unmet.members.contains(name.as_str())) {
                bail!(UnknownName at self.line(entry), "no version has the feature `{name}` of the group `{}`; correct it", group.name);
            }
        }
        if let Some(name) = unmet.pins.first().map(|pin| pin.text()).or(unmet.kept.first().copied()) {
            bail!(UnknownName, "no version has all that `{name}` names, which is pinned or kept; correct it");
        }
        let (measure_records, measures) = measures(&self, &inputs)?.into_iter().unzip();
        let (prioritizers, (product_lines, lines)) = (self.prioritizers()?, self.product_lines(control)?);
        let plan = Plan {
            name: name.to_owned(),
            text: self.text.to_owned(),
            repetitions,
            noise_floor: file.noise_floor.unwrap_or(true),
            subjects,
            treatments,
            product_lines,
            prioritizers,
            datasets: self.locator.into_used(),
            published: file.published.clone(),
            publish_host: file.publish_host.unwrap_or(false),
            count: file.count.unwrap_or(false),
            classify: file.classify.unwrap_or(true),
            measures: measure_records,
            style,
        }
        .without_credentials();
        let memory_budget = file.memory_budget.unwrap_or_else(|| memory::capacity() / 5 * 4);
        let host = self.host.clone();
        Ok(Experiment { plan, inputs, sources, measures, lines, host, memory_budget, differences: Vec::new() })
    }

    fn demands(&self) -> Result<Demands> {
        let file = self.file;
        let pins = Pin::listed([&file.require, &file.forbid, &file.constraints], str::to_owned);
        let read = |path: &std::path::PathBuf| {
            let path = self.locator.folder.join(path);
            PartialSample::read_as(&path, None, None).map(|rows| (path, rows))
        };
        Ok(Demands { request: Request { pins, ..Request::default() }, kept: file.keep.as_ref().map(read).transpose()? })
    }

    /// Each history and set of models, once for each choice of the features that count.
    fn inputs(&self, demands: &Arc<Demands>) -> Result<Vec<Input>> {
        let scopes = self.file.features.iter().flat_map(|sweep| sweep.0.iter().copied()).unique().collect_vec();
        let one = |input: Result<Input>| input.map(|input| vec![input]);
        let histories = self.file.history.iter().map(|entry| (self.line(entry), one(self.history(entry.get_ref()))));
        let generated = self.file.generated.iter().map(|entry| (self.line(entry), self.generated(entry.get_ref())));
        let models = self.file.model.iter().map(|entry| (self.line(entry), one(self.models(entry.get_ref()))));
        let mut inputs: Vec<Input> = Vec::new();
        for (line, namesakes) in itertools::chain!(histories, generated, models) {
            let namesakes = namesakes.at_line(line)?;
            if let Some(Input { name, .. }) = inputs.iter().find(|other| other.name == namesakes[0].name) {
                bail!(BadRequest at line, "`{name}` is named twice; give each history and model a `name` of its own");
            }
            for input in namesakes.into_iter().map(|input| Input { demands: demands.clone(), ..input }) {
                match scopes[..] {
                    [] => inputs.push(input),
                    [scope] => inputs.push(Input { scope, ..input }),
                    _ => inputs.extend(scopes.iter().map(|&scope| {
                        let mut input = Input { scope, ..input.clone() };
                        input.settings.insert("features".to_owned(), json!(scope));
                        input
                    })),
                }
            }
        }
        Ok(inputs)
    }

    fn history(&self, entry: &HistoryEntry) -> Result<Input> {
        let (selection, revisions) = (entry.selection(), entry.revisions());
        let input = match &entry.git {
            Some(_) if entry.path.is_some() || entry.dataset.is_some() => {
                bail!(BadRequest, "a history from `git` has no `path` or `dataset`; name the model with `file`")
            }
            Some(git) => {
                let history =
                    History::from_git(&self.locator.folder.join(git), &revisions, &selection, self.locator.control)?;
                // The repository is often `.`, and the name of its folder differs from clone to clone.
                let name = entry.name.clone().or(selection.file.map(|file| stem(file.as_ref())));
                Input::new(name.unwrap_or_default(), history)
            }
            None if revisions.is_given() => {
                bail!(BadRequest, "`revisions` and `per` need a repository; name it with `git`")
            }
            None => self.open(&entry.name, entry.dataset.as_deref(), entry.path.as_deref(), &selection)?,
        };
        if let [only] = input.history.versions() {
            bail!(
                BadRequest,
                "the history has only the version `{}`; add another, or list it as a [[model]]",
                only.name
            );
        }
        let accepted = entry.accept.iter().map(|name| input.history.position(name)).try_collect()?;
        Ok(Input { is_history: true, accepted, renames: entry.rename.clone(), ..input })
    }

    /// A history for each combination of the table's lists.
    fn generated(&self, entry: &GeneratedEntry) -> Result<Vec<Input>> {
        let lists = entry.lists();
        let combinations = lists.combinations()?.into_iter().map(|combination| combination.values);
        let combinations = combinations.unique().collect_vec();
        if combinations.len() > MAX_GENERATED {
            bail!(
                TooLarge,
                "the lists make {} histories, but the limit is {MAX_GENERATED}; shorten them",
                combinations.len()
            );
        }
        let generate = |mut settings: SettingValues| {
            let history = parse::<Generator>(&settings)?.history(self.locator.control)?;
            settings.retain(|key, _| lists.is_swept(key));
            let name = entry.name.as_deref().unwrap_or("generated").to_owned();
            Ok(Input { is_history: true, is_generated: true, settings, ..Input::new(name, history) })
        };
        combinations.into_iter().map(generate).collect()
    }

    fn models(&self, entry: &ModelEntry) -> Result<Input> {
        let (dataset, path, mut selection) = (entry.dataset.as_deref(), entry.path.as_deref(), entry.selection());
        // A name that exists is meant as it is, even with brackets in it.
        let Some((folder, pattern)) =
            path.filter(|_| self.locator.locate(dataset, path).is_err()).and_then(split_pattern)
        else {
            let is_collection = is_tree(&self.locator.locate(dataset, path)?);
            return Ok(Input { is_collection, ..self.open(&entry.name, dataset, path, &selection)? });
        };
        // In `*/model.xml`, the folders name the models.
        let file = pattern.rsplit_once('/').map(|(_, file)| file).filter(|file| split_pattern(file.as_ref()).is_none());
        selection.file = selection.file.or(file.map(str::to_owned));
        let name = entry.name.clone().or(folder.file_name().map(|_| stem(&folder))).or(dataset.map(str::to_owned));
        let history =
            History::open_matching(&self.locator.locate(dataset, Some(&folder))?, Some(&pattern), &selection)?;
        Ok(Input { is_collection: true, ..Input::new(name.unwrap_or_else(|| "models".to_owned()), history) })
    }

    fn open(
        &self,
        name: &Option<String>,
        dataset: Option<&str>,
        path: Option<&Path>,
        selection: &Selection,
    ) -> Result<Input> {
        let name = name.clone().or(path.map(stem)).or(dataset.map(str::to_owned)).unwrap_or_default();
        Ok(Input::new(name, History::open(&self.locator.locate(dataset, path)?, selection)?))
    }
}
