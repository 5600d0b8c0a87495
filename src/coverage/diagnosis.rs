//! What a model forces, and why a model or a configuration is invalid.

use super::{Criterion, Judge};
use crate::model::{Constraint, Lit, Model};
use crate::sample::Sample;
use crate::solver::{Conflict, conflict};
use crate::support::bits::{BitMatrix, Bits, Row};
use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::support::text::some_of;

/// Why a configuration is invalid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The constraint that it breaks, or several that it cannot meet together.
    pub constraints: Vec<Constraint>,
    /// The choices that break them.
    pub choices: Vec<Lit>,
}

/// A small set of constraints that cannot all hold, or `None` if the model has a valid configuration.
pub fn conflicting_constraints(model: &Model) -> Option<Vec<Constraint>> {
    Violation::of(model, &[]).map(|violation| violation.constraints)
}

impl Violation {
    /// Why no valid configuration has all of `choices`, or `None` if one does. The choices may be
    /// a partial configuration, with at most one for each variable.
    pub fn of(model: &Model, choices: &[Lit]) -> Option<Self> {
        let Conflict { constraints, literals } = conflict(model, choices)?;
        let constraints = constraints.into_iter().map(|index| model.constraint(index)).collect();
        Some(Self { constraints, choices: literals })
    }

    /// Why a row of bits, one for each feature of the model, is invalid, or `None` if it is valid.
    pub fn of_row(model: &Model, row: impl AsRef<Row>) -> Option<Self> {
        let choices: Vec<Lit> = (0..model.features().len()).map(|v| Lit::new(v, row.as_ref().has(v))).collect();
        Self::of(model, &choices)
    }
}

impl Judge {
    /// Fails, with the constraints that it breaks, on the first invalid configuration of a sample.
    pub fn ensure_valid(&self, sample: &Sample) -> Result<()> {
        let sample = sample.aligned_to(self.model())?;
        let Some(&row) = self.invalid_rows(&sample)?.first() else { return Ok(()) };
        let broken = Violation::of_row(self.model(), &sample.rows()[row]).map(|it| it.constraints).unwrap_or_default();
        bail!(
            InvalidConfiguration try RelaxConstraints,
            "configuration {} is not valid: it breaks {}; correct it, or choose the constraints that hold",
            row + 1,
            some_of(&broken)
        )
    }

    /// The features that every valid configuration selects.
    pub fn core_features(&self) -> Vec<&str> {
        self.features_fixed_at(true)
    }

    /// The features that no valid configuration selects.
    pub fn dead_features(&self) -> Vec<&str> {
        self.features_fixed_at(false)
    }

    fn features_fixed_at(&self, selected: bool) -> Vec<&str> {
        let features = self.model().features().iter().enumerate();
        let fixed =
            features.filter(|&(feature, _)| self.backbone(None).root.literals().has(Lit::new(feature, selected)));
        fixed.map(|(_, name)| name.as_str()).collect()
    }

    /// How many interactions some valid configuration has.
    pub fn valid_interactions(&self, criterion: &Criterion, control: &Control) -> Result<u64> {
        let features = self.model().features();
        let nothing = Sample::new(features.clone(), BitMatrix::new(0, features.len()));
        Ok(self.measure(&nothing, criterion, 0, control)?.valid_interactions)
    }
}
