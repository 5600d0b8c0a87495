//! The jobs that order tests: each prioritizer on each product line.

mod jobs;
mod read;
mod records;
mod run;

pub(super) use jobs::OrderingJob;
pub(super) use records::{LineInput, OrderingRecord, Prioritizer};
pub(crate) use records::{Ordering, ProductLineRecord};
