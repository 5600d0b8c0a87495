//! `sampline inspect`.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::cli::history::{GitArguments, VersionArguments};
use crate::cli::request::{CriterionArguments, in_groups};
use crate::counting::{Budget, Space};
use crate::coverage::{Criterion, Group};
use crate::model::Model;
use crate::model::history::{Change, History, Revisions, Snapshot, Version};
use crate::stability::{EditClass, FeatureChanges, Renames, classify};
use crate::workflow::Request;
use indicatif::HumanCount;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde_json::json;

use crate::cli::Verdict;
use crate::cli::changes::some_names;
use crate::cli::output::{print, print_json, say};
use crate::support::control::Control;
use crate::support::error::{Error, Result};
use crate::support::files::{Digest, is_tree};
use crate::support::memory;
use crate::support::text::{aligned, counted};

/// Describe a model, or what changed along a history
#[derive(clap::Args)]
pub struct Inspect {
    /// A model, or a folder or archive of versions
    #[arg(value_name = "MODEL|HISTORY")]
    path: PathBuf,

    #[command(flatten)]
    criterion: CriterionArguments,

    /// Do not count interactions, which is most of the work on a large model
    #[arg(long, conflicts_with = "strength")]
    quick: bool,

    /// Count the valid configurations exactly; a model that is too hard for that is refused
    #[arg(long)]
    count: bool,

    /// Print the result as JSON; it has every name
    #[arg(long)]
    json: bool,

    #[command(flatten, next_help_heading = "History")]
    selection: VersionArguments,

    /// Read the versions of --file from the commits of the repository at HISTORY
    #[arg(long, help_heading = "History")]
    git: bool,

    #[command(flatten, next_help_heading = "History")]
    revisions: GitArguments,
}

#[derive(Serialize)]
struct Summary {
    features: usize,
    variables: usize,
    constraints: usize,
    clauses: usize,
    core_features: Vec<String>,
    dead_features: Vec<String>,
    t: usize,
    /// Their interactions are part of the count.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<Group>,
    valid_interactions: Option<u64>,
    /// In decimal, since it outgrows the numbers that readers of JSON keep exact.
    #[serde(skip_serializing_if = "Option::is_none")]
    valid_configurations: Option<String>,
    /// Why there is no such number, for a model that is too hard.
    #[serde(skip)]
    refusal: Option<Error>,
    #[serde(skip)]
    snapshot: Snapshot,
}

