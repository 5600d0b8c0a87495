//! The models of a subject, under what the experiment demands of every sample.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::plan::VersionRecord;
use crate::model::history::History;
use crate::model::{FeatureScope, Lit, Model};
use crate::sample::PartialSample;
use crate::samplers::kept_rows;
use crate::stability::Renames;
use crate::support::error::{Locate, Result, bail};
use crate::support::text::did_you_mean;
use crate::workflow::{Request, SettingValues};

/// The pins of an experiment, and its kept rows with their file.
#[derive(Default)]
pub(super) struct Demands {
    pub request: Request,
    pub kept: Option<(PathBuf, PartialSample)>,
}

impl Demands {
    pub fn kept_features(&self) -> Vec<&str> {
        self.kept.iter().flat_map(|(_, rows)| rows.features().iter().map(String::as_str)).collect()
    }
}

/// The models of a subject, wherever they come from.
#[derive(Clone)]
pub(super) struct Input {
    pub name: String,
    pub settings: SettingValues,
    pub history: Arc<History>,
    pub scope: FeatureScope,
    pub is_history: bool,
    pub is_generated: bool,
    /// Whether it is a folder, archive or pattern of standalone models.
    pub is_collection: bool,
    /// The positions of the versions that may be unlike their neighbours.
    pub accepted: Vec<usize>,
    pub renames: Renames,
    pub demands: Arc<Demands>,
}

impl Input {
    pub fn new(name: String, history: History) -> Self {
        Self {
            name,
            settings: SettingValues::new(),
            history: Arc::new(history),
            scope: FeatureScope::default(),
            is_history: false,
            is_generated: false,
            is_collection: false,
            accepted: Vec::new(),
            renames: Renames::default(),
            demands: Arc::default(),
        }
    }

    /// Fails if a rename took effect in no version, which means a misspelt name.
    pub fn ensure_renames_apply(&self, records: &[VersionRecord], come_and_go: &[String]) -> Result<()> {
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

    /// A version under the pins, and its kept rows.
    pub fn model(&self, version: usize) -> Result<(Model, Vec<Vec<Lit>>)> {
        let model = self.history.model(&self.history.versions()[version], self.scope)?;
        let model = self.demands.request.narrow_version(model)?;
        let Some((path, rows)) = &self.demands.kept else { return Ok((model, Vec::new())) };
        let rows = rows.known_to(&model);
        let kept = if rows.features().is_empty() { Vec::new() } else { kept_rows(&rows, &model).in_file(path)? };
        Ok((model, kept))
    }
}
