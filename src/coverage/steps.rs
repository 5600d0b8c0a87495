//! The coverage after one product, at each strength.

use itertools::Itertools;
use serde::Serialize;

use super::Coverage;

/// The coverage after one more product, or on entering a version.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// The version whose valid interactions are counted.
    pub version: String,
    /// How many products were tested up to here.
    pub products: usize,
    /// The product, or `None` for what earlier products cover of a new version.
    pub product: Option<Product>,
    /// One for each strength from 1 up, then one for each group that the version has.
    pub levels: Vec<Level>,
}

/// Where a tested product is listed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Product {
    /// The name of its sample.
    pub sample: String,
    /// Its row there, counted from 1.
    pub row: usize,
    /// Whether its own version allows it. If not, it covers nothing.
    pub valid: bool,
}

/// The coverage at one strength.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Level {
    /// The strength.
    pub t: usize,
    /// The group that it is measured in, if not among all features.
    pub group: Option<String>,
    /// The covered share of the valid interactions.
    pub coverage: f64,
    /// Counts, or how far an estimate may be off.
    #[serde(flatten)]
    pub basis: Basis,
}

/// What a coverage rests on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "method", rename_all = "lowercase")]
pub enum Basis {
    /// Every interaction was counted.
    Exact {
        /// The interactions that some valid configuration of the version has.
        valid_interactions: u64,
        /// Those of them that a product so far had.
        covered_interactions: u64,
        /// Those of them that this step's product was the first to have.
        new_interactions: u64,
    },
    /// Valid interactions were drawn at random.
    Estimated {
        /// How many.
        draws: u64,
        /// The start of the 95% confidence interval.
        low: f64,
        /// Its end.
        high: f64,
    },
}

impl Level {
    /// A short name, such as `t=2` or `locks t=3`.
    pub(crate) fn title(&self) -> String {
        self.group.iter().cloned().chain([format!("t={}", self.t)]).join(" ")
    }

    /// The coverage in percent, rounded down so that only a complete count shows 100.
    pub fn percent(&self) -> f64 {
        match self.basis {
            Basis::Exact { valid_interactions, covered_interactions, .. } => {
                Coverage { valid_interactions, covered_interactions, ..Coverage::default() }.percent()
            }
            Basis::Estimated { .. } => (self.coverage * 10_000.0).floor() / 100.0,
        }
    }
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.basis {
            Basis::Exact { .. } => write!(f, "{:.2}%", self.percent()),
            Basis::Estimated { low, high, .. } => {
                let (low, high) = ((1e4 * low).floor() / 100.0, (1e4 * high).ceil() / 100.0);
                write!(f, "~{:.2}% ({low:.2} to {high:.2})", self.percent())
            }
        }
    }
}

/// Of all valid interactions, or of some that were drawn: how many each row was the first to have.
pub(super) struct Firsts {
    pub by_row: Vec<u64>,
    pub among: u64,
    pub are_drawn: bool,
}

impl Firsts {
    /// The coverage and its basis after no row, one row, and so on.
    pub(super) fn running(&self) -> impl Iterator<Item = (f64, Basis)> {
        std::iter::once(&0).chain(&self.by_row).scan(0, |covered, &new| {
            *covered += new;
            let basis = if self.are_drawn {
                let (low, high) = wilson(*covered, self.among);
                Basis::Estimated { draws: self.among, low, high }
            } else {
                Basis::Exact { valid_interactions: self.among, covered_interactions: *covered, new_interactions: new }
            };
            Some((*covered as f64 / self.among as f64, basis))
        })
    }
}

/// The 97.5% quantile of the normal distribution.
const Z: f64 = 1.959_964;

/// Wilson's 95% confidence interval for a share.
fn wilson(hits: u64, draws: u64) -> (f64, f64) {
    let (hits, draws) = (hits as f64, draws as f64);
    let middle = hits + Z * Z / 2.0;
    let reach = Z * (hits * (draws - hits) / draws + Z * Z / 4.0).sqrt();
    [middle - reach, middle + reach].map(|end| (end / (draws + Z * Z)).clamp(0.0, 1.0)).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn wilson_ends_are_where_the_score_test_just_rejects() {
        let (low, high) = super::wilson(81, 263);
        let score = |share: f64| (81.0 / 263.0 - share) / (share * (1.0 - share) / 263.0).sqrt();
        assert!((score(low) - 1.96).abs() < 1e-3 && (score(high) + 1.96).abs() < 1e-3);
    }
}
