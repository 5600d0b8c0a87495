//! `sampline check`.

use std::path::PathBuf;

use crate::cli::choices::one_of;
use crate::coverage::{Group, Violation, Witness, read_products};
use crate::model::{Constraint, Model};
use crate::sample::{Format, Sample};
use indicatif::HumanCount;
use itertools::Itertools;
use serde::Serialize;

use crate::cli::Verdict;
use crate::cli::output::{print, print_json, say};
use crate::cli::request::{GoalArguments, in_groups};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::text::{counted, first_few};
use crate::workflow::{Fault, Scrutiny};

/// So many faults of each kind are shown.
const EXAMPLES: usize = 5;

/// So many choices and constraints of one fault are shown.
const PARTS_SHOWN: usize = 12;

/// Check that a sample is valid and covers all valid interactions
#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    goal: GoalArguments,

    /// The sample to check: a file, or a folder or archive with a file per configuration
    sample: PathBuf,

    /// The format of the samples to read [default: told from their content]
    #[arg(long, value_parser = one_of::<Format>())]
    format: Option<Format>,

    /// The proof of a lower bound: verify this one, from `sample --witness`
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Findings {
    valid: bool,
    complete: bool,
    t: usize,
    /// Their interactions are part of the counts.
    groups: Vec<Group>,
    configurations: usize,
    /// Counted from 1.
    invalid_configurations: Vec<usize>,
    /// Why the first of them are invalid.
    violations: Vec<Breach>,
    valid_interactions: u64,
    covered_interactions: u64,
    coverage: f64,
    uncovered_examples: Vec<Vec<String>>,
    /// What a sound witness proves.
    lower_bound: Option<usize>,
    /// Which pins and limits the sample misses, and why a witness is not sound.
    faults: Vec<String>,
    #[serde(skip)]
    percent: f64,
}

#[derive(Serialize)]
struct Breach {
    configuration: usize,
    constraints: Vec<Constraint>,
    choices: Vec<String>,
}

impl Check {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let request = self.goal.request()?;
        let goal = self.goal.resolve(&request, control)?;
        let (judge, criterion) = (goal.judge(), &goal.terms.criterion);
        let sample = read_products(&self.sample, self.format, judge.model())?;
        let verdict = goal.verify(&sample, Scrutiny::Complete, EXAMPLES, control)?;
        let (mut passes, coverage) = (verdict.passes(), verdict.coverage.unwrap_or_default());
        let describe =
            |literals: &Vec<_>| literals.iter().rev().map(|&literal| judge.model().describe(literal)).collect();
        let breach = |&row: &usize| Breach::of(judge.model(), &sample, row);

        // Invalid rows and gaps are shown with their examples.
        let others =
            verdict.faults.iter().filter(|fault| !matches!(fault, Fault::InvalidRows(_) | Fault::Incomplete(_)));
        let mut faults = others.map(Fault::to_string).collect_vec();
        let mut lower_bound = None;
        if let Some(path) = &self.witness {
            let witness = Witness::read(path, judge.model())?;
            match judge.refute(&witness, criterion, control)? {
                Some(flaw) => faults.push(format!("{} proves nothing: {flaw}", path.display())),
                None => lower_bound = Some(witness.bound()),
            }
            passes &= lower_bound.is_some();
        }
        let findings = Findings {
            valid: coverage.is_valid(),
            complete: coverage.is_complete(),
            t: criterion.strength,
            groups: criterion.groups.clone(),
            configurations: sample.size(),
            invalid_configurations: coverage.invalid_rows.iter().map(|row| row + 1).collect(),
            violations: coverage.invalid_rows.iter().take(EXAMPLES).filter_map(breach).collect(),
            valid_interactions: coverage.valid_interactions,
            covered_interactions: coverage.covered_interactions,
            coverage: coverage.ratio(),
            uncovered_examples: coverage.examples.iter().map(describe).collect(),
            lower_bound,
            faults,
            percent: coverage.percent(),
        };
        if self.json { print_json(&findings) } else { print(findings.text()) }?;
        let is_full = goal.terms.limit.is_some_and(|limit| sample.size() == limit.get());
        if is_full && verdict.faults.iter().any(|fault| matches!(fault, Fault::Incomplete(_))) {
            say!(
                "the sample has used up its limit; say how much coverage is enough with --min-coverage or `min_coverage`"
            );
        }
        Ok(Verdict::passed_if(passes))
    }
}

impl Breach {
    fn of(model: &Model, sample: &Sample, row: usize) -> Option<Self> {
        let Violation { constraints, choices } = Violation::of_row(model, &sample.rows()[row])?;
        let choices = choices.into_iter().map(|choice| model.describe(choice)).collect();
        Some(Self { configuration: row + 1, constraints, choices })
    }

    fn text(&self) -> String {
        let broken = if self.constraints.len() == 1 { "this constraint" } else { "these constraints together" };
        let choices = first_few(&self.choices, PARTS_SHOWN, " & ");
        let constraints = first_few(&self.constraints, PARTS_SHOWN, "\n    ");
        format!("  configuration {} has {choices}, which breaks {broken}:\n    {constraints}", self.configuration)
    }
}

impl Findings {
    fn text(&self) -> String {
        let size = counted(self.configurations, "configuration");
        let mut lines = vec![match self.invalid_configurations.len() {
            0 => format!("{size}, all valid"),
            invalid => format!("{size}, {invalid} invalid"),
        }];
        lines.extend(self.violations.iter().map(Breach::text));
        let (covered, valid) =
            (HumanCount(self.covered_interactions), counted(self.valid_interactions, "valid interaction"));
        let groups = in_groups(&self.groups);
        lines.push(format!("{covered} of {valid} covered at t = {}{groups} ({}%)", self.t, self.percent));
        lines.extend(
            self.uncovered_examples.iter().map(|literals| format!("  not covered: {}", literals.iter().join(" & "))),
        );
        lines.extend(self.lower_bound.map(|bound| match self.complete && bound == self.configurations {
            true => "the witness proves the sample minimal".to_owned(),
            false => format!("the witness proves that a complete sample needs {}", counted(bound, "configuration")),
        }));
        lines.extend(self.faults.iter().cloned());
        lines.join("\n")
    }
}
