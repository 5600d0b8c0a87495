//! `sampline run`.

use std::path::{Path, PathBuf};

use sampline::experiment::{Experiment, write_example};
use sampline::report::Tables;
use sampline::{Control, Locate, Result};

use crate::cli::Verdict;
use crate::cli::output::{counted, print, say};

/// So many failed jobs are named on the terminal; the table has all.
const FAILURES_SHOWN: usize = 5;

/// Run an experiment: sample histories, check the samples, and write stability tables
#[derive(clap::Args)]
pub struct Run {
    /// The experiment file [default: the built-in example]
    experiment: Option<PathBuf>,

    /// The folder for the results [default: results/ and the experiment's name]
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Run {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let scratch = tempfile::tempdir()?;
        let file = self.experiment.map_or_else(|| write_example(scratch.path()), Ok)?;
        let mut out = self.out.unwrap_or_else(|| Path::new("results").join(file.file_stem().unwrap_or_default()));
        let experiment = Experiment::read(&file)?;
        // A folder that cannot be made should fail now, not after hours.
        std::fs::create_dir_all(&out).in_file(&out)?;
        let results = experiment.run(control).in_file(&file)?;

        let samples =
            || results.series.iter().flat_map(|series| series.samples.iter().map(move |sample| (series, sample)));
        let failures: Vec<String> = samples()
            .filter_map(|(series, sample)| {
                let reason = sample.status.describe().1?;
                Some(format!("{} on {} {}: {reason}", series.sampler, series.history, sample.version))
            })
            .collect();
        if !failures.is_empty() && out.join("samples.csv").exists() {
            out.push("failed");
        }
        let tables = Tables::new(&results)?;
        tables.write_csv(&out)?;
        print(tables.summary())?;
        failures.iter().take(FAILURES_SHOWN).for_each(|failure| say!("failed: {failure}"));
        say!("{}, {} failed; the tables are in {}", counted(samples().count(), "job"), failures.len(), out.display());
        Ok(Verdict::passed_if(failures.is_empty()))
    }
}
