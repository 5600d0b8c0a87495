//! The look at every version before any job starts: its key, its change, and whether it belongs.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::input::Input;
use super::packed::PackedModel;
use super::plan::{Change, Subject, VersionRecord};
use super::store::Key;
use crate::coverage::Relation;
use crate::model::history::clause_digests;
use crate::model::{Lit, Model};
use crate::solver::{self, Solver};
use crate::stability::{FeatureChanges, Renames};
use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::workflow::Pin;

/// So many likely renames are shown for one break.
const RENAMES_SUGGESTED: usize = 3;

/// So many distinct versions are read at a time.
const BATCH: usize = 64;

/// What the experiment names that no version so far has.
#[derive(Clone)]
pub(super) struct Unmet<'a> {
    /// The features of groups.
    pub members: FxHashSet<&'a str>,
    pub pins: Vec<&'a Pin>,
    /// The columns of the kept rows.
    pub kept: Vec<&'a str>,
}

impl Unmet<'_> {
    /// What is left after one more model.
    fn after(&self, model: &Model) -> Self {
        let mut left = self.clone();
        let relation = if left.members.is_empty() { Relation::default() } else { Relation::of(model) };
        left.members.retain(|name| !relation.can_group(name, model));
        left.pins.retain(|pin| !pin.applies_to(model));
        left.kept.retain(|name| model.find_ignoring_case(name).is_none());
        left
    }

    fn intersect(&mut self, other: &Self) {
        self.members.retain(|name| other.members.contains(name));
        self.pins.retain(|pin| other.pins.contains(pin));
        self.kept.retain(|name| other.kept.contains(name));
    }
}

/// As much of a model as it takes to compare it with the next.
struct Outline<'a> {
    key: Key,
    features: Arc<[String]>,
    clause_count: usize,
    /// Hashes of the clauses, by the names of their variables.
    clauses: FxHashSet<u64>,
    unmet: Unmet<'a>,
}

impl<'a> Outline<'a> {
    fn new(model: &Model, kept: &[Vec<Lit>], input: &Input, sought: &Unmet<'a>) -> Self {
        let key = PackedModel::new(model).key();
        Self {
            key: if kept.is_empty() { key } else { Key::of(&(key, kept)) },
            features: model.features().clone(),
            clause_count: model.cnf().clauses().len(),
            clauses: clause_digests(model, |name| input.renames.lineage(name).last().unwrap_or(name)).collect(),
            unmet: sought.after(model),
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

/// Describes each version, and strikes what it has from the `unmet`. Fails if a model
/// does not belong in its history. Only if it `may_solve` does it find unsatisfiable models.
pub(super) fn survey(input: &Input, may_solve: bool, unmet: &mut Unmet, control: &Control) -> Result<Subject> {
    let sought = unmet.clone();
    let outline = |version: usize| {
        let (model, kept) = input.model(version)?;
        if may_solve && Solver::new(model.cnf()).solve(&[]).is_none() {
            return Err(solver::unsatisfiable(&model));
        }
        Ok(Outline::new(&model, &kept, input, &sought))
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
            unmet.intersect(&outline.unmet);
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
    Ok(Subject { name, is_history: input.is_history, is_collection: input.is_collection, settings, versions: records })
}
