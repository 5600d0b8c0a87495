//! The commands that run experiments and report on them.

mod dry_run;
mod report;
mod run;
mod slurm;

use sampline::experiment::{self, Host};
use sampline::{Control, Result};

use super::Verdict;
use super::output::print_json;

#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Run),
    Report(report::Rebuild),
    Merge(report::Merge),
    Samples(report::Samples),
    /// Print the JSON Schema of experiment files, which gives editors completion
    Schema,
    /// Do jobs under limits for the run that started this process
    #[command(hide = true)]
    Worker,
}

impl Command {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        match self {
            Self::Run(command) => command.execute(control),
            Self::Report(command) => command.execute(control),
            Self::Merge(command) => command.execute(control),
            Self::Samples(command) => command.execute(control),
            Self::Schema => print_json(&experiment::schema()).map(|()| Verdict::Passed),
            Self::Worker => experiment::serve(&Host::default()).map(|()| Verdict::Passed),
        }
    }
}
