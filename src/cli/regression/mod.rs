//! The commands that select and order tests.

use sampline::{Control, Result};

use super::Verdict;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn execute(self, _: &Control) -> Result<Verdict> {
        match self {}
    }
}
