//! The commands that run experiments and report on them.

mod run;

use sampline::{Control, Result};

use super::Verdict;

#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Run),
}

impl Command {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        match self {
            Self::Run(command) => command.execute(control),
        }
    }
}
