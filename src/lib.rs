//! Small and stable t-wise samples for configurable systems that keep changing.
//!
//! Read a [`model`], draw a [`sample`] with one of the [`samplers`], measure its [`coverage`],
//! and compare it with the next version's for [`stability`]. A [`workflow`] does that as the
//! command line does, with pins and a check, and an [`experiment`] along whole histories.
//!
//! ```
//! use sampline::coverage::{Criterion, Judge};
//! use sampline::model::{FeatureScope, Model};
//! use sampline::samplers::{Sampler, Task, Yasa};
//!
//! let model = Model::parse("p cnf 3 1\n-1 2 0\n", "tiny.dimacs", FeatureScope::Concrete)?;
//! let pairwise = Criterion::t_wise(2);
//! let task = Task::new(&model, &pairwise);
//! let sample = Yasa::default().sample(&task)?.sample;
//!
//! let coverage = Judge::new(model.clone())?.measure(&sample, &pairwise, 0, &task.control)?;
//! assert!(coverage.is_valid() && coverage.is_complete());
//! # Ok::<(), sampline::Error>(())
//! ```

#![cfg_attr(
    not(feature = "experiments"),
    allow(dead_code, reason = "the optional modules use some of the others' parts")
)]

// Each of these modules uses only those above it.
mod support;

#[cfg(feature = "experiments")]
mod process;

pub mod model;

mod solver;

pub mod counting;

pub mod sample;

pub mod coverage;

pub mod stability;

pub mod samplers;

pub mod workflow;

#[cfg(feature = "regression")]
pub mod regression;

#[cfg(feature = "experiments")]
pub mod experiment;

#[cfg(feature = "experiments")]
pub mod report;

pub mod cli;

pub use support::control::{Control, Progress};
pub use support::error::{Error, ErrorKind, Result};
