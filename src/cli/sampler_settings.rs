//! The flags for the settings of samplers.

use std::num::NonZeroUsize;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::support::error::Result;
use crate::workflow::SettingValues;

/// Each sampler refuses those that are not its own.
#[derive(Serialize, clap::Args)]
#[command(about = None, long_about = None)]
pub struct SamplerSettings {
    /// compact, stable: how long to search, in steps; 0 is no search [default: 100 for compact, which is at most
    /// about a second, and 3 for stable]
    #[arg(long, value_name = "N")]
    effort: Option<u32>,

    /// compact: how long to search on the clock instead, such as 10s; results then vary
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    #[serde(with = "humantime_serde")]
    time: Option<Duration>,

    /// compact: be as unlike the earlier samples as possible, to gain coverage at t + 1
    #[arg(long, num_args = 0, default_missing_value = "true")]
    explore: Option<bool>,

    /// stable: how many spare rows to put up with; more makes samples larger but steadier [default: 2]
    #[arg(long, value_parser = finite)]
    slack: Option<f64>,

    /// yasa: how often to go through the interactions [default: 1]
    #[arg(long, value_name = "N")]
    passes: Option<NonZeroUsize>,

    /// yasa: the values of features that a row leaves open [default: saved]
    #[arg(long, value_name = "VALUES", value_parser = ["saved", "deselected"])]
    completion: Option<String>,

    /// random, uniform: how many configurations to draw [default: 40]
    #[arg(long, value_name = "N")]
    size: Option<NonZeroUsize>,

    /// Any setting of the sampler, as an experiment file would give it, such as tries=5
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    #[serde(skip)]
    set: Vec<(String, Value)>,
}

/// JSON has no infinity, and the largest number does the same.
fn finite(text: &str) -> Result<f64, &'static str> {
    text.parse::<f64>()
        .ok()
        .filter(|number| !number.is_nan())
        .map(|number| number.clamp(f64::MIN, f64::MAX))
        .ok_or("expected a number")
}

/// Reads `KEY=VALUE`. A value that is no number, truth value, list or quoted text is text as it stands.
fn setting(text: &str) -> Result<(String, Value), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.trim().to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}

impl SamplerSettings {
    /// Those that are given.
    pub fn values(&self) -> Result<SettingValues> {
        let mut values: SettingValues = serde_json::from_value(serde_json::to_value(self)?)?;
        values.retain(|_, value| !value.is_null());
        values.extend(self.set.iter().cloned());
        Ok(values)
    }
}
