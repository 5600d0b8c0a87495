//! `sampline init`.

use std::path::PathBuf;

use crate::cli::Verdict;
use crate::cli::output::say;
use crate::experiment::write_example;
use crate::support::error::Result;

/// Write an example experiment with its models, to edit and run
#[derive(clap::Args)]
pub struct Init {
    /// The folder for it, in which no file is replaced [default: the current one]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Init {
    pub fn execute(self) -> Result<Verdict> {
        let file = write_example(&self.folder.unwrap_or_default(), "experiment")?.display().to_string();
        let argument = shlex::try_quote(&file).unwrap_or_default();
        say!("wrote {file} and its models; edit it, and then run `sampline run {argument}`");
        Ok(Verdict::Passed)
    }
}
