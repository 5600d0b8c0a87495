//! How much work counting may do, and how much it has done.

use indicatif::{HumanBytes, HumanCount};

use super::tuning;
use crate::support::control::Control;
use crate::support::error::{Error, Result, error};
use crate::support::memory::ensure_room;

/// Where counting gives up. It reads no clock, so a model meets the same answer on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// The most steps. A step is about one look at a literal.
    pub steps: u64,
    /// The most memory, by an estimate of what the search keeps.
    pub bytes: u64,
}

impl Budget {
    /// The memory to set aside for counting, which may exceed the estimate while its tables grow.
    pub(crate) fn peak_bytes(self) -> u64 {
        self.bytes.saturating_mul(tuning::MEMORY_HEADROOM)
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self { steps: tuning::MAX_STEPS, bytes: tuning::MAX_BYTES }
    }
}

/// Holds work to a budget, reports its progress, and hears the stop signal.
pub(super) struct Meter<'a> {
    budget: Budget,
    control: &'a Control,
    steps: u64,
    bytes: u64,
    next_checkpoint: u64,
}

impl<'a> Meter<'a> {
    pub fn new(budget: Budget, control: &'a Control) -> Self {
        Self { budget, control, steps: 0, bytes: 0, next_checkpoint: 0 }
    }

    /// The steps so far.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Shows progress during `work` that counts no steps.
    pub fn waiting_for<T>(&self, activity: &str, work: impl FnOnce() -> T) -> T {
        self.control.waiting_for(activity, work)
    }

    /// Notes work that is done.
    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps as u64;
        if self.steps > self.budget.steps {
            return Err(too_hard(&format!("{} steps", HumanCount(self.budget.steps))));
        }
        if self.steps >= self.next_checkpoint {
            self.next_checkpoint = self.steps + tuning::STEPS_PER_CHECKPOINT;
            // Progress is the share of the budget, since nothing tells how much work is left.
            let millions = |steps: u64| (steps / 1_000_000) as usize;
            self.control.checkpoint("counting configurations", millions(self.steps), millions(self.budget.steps))?;
        }
        Ok(())
    }

    /// Notes memory that stays in use.
    pub fn keep(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes as u64;
        if self.bytes > self.budget.bytes {
            return Err(too_hard(&format!("{} of memory", HumanBytes(self.budget.bytes))));
        }
        ensure_room((self.bytes * tuning::MEMORY_HEADROOM) as f64, "counting the configurations")
    }

    /// Notes that memory which was kept is free again.
    pub fn release(&mut self, bytes: usize) {
        self.bytes -= bytes as u64;
    }
}

fn too_hard(budget: &str) -> Error {
    error!(
        TooLarge,
        "the model is too hard to count within the budget of {budget}; pin features to narrow it, \
         or do without the count and draw with `random` in place of `uniform`"
    )
}
