//! The look at every version before any job starts: its key, its change, and whether it belongs.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::packed::PackedModel;
use super::plan::{Change, SettingValues, Subject, VersionRecord};
use super::store::Key;
use crate::control::Control;
use crate::error::{Result, bail};
use crate::model::history::History;
use crate::model::{FeatureScope, Lit, Model};
use crate::sample::positions;
use crate::solver::{self, Solver};

/// Real steps in public histories keep 38% of the features or more; placeholders keep none.
const LEAST_SHARED: f64 = 0.1;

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
}

impl Input {
    pub fn model(&self, version: usize) -> Result<Model> {
        self.history.model(&self.history.versions()[version], self.scope)
    }
}

/// As much of a model as it takes to compare it with the next.
struct Outline {
    key: Key,
    features: Arc<[String]>,
    clause_count: usize,
    /// Hashes of the clauses, by the names of their variables.
    clauses: FxHashSet<u64>,
}

impl Outline {
    fn new(model: &Model) -> Self {
        let hash = |variable| xxh3_64(model.name(variable).unwrap_or_default().as_bytes());
        let names = (0..model.cnf().variables()).map(hash).collect_vec();
        let literal = |literal: &Lit| names[literal.variable()].rotate_left(literal.is_selected().into());
        Self {
            key: PackedModel::new(model).key(),
            features: model.features().clone(),
            clause_count: model.cnf().clauses().len(),
            clauses: model
                .cnf()
                .clauses()
                .map(|clause| clause.iter().map(literal).fold(0, u64::wrapping_add))
                .collect(),
        }
    }

    fn change_from(&self, before: &Self) -> Change {
        let shared = positions(&before.features, &self.features).iter().flatten().count();
        Change {
            features_added: self.features.len() - shared,
            features_removed: before.features.len() - shared,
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
    let outline = |version: usize| {
        let model = input.model(version)?;
        if may_solve && Solver::new(model.cnf()).solve(&[]).is_none() {
            return Err(solver::unsatisfiable(&model));
        }
        Ok(Outline::new(&model))
    };
    let versions = input.history.versions();
    let mut at = 0;
    let stretches = versions.chunk_by(|a, b| a.digest == b.digest).map(|equal| {
        at += equal.len();
        at - equal.len()..at
    });

    let (mut records, mut breaks) = (Vec::new(), Vec::new());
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
            }));
            records[equal.start].change = None;
            let Ok(outline) = outline else { continue };
            outline.features.iter().for_each(|name| _ = unseen.remove(name.as_str()));
            if let Some((from, before)) = previous.take().filter(|_| input.is_history) {
                let change = outline.change_from(&before);
                records[equal.start].change = (from + 1 == equal.start).then_some(change);
                let shared = outline.features.len() - change.features_added;
                let all = outline.features.len() + change.features_removed;
                let is_accepted = input.accepted.iter().any(|accepted| [from, equal.start].contains(accepted));
                if (shared as f64) < LEAST_SHARED * all as f64 && !is_accepted {
                    let (from, to) = (&versions[from].source, &versions[equal.start].source);
                    breaks.push(format!("  {from} and {to} share {shared} of {all} features"));
                }
            }
            previous = Some((equal.end - 1, outline));
        }
    }
    if !breaks.is_empty() {
        bail!(
            "in the history `{}`, neighbouring versions share under a tenth of their features:\n{}\n\
             list a placeholder or stray under `exclude`, or a real break under `accept`",
            input.name,
            breaks.join("\n")
        );
    }
    let (name, settings) = (input.name.clone(), input.settings.clone());
    Ok(Subject { name, is_history: input.is_history, settings, versions: records })
}
