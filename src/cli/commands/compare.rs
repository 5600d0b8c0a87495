//! `sampline compare`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::cli::choices::one_of;
use crate::model::{FeatureScope, Model};
use crate::sample::Format;
use crate::stability::{FeatureChanges, Pair, Renames, compare, differences};
use serde_json::json;

use crate::cli::output::{print, print_json, say};
use crate::cli::renames::RenameArguments;
use crate::cli::{Verdict, changes};
use crate::coverage::read_sample;
use crate::support::control::Control;
use crate::support::error::Result;

/// Without `--all`, so many pairs are shown.
const PAIRS_SHOWN: usize = 50;

/// Measure how similar two samples are, from 0 to 1, and show which rows match
#[derive(clap::Args)]
pub struct Compare {
    /// The earlier sample
    old: PathBuf,

    /// The later sample
    new: PathBuf,

    /// The model of the samples, for formats that do not list the features
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// The model of the earlier sample
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    old_model: Option<PathBuf>,

    /// The model of the later sample
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    new_model: Option<PathBuf>,

    /// Which features count
    #[arg(long, value_parser = one_of::<FeatureScope>(), default_value = "concrete")]
    features: FeatureScope,

    /// The format of the samples to read [default: told from their content]
    #[arg(long, value_parser = one_of::<Format>())]
    format: Option<Format>,

    #[command(flatten)]
    renames: RenameArguments,

    /// Show every matched pair and every feature that differs, not just the first
    #[arg(long)]
    all: bool,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let read = |sample: &PathBuf, own_model: &Option<PathBuf>| {
            let model = own_model.as_ref().or(self.model.as_ref()).map(|path| Model::read(path, self.features));
            read_sample(sample, self.format, model.transpose()?.as_ref())
        };
        let (old, new) = rayon::join(|| read(&self.old, &self.old_model), || read(&self.new, &self.new_model));
        let (old, new) = (old?, new?);
        let old =
            self.renames.for_step(Renames::default(), old.features(), new.features())?.apply(&old, new.features())?;
        let features = FeatureChanges::between(old.features(), new.features());
        let comparison = compare(&old, &new, control)?;
        if comparison.shared_features == 0 {
            say!("note: the samples have no feature in common; with `--model`, letter case does not matter");
        }
        let differences = differences(&old, &new);
        let shown = if self.all { comparison.pairs.len() } else { PAIRS_SHOWN.min(comparison.pairs.len()) };
        if self.json {
            let describe = |pair: &Pair| {
                let differences: BTreeMap<&str, bool> = differences(pair).into_iter().collect();
                json!({ "old": pair.old + 1, "new": pair.new + 1, "distance": pair.distance, "differences": differences })
            };
            print_json(&json!({
                "similarity": comparison.similarity(),
                "upper_bound": comparison.upper_bound(),
                "agreements": comparison.agreements(),
                "size_from": old.size(),
                "size_to": new.size(),
                "shared_features": comparison.shared_features,
                "all_features": comparison.all_features,
                "added_features": features.added,
                "removed_features": features.removed,
                "matching": comparison.pairs[..shown].iter().map(describe).collect::<Vec<_>>(),
            }))?;
        } else {
            let bound = comparison.upper_bound().map(|bound| format!(" to {bound:.6} (too large to match exactly)"));
            let mut lines = vec![format!("similarity {:.6}{}", comparison.similarity(), bound.unwrap_or_default())];
            lines.extend(changes::of_features(&features));
            if comparison.shared_features == 0 {
                return print(lines.join("\n")).map(|()| Verdict::Passed);
            }
            lines.push(changes::of_rows(&comparison, old.size(), new.size()));
            for pair in &comparison.pairs[..shown] {
                let signed = |(name, is_selected)| format!("{}{name}", if is_selected { '+' } else { '-' });
                let names: Vec<String> = differences(pair).into_iter().map(signed).collect();
                let names = if names.is_empty() {
                    "same".to_owned()
                } else if self.all {
                    names.join(", ")
                } else {
                    changes::some_names(&names)
                };
                lines.push(format!("  {} -> {}: {names}", pair.old + 1, pair.new + 1));
            }
            if shown < comparison.pairs.len() {
                lines.push(format!("  and {} more pairs; --all shows them", comparison.pairs.len() - shown));
            }
            print(lines.join("\n"))?;
        }
        Ok(Verdict::Passed)
    }
}
