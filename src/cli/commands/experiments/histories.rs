//! `sampline histories`.

use std::path::PathBuf;

use crate::cli::Verdict;
use crate::cli::output::say;
use crate::experiment::{Experiment, Host};
use crate::report::export_generated;
use crate::support::control::Control;
use crate::support::error::{Locate, Result, error};
use crate::support::text::counted;

/// Export the generated histories of an experiment, as a folder of UVL models each
#[derive(clap::Args)]
pub struct Histories {
    /// The experiment file, or the provenance.json of a report
    experiment: PathBuf,

    /// Where to write: a folder
    #[arg(short, long, value_name = "FOLDER", value_parser = crate::cli::output::folder())]
    out: PathBuf,
}

impl Histories {
    pub fn execute(self, host: &Host, control: &Control) -> Result<Verdict> {
        let host = host.clone().with_worker(std::env::current_exe()?, &["worker"]);
        let experiment = Experiment::read(&self.experiment, host, control)?;
        if experiment.generated_histories().next().is_none() {
            return Err(error!(BadRequest, "there is no [[generated]] history to export")).in_file(&self.experiment);
        }
        let count = export_generated(&experiment, &self.out, control)?;
        say!("exported {} to {}", counted(count, "version"), self.out.display());
        Ok(Verdict::Passed)
    }
}
