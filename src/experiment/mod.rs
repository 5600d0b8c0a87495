//! Experiments: a file names histories and samplers, a plan lists the work, and a run does it.

mod example;
mod file;
mod job;
mod plan;
mod results;
mod run;
mod survey;

pub use example::write_example;
pub use file::Reseed;
pub use plan::Experiment;
pub use results::{PairRecord, Results, SampleRecord, Series, Status};
