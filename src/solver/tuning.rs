//! The constants of the solver. A change here can give other samples, and so needs new revisions.

use super::cdcl::Patience;

/// Beyond this, deciding all variables in a fixed order is the wrong way for a formula.
pub(super) fn full_patience(variables: usize) -> Patience {
    Patience { conflicts: 500, undone: 100_000 + 2 * variables }
}

/// It stays the first choice while it gives up no more often than this in so many attempts.
pub(super) fn tolerated_give_ups(attempts: usize) -> usize {
    2 + attempts / 16
}

/// Beyond this, a solution is not near the known one, and seeking it is a job for the backend.
pub(super) const NEARBY_PATIENCE: Patience = Patience { conflicts: 200, undone: usize::MAX };

/// The propagator visits a clause for each of its literals, so a longer lemma costs more than it saves.
pub(super) const LONGEST_KEPT_LEMMA: usize = 4;

/// Where propagation alone completes fewer than one in so many random rows, it is too weak to be trusted.
pub(super) const WEAK_PROPAGATION: u32 = 4;

/// So many searches may teach it first. In most real models, a few lemmas mend nearly all rows.
pub(super) const TRIAL_SEARCHES: usize = 16;

/// After so many failed attempts to complete what propagation has accepted, it is not trusted either.
pub(crate) const TRUSTING_ATTEMPTS: usize = 16;
