//! The interface of all measures.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::records::Reading;
use crate::coverage::Judge;
use crate::experiment::input::Input;
use crate::experiment::loaded::Loaded;
use crate::experiment::outside::FileKeys;
use crate::experiment::status::{Failure, Halt};
use crate::process::Launch;
use crate::sample::Sample;
use crate::support::control::Control;
use crate::support::error::Result;
use crate::workflow::{SettingValues, guarded};

/// A way to turn a sample into numbers.
pub(crate) trait Measure: Send + Sync {
    fn take(&self, specimen: Specimen) -> Result<Reading, Halt>;

    fn is_higher_better(&self) -> bool {
        true
    }
}

/// A measure as an experiment file sets it up. What it serializes decides its readings.
pub(super) trait Kind: Measure + Serialize + Sized + 'static {
    /// Goes up whenever the same sample may give another reading.
    const REVISION: u32 = 1;

    /// Its keys, all of which are optional. The comment on each is what editors show.
    type Keys: DeserializeOwned + JsonSchema;

    fn new(keys: Self::Keys, setting: Setting) -> Result<Self>;
}

/// The experiment in which a measure is set up.
pub(super) struct Setting<'a> {
    pub folder: &'a Path,
    pub inputs: &'a [Input],
    pub file_keys: &'a mut FileKeys,
    /// The keys of the table that are not its kind's. It takes out those that it uses.
    pub parameters: &'a mut SettingValues,
}

/// A sound sample, with the means to measure it.
pub(crate) struct Specimen<'a> {
    pub(super) sample: &'a Sample,
    pub(super) loaded: &'a Loaded,
    /// Runs a program under the measure's limits.
    pub(super) launch: &'a mut dyn FnMut(&Launch) -> Result<(), Halt>,
    /// Stops at the time limit.
    pub(super) control: &'a Control,
}

impl Specimen<'_> {
    /// Asks the judge of the sample's model.
    pub(super) fn judged<T>(&self, ask: impl FnOnce(&Judge) -> Result<T>) -> Result<T, Failure> {
        let judge = self.loaded.judge()?;
        Ok(guarded(|| ask(&judge))?)
    }
}
