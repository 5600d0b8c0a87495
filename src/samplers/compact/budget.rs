//! How long a search may go on.

use std::time::{Duration, Instant};

use crate::control::Control;

/// The work that one unit of effort buys each search: about ten milliseconds.
pub(crate) const WORK_PER_EFFORT: u64 = 10_000_000;

/// Under a budget of steps, so many searches run side by side however many cores there are.
const REPRODUCIBLE_SEARCHES: usize = 2;

/// The limit of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// A number of steps, so that the result is the same on every machine. 100 is about a second.
    Effort(u32),
    /// Time on the clock, on all cores.
    Time(Duration),
}

impl Default for Budget {
    fn default() -> Self {
        Self::Effort(100)
    }
}

/// A budget that is being spent.
pub(crate) struct Allowance {
    budget: Budget,
    start: Instant,
    /// The work that each search has done.
    pub spent: u64,
    /// Also stops when the time is up.
    pub control: Control,
}

impl Allowance {
    pub fn start(budget: Budget, control: &Control) -> Self {
        let start = Instant::now();
        let deadline = if let Budget::Time(time) = budget { start.checked_add(time) } else { None };
        Self { budget, start, spent: 0, control: control.until(deadline) }
    }

    /// How many searches to run side by side.
    pub fn searches(&self) -> usize {
        match self.budget {
            Budget::Effort(_) => REPRODUCIBLE_SEARCHES,
            Budget::Time(_) => rayon::current_num_threads(),
        }
    }

    /// The share that is used up, from 0 to 1.
    pub fn used(&self) -> f64 {
        let (used, all) = match self.budget {
            Budget::Effort(effort) => (self.spent as f64, (u64::from(effort) * WORK_PER_EFFORT) as f64),
            Budget::Time(time) => (self.start.elapsed().as_secs_f64(), time.as_secs_f64()),
        };
        if used >= all || self.control.is_stopped() { 1.0 } else { used / all }
    }

    /// Reports progress, and says whether anything is left.
    pub fn goes_on(&self, activity: &str) -> bool {
        let used = self.used();
        self.control.report(activity, (100.0 * used) as usize, 100);
        used < 1.0
    }
}
