//! What an experiment measures of its samples, beyond their size. A reading is stored under its
//! measure, model and sample alone, so a new measure reruns no sampler.
//!
//! A new kind of measure is a file with a [`Kind`](measure::Kind), and a line in [`read`].

mod command;
mod coverage;
mod faults;
mod jobs;
mod measure;
mod prefix;
mod presence;
mod read;
mod records;

pub(super) use jobs::{Measurement, SoundSamples, due, forget, measure_due, stored};
pub(super) use measure::Measure;
pub(super) use read::{keys_of_all_kinds, measures};
pub(crate) use records::{MeasureRecord, Reading};
