//! How long a search may go on.

use std::time::{Duration, Instant};

use super::tuning::{
    DEFAULT_EFFORT, LEAST_ROUNDS, LEAST_TIME_FOR_A_SAMPLE, REPRODUCIBLE_SEARCHES, WORK_PER_EFFORT, WORK_PER_EXTENT,
};
use crate::support::control::Control;
use crate::support::error::{Error, ErrorKind, Result, error};

/// The work that one unit of effort buys on a problem of some [extent](crate::samplers::problem::Problem::extent).
pub(crate) fn unit_of_effort(extent: f64) -> u64 {
    ((WORK_PER_EXTENT * extent) as u64).clamp(1, WORK_PER_EFFORT)
}

/// The limit of a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// A number of steps, so that the result is the same on every machine. 100 is about a second,
    /// and less on a model of under about 200 features.
    Effort(u32),
    /// Time on the clock, on all cores.
    Time(Duration),
}

impl Default for Budget {
    fn default() -> Self {
        Self::Effort(DEFAULT_EFFORT)
    }
}

impl Budget {
    /// How long a first sample may take.
    pub(crate) fn time_for_a_sample(self) -> Option<Duration> {
        if let Self::Time(time) = self { Some(time.max(LEAST_TIME_FOR_A_SAMPLE)) } else { None }
    }
}

pub(crate) fn out_of_time(time: Duration) -> Error {
    error!(BadRequest, "there is no complete sample yet after {}; allow more time", humantime::format_duration(time))
}

/// A budget that is being spent.
pub(crate) struct BudgetMeter {
    budget: Budget,
    start: Instant,
    /// The work that one unit of effort buys.
    pub unit: u64,
    /// The work that each search has done.
    pub spent: u64,
    /// Also stops when the time is up.
    pub control: Control,
}

impl BudgetMeter {
    pub fn start(budget: Budget, control: &Control) -> Self {
        let start = Instant::now();
        let deadline = if let Budget::Time(time) = budget { start.checked_add(time) } else { None };
        Self { budget, start, unit: WORK_PER_EFFORT, spent: 0, control: control.for_search().until(deadline) }
    }

    /// Runs work without which there is no sample, and fails if the time is up before it ends.
    pub fn before_first_sample<T>(&self, control: &Control, work: impl FnOnce(&Control) -> Result<T>) -> Result<T> {
        let Some(time) = self.budget.time_for_a_sample() else { return work(control) };
        match work(&control.until(self.start.checked_add(time))) {
            Err(error) if error.kind() == ErrorKind::Interrupted && !control.is_stopped() => Err(out_of_time(time)),
            ended => ended.inspect(|_| control.note_result()),
        }
    }

    /// How many searches to run side by side.
    pub fn searches(&self) -> usize {
        match self.budget {
            Budget::Effort(_) => REPRODUCIBLE_SEARCHES,
            Budget::Time(_) => rayon::current_num_threads(),
        }
    }

    /// A stretch of `work`, or less if that would be much of the whole budget.
    pub fn portion(&self, work: u64) -> u64 {
        match self.budget {
            Budget::Effort(effort) => work.min(u64::from(effort) * self.unit / LEAST_ROUNDS),
            Budget::Time(_) => work,
        }
    }

    /// The share that is used up, from 0 to 1.
    pub fn used(&self) -> f64 {
        let (used, all) = match self.budget {
            Budget::Effort(effort) => (self.spent as f64, (u64::from(effort) * self.unit) as f64),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_that_ends_before_the_first_sample_is_no_interruption() {
        let control = Control::default();
        let endless = |control: &Control| loop {
            control.checkpoint("building", 0, 0)?;
            std::thread::sleep(Duration::from_millis(10));
        };
        let meter = BudgetMeter::start(Budget::Time(Duration::from_millis(1)), &control);
        let kind = || meter.before_first_sample::<()>(&control, endless).unwrap_err().kind();
        assert_eq!(kind(), ErrorKind::BadRequest);
        control.stop();
        assert_eq!(kind(), ErrorKind::Interrupted);
    }
}
