//! Measures and their readings, as they are stored.

use serde::{Deserialize, Serialize};

use crate::experiment::outside::Numbers;
use crate::experiment::packed::SampleId;
use crate::experiment::status::Failure;
use crate::experiment::store::Key;
use crate::process::Limits;

/// A measure with one value for every setting.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct MeasureRecord {
    /// What its columns start with.
    pub label: String,
    pub is_higher_better: bool,
    /// What one measurement may take.
    pub limits: Limits,
    /// The hash of all that decides its readings.
    pub fingerprint: Key,
}

impl MeasureRecord {
    pub(super) fn key(&self, model: Key, sample: SampleId) -> Key {
        Key::of(&("reading", self.fingerprint, model, sample))
    }
}

/// What a measure has found in one sample.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Reading {
    pub numbers: Numbers,
    /// A share after each row, which stays at its last value.
    pub curve: Vec<f64>,
    pub failure: Option<Failure>,
    /// The limits under which it failed.
    pub(super) limits: Limits,
}

impl Reading {
    pub(super) fn of<const N: usize>(numbers: [(&str, f64); N]) -> Self {
        Self { numbers: numbers.map(|(name, value)| (name.to_owned(), value)).into(), ..Self::default() }
    }

    pub(super) fn is_due(&self, limits: &Limits) -> bool {
        self.failure.as_ref().is_some_and(|it| it.is_transient || it.status.may_change(&self.limits, limits))
    }
}
