//! The one rule for what passes.

use std::fmt;

use super::goal::Goal;
use crate::coverage::{Coverage, Level};
use crate::sample::Sample;
use crate::samplers::Sampler;
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::text::counted;

/// What is expected of a sample's coverage. A minimum that the goal names takes the place of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Scrutiny {
    /// Nothing, and it is not measured.
    Validity,
    /// Nothing, but it is estimated. With groups, it is measured.
    Estimated,
    /// Nothing, but it is measured.
    Measured,
    /// That it is complete.
    Complete,
}

impl Scrutiny {
    /// Measures a sampler's samples, and holds them to what it promises.
    pub fn for_sampler(sampler: &dyn Sampler) -> Self {
        if sampler.promises_coverage() { Self::Complete } else { Self::Measured }
    }
}

/// What verifying a sample found.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// What it covers, if that was measured.
    pub coverage: Option<Coverage>,
    /// What it covers, if that was estimated instead.
    pub estimate: Option<Level>,
    /// Why it fails, the gravest first.
    pub faults: Vec<Fault>,
}

/// A reason for which a sample fails.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// The configurations at these positions break the model.
    InvalidRows(Vec<usize>),
    /// The configuration at this position is not the kept row.
    LostRow(usize),
    /// It has more configurations than this limit.
    OverLimit(usize),
    /// It lacks so many valid interactions, and no minimum was named.
    Incomplete(u64),
    /// It covers less than this minimum.
    BelowMinimum(f64),
}

impl Verdict {
    /// Whether the sample is valid, has the kept rows, is within the limit, and covers enough.
    pub fn passes(&self) -> bool {
        self.faults.is_empty()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidRows(rows) => {
                write!(f, "configuration {} breaks the model", rows.first().map_or(0, |row| row + 1))
            }
            Self::LostRow(row) => write!(f, "configuration {0} is not kept row {0}", row + 1),
            Self::OverLimit(limit) => write!(f, "the sample is larger than the limit of {limit}"),
            Self::Incomplete(missing) => write!(f, "the sample lacks {}", counted(*missing, "valid interaction")),
            Self::BelowMinimum(minimum) => write!(f, "the coverage is below the minimum of {minimum}"),
        }
    }
}

impl Goal {
    /// Judges a sample, and names up to `examples` of the interactions that it lacks. A limit excuses no gap.
    pub fn verify(&self, sample: &Sample, scrutiny: Scrutiny, examples: usize, control: &Control) -> Result<Verdict> {
        let (terms, sample) = (&self.terms, sample.aligned_to(self.model())?);
        let is_measured = terms.min_coverage.is_some()
            || match scrutiny {
                Scrutiny::Validity => false,
                Scrutiny::Estimated => !terms.criterion.groups.is_empty(),
                Scrutiny::Measured | Scrutiny::Complete => true,
            };
        let estimate = (scrutiny == Scrutiny::Estimated && !is_measured)
            .then(|| self.judge.estimate_coverage(&sample, terms.criterion.strength, control))
            .transpose()?;
        let coverage =
            is_measured.then(|| self.judge.measure(&sample, &terms.criterion, examples, control)).transpose()?;
        let invalid_rows = match &coverage {
            Some(coverage) => coverage.invalid_rows.clone(),
            None => self.judge.invalid_rows(&sample)?,
        };

        let mut faults = Vec::new();
        if !invalid_rows.is_empty() {
            faults.push(Fault::InvalidRows(invalid_rows));
        }
        for (row, kept) in terms.kept.iter().enumerate() {
            if row >= sample.size() || !kept.iter().all(|literal| literal.holds_in(&sample.rows()[row])) {
                faults.push(Fault::LostRow(row));
            }
        }
        if let Some(limit) = terms.limit.filter(|limit| sample.size() > limit.get()) {
            faults.push(Fault::OverLimit(limit.get()));
        }
        match (&coverage, terms.min_coverage) {
            (Some(coverage), Some(minimum)) if coverage.ratio() < minimum => faults.push(Fault::BelowMinimum(minimum)),
            (Some(coverage), None) if scrutiny == Scrutiny::Complete && !coverage.is_complete() => {
                faults.push(Fault::Incomplete(coverage.valid_interactions - coverage.covered_interactions));
            }
            _ => {}
        }
        Ok(Verdict { coverage, estimate, faults })
    }
}
