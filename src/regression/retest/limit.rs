//! The bound on state explosion.

use crate::support::error::{Result, bail};

/// How large a system may grow. Time and memory are bounded in proportion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// Refuse a system with more states, or with over 10 times as many transitions
    pub max_states: u32,
}

impl Default for Limit {
    fn default() -> Self {
        Self { max_states: 5_000_000 }
    }
}

impl Limit {
    /// Transitions are numbered with 32 bits.
    pub(crate) const LARGEST: u32 = 200_000_000;

    pub(super) fn check_size(self, system: &str, states: usize, transitions: usize) -> Result<()> {
        self.check(system, states, 1, "states")?;
        self.check(system, transitions, 10, "transitions")
    }

    /// Fails if `whole` has more than `per_state` of `units` for each state allowed.
    #[inline]
    pub(super) fn check(self, whole: &str, count: usize, per_state: usize, units: &str) -> Result<()> {
        let limit = per_state.saturating_mul(self.max_states.min(Self::LARGEST) as usize);
        if count > limit {
            bail!(
                TooLarge try RaiseStateLimit,
                "state explosion: {whole} exceeds the limit of {limit} {units}; model or observe less, or raise the limit"
            );
        }
        Ok(())
    }
}
