//! `sampline check`.

use std::path::PathBuf;

use indicatif::HumanCount;
use itertools::Itertools;
use sampline::coverage::Judge;
use sampline::sample::Sample;
use sampline::{Control, Locate, Result};
use serde::Serialize;

use super::Verdict;
use super::options::Goal;
use super::output::{counted, print, print_json};

/// So many faults of each kind are shown.
const EXAMPLES: usize = 5;

/// Check that a sample is valid and covers all valid interactions
#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    goal: Goal,

    /// The sample to check
    sample: PathBuf,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Findings {
    valid: bool,
    complete: bool,
    t: usize,
    configurations: usize,
    /// Counted from 1.
    invalid_configurations: Vec<usize>,
    valid_interactions: u64,
    covered_interactions: u64,
    coverage: f64,
    uncovered_examples: Vec<Vec<String>>,
}

impl Check {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let (model, criterion) = self.goal.load()?;
        let judge = Judge::new(model)?;
        let sample = Sample::read(&self.sample)?.aligned_to(judge.model()).in_file(&self.sample)?;
        let coverage = judge.measure(&sample, &criterion, EXAMPLES, control)?;
        let describe =
            |literals: &Vec<_>| literals.iter().rev().map(|&literal| judge.model().describe(literal)).collect();
        let findings = Findings {
            valid: coverage.is_valid(),
            complete: coverage.is_complete(),
            t: criterion.strength,
            configurations: sample.size(),
            invalid_configurations: coverage.invalid_rows.iter().map(|row| row + 1).collect(),
            valid_interactions: coverage.valid_interactions,
            covered_interactions: coverage.covered_interactions,
            coverage: coverage.ratio(),
            uncovered_examples: coverage.examples.iter().map(describe).collect(),
        };
        if self.json { print_json(&findings) } else { print(findings.text()) }?;
        Ok(Verdict::passed_if(findings.valid && findings.complete))
    }
}

impl Findings {
    fn text(&self) -> String {
        let size = counted(self.configurations, "configuration");
        let mut lines = vec![match self.invalid_configurations.len() {
            0 => format!("{size}, all valid"),
            invalid => format!("{size}, {invalid} invalid"),
        }];
        lines.extend(
            self.invalid_configurations
                .iter()
                .take(EXAMPLES)
                .map(|row| format!("  configuration {row} breaks the model")),
        );
        // Rounding down keeps an incomplete sample from showing 100%.
        let percent = (1e4 * self.coverage).floor() / 100.0;
        let (covered, valid) =
            (HumanCount(self.covered_interactions), counted(self.valid_interactions, "valid interaction"));
        lines.push(format!("{covered} of {valid} covered at t = {} ({percent}%)", self.t));
        lines.extend(
            self.uncovered_examples.iter().map(|literals| format!("  not covered: {}", literals.iter().join(" & "))),
        );
        lines.join("\n")
    }
}
