//! The look at every version before any job starts: its key, its change, and whether it belongs.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::packed::PackedModel;
use super::plan::{Change, SettingValues, Subject, VersionRecord};
use super::store::Key;
use crate::coverage::Relation;
use crate::model::history::{History, clause_digests};
use crate::model::{FeatureScope, Model};
use crate::solver::{self, Solver};
use crate::stability::{FeatureChanges, Renames};
use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::support::text::did_you_mean;

/// So many likely renames are shown for one break.
const RENAMES_SUGGESTED: usize = 3;

/// So many distinct versions are read at a time.
const BATCH: usize = 64;

/// The models of a subject, wherever they come from.
#[derive(Clone)]
pub(super) struct Input {
    pub name: String,
    pub settings: SettingValues,
    pub history: Arc<History>,
    pub scope: FeatureScope,
    pub is_history: bool,
    /// The positions of the versions that may be unlike their neighbours.
    pub accepted: Vec<usize>,
    pub renames: Renames,
}

impl Input {
    pub fn new(name: String, history: History) -> Self {
        Self {
            name,
            settings: SettingValues::new(),
            history: Arc::new(history),
            scope: FeatureScope::default(),
            is_history: false,
            accepted: Vec::new(),
            renames: Renames::default(),
        }
    }

    /// Fails if a rename took effect in no version, which means a misspelt name.
    fn ensure_renames_apply(&self, records: &[VersionRecord], come_and_go: &[String]) -> Result<()> {
        let applied = records.iter().flat_map(|record| &record.renames.0);
        let used: FxHashSet<&str> =
            applied.flat_map(|(old, new)| self.renames.lineage(old).take_while(move |name| name != new)).collect();
        let Some((old, new)) = self.renames.0.iter().find(|(old, _)| !used.contains(old.as_str())) else {
            return Ok(());
        };
        let unknown = [old, new].into_iter().find(|name| !come_and_go.contains(name));
        let hint = unknown.map(|name| did_you_mean(name, come_and_go.iter().map(String::as_str))).unwrap_or_default();
        bail!(
            UnknownName,
            "in the history `{}`, no version drops `{old}` and brings `{new}`{hint}; correct `rename`",
            self.name
        )
    }

    pub fn model(&self, version: usize) -> Result<Model> {
        self.history.model(&self.history.versions()[version], self.scope)
    }
}

/// As much of a model as it takes to compare it with the next.
struct Outline<'a> {
    key: Key,
    features: Arc<[String]>,
    clause_count: usize,
    /// Hashes of the clauses, by the names of their variables.
    clauses: FxHashSet<u64>,
    /// Those of the sought names that a group may list.
    groupable: FxHashSet<&'a str>,
}

impl<'a> Outline<'a> {
    fn new(model: &Model, input: &Input, sought: &FxHashSet<&'a str>) -> Self {
        let relation = if sought.is_empty() { Relation::default() } else { Relation::of(model) };
        Self {
            key: PackedModel::new(model).key(),
            features: model.features().clone(),
            clause_count: model.cnf().clauses().len(),
            clauses: clause_digests(model, |name| input.renames.lineage(name).last().unwrap_or(name)).collect(),
            groupable: sought.iter().copied().filter(|name| relation.can_group(name, model)).collect(),
        }
    }

    fn change_from(&self, before: &Self, features: &FeatureChanges) -> Change {
        Change {
            features_added: features.added.len(),
            features_removed: features.removed.len(),
            clauses_changed: self.clauses.symmetric_difference(&before.clauses).count(),
        }
    }
}

/// Describes each version, and strikes the features that it has from `unseen`. Fails if a model
/// does not belong in its history. Only if it `may_solve` does it find unsatisfiable models.
pub(super) fn survey(
    input: &Input,
    may_solve: bool,
    unseen: &mut FxHashSet<&str>,
    control: &Control,
) -> Result<Subject> {
    let sought = unseen.clone();
    let outline = |version: usize| {
        let model = input.model(version)?;
        if may_solve && Solver::new(model.cnf()).solve(&[]).is_none() {
            return Err(solver::unsatisfiable(&model));
        }
        Ok(Outline::new(&model, input, &sought))
    };
    let versions = input.history.versions();
    let mut at = 0;
    let stretches = versions.chunk_by(|a, b| a.digest == b.digest).map(|equal| {
        at += equal.len();
        at - equal.len()..at
    });

    let (mut records, mut breaks, mut come_and_go) = (Vec::new(), Vec::new(), Vec::new());
    // The last version that could be read.
    let mut previous: Option<(usize, Outline)> = None;
    for batch in stretches.collect_vec().chunks(BATCH) {
        control.checkpoint("reading models", batch[0].start, versions.len())?;
        let outlines: Vec<_> = batch.par_iter().map(|equal| outline(equal.start)).collect();
        for (equal, outline) in batch.iter().zip(outlines) {
            let sound = outline.as_ref().ok();
            records.extend(versions[equal.clone()].iter().map(|version| VersionRecord {
                name: version.name.clone(),
                file: Key(version.digest),
                model: outline.as_ref().map(|outline| outline.key).map_err(ToString::to_string),
                features: sound.map_or(0, |outline| outline.features.len()),
                clauses: sound.map_or(0, |outline| outline.clause_count),
                change: (sound.is_some() && input.is_history).then(Change::default),
                renames: Renames::default(),
            }));
            records[equal.start].change = None;
            let Ok(outline) = outline else { continue };
            unseen.retain(|name| !outline.groupable.contains(name));
            if let Some((from, before)) = previous.take().filter(|_| input.is_history) {
                let carried = input.renames.carry(&before.features, &outline.features)?;
                let renamed = before.features.iter().zip(carried.iter()).filter(|(old, new)| old != new);
                records[equal.start].renames.0.extend(renamed.map(|(old, new)| (old.clone(), new.clone())));
                let features = FeatureChanges::between(&carried, &outline.features);
                come_and_go.extend(features.added.iter().chain(&features.removed).map(ToString::to_string));
                let change = outline.change_from(&before, &features);
                records[equal.start].change = (from + 1 == equal.start).then_some(change);
                let is_accepted = input.accepted.iter().any(|accepted| [from, equal.start].contains(accepted));
                if features.is_a_break() && !is_accepted {
                    let (shared, all) = (features.shared, outline.features.len() + features.removed.len());
                    let (from, to) = (&versions[from].source, &versions[equal.start].source);
                    breaks.push(format!("  {from} and {to} share {shared} of {all} features"));
                    let likely = features.likely_renames().into_iter().take(RENAMES_SUGGESTED);
                    breaks.extend(likely.map(|(old, new)| format!("    renamed? {old:?} = {new:?}")));
                }
            }
            previous = Some((equal.end - 1, outline));
        }
    }
    input.ensure_renames_apply(&records, &come_and_go)?;
    if !breaks.is_empty() {
        bail!(
            Mismatch,
            "in the history `{}`, neighbouring versions share under a tenth of their features:\n{}\n\
             list a placeholder or stray under `exclude`, new names under `rename`, or a real break under `accept`",
            input.name,
            breaks.join("\n")
        );
    }
    let (name, settings) = (input.name.clone(), input.settings.clone());
    Ok(Subject { name, is_history: input.is_history, settings, versions: records })
}
