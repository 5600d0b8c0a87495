//! What differs between two systems, and what that means for a test.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The parts of one kind that only one of two systems has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change<T> {
    /// The parts of the later system alone, sorted.
    pub added: Vec<T>,
    /// The parts of the earlier system alone, sorted.
    pub removed: Vec<T>,
}

impl<T: Ord + Clone> Change<T> {
    /// What turns `old` into `new`.
    pub fn between(old: &BTreeSet<T>, new: &BTreeSet<T>) -> Self {
        Self { added: new.difference(old).cloned().collect(), removed: old.difference(new).cloned().collect() }
    }

    /// Whether both systems have the same parts.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}

/// What a change means for a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It applies for the first time.
    New,
    /// It still applies, and meets a change.
    Retest,
    /// It still applies, and meets no change.
    Reusable,
    /// It no longer applies.
    Obsolete,
}

impl Status {
    /// Whether the test applied before and still does.
    pub fn is_inherited(self) -> bool {
        matches!(self, Self::Retest | Self::Reusable)
    }

    /// Whether the test has to run.
    pub fn is_selected(self) -> bool {
        matches!(self, Self::New | Self::Retest)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
