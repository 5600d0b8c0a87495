//! The look at every version before any job starts, so that bad input fails at once.

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::plan::Subject;
use crate::control::Control;
use crate::error::{Result, bail};
use crate::model::FeatureScope;
use crate::sample::positions;
use crate::solver::{self, Solver};

/// Real steps in public histories keep 38% of the features or more; placeholders keep none.
const LEAST_SHARED: f64 = 0.1;

/// So many distinct versions are read at a time.
const BATCH: usize = 64;

/// Fails if a model is malformed or unsatisfiable, or if it does not belong in its history.
pub(super) fn survey(subject: &Subject, scope: FeatureScope, control: &Control) -> Result<()> {
    let versions = subject.history.versions();
    let changes = (0..versions.len()).filter(|&at| at == 0 || versions[at].digest != versions[at - 1].digest);
    let features_of = |&at: &usize| {
        let model = subject.history.model(&versions[at], scope)?;
        match Solver::new(model.cnf()).solve(&[]) {
            Some(_) => Ok(model.features().clone()),
            None => Err(solver::unsatisfiable(&model)),
        }
    };

    let mut breaks = Vec::new();
    let mut previous: Option<Arc<[String]>> = None;
    for batch in changes.collect_vec().chunks(BATCH) {
        control.checkpoint("reading models", batch[0], versions.len())?;
        let feature_sets: Vec<Result<_>> = batch.par_iter().map(features_of).collect();
        for (&at, features) in batch.iter().zip(feature_sets) {
            let features = features?;
            let Some(before) = previous.replace(features.clone()).filter(|_| subject.is_history) else { continue };
            let shared = positions(&before, &features).iter().flatten().count();
            let all = before.len() + features.len() - shared;
            let is_accepted = subject.accepted.iter().any(|accepted| (at - 1..=at).contains(accepted));
            if (shared as f64) < LEAST_SHARED * all as f64 && !is_accepted {
                let (from, to) = (&versions[at - 1], &versions[at]);
                breaks.push(format!("  {} and {} share {shared} of {all} features", from.source, to.source));
            }
        }
    }
    if !breaks.is_empty() {
        bail!(
            "in the history `{}`, neighbouring versions share under a tenth of their features:\n{}\n\
             list a placeholder or stray under `exclude`, or a real break under `accept`",
            subject.name,
            breaks.join("\n")
        );
    }
    Ok(())
}
