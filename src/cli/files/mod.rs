//! The commands that look into files.

mod compare;

use sampline::{Control, Result};

use super::Verdict;

#[derive(clap::Subcommand)]
pub enum Command {
    Compare(compare::Compare),
}

impl Command {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        match self {
            Self::Compare(command) => command.execute(control),
        }
    }
}
