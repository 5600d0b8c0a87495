//! `sampline compare`.

use std::path::PathBuf;

use sampline::model::{FeatureScope, Model};
use sampline::sample::{Format, Sample};
use sampline::stability::compare;
use sampline::{Control, Result};
use serde_json::json;

use crate::cli::Verdict;
use crate::cli::output::{print, print_json, say};

/// Measure how similar two samples are, from 0 to 1
#[derive(clap::Args)]
pub struct Compare {
    /// The earlier sample
    old: PathBuf,

    /// The later sample
    new: PathBuf,

    /// The model of both samples, for formats that do not list the features
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// The model of the earlier sample
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    old_model: Option<PathBuf>,

    /// The model of the later sample
    #[arg(long, value_name = "FILE", conflicts_with = "model")]
    new_model: Option<PathBuf>,

    /// Which features of the models count
    #[arg(long, value_enum, default_value_t)]
    features: FeatureScope,

    /// The format of both samples [default: told from their content]
    #[arg(long, value_enum)]
    format: Option<Format>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let read = |sample: &PathBuf, own_model: &Option<PathBuf>| {
            let model = own_model.as_ref().or(self.model.as_ref()).map(|path| Model::read(path, self.features));
            Sample::read_as(sample, self.format, model.transpose()?.as_ref())
        };
        let (old, new) = rayon::join(|| read(&self.old, &self.old_model), || read(&self.new, &self.new_model));
        let (old, new) = (old?, new?);
        let comparison = compare(&old, &new, control)?;
        if comparison.shared_features == 0 {
            say!("note: the samples have no feature in common; with `--model`, letter case does not matter");
        }
        if self.json {
            print_json(&json!({
                "similarity": comparison.similarity(),
                "upper_bound": comparison.upper_bound(),
                "agreements": comparison.agreements(),
                "size_from": old.size(),
                "size_to": new.size(),
                "shared_features": comparison.shared_features,
                "all_features": comparison.all_features,
            }))?;
        } else {
            let bound = comparison.upper_bound().map(|bound| format!(" to {bound:.6} (too large to match exactly)"));
            print(format_args!("similarity {:.6}{}", comparison.similarity(), bound.unwrap_or_default()))?;
        }
        Ok(Verdict::Passed)
    }
}
