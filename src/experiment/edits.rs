//! The class of each step of a history: what it did to the set of valid configurations.

use itertools::Itertools;

use super::input::Input;
use super::loaded::RecentModels;
use super::plan::{Plan, Shard, Subject};
use super::schedule::drain;
use super::store::{Key, Store};
use crate::stability::{EditClass, classify};
use crate::support::control::Control;
use crate::support::error::Result;

/// Goes up when the same step may get another class, as with another budget.
const REVISION: u32 = 1;

/// The first step of any history that leads from one model to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DistinctStep {
    /// Its position among the distinct steps, by which shards share them.
    pub number: usize,
    subject: usize,
    /// The version that it leads to.
    version: usize,
    models: [Key; 2],
}

/// The models before and after the step to a version, if both can be read.
fn models(subject: &Subject, version: usize) -> Option<[Key; 2]> {
    let model = |version: usize| subject.versions[version].model.as_ref().ok().copied();
    Some([model(version.checked_sub(1).filter(|_| subject.is_history)?)?, model(version)?])
}

fn key(subject: &Subject, version: usize, models: [Key; 2]) -> Key {
    Key::of(&("edit", REVISION, models, &subject.versions[version].renames))
}

/// For each subject and version, the class that a store has for the step to it.
pub(super) fn stored(plan: &Plan, store: &Store) -> Result<Vec<Vec<Option<EditClass>>>> {
    let class = |subject, version| match models(subject, version) {
        Some([old, new]) if old == new => Ok(Some(EditClass::None)),
        Some(models) => store.get(key(subject, version, models)),
        None => Ok(None),
    };
    plan.subjects.iter().map(|subject| (0..subject.versions.len()).map(|at| class(subject, at)).collect()).collect()
}

/// The steps that a run would classify.
pub(super) fn due(plan: &Plan, store: &Store) -> Vec<DistinctStep> {
    let subjects = plan.subjects.iter().enumerate().filter(|_| plan.classify);
    let steps = subjects.flat_map(|(at, subject)| {
        (0..subject.versions.len()).filter_map(move |version| {
            let models = models(subject, version).filter(|[old, new]| old != new)?;
            Some((key(subject, version, models), at, version, models))
        })
    });
    let due = steps.unique_by(|&(key, ..)| key).enumerate().filter(|(_, (key, ..))| !store.contains(*key));
    due.map(|(number, (_, subject, version, models))| DistinctStep { number, subject, version, models }).collect()
}

/// Classifies a shard's due steps.
pub(super) fn classify_due(
    (plan, inputs): (&Plan, &[Input]),
    store: &Store,
    shard: Option<Shard>,
    control: &Control,
) -> Result<()> {
    let mut steps = due(plan, store);
    steps.retain(|step| shard.is_none_or(|shard| shard.takes(step.number)));
    let (progress, recent) = (("classifying edits", steps.len()), RecentModels::default());
    drain(steps, progress, control, |(): &mut (), DistinctStep { subject, version, models, .. }| {
        let (input, subject) = (&inputs[subject], &plan.subjects[subject]);
        let (new, old) = (recent.load(input, version, models[1])?, recent.load(input, version - 1, models[0])?);
        let class = classify(&old.model, &new.model, &subject.versions[version].renames)?;
        store.put(key(subject, version, models), &class).map(|()| None)
    })
}
