//! Samplers by name, with the settings that the command line and experiment files share.

use std::num::NonZeroUsize;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Budget, Chvatal, Compact, Icpl, IncLing, Random, Sampler, Stable, Yasa};
use crate::support::error::{Result, bail};
use crate::support::text::did_you_mean;

/// The names of the built-in samplers.
pub const NAMES: &[&str] = &["compact", "stable", "chvatal", "icpl", "incling", "yasa", "random"];

/// The settings of all built-in samplers. Each sampler refuses those that are not its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
#[command(about = None, long_about = None)]
pub struct Settings {
    /// compact, stable: how long to search, in steps; 0 is no search [default: 100 for compact, which is at most
    /// about a second, and 3 for stable]
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<u32>,

    /// compact: how long to search on the clock instead, such as 10s; results then vary
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    #[serde(default, skip_serializing_if = "Option::is_none", with = "humantime_serde")]
    #[schemars(with = "Option<String>")]
    pub time: Option<Duration>,

    /// The most configurations that the sample may have; if too few, compact and stable cover what they can
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<NonZeroUsize>,

    /// compact: be as unlike the earlier samples as possible, to gain coverage at t + 1
    #[arg(long, num_args = 0, default_missing_value = "true")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explore: Option<bool>,

    /// stable: how many spare rows to put up with; more makes samples larger but steadier [default: 2]
    #[arg(long)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slack: Option<f64>,

    /// yasa: how often to go through the interactions [default: 1]
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passes: Option<NonZeroUsize>,

    /// random: how many configurations to draw [default: 40]
    #[arg(long, value_name = "N")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<NonZeroUsize>,
}

impl Settings {
    fn take_stable(&mut self) -> Result<Stable> {
        let default = Stable::default();
        match self.slack.take().unwrap_or(default.slack) {
            slack @ 0.0.. => Ok(Stable {
                slack,
                effort: self.effort.take().unwrap_or(default.effort),
                limit: self.limit.take().map(NonZeroUsize::get),
            }),
            slack => bail!("`slack` must be 0 or more, not {slack}"),
        }
    }

    fn take_budget(&mut self) -> Result<Budget> {
        match (self.effort.take(), self.time.take()) {
            (Some(_), Some(_)) => bail!("`effort` and `time` both limit the search; give one of them"),
            (effort, time) => Ok(effort.map(Budget::Effort).or(time.map(Budget::Time)).unwrap_or_default()),
        }
    }
}

/// The built-in sampler with a name, in any letter case.
pub fn named(name: &str, settings: &Settings) -> Result<Box<dyn Sampler>> {
    let mut unused = settings.clone();
    let sampler: Box<dyn Sampler> = match name.to_ascii_lowercase().as_str() {
        "chvatal" => Box::new(Chvatal),
        "compact" => Box::new(Compact {
            budget: unused.take_budget()?,
            limit: unused.limit.take().map(NonZeroUsize::get),
            explore: unused.explore.take().unwrap_or(false),
        }),
        "stable" => Box::new(unused.take_stable()?),
        "icpl" => Box::new(Icpl),
        "incling" => Box::new(IncLing),
        "yasa" => Box::new(Yasa { passes: unused.passes.take().map_or(1, NonZeroUsize::get) }),
        "random" => Box::new(Random { size: unused.size.take().map_or(40, NonZeroUsize::get) }),
        _ => {
            let hint = did_you_mean(name, NAMES.iter().copied());
            bail!(UnknownName, "there is no sampler `{name}`{hint}; choose one of {}", NAMES.join(", "))
        }
    };
    if let Some(setting) = serde_json::to_value(unused)?.as_object().and_then(|unused| unused.keys().next()) {
        bail!("`{name}` has no setting `{setting}`; remove it or choose another sampler");
    }
    Ok(sampler)
}
