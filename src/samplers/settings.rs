//! Samplers by name, with the settings that the command line and experiment files share.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::{Chvatal, Icpl, IncLing, Random, Sampler, Yasa};
use crate::error::{Result, bail, did_you_mean};

/// The names of the built-in samplers.
pub const NAMES: &[&str] = &["chvatal", "icpl", "incling", "yasa", "random"];

/// The settings of all built-in samplers. Each sampler refuses those that are not its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
#[command(about = None, long_about = None)]
pub struct Settings {
    /// yasa: how often to go through the interactions [default: 1]
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passes: Option<NonZeroUsize>,

    /// random: how many configurations to draw [default: 40]
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<NonZeroUsize>,
}

/// The built-in sampler with a name, in any letter case.
pub fn named(name: &str, settings: &Settings) -> Result<Box<dyn Sampler>> {
    let mut unused = settings.clone();
    let sampler: Box<dyn Sampler> = match name.to_ascii_lowercase().as_str() {
        "chvatal" => Box::new(Chvatal),
        "icpl" => Box::new(Icpl),
        "incling" => Box::new(IncLing),
        "yasa" => Box::new(Yasa { passes: unused.passes.take().map_or(1, NonZeroUsize::get) }),
        "random" => Box::new(Random { size: unused.size.take().map_or(40, NonZeroUsize::get) }),
        _ => {
            let hint = did_you_mean(name, NAMES.iter().copied());
            bail!("there is no sampler `{name}`{hint}; choose one of {}", NAMES.join(", "))
        }
    };
    if let Some(setting) = serde_json::to_value(unused)?.as_object().and_then(|unused| unused.keys().next()) {
        bail!("`{name}` has no setting `{setting}`; remove it or choose another sampler");
    }
    Ok(sampler)
}
