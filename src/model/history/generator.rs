//! Histories that are made up from a seed.

use serde::{Deserialize, Serialize};

use super::History;
use super::random_tree::Tree;
use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::support::seed;

const MAX_FEATURES: usize = 20_000;
const MAX_VERSIONS: usize = 200;

/// What an edit does to the set of valid configurations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum EditKind {
    /// It stays the same
    Refactoring,
    /// It loses none
    #[serde(alias = "generalization")]
    Generalisation,
    /// It gains none
    #[serde(alias = "specialization")]
    Specialisation,
    /// A generalisation and a specialisation at once
    Arbitrary,
}

/// What decides a generated history. Its first version does not depend on `edit` and `rate`.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Generator {
    /// The source of all random choices.
    pub model_seed: u64,
    /// How many features the first version has.
    pub initial_features: usize,
    /// How many versions there are.
    pub versions: usize,
    /// The kind of all edits.
    pub edit: EditKind,
    /// The edits from one version to the next, as a share of `initial_features`, rounded up.
    pub rate: f64,
    /// The share of the first version's features that are mandatory below their parent.
    pub mandatory: f64,
}

impl Default for Generator {
    fn default() -> Self {
        Self {
            model_seed: 0,
            initial_features: 100,
            versions: 10,
            edit: EditKind::Arbitrary,
            rate: 0.05,
            mandatory: 0.2,
        }
    }
}

impl Generator {
    /// The history, as UVL models named `v1`, `v2` and so on. All of them are satisfiable.
    pub fn history(&self, control: &Control) -> Result<History> {
        for (key, count, most) in
            [("initial_features", self.initial_features, MAX_FEATURES), ("versions", self.versions, MAX_VERSIONS)]
        {
            if !(2..=most).contains(&count) {
                bail!(BadRequest, "`{key}` must be from 2 to {most}, not {count}");
            }
        }
        for (key, share) in [("rate", self.rate), ("mandatory", self.mandatory)] {
            if !(0.0..=1.0).contains(&share) {
                bail!(BadRequest, "`{key}` is a share from 0 to 1, such as 0.05, not {share}");
            }
        }
        let mut tree = Tree::grow(self.initial_features, self.mandatory, seed::random(self.model_seed));
        // Without the margin, 0.07 × 100 would round up to 8.
        let edits = (self.rate * self.initial_features as f64 - 1e-9).ceil() as usize;
        let mut history = History::empty()?;
        for version in 1..=self.versions {
            control.checkpoint("generating versions", version, self.versions)?;
            if version > 1 {
                tree.edit(self.edit, edits);
            }
            history.push(&format!("v{version}"), &format!("v{version}.uvl"), &tree.to_uvl()?)?;
        }
        Ok(history)
    }
}
