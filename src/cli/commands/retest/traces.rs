//! `sampline retest traces`.

use std::path::PathBuf;

use crate::regression::retest::{Conformance, Violation};
use itertools::Itertools;
use serde_json::json;

use super::Observed;
use crate::cli::Verdict;
use crate::cli::output::{print, print_json};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::text::counted;

/// Check recorded runs against the architecture
#[derive(clap::Args)]
pub struct Traces {
    #[command(flatten)]
    observed: Observed,

    /// The runs, with an action per line: files, or folders of .trace files
    #[arg(required = true)]
    traces: Vec<PathBuf>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Traces {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let (behavior, alphabet) = self.observed.load(control)?;
        let verdicts: Vec<_> = self
            .traces
            .iter()
            .map(|path| Conformance::of_files(path, &behavior, &alphabet))
            .flatten_ok()
            .try_collect()?;
        let conforms = verdicts.iter().all(|(_, verdict)| verdict.violation.is_none());
        if self.json {
            let entry = |(file, Conformance { steps, violation }): &(PathBuf, Conformance)| json!({ "file": file.to_string_lossy(), "conforms": violation.is_none(), "steps": steps, "violation": violation });
            print_json(&json!({ "conforms": conforms, "traces": verdicts.iter().map(entry).collect_vec() }))?;
        } else {
            print(
                verdicts.iter().map(|(file, verdict)| format!("{}:{}", file.display(), described(verdict))).join("\n"),
            )?;
        }
        Ok(Verdict::passed_if(conforms))
    }
}

fn described(verdict: &Conformance) -> String {
    let Some(Violation { step, line, found, expected }) = &verdict.violation else {
        return format!(" conforms in {}", counted(verdict.steps, "step"));
    };
    let expected = if expected.is_empty() { "nothing more".into() } else { expected.join(" or ") };
    format!("{line}: step {step} is {}, but the architecture expects {expected}", found.as_deref().unwrap_or("missing"))
}
