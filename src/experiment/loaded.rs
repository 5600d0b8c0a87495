//! The models that jobs are working on, each read and analysed once.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::input::Input;
use super::job;
use super::status::Failure;
use super::store::Key;
use crate::coverage::Judge;
use crate::model::{Lit, Model};
use crate::support::error::Result;

/// What all jobs on one model share.
pub(super) struct Loaded {
    pub key: Key,
    pub model: Arc<Model>,
    pub kept: Vec<Vec<Lit>>,
    judge: OnceLock<Result<Arc<Judge>, Failure>>,
}

impl Loaded {
    /// The first job that needs it makes it.
    pub fn judge(&self) -> Result<Arc<Judge>, Failure> {
        self.judge.get_or_init(|| job::judge(self.model.clone())).clone()
    }
}

type Slot = Arc<OnceLock<Result<Arc<Loaded>>>>;

/// The models that were used last. Work goes through a history in order, so few are enough.
#[derive(Default)]
pub(super) struct RecentModels(Mutex<VecDeque<(Key, Slot)>>);

impl RecentModels {
    /// A version of an input, whose model has this `key`.
    pub fn load(&self, input: &Input, version: usize, key: Key) -> Result<Arc<Loaded>> {
        let read = || {
            let (model, kept) = input.model(version)?;
            Ok(Arc::new(Loaded { key, model: Arc::new(model), kept, judge: OnceLock::new() }))
        };
        self.slot(key).get_or_init(read).clone()
    }

    fn slot(&self, key: Key) -> Slot {
        let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = slots.iter().position(|(known, _)| *known == key).and_then(|at| slots.remove(at));
        let slot = known.map(|(_, slot)| slot).unwrap_or_default();
        slots.push_front((key, slot.clone()));
        slots.truncate(rayon::current_num_threads() + 1);
        slot
    }
}