/// One version of a history.
#[derive(Serialize)]
struct Step<'a> {
    version: &'a str,
    #[serde(flatten)]
    summary: Option<&'a Summary>,
    /// Since the last version that could be read.
    #[serde(flatten)]
    change: Option<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edit_class: Option<EditClass>,
    #[serde(skip_serializing_if = "Option::is_none")]
    newly_dead_features: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Inspect {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let request = self.criterion.request(&self.path)?;
        if self.is_git() || is_tree(&self.path) {
            return self.inspect_history(&request, control);
        }
        let model = request.narrow(request.read_model(&self.path)?)?;
        let summary = self.summarize(model, request.criterion(), false, control)?;
        if self.json { print_json(&summary) } else { print(summary.text()) }?;
        Ok(Verdict::Passed)
    }

    fn is_git(&self) -> bool {
        self.git || Revisions::from(self.revisions.clone()).is_given()
    }

    /// A version of a history that is too hard to count is still described.
    fn summarize(&self, model: Model, criterion: Criterion, is_version: bool, control: &Control) -> Result<Summary> {
        let judge = control.waiting_for("seeking a valid configuration", || crate::workflow::judge(model))?;
        let model = judge.model();
        let owned = |names: Vec<&str>| names.into_iter().map(str::to_owned).collect();
        let count = || if is_version { count_in_turn(model, control) } else { Space::of(model, control) };
        let (valid_configurations, refusal) = match self.count.then(count).transpose() {
            Ok(space) => (space.map(|space| space.count().to_string()), None),
            Err(error) if is_version => (None, Some(error)),
            Err(error) => return Err(error),
        };
        // Counting interactions finds the core and dead features on its way.
        let valid_interactions = (!self.quick).then(|| judge.valid_interactions(&criterion, control)).transpose()?;
        Ok(Summary {
            features: model.features().len(),
            variables: model.cnf().variables(),
            constraints: model.constraints().len(),
            clauses: model.cnf().clauses().len(),
            core_features: owned(judge.core_features()),
            dead_features: owned(judge.dead_features()),
            t: criterion.strength,
            valid_interactions,
            valid_configurations,
            refusal,
            groups: criterion.groups,
            snapshot: Snapshot::of(model),
        })
    }

    fn inspect_history(&self, request: &Request, control: &Control) -> Result<Verdict> {
        let history = match self.is_git() {
            true => {
                History::from_git(&self.path, &self.revisions.clone().into(), &self.selection.clone().into(), control)
            }
            false => History::open(&self.path, &self.selection.clone().into()),
        }?;
        history.warnings().iter().for_each(|warning| say!("warning: {warning}"));
        let distinct = history.versions().iter().unique_by(|version| version.digest).collect_vec();
        let progress = control.counter("inspecting versions", distinct.len());
        let read =
            |version: &Version| request.narrow_version(history.model(version, request.scope.unwrap_or_default())?);
        let summarize = |version: &&Version| {
            progress.step()?;
            let summarize = |model| {
                let criterion = request.criterion().within(&model);
                self.summarize(model, criterion, true, &control.silenced())
            };
            Ok((version.digest, read(version).and_then(summarize)))
        };
        let summaries: FxHashMap<Digest, Result<Summary>> =
            distinct.par_iter().map(summarize).collect::<Result<_>>()?;
        control.checkpoint("inspecting versions", distinct.len(), distinct.len())?;

        let sound = history.versions().iter().filter(|version| summaries[&version.digest].is_ok());
        let classes = classify_steps(&sound.collect_vec(), read, control)?;

        let mut last_sound = None;
        let step = |version| {
            let step = Step::new(version, &summaries[&version.digest], &mut last_sound);
            Step { edit_class: classes.get(step.version).copied(), ..step }
        };
        let steps = history.versions().iter().map(step).collect_vec();
        if self.json {
            print_json(&json!({ "distinct_versions": distinct.len(), "versions": steps }))?;
        } else {
            print(format_args!(
                "{}, {} distinct\n\n{}",
                counted(steps.len(), "version"),
                HumanCount(distinct.len() as u64),
                table(&steps, self.count)
            ))?;
        }
        let errors = steps.iter().filter_map(|step| step.error.as_ref()).unique().collect_vec();
        for error in &errors {
            say!("error: {error}");
        }
        Ok(Verdict::passed_if(errors.is_empty()))
    }
}

/// The class of the edit that leads to each version but the first, by its name.
fn classify_steps<'a>(
    versions: &[&'a Version],
    read: impl Fn(&Version) -> Result<Model> + Sync,
    control: &Control,
) -> Result<FxHashMap<&'a str, EditClass>> {
    let progress = control.counter("classifying edits", versions.len().saturating_sub(1));
    let class = |&[old, new]: &[&'a Version; 2]| {
        progress.step()?;
        let is_same = old.digest == new.digest;
        Ok((
            &*new.name,
            if is_same { EditClass::None } else { classify(&read(old)?, &read(new)?, &Renames::default())? },
        ))
    };
    versions.par_array_windows().map(class).collect()
}

/// Versions are counted side by side, but only as many as could all use up their budget.
fn count_in_turn(model: &Model, control: &Control) -> Result<Space> {
    static MEMORY: LazyLock<memory::Budget> = LazyLock::new(|| memory::Budget::new(memory::capacity()));
    let _share = MEMORY.reserve(Budget::default().peak_bytes());
    Space::of(model, control)
}

impl Summary {
    fn text(&self) -> String {
        let number = |count: usize| HumanCount(count as u64).to_string();
        let listed = |names: &[String]| match names.len() {
            0 => "0".to_owned(),
            count => format!("{}: {}", number(count), some_names(names)),
        };
        let mut rows = vec![
            ("features", number(self.features)),
            ("variables", number(self.variables)),
            ("constraints", number(self.constraints)),
            ("clauses", number(self.clauses)),
            ("core features", listed(&self.core_features)),
            ("dead features", listed(&self.dead_features)),
        ];
        rows.extend(self.valid_interactions.map(|count| {
            ("valid interactions", format!("{} at t = {}{}", HumanCount(count), self.t, in_groups(&self.groups)))
        }));
        rows.extend(self.valid_configurations.as_deref().map(|digits| ("configurations", in_full(digits))));
        rows.iter().map(|(label, value)| format!("{label:20}{value}")).join("\n")
    }
}

