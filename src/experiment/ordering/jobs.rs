//! The ordering jobs of a plan, with their keys.

use itertools::{Itertools, iproduct};

use super::records::Prioritizer;
use crate::experiment::plan::{Plan, Shard};
use crate::experiment::store::Key;
use crate::regression::prioritize::{self, Factors};
use crate::workflow::SettingValues;

/// An ordering job of a plan.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::experiment) struct OrderingJob {
    /// Its position among all of them.
    pub number: usize,
    pub product_line: usize,
    pub prioritizer: usize,
    pub key: Key,
}

impl Plan {
    pub(in crate::experiment) fn ordering_jobs(&self, shard: Option<Shard>) -> Vec<OrderingJob> {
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
