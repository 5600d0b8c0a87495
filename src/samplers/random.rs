//! Random configurations, as FeatureIDE draws them.

use std::num::NonZeroUsize;

use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::{Configurable, Outcome, Sampler, Task};
use crate::model::Lit;
use crate::sample::Sample;
use crate::solver::{self, Solver};
use crate::support::bits::Bits;
use crate::support::error::{Result, bail};
use crate::support::seed;

/// The size that Pett et al. drew, near that of the t-wise samples of BusyBox.
const DEFAULT_SIZE: usize = 40;

/// Distinct configurations, each from a shuffled order of variables and a fair coin per decision.
/// That is not uniform over the valid configurations.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Random {
    /// How many to draw, if the model has so many.
    pub size: usize,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// How many configurations to draw [default: 40]
    size: Option<NonZeroUsize>,
}

impl Configurable for Random {
    type Settings = Settings;

    fn configured(settings: Settings) -> Result<Self> {
        Ok(Self { size: settings.size.map_or(DEFAULT_SIZE, NonZeroUsize::get) })
    }
}

impl Sampler for Random {
    fn revision(&self) -> u32 {
        2
    }

    fn promises_coverage(&self) -> bool {
        false
    }

    fn sample(&self, task: &Task) -> Result<Outcome> {
        task.ensure_supported_by(self)?;
        ensure_some_rows(self.size)?;
        let features = task.model.features().len();
        crate::support::memory::ensure_room(self.size as f64 * features as f64 / 2.0, "a random sample of this size")?;
        let mut solver = Solver::new(task.model.cnf());
        let mut random = seed::random(task.seed);
        let (mut rows, mut seen) = (Vec::new(), FxHashSet::default());
        while rows.len() < self.size {
            task.control.checkpoint("sampling", rows.len(), self.size)?;
            solver.order.shuffle(&mut random);
            let mut row = solver.assignment(&[]);
            if !solver.complete(&mut row, |_| random.random()) {
                break;
            }
            let configuration: Vec<Lit> = row.ones().take(features).collect();
            // Repeats are rare, so a configuration is forbidden only when it comes up again.
            if seen.insert(solver.assignment(&configuration)) {
                rows.push(row);
            } else {
                solver.forbid(&configuration);
            }
        }
        if rows.is_empty() {
            return Err(solver::unsatisfiable(task.model));
        }
        Ok(Sample::from_solutions(task.model, rows.iter().map(|row| &**row)).into())
    }
}

pub(super) fn ensure_some_rows(size: usize) -> Result<()> {
    if size == 0 { bail!(BadRequest, "`size` must be 1 or more") } else { Ok(()) }
}
