//! The commands that run experiments and report on them.

mod dry_run;
mod histories;
mod init;
mod report;
mod run;
mod slurm;

use crate::experiment::{self, Host};

use crate::cli::Verdict;
use crate::cli::output::print_json;
use crate::support::control::Control;
use crate::support::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Init),
    Run(run::Run),
    Report(report::Rebuild),
    Merge(report::Merge),
    Samples(report::Samples),
    Histories(histories::Histories),
    /// Print the JSON Schema of experiment files, which gives editors completion
    Schema,
    /// Do jobs under limits for the run that started this process
    #[command(hide = true)]
    Worker,
}

impl Command {
    pub fn execute(self, host: &Host, control: &Control) -> Result<Verdict> {
        match self {
            Self::Init(command) => command.execute(),
            Self::Run(command) => command.execute(host, control),
            Self::Report(command) => command.execute(control),
            Self::Merge(command) => command.execute(control),
            Self::Samples(command) => command.execute(control),
            Self::Histories(command) => command.execute(host, control),
            Self::Schema => print_json(&experiment::schema()).map(|()| Verdict::Passed),
            Self::Worker => experiment::serve(host).map(|()| Verdict::Passed),
        }
    }
}
