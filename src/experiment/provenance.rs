//! Running an experiment again from the `provenance.json` of its report.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::{Itertools, chain};
use serde::Deserialize;

use super::plan::Plan;
use super::store::Key;
use crate::support::error::{Result, error};
use crate::support::text::some_of;

/// What a report records of the experiment that made it.
#[derive(Deserialize)]
pub(crate) struct Provenance {
    sampline: String,
    pub(super) experiment: Plan,
}

impl Provenance {
    /// Whether a path names a provenance, and no experiment file.
    pub fn is_at(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        serde_json::from_str(text)
            .map_err(|cause| error!("expected an experiment in TOML, or the provenance.json of a report, but: {cause}"))
    }

    /// Why a plan of the same text may give other results than the recorded one.
    pub(super) fn differences(&self, plan: &Plan) -> Vec<String> {
        let (before, now) = (inputs(&self.experiment), inputs(plan));
        let changed = before.symmetric_difference(&now).map(|(name, _)| name).dedup().collect_vec();
        let changed = (!changed.is_empty()).then(|| format!("not as the provenance records: {}", some_of(&changed)));
        let is_same_version = self.sampline == env!("CARGO_PKG_VERSION");
        let version = (!is_same_version).then(|| format!("the provenance is of Sampline {}", self.sampline));
        chain(changed, version).collect()
    }
}

/// The name and hash of each version, sampler and product line.
fn inputs(plan: &Plan) -> BTreeSet<(String, Key)> {
    let versions = plan.subjects.iter().flat_map(|subject| {
        subject.versions.iter().map(|version| (format!("{}/{}", subject.name, version.name), version.file))
    });
    let samplers = plan.treatments.iter().map(|treatment| (treatment.label.clone(), treatment.fingerprint));
    let lines = plan.product_lines.iter().map(|line| (line.name.clone(), line.content));
    chain!(versions, samplers, lines).collect()
}
