//! Features that live on under another name.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::sample::{Sample, positions, unmatched};
use crate::support::error::{Result, bail};
use crate::support::text::did_you_mean;

/// Names at least this alike, by edit distance, are suggested as a rename.
const LIKELY: f64 = 0.8;

/// With more pairs of removed and added names than this, none is suggested.
const MAX_COMPARISONS: usize = 250_000;

/// New names by old ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Renames(pub BTreeMap<String, String>);

impl Renames {
    /// A name, and then those that the renames lead to from it.
    pub(crate) fn lineage<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(name), |&name| self.0.get(name).map(String::as_str)).take(self.0.len() + 1)
    }

    /// The names that the `old` features have among the `new` ones. A rename applies only to the step
    /// that drops the old name and brings the new one, and it may lead through further renames.
    pub(crate) fn carry(&self, old: &Arc<[String]>, new: &[String]) -> Result<Arc<[String]>> {
        if self.0.is_empty() {
            return Ok(old.clone());
        }
        let [in_old, in_new] = [&**old, new].map(|names| names.iter().map(String::as_str).collect::<FxHashSet<_>>());
        let carried = |name: &String| {
            let renamed = self.lineage(name).find(|later| in_new.contains(later) && !in_old.contains(later));
            renamed.filter(|_| !in_new.contains(name.as_str())).unwrap_or(name).to_owned()
        };
        let names: Arc<[String]> = old.iter().map(carried).collect();
        if let Some(twice) = names.iter().duplicates().next() {
            bail!(BadRequest, "two features are renamed to `{twice}`; keep one of the renames");
        }
        Ok(names)
    }

    /// A sample with its renamed columns under the names that they have among the `new` features.
    pub fn apply(&self, sample: &Sample, new: &[String]) -> Result<Sample> {
        Ok(Sample::new(self.carry(sample.features(), new)?, sample.rows().clone()))
    }

    /// Fails if a rename fits neither this step nor an earlier one, which means a misspelt name.
    pub(crate) fn ensure_known(&self, old: &[String], new: &[String]) -> Result<()> {
        for (from, to) in &self.0 {
            let hint = |name, among: &[String]| did_you_mean(name, among.iter().map(String::as_str));
            let is_link = |name| self.0.contains_key(name);
            if !new.contains(to) && !is_link(to) {
                bail!(UnknownName, "cannot rename `{from}` to `{to}`: there is no such feature{}", hint(to, new));
            } else if !old.contains(from) && !old.contains(to) && !is_link(to) && !self.0.values().contains(from) {
                bail!(UnknownName, "cannot rename `{from}`: the old sample has no such feature{}", hint(from, old));
            }
        }
        Ok(())
    }
}

/// How the features of two versions differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FeatureChanges<'a> {
    /// The features that only the new version has.
    pub added: Vec<&'a str>,
    /// The features that only the old version has.
    pub removed: Vec<&'a str>,
    /// The number of features that both have.
    pub shared: usize,
}

impl<'a> FeatureChanges<'a> {
    /// Compares by name.
    pub fn between(old: &'a [String], new: &'a [String]) -> Self {
        let removed = unmatched(old, &positions(old, new));
        Self { added: unmatched(new, &positions(new, old)), shared: old.len() - removed.len(), removed }
    }

    /// Whether the two share under a tenth of their features. Real steps in public histories keep
    /// 38% or more; placeholders and strays keep none.
    pub(crate) fn is_a_break(&self) -> bool {
        10 * self.shared < self.shared + self.added.len() + self.removed.len()
    }

    /// Removed and added names that look alike, each name at most once, likeliest first.
    pub fn likely_renames(&self) -> Vec<(&'a str, &'a str)> {
        if self.added.len() * self.removed.len() > MAX_COMPARISONS {
            return Vec::new();
        }
        let likeness = |old: &str, new: &str| {
            let (old, new) = (old.to_lowercase(), new.to_lowercase());
            strsim::normalized_damerau_levenshtein(&old, &new).max(strsim::sorensen_dice(&old, &new))
        };
        let scored =
            itertools::iproduct!(&self.removed, &self.added).map(|(&old, &new)| (likeness(old, new), old, new));
        let likely = scored.filter(|&(likeness, ..)| likeness >= LIKELY).sorted_by(|a, b| b.0.total_cmp(&a.0));
        likely.map(|(_, old, new)| (old, new)).unique_by(|&(old, _)| old).unique_by(|&(_, new)| new).collect()
    }
}
