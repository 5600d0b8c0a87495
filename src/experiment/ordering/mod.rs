//! The jobs that order tests: each prioritizer on each product line.

mod read;
mod run;

use itertools::{Itertools, iproduct};
pub(super) use read::{PrioritizerKeys, ProductLineEntry};
use serde::{Deserialize, Serialize};

use super::plan::{Plan, SettingValues, Shard};
use super::store::Key;
use crate::regression::prioritize::{self, Factors, Faults, Job, Record};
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
    /// The position in [`Plan::product_lines`].
    pub product_line: usize,
    /// The position in [`Plan::prioritizers`].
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
    line: ProductLine,
    faults: Option<Faults>,
}

/// An ordering job of a plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OrderingJob {
    /// Its position among all of them.
    pub number: usize,
    product_line: usize,
    pub prioritizer: usize,
    pub key: Key,
}

impl Plan {
    pub(super) fn ordering_jobs(&self, shard: Option<Shard>) -> Vec<OrderingJob> {
        let job = |(number, (product_line, prioritizer)): (usize, (usize, usize))| {
            let (content, job) = (self.product_lines[product_line].content, self.prioritizers[prioritizer].job);
            OrderingJob {
                number,
                product_line,
                prioritizer,
                key: Key::of(&("ordering", prioritize::REVISION, content, job)),
            }
        };
        let all = iproduct!(0..self.product_lines.len(), 0..self.prioritizers.len()).enumerate().map(job);
        all.filter(|job| shard.is_none_or(|shard| shard.takes(job.number))).collect()
    }

    /// For each prioritizer, the factors that any of them changes, and its seed if those differ.
    pub fn prioritizer_settings(&self) -> Vec<SettingValues> {
        let defaults = Factors::default().named();
        let factors = self.prioritizers.iter().map(|prioritizer| prioritizer.job.factors.named()).collect_vec();
        let changed = (0..defaults.len()).filter(|&at| factors.iter().any(|own| own[at] != defaults[at])).collect_vec();
        let is_seed_swept = !self.prioritizers.iter().map(|prioritizer| prioritizer.job.seed).all_equal();
        let settings = |(own, prioritizer): (&Vec<(&str, f64)>, &Prioritizer)| {
            let seed = is_seed_swept.then(|| ("seed".to_owned(), prioritizer.job.seed.into()));
            changed.iter().map(|&at| (own[at].0.to_owned(), own[at].1.into())).chain(seed).collect()
        };
        factors.iter().zip(&self.prioritizers).map(settings).collect()
    }
}
