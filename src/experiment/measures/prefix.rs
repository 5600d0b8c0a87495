//! The coverage of a sample's first rows, as a curve.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::{Kind, Measure, Setting, Specimen};
use super::records::Reading;
use crate::coverage::ensure_supported;
use crate::experiment::status::Halt;
use crate::support::error::{Result, bail};

/// Far more than the largest samples have.
const MAX_ROWS: usize = 1_000_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Keys {
    t: Option<usize>,
    /// prefix: where the curve ends [default: with the largest sample of the model]
    rows: Option<NonZeroUsize>,
}

#[derive(Serialize)]
pub(super) struct Prefix {
    strength: usize,
    rows: Option<usize>,
}

impl Kind for Prefix {
    type Keys = Keys;

    fn new(keys: Keys, _: Setting) -> Result<Self> {
        let (strength, rows) = (keys.t.unwrap_or(2), keys.rows.map(NonZeroUsize::get));
        if rows > Some(MAX_ROWS) {
            bail!(TooLarge, "`rows` can be at most {MAX_ROWS}");
        }
        ensure_supported(strength).map(|()| Self { strength, rows })
    }
}

impl Measure for Prefix {
    fn take(&self, specimen: Specimen) -> Result<Reading, Halt> {
        let Specimen { sample, control, .. } = specimen;
        let mut curve = specimen.judged(|judge| judge.coverage_by_prefix(sample, self.strength, None, control))?;
        curve.resize(self.rows.unwrap_or(curve.len()), curve.last().copied().unwrap_or(0.0));
        Ok(Reading { curve, ..Reading::default() })
    }
}
