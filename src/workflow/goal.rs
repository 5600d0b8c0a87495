//! What is asked of a sample of one model.

use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::coverage::{Criterion, Judge};
use crate::model::{Lit, Model};
use crate::samplers::{Sampler, ensure_able};
use crate::support::error::{Result, bail};

/// A model under its pins, and what a sample of it has to meet.
#[derive(Clone, Debug)]
pub struct Goal {
    /// What a sample has to meet.
    pub terms: Terms,
    pub(super) judge: Arc<Judge>,
    /// The model without the pins, if there are any.
    pub(super) unpinned: Option<Arc<Model>>,
    /// The features that a pin forbids by name.
    pub(super) forbidden: Vec<usize>,
    /// Whether the user has named the strength, and so knows what size to expect.
    pub(super) is_strength_named: bool,
}

/// What a sample has to meet, besides being valid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    /// What it has to cover.
    pub criterion: Criterion,
    /// What its first rows have to select and deselect.
    pub kept: Vec<Vec<Lit>>,
    /// The most configurations that it may have.
    pub limit: Option<NonZeroUsize>,
    /// The share of the valid interactions that is enough, if not all are needed.
    pub min_coverage: Option<f64>,
}

impl Terms {
    /// Fails if a sampler, which messages call `name`, would have to ignore some of them.
    pub(super) fn ensure_supported_by(&self, sampler: &dyn Sampler, name: &str) -> Result<()> {
        ensure_able(sampler, name, self.criterion.strength, !self.kept.is_empty())
    }

    pub(crate) fn checked_minimum(min_coverage: Option<f64>) -> Result<Option<f64>> {
        if let Some(share) = min_coverage.filter(|share| !(0.0..=1.0).contains(share)) {
            bail!(BadRequest, "the minimum coverage is a share from 0 to 1, such as 0.95, not {share}");
        }
        Ok(min_coverage)
    }
}

impl Goal {
    /// A goal for the model of a judge, which several goals may share.
    pub fn new(judge: Arc<Judge>, terms: Terms) -> Self {
        Self { terms, judge, unpinned: None, forbidden: Vec::new(), is_strength_named: true }
    }

    /// The model under its pins.
    pub fn model(&self) -> &Model {
        self.judge.model()
    }

    /// The judge of that model.
    pub fn judge(&self) -> &Judge {
        &self.judge
    }

    /// The features that the model allows but the pins leave dead, without those that a pin forbids by name.
    /// No sample tests them.
    pub fn features_lost_to_pins(&self) -> Result<Vec<&str>> {
        let Some(unpinned) = &self.unpinned else { return Ok(Vec::new()) };
        let mut dead = self.judge.dead_features();
        dead.retain(|name| self.model().find(name).is_none_or(|feature| !self.forbidden.contains(&feature)));
        if !dead.is_empty() {
            let unpinned = Judge::new(unpinned.clone())?;
            let dead_anyway: rustc_hash::FxHashSet<&str> = unpinned.dead_features().into_iter().collect();
            dead.retain(|name| !dead_anyway.contains(name));
        }
        Ok(dead)
    }
}
