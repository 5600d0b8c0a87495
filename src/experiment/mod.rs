//! Experiments: a file names histories and samplers, an [`Experiment`] does its jobs and puts their
//! outcomes into the store of a [`ResultFolder`], and [`Results`] are read back from there.
//! Product lines and prioritizers make jobs that order tests in the same way.
//!
//! ```
//! use sampline::Control;
//! use sampline::experiment::{Experiment, Host, ResultFolder};
//!
//! let (scratch, control) = (tempfile::tempdir()?, Control::default());
//! let experiment = Experiment::read("experiments/example.toml".as_ref(), Host::default(), &control)?;
//! let folder = ResultFolder::open(&scratch.path().join("results"))?;
//! experiment.run(&folder, None, &control)?;
//! assert_eq!(folder.results(&control)?.failures().count(), 0);
//! # Ok::<(), sampline::Error>(())
//! ```

mod counts;
mod dataset;
mod edits;
mod example;
mod execute;
mod file;
mod folder;
mod host;
mod input;
mod job;
mod keys;
mod loaded;
mod measures;
mod ordering;
mod outside;
mod packed;
mod plan;
mod provenance;
mod read;
mod reader;
mod results;
mod run;
mod schedule;
mod schema;
mod status;
mod store;
mod style;
mod survey;
mod sweep;
mod track;
mod treatments;
mod worker;

pub(crate) use counts::Count;
pub(crate) use example::write_example;
pub(crate) use file::schema;
pub use folder::ResultFolder;
pub use host::Host;
pub(crate) use measures::Reading;
pub(crate) use ordering::{Ordering, ProductLineRecord};
pub use packed::SampleId;
pub(crate) use plan::{Change, Plan, Published, Reseed, plain};
pub use plan::{Shard, Subject, Treatment};
pub(crate) use provenance::Provenance;
pub use read::Experiment;
pub(crate) use results::RunRecord;
pub use results::{JobRecord, PairRecord, Results, SampleRecord, Series};
pub(crate) use run::Workload;
pub use status::Status;
pub(crate) use style::Style;
pub use worker::serve;

pub use crate::workflow::SettingValues;
