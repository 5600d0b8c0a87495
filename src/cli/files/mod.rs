//! The commands that look into files.

mod compare;
mod convert;
mod cumulative;
mod inspect;

use sampline::{Control, Result};

use super::Verdict;

#[derive(clap::Subcommand)]
pub enum Command {
    Compare(compare::Compare),
    Inspect(inspect::Inspect),
    Convert(convert::Convert),
    Cumulative(Box<cumulative::CumulativeCommand>),
}

impl Command {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        match self {
            Self::Compare(command) => command.execute(control),
            Self::Inspect(command) => command.execute(control),
            Self::Convert(command) => command.execute(),
            Self::Cumulative(command) => command.execute(control),
        }
    }
}
