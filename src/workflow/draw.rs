//! Drawing a sample, and checking what was drawn.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::goal::Goal;
use super::verify::{Scrutiny, Verdict};
use crate::model::{Lit, Model};
use crate::sample::{Sample, positions};
use crate::samplers::{Outcome, Sampler, Task};
use crate::support::control::Control;
use crate::support::error::{Result, bail};

/// So many of the interactions that a drawn sample lacks are named.
const EXAMPLES: usize = 3;

/// A sample, and what checking it found.
#[derive(Clone, Debug)]
pub struct Drawn {
    /// The sample, with its columns in the model's order.
    pub outcome: Outcome,
    /// Whether it passes.
    pub verdict: Verdict,
}

impl Goal {
    /// Draws a sample and verifies it: its validity always, and its coverage unless the sampler
    /// [is quick](Sampler::is_quick), or promises none and has no limit to explain that.
    ///
    /// An `earlier` sample must have today's names; see [`carry_over`](Self::carry_over).
    pub fn draw(&self, sampler: &dyn Sampler, earlier: Option<&Sample>, seed: u64, control: &Control) -> Result<Drawn> {
        let outcome = self.run(sampler, self.model(), earlier, seed, control)?;
        let is_worth_measuring = self.terms.limit.is_some() || (sampler.promises_coverage() && !sampler.is_quick());
        let scrutiny = if is_worth_measuring { Scrutiny::for_sampler(sampler) } else { Scrutiny::Validity };
        // A stop signal ends the search, but must not spare its result the check.
        let control = if control.is_stopped() { Control::default() } else { control.clone() };
        let verdict = guarded(|| self.verify(&outcome.sample, scrutiny, EXAMPLES, &control))?;
        Ok(Drawn { outcome, verdict })
    }

    /// Lets a sampler work on the model as it is `presented`, which may be in another order.
    pub(crate) fn run(
        &self,
        sampler: &dyn Sampler,
        presented: &Model,
        earlier: Option<&Sample>,
        seed: u64,
        control: &Control,
    ) -> Result<Outcome> {
        self.terms.ensure_supported_by(sampler, "this sampler")?;
        if earlier.is_some() && !sampler.follows_history() {
            bail!(
                Unsupported,
                "this sampler cannot start from an earlier sample; use `stable`, or let `compact` explore"
            );
        }
        let kept = self.kept_rows_in(presented);
        let task = Task {
            seed,
            earlier,
            kept: &kept,
            control: control.clone(),
            ..Task::new(presented, &self.terms.criterion)
        };
        let outcome = guarded(|| sampler.sample(&task))?;
        Ok(Outcome { sample: outcome.sample.aligned_to(self.model())?, ..outcome })
    }

    fn kept_rows_in(&self, presented: &Model) -> Vec<Vec<Lit>> {
        if self.terms.kept.is_empty() {
            return Vec::new();
        }
        let places = positions(self.model().features(), presented.features());
        let moved = |literal: &Lit| Some(Lit::new((*places.get(literal.variable())?)?, literal.is_selected()));
        self.terms.kept.iter().map(|row| row.iter().filter_map(moved).collect()).collect()
    }
}

/// Turns a broken invariant, of ours or of someone's sampler, into an error.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        bail!(Internal, "panicked: {}", message.unwrap_or("no message"))
    })
}
