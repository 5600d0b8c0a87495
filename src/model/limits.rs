//! The most that a model may have. Linux has 80,000 features and a million clauses.

use crate::support::error::{Result, bail};

/// The most features, abstract ones included.
pub(crate) const MAX_FEATURES: usize = 1_000_000;

/// The most variables, helpers included.
pub(crate) const MAX_VARIABLES: usize = 5_000_000;

/// The most clauses.
pub(crate) const MAX_CLAUSES: usize = 50_000_000;

/// The most levels of a feature tree or a formula.
pub(crate) const MAX_NESTING: usize = 500;

/// The most files that a UVL model attaches.
pub(crate) const MAX_IMPORTS: usize = 10_000;

/// The most UVL imports inside each other.
pub(crate) const MAX_IMPORT_DEPTH: usize = 32;

/// Fails if `count` of `things` are more than `limit`.
pub(crate) fn ensure_at_most(count: usize, limit: usize, things: &str) -> Result<()> {
    if count > limit {
        bail!(TooLarge, "{count} {things} are more than the limit of {limit}");
    }
    Ok(())
}

/// The level below `depth`, if there may be one.
pub(crate) fn deeper(depth: usize) -> Result<usize> {
    if depth >= MAX_NESTING {
        bail!(TooLarge, "this is nested deeper than the limit of {MAX_NESTING} levels");
    }
    Ok(depth + 1)
}
