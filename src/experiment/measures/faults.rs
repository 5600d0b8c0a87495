//! The faults that a sample would find, and how early.

use std::num::NonZeroU64;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::{Kind, Measure, Setting, Specimen};
use super::presence::PresenceConditions;
use super::records::Reading;
use crate::coverage::{Draws, ensure_supported};
use crate::experiment::status::Halt;
use crate::support::error::{Result, bail};

const DEFAULT_COUNT: u64 = 1000;
const MAX_COUNT: u64 = 1_000_000;

/// Each pairwise sample finds all faults of two features.
const DEFAULT_STRENGTH: usize = 3;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Keys {
    t: Option<usize>,
    /// faults: a file with a presence condition on each line [default: faults are drawn at random]
    file: Option<PathBuf>,
    /// faults: how many are drawn [default: 1000]
    count: Option<NonZeroU64>,
    /// faults: the source of the draws [default: 0]
    seed: Option<u64>,
}

#[derive(Serialize)]
pub(super) enum Faults {
    Listed(PresenceConditions),
    /// Valid interactions, the same for all samples of a model.
    Seeded {
        strength: usize,
        count: u64,
        seed: u64,
    },
}

impl Kind for Faults {
    type Keys = Keys;

    fn new(Keys { t, file, count, seed }: Keys, setting: Setting) -> Result<Self> {
        if let Some(file) = file {
            if t.is_some() || count.is_some() || seed.is_some() {
                bail!(BadRequest, "`t`, `count` and `seed` are for faults that are drawn; leave them or `file` out");
            }
            return PresenceConditions::read(&setting.folder.join(file), setting.inputs).map(Self::Listed);
        }
        let (strength, count) = (t.unwrap_or(DEFAULT_STRENGTH), count.map_or(DEFAULT_COUNT, NonZeroU64::get));
        if count > MAX_COUNT {
            bail!(TooLarge, "`count` can be at most {MAX_COUNT}");
        }
        ensure_supported(strength).map(|()| Self::Seeded { strength, count, seed: seed.unwrap_or(0) })
    }
}

impl Measure for Faults {
    fn take(&self, specimen: Specimen) -> Result<Reading, Halt> {
        let Specimen { sample, loaded, control, .. } = specimen;
        let found_by_prefix = match *self {
            Self::Listed(ref conditions) => conditions.found_by_prefix(sample, loaded)?,
            Self::Seeded { strength, count, seed } => {
                let draws = Some(Draws { count, seed });
                specimen.judged(|judge| judge.coverage_by_prefix(sample, strength, draws, control))?
            }
        };
        let Some(&found) = found_by_prefix.last() else { return Ok(Reading::default()) };
        // The area under the curve by trapezoids. Where faults are missed, that is the normalised APFD.
        let apfd = (found_by_prefix.iter().sum::<f64>() - found / 2.0) / found_by_prefix.len() as f64;
        Ok(Reading::of([("found", found), ("apfd", apfd)]))
    }
}
