//! What a user asks of a sample, and the verbs on it. The command line, experiments and programs
//! all come through here, so they mean the same by `sample` and `check`.
//!
//! A [`Request`] says what is wanted, by the names of features. For one model it becomes a [`Goal`],
//! which draws, updates and verifies samples. [`Samplers`] knows the samplers by name.
//!
//! ```
//! use sampline::Control;
//! use sampline::model::{FeatureScope, Model};
//! use sampline::workflow::{Pin, Request, Samplers, SettingValues};
//!
//! let model = Model::parse("c 1 Radio\nc 2 Navigation\nc 3 Cruise\np cnf 3 1\n-2 1 0\n", "car", FeatureScope::Concrete)?;
//! let goal = Request { pins: vec![Pin::require("Cruise")], ..Request::default() }.resolve(model)?;
//! let sampler = Samplers::default().for_goal("compact", &SettingValues::new(), &goal)?;
//! let drawn = goal.draw(&*sampler, None, 0, &Control::default())?;
//! assert!(drawn.verdict.passes() && drawn.outcome.sample.size() == 3);
//! # Ok::<(), sampline::Error>(())
//! ```

mod draw;
mod goal;
mod judge;
mod pin;
mod registry;
mod request;
mod settings;
#[cfg(test)]
mod tests;
mod update;
mod verify;

pub use draw::Drawn;
#[cfg(feature = "experiments")]
pub(crate) use draw::guarded;
pub use goal::{Goal, Terms};
pub use judge::judge;
pub use pin::{Pin, Rule};
pub use registry::Samplers;
pub use request::{Request, SETTINGS_FILE};
pub use settings::SettingValues;
#[cfg(feature = "experiments")]
pub(crate) use settings::{parse, properties, schema_of};
pub use update::default_sampler;
pub use verify::{Fault, Scrutiny, Verdict};
