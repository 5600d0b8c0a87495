//! What plans and results hold of the ordering of tests.

use serde::{Deserialize, Serialize};

use crate::experiment::store::Key;
use crate::regression::prioritize::{Faults, Job, Record};
use crate::regression::product_line::ProductLine;

/// What is known of a product line without ordering its tests.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProductLineRecord {
    /// What tables call it.
    pub name: String,
    /// The hash of its files, its sample and its faults.
    pub content: Key,
    /// The number of its products.
    pub products: usize,
    /// The number of its tests.
    pub tests: usize,
    /// What looks wrong in it.
    pub warnings: Vec<String>,
}

/// A technique with one value for every factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prioritizer {
    /// What tables call it.
    pub label: String,
    /// What it does.
    pub job: Job,
}

/// One prioritizer's way through one product line.
#[derive(Clone, Debug)]
pub struct Ordering {
    /// The position in the plan's product lines.
    pub product_line: usize,
    /// The position in the plan's prioritizers.
    pub prioritizer: usize,
    /// What came of it, unless it has not run yet.
    pub record: Option<OrderingRecord>,
}

/// What came of an ordering job, as it is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OrderingRecord {
    /// For each product.
    pub products: Vec<Record>,
    /// The wall time of ordering and scoring, without reading and deriving.
    pub seconds: f64,
    /// The run that did it.
    pub run: Key,
}

pub(crate) struct LineInput {
    pub line: ProductLine,
    pub faults: Option<Faults>,
}
