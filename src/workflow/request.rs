//! What a user asks of a sample, by the names of features.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use super::goal::{Goal, Terms};
use super::pin::{Pin, Rule, pinned};
use crate::coverage::{Criterion, Group, enforcing, read_partial_products};
use crate::model::{FeatureScope, Model};
use crate::samplers::kept_rows;
use crate::stability::Renames;
use crate::support::error::{Locate, Result};
use crate::support::files::{parse_toml, read_text};

/// The name of the settings file that belongs to the model beside it.
pub const SETTINGS_FILE: &str = "sampline.toml";

/// The strength where none is named.
const PAIRWISE: usize = 2;

/// What a user asks of a sample. The default is all pairs of the concrete features.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The t of t-wise coverage.
    pub strength: Option<usize>,
    /// Features to cover at a strength of their own.
    pub groups: Vec<Group>,
    /// Which features count.
    pub scope: Option<FeatureScope>,
    /// Which of the model's constraints hold, as [`enforcing`] takes them. Without any, all do.
    pub enforce: Vec<String>,
    /// Further rules for every configuration.
    pub pins: Vec<Pin>,
    /// A file of rows, possibly partial, that the sample begins with.
    pub keep: Option<PathBuf>,
    /// The new names of an earlier sample's features.
    pub renames: Renames,
    /// The most configurations.
    pub limit: Option<NonZeroUsize>,
    /// The share of the valid interactions that is enough, from 0 to 1.
    pub min_coverage: Option<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SettingsFile {
    t: Option<usize>,
    group: Vec<Group>,
    enforce: Vec<String>,
    features: Option<FeatureScope>,
    require: Vec<String>,
    forbid: Vec<String>,
    constraints: Vec<String>,
    keep: Option<PathBuf>,
    rename: Renames,
    limit: Option<NonZeroUsize>,
    min_coverage: Option<f64>,
}

impl Request {
    /// Reads a settings file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file: SettingsFile = parse_toml(&read_text(path)?).in_file(path)?;
        Ok(Self {
            strength: file.t,
            groups: file.group,
            scope: file.features,
            enforce: file.enforce,
            pins: Pin::listed([&file.require, &file.forbid, &file.constraints], |key| {
                format!("{} ({key})", path.display())
            }),
            keep: file.keep.map(|keep| path.with_file_name("").join(keep)),
            renames: file.rename,
            limit: file.limit,
            min_coverage: Terms::checked_minimum(file.min_coverage).in_file(path)?,
        })
    }

    /// The [settings file](SETTINGS_FILE) beside the file of a model, if there is one.
    pub fn file_beside(model: impl AsRef<Path>) -> Option<PathBuf> {
        let model = Some(model.as_ref()).filter(|model| model.is_file())?;
        // A link to a model stands for the model where it lies, too.
        let places = [model.to_owned()].into_iter().chain(model.canonicalize());
        places.map(|place| place.with_file_name(SETTINGS_FILE)).find(|path| path.is_file())
    }

    /// This request with the values of `other` in place of its own, and its lists added.
    #[must_use]
    pub fn overridden_by(mut self, other: Self) -> Self {
        self.renames.0.extend(other.renames.0);
        Self {
            strength: other.strength.or(self.strength),
            groups: [self.groups, other.groups].concat(),
            scope: other.scope.or(self.scope),
            enforce: [self.enforce, other.enforce].concat(),
            pins: [self.pins, other.pins].concat(),
            keep: other.keep.or(self.keep),
            renames: self.renames,
            limit: other.limit.or(self.limit),
            min_coverage: other.min_coverage.or(self.min_coverage),
        }
    }

    /// What has to be covered.
    pub fn criterion(&self) -> Criterion {
        Criterion { strength: self.strength.unwrap_or(PAIRWISE), groups: self.groups.clone() }
    }

    /// Reads a model with the features that count here. The pins are not yet part of it.
    pub fn read_model(&self, path: impl AsRef<Path>) -> Result<Model> {
        Model::read(path, self.scope.unwrap_or_default())
    }

    /// A model under the chosen constraints of its own, and the pins.
    pub fn narrow(&self, model: Model) -> Result<Model> {
        pinned(self.enforced(model)?, &self.pins)
    }

    /// Like [`narrow`](Self::narrow), for one version of a history: a pin holds only if the version has its features.
    pub fn narrow_version(&self, model: Model) -> Result<Model> {
        let pins: Vec<Pin> = self.pins.iter().filter(|pin| pin.applies_to(&model)).cloned().collect();
        pinned(self.enforced(model)?, &pins)
    }

    /// The goal for a model. Fails if the pins leave it no valid configuration, or a kept row is invalid.
    pub fn resolve(&self, model: Model) -> Result<Goal> {
        let model = self.enforced(model)?;
        let unpinned = (!self.pins.is_empty()).then(|| Arc::new(model.clone()));
        let judge = super::judge(pinned(model, &self.pins)?)?;
        let model = judge.model();
        let kept = match &self.keep {
            Some(path) => kept_rows(&read_partial_products(path, None, model)?, model).in_file(path)?,
            None => Vec::new(),
        };
        let min_coverage = Terms::checked_minimum(self.min_coverage)?;
        let forbidden = self.pins.iter().filter(|pin| matches!(pin.rule, Rule::Forbid(_)));
        Ok(Goal {
            forbidden: forbidden.filter_map(|pin| model.find(pin.text())).collect(),
            is_strength_named: self.strength.is_some(),
            unpinned,
            terms: Terms { criterion: self.criterion(), kept, limit: self.limit, min_coverage },
            judge: Arc::new(judge),
        })
    }

    fn enforced(&self, model: Model) -> Result<Model> {
        if self.enforce.is_empty() { Ok(model) } else { enforcing(&model, &self.enforce) }
    }
}
