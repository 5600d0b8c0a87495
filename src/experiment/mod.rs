//! Experiments: a file names histories and samplers, a [`Plan`] lists the jobs, a run puts their
//! outcomes into the store of a [`ResultFolder`], and [`Results`] are read back from there.
//! Product lines and prioritizers make jobs that order tests in the same way.
//!
//! ```
//! use sampline::Control;
//! use sampline::experiment::{Experiment, Host, ResultFolder, write_example};
//!
//! let (scratch, control) = (tempfile::tempdir()?, Control::default());
//! let experiment = Experiment::read(&write_example(scratch.path())?, Host::default(), &control)?;
//! let folder = ResultFolder::open(&scratch.path().join("results"))?;
//! experiment.run(&folder, None, &control)?;
//! assert_eq!(folder.results(&control)?.failures().count(), 0);
//! # Ok::<(), sampline::Error>(())
//! ```

mod dataset;
mod example;
mod execute;
mod file;
mod folder;
mod host;
mod job;
mod ordering;
mod outside;
mod packed;
mod plan;
mod read;
mod results;
mod run;
mod schedule;
mod schema;
mod store;
mod survey;
mod sweep;
mod treatments;
mod worker;

pub use dataset::Dataset;
pub use example::write_example;
pub use file::{Limits, Published, Reseed};
pub use folder::ResultFolder;
pub use host::Host;
pub use ordering::{Ordering, OrderingRecord, Prioritizer, ProductLineRecord};
pub use packed::SampleId;
#[cfg(feature = "report")]
pub(crate) use plan::plain;
pub use plan::{Change, Plan, SettingValues, Shard, Subject, Treatment, VersionRecord};
pub use read::Experiment;
pub use results::{JobRecord, PairRecord, Results, RunRecord, SampleRecord, Series, Status};
pub use run::Workload;
pub use schema::schema;
pub use store::Key;
pub use worker::serve;
