//! `sampline compare`.

use std::path::PathBuf;

use sampline::sample::Sample;
use sampline::stability::compare;
use sampline::{Control, Result};
use serde_json::json;

use crate::cli::Verdict;
use crate::cli::output::{print, print_json};

/// Measure how similar two samples are, from 0 to 1
#[derive(clap::Args)]
pub struct Compare {
    /// The earlier sample
    old: PathBuf,

    /// The later sample
    new: PathBuf,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let (old, new) = rayon::join(|| Sample::read(&self.old), || Sample::read(&self.new));
        let (old, new) = (old?, new?);
        let comparison = compare(&old, &new, control)?;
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