impl<'a> Step<'a> {
    fn new(version: &'a Version, summary: &'a Result<Summary>, last_sound: &mut Option<&'a Summary>) -> Self {
        let error = summary.as_ref().map_or_else(Some, |summary| summary.refusal.as_ref()).map(ToString::to_string);
        let summary = summary.as_ref().ok();
        let pair = summary.and_then(|summary| Some((last_sound.replace(summary)?, summary)));
        let newly_dead = |(before, now): (&Summary, &'a Summary)| {
            let were_dead: FxHashSet<&String> = before.dead_features.iter().collect();
            now.dead_features.iter().filter(|name| !were_dead.contains(name)).map(String::as_str).collect()
        };
        let change = pair.map(|(before, now)| before.snapshot.change_to(&now.snapshot));
        Self {
            version: &version.name,
            summary,
            change,
            edit_class: None,
            newly_dead_features: pair.map(newly_dead),
            error,
        }
    }

    fn changes(&self) -> String {
        let Some(change) = &self.change else { return self.summary.map_or("unreadable", |_| "").to_owned() };
        let dead = self.newly_dead_features.iter().flatten().map(ToString::to_string).collect_vec();
        let lists = [("added", &change.added_features), ("removed", &change.removed_features), ("now dead", &dead)];
        let named = lists
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(verb, names)| format!("{verb} {}", some_names(names)));
        let (added, removed) = (change.added_constraints, change.removed_constraints);
        let constraints = (added + removed > 0).then(|| format!("constraints +{added} -{removed}"));
        let likely = FeatureChanges::between(&change.removed_features, &change.added_features).likely_renames();
        let renames = likely.iter().map(|(old, new)| format!("{old:?} = {new:?}")).collect_vec();
        let renames = (!renames.is_empty()).then(|| format!("renamed? {}", some_names(&renames)));
        let lines = itertools::chain!(constraints, named, renames).collect_vec();
        // A mere renumbering gets no row.
        let is_news =
            |&class: &EditClass| !lines.is_empty() || ![EditClass::None, EditClass::Refactoring].contains(&class);
        self.edit_class
            .filter(is_news)
            .map(EditClass::name)
            .into_iter()
            .chain(lines.iter().map(String::as_str))
            .join("\n")
    }
}

/// A row for each version that differs from the one before.
fn table(steps: &[Step], is_counted: bool) -> String {
    let row = |step: &Step| {
        let counts = step.summary.map_or([None; 5], |summary| {
            let sizes = [summary.features, summary.clauses, summary.core_features.len(), summary.dead_features.len()];
            let [features, clauses, core, dead] = sizes.map(|size| Some(size as u64));
            [features, clauses, core, dead, summary.valid_interactions]
        });
        let counts = counts.map(|count| count.map(|count| HumanCount(count).to_string()).unwrap_or_default());
        let digits = step.summary.and_then(|summary| summary.valid_configurations.as_deref());
        let configurations = is_counted.then(|| digits.map(in_brief).unwrap_or_default());
        let changes = step.changes();
        (step.change.is_none() || !changes.is_empty())
            .then(|| itertools::chain!([step.version.to_owned()], counts, configurations, [changes]))
    };
    let mut header = vec!["version", "features", "clauses", "core", "dead", "interactions"];
    header.extend(is_counted.then_some("configurations"));
    let numbers = 1..header.len();
    header.push("changes");
    aligned(header, steps.iter().filter_map(row), |column| numbers.contains(&column))
}

/// A decimal number, as `1,200` if it fits a machine word, and else cut off to the form `5.07e57`.
fn in_brief(digits: &str) -> String {
    match digits.parse() {
        Ok(number) => HumanCount(number).to_string(),
        Err(_) => format!("{}.{}e{}", &digits[..1], &digits[1..3], digits.len() - 1),
    }
}

/// The same, followed by all digits where some are cut off.
fn in_full(digits: &str) -> String {
    let brief = in_brief(digits);
    if digits.parse::<u64>().is_ok() { brief } else { format!("{brief}: {digits}") }
}
