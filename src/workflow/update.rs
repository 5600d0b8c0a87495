//! The one policy for building on an earlier sample.

use super::goal::Goal;
use super::verify::Scrutiny;
use crate::sample::Sample;
use crate::stability::{FeatureChanges, Renames};
use crate::support::control::Control;
use crate::support::error::{ErrorKind, Result, bail};
use crate::support::text::counted;

/// A change of the model explains the loss of up to one row in so many. A sample that was made at
/// the next strength is about twice as large, and loses far more.
const EXPLAINED_LOSS: usize = 10;

/// The sampler where none is named: `stable` to update an earlier sample, and else `compact`.
pub fn default_sampler(is_updating: bool) -> &'static str {
    if is_updating { "stable" } else { "compact" }
}

impl Goal {
    /// An earlier sample under today's names. Fails if it seems to be of another model.
    pub fn carry_over(&self, earlier: &Sample, renames: &Renames) -> Result<Sample> {
        let earlier = renames.apply(earlier, self.model().features())?;
        let changes = FeatureChanges::between(earlier.features(), self.model().features());
        if changes.is_a_break() {
            let (shared, model) = (changes.shared, self.model().source());
            bail!(
                Mismatch,
                "only {shared} of this sample's features are in {model}, so it seems to be of another model"
            );
        }
        Ok(earlier)
    }

    /// Fails if an `update` would lose rows of the sample that it replaces, unasked.
    ///
    /// A sample does not say what it was made to cover. So where the user has named neither the strength
    /// nor a limit below its size, rows may go only if the model has changed, and then only a few.
    pub fn ensure_update_loses_nothing(&self, earlier: &Sample, update: &Sample, control: &Control) -> Result<()> {
        let dropped = earlier.size().saturating_sub(update.size());
        let is_cut_to_limit = self.terms.limit.is_some_and(|limit| earlier.size() > limit.get());
        if dropped == 0 || self.is_strength_named || is_cut_to_limit {
            return Ok(());
        }
        let is_outdated = || match self.verify(earlier, Scrutiny::Complete, 0, control) {
            Err(error) if error.kind() == ErrorKind::Mismatch => Ok(true),
            verdict => verdict.map(|verdict| !verdict.passes()),
        };
        if dropped * EXPLAINED_LOSS <= earlier.size() && is_outdated()? {
            return Ok(());
        }
        let (rows, strength) = (counted(earlier.size(), "row"), self.terms.criterion.strength);
        bail!(
            WouldLoseData try NameStrength,
            "at the default t = {strength}, the update would drop {dropped} of its {rows}, so it stays as it is; \
             name the strength that it is for"
        )
    }
}
