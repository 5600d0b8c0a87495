//! The coverage of a sample at any strength.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::{Kind, Measure, Setting, Specimen};
use super::records::Reading;
use crate::coverage::{ALWAYS_EXACT, Criterion, ensure_supported};
use crate::experiment::status::Halt;
use crate::support::error::{Result, bail};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Keys {
    /// The strength [default: 2 for prefix, and 3 for faults]
    t: Option<usize>,
    /// coverage: whether to estimate it from valid interactions drawn at random [default: above t = 3]
    estimate: Option<bool>,
}

#[derive(Serialize)]
pub(super) struct Coverage {
    strength: usize,
    is_estimated: bool,
}

impl Kind for Coverage {
    type Keys = Keys;

    fn new(keys: Keys, _: Setting) -> Result<Self> {
        let Some(strength) = keys.t else { bail!(BadRequest, "`coverage` needs a strength, such as `t = 3`") };
        ensure_supported(strength)?;
        Ok(Self { strength, is_estimated: keys.estimate.unwrap_or(strength > ALWAYS_EXACT) })
    }
}

impl Measure for Coverage {
    fn take(&self, specimen: Specimen) -> Result<Reading, Halt> {
        let Specimen { sample, control, .. } = specimen;
        let number = specimen.judged(|judge| match self.is_estimated {
            true => Ok(("estimate", judge.estimate_coverage(sample, self.strength, control)?.coverage)),
            false => Ok(("", judge.measure(sample, &Criterion::t_wise(self.strength), 0, control)?.ratio())),
        })?;
        Ok(Reading::of([number]))
    }
}
