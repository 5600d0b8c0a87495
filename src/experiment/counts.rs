//! The number of valid configurations of each distinct model, where an experiment asks for it.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::input::Input;
use super::plan::{Plan, Shard};
use super::schedule::drain;
use super::store::{Key, Store};
use crate::counting::{self, Space};
use crate::support::control::Control;
use crate::support::error::{ErrorKind, Result};
use crate::support::memory;

/// What counting has found for a model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Count {
    /// The number, in decimal.
    Exact(String),
    /// Why there is none. The budget is the same on every machine, so that is final.
    TooHard(String),
    /// Why there is none yet, such as a lack of memory.
    Failed(String),
}

impl Count {
    pub fn digits(&self) -> Option<&str> {
        if let Self::Exact(digits) = self { Some(digits) } else { None }
    }

    pub fn reason(&self) -> Option<&str> {
        if let Self::TooHard(reason) | Self::Failed(reason) = self { Some(reason) } else { None }
    }
}

/// The first version that has a model.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DistinctModel {
    /// Its position among the distinct models, by which shards share them.
    pub number: usize,
    key: Key,
    subject: usize,
    version: usize,
}

fn to_count(plan: &Plan) -> impl Iterator<Item = DistinctModel> {
    let subjects = plan.subjects.iter().enumerate().filter(|_| plan.count);
    let readable = subjects.flat_map(|(at, subject)| {
        let versions = subject.versions.iter().enumerate();
        versions.filter_map(move |(version, record)| Some((*record.model.as_ref().ok()?, at, version)))
    });
    let distinct = readable.unique_by(|&(key, ..)| key).enumerate();
    distinct.map(|(number, (key, subject, version))| DistinctModel { number, key, subject, version })
}

/// A number holds for good, and a refusal only for the revision of the counter that made it.
fn keys(model: Key) -> [Key; 2] {
    [Key::of(&("count", model)), Key::of(&("count", model, counting::REVISION))]
}

/// The counts of a plan that a store has, by the key of the model.
pub(super) fn stored(plan: &Plan, store: &Store) -> Result<BTreeMap<Key, Count>> {
    let mut counts = BTreeMap::new();
    for model in to_count(plan) {
        let found = keys(model.key).into_iter().find_map(|key| store.get(key).transpose()).transpose()?;
        counts.extend(found.map(|count| (model.key, count)));
    }
    Ok(counts)
}

/// The models that a run would count.
pub(super) fn due(plan: &Plan, store: &Store) -> Result<Vec<DistinctModel>> {
    let stored = stored(plan, store)?;
    Ok(to_count(plan).filter(|model| matches!(stored.get(&model.key), None | Some(Count::Failed(_)))).collect())
}

/// Counts a shard's due models, as many at a time as the `memory` of the experiment allows.
pub(super) fn count_due(
    (plan, inputs): (&Plan, &[Input]),
    store: &Store,
    shard: Option<Shard>,
    memory: u64,
    control: &Control,
) -> Result<()> {
    let mut models = due(plan, store)?;
    models.retain(|model| shard.is_none_or(|shard| shard.takes(model.number)));
    if models.is_empty() {
        return Ok(());
    }
    let (memory, quiet) = (memory::Budget::new(memory), control.silenced());
    let progress = ("counting configurations", models.len());
    drain(models, progress, control, |(): &mut (), DistinctModel { key, subject, version, .. }| {
        let _share = memory.reserve(counting::Budget::default().peak_bytes());
        let [for_good, for_now] = keys(key);
        match inputs[subject].model(version).and_then(|(model, _)| Space::of(&model, &quiet)) {
            Ok(space) => store.put(for_good, &Count::Exact(space.count().to_string())),
            Err(error) => match error.kind() {
                ErrorKind::Interrupted => Err(error),
                ErrorKind::TooLarge => store.put(for_now, &Count::TooHard(error.to_string())),
                _ => store.put(for_now, &Count::Failed(error.to_string())),
            },
        }
        .map(|()| None)
    })
    .and(store.sync())
}
