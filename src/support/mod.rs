//! Plumbing that any module may use.

#[cfg(feature = "regression")]
pub(crate) mod average;
pub(crate) mod bits;
pub(crate) mod control;
pub(crate) mod error;
pub(crate) mod files;
pub(crate) mod graph;
pub(crate) mod memory;
#[cfg(feature = "experiments")]
pub(crate) mod msgpack;
pub(crate) mod seed;
pub(crate) mod text;
