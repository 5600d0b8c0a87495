//! Configurations that are exactly uniform over the valid ones.

use dashu_int::ops::BitTest;
use rand::Rng;
use rustc_hash::FxHashSet;

use super::random::ensure_some_rows;
use super::{Configurable, Outcome, Random, Sampler, Task};
use crate::counting::{self, Space, UBig};
use crate::sample::Sample;
use crate::solver;
use crate::support::bits::BitMatrix;
use crate::support::error::Result;
use crate::support::{memory, seed};

/// The bytes that a drawn rank takes beyond its digits, in the set that keeps ranks distinct.
const BYTES_PER_RANK: f64 = 64.0;

/// Distinct configurations, drawn without replacement: each valid one that is not yet in the sample is
/// equally likely to be the next. It counts the model first, and fails where [`Space::of`] does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Uniform {
    /// How many to draw, if the model has so many.
    pub size: usize,
}

impl Configurable for Uniform {
    type Settings = <Random as Configurable>::Settings;

    fn configured(settings: Self::Settings) -> Result<Self> {
        Ok(Self { size: Random::configured(settings)?.size })
    }
}

impl Sampler for Uniform {
    fn revision(&self) -> u32 {
        counting::REVISION
    }

    fn promises_coverage(&self) -> bool {
        false
    }

    fn sample(&self, task: &Task) -> Result<Outcome> {
        task.ensure_supported_by(self)?;
        ensure_some_rows(self.size)?;
        let space = Space::of(task.model, &task.control)?;
        let size = usize::try_from(space.count()).map_or(self.size, |count| count.min(self.size));
        if size == 0 {
            return Err(solver::unsatisfiable(task.model));
        }
        let features = task.model.features();
        let bytes_per_row = features.len() as f64 / 2.0 + BYTES_PER_RANK;
        memory::ensure_room(size as f64 * bytes_per_row, "a uniform sample of this size")?;

        let mut random = seed::random(task.seed);
        let (mut rows, mut seen) = (BitMatrix::new(0, features.len()), FxHashSet::default());
        while rows.height() < size {
            task.control.checkpoint("sampling", rows.height(), size)?;
            let rank = below(space.count(), &mut random);
            if seen.insert(rank.clone()) {
                rows.push(space.configuration(rank));
            }
        }
        Ok(Sample::new(features.clone(), rows).into())
    }
}

/// A uniform number below a positive bound. A remainder would favour small numbers, so larger ones are rejected.
fn below(bound: &UBig, random: &mut seed::Random) -> UBig {
    let mut bytes = vec![0; bound.bit_len().div_ceil(8)];
    loop {
        random.fill_bytes(&mut bytes);
        let number = UBig::from_le_bytes(&bytes) >> (8 * bytes.len() - bound.bit_len());
        if number < *bound {
            return number;
        }
    }
}
