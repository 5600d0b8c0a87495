//! `sampline run`.

use std::path::{Path, PathBuf};

use crate::experiment::{Experiment, Host, Provenance, ResultFolder, Shard, write_example};
use crate::report::check_plan;
use itertools::Itertools;

use super::report::{SHOWN, publish, warn_of_damage};
use super::{dry_run, slurm};
use crate::cli::Verdict;
use crate::cli::output::say;
use crate::model::Model;
use crate::support::control::Control;
use crate::support::error::{Locate, Result, error};
use crate::support::text::counted;

/// Run an experiment, or resume it: sample histories, check the samples, and write the report
#[derive(clap::Args)]
pub struct Run {
    /// The experiment file, or the provenance.json of a report to run again [default: the built-in example]
    experiment: Option<PathBuf>,

    /// Where to write: the result folder [default: results/NAME beside the experiment file NAME.toml]
    #[arg(short, long, value_name = "DIR", value_parser = crate::cli::output::folder())]
    out: Option<PathBuf>,

    /// List the versions and jobs, and how many are done, without running any
    #[arg(long)]
    dry_run: bool,

    /// Do this sampler's, measure's or prioritizer's jobs again, even those that are done
    #[arg(long, value_name = "SAMPLER")]
    rerun: Vec<String>,

    /// Do only part I of N, counted from 1; `sampline merge` then writes the report
    #[arg(long, value_name = "I/N", conflicts_with = "slurm")]
    shard: Option<Shard>,

    #[command(flatten)]
    slurm: slurm::Options,
}

impl Run {
    pub fn execute(self, host: &Host, control: &Control) -> Result<Verdict> {
        let scratch = tempfile::tempdir()?;
        let file = self.experiment.clone().map_or_else(|| write_example(scratch.path(), "example"), Ok)?;
        if self.experiment.is_none() {
            say!("this is the built-in example; `sampline init` writes it out, and `sampline run FILE` runs your own");
        } else if Model::is_model_file(&file) {
            return Err(
                error!(Mismatch, "this is a model, not an experiment; `sampline init` writes one").in_file(file)
            );
        }
        let host = host.clone().with_worker(std::env::current_exe()?, &["worker"]);
        let experiment = Experiment::read(&file, host, control)?;
        let out = self.out.clone().unwrap_or_else(|| self.default_out(&file, &experiment));
        check_plan(experiment.plan()).in_file(&file)?;
        let versions = experiment.plan().subjects.iter().flat_map(|subject| &subject.versions);
        let faults = versions.filter_map(|version| version.model.as_ref().err()).unique();
        faults.take(SHOWN).for_each(|fault| say!("warning: the jobs of this model will fail: {fault}"));
        experiment.warnings().for_each(|warning| say!("warning: {warning}"));

        let is_alone = self.shard.is_none() && !self.dry_run;
        let folder = if is_alone { ResultFolder::open_alone(&out, control) } else { ResultFolder::open(&out) }?;
        warn_of_damage(&folder);
        if self.dry_run {
            let workload = experiment.workload(&folder, self.shard, &self.rerun)?;
            let orderings = experiment.ordering_workload(&folder, self.shard, &self.rerun);
            let measurements = experiment.due_measurements(&folder, self.shard)?.len();
            return dry_run::print(experiment.plan(), &workload, orderings, measurements).map(|()| Verdict::Passed);
        }
        experiment.forget(&folder, self.shard, &self.rerun)?;
        if self.slurm.slurm && self.slurm.submit(&experiment, self.experiment.as_deref(), &folder)? {
            return Ok(Verdict::Passed);
        }

        let ran = experiment.run(&folder, self.shard, control)?;
        if self.shard.is_none() {
            return publish(&folder, &folder.results_of(experiment.plan().clone(), control)?, Some(ran), None, control);
        }
        let workload = experiment.workload(&folder, self.shard, &[])?;
        let (orderings, _) = experiment.ordering_workload(&folder, self.shard, &[]);
        let jobs = orderings + workload.iter().map(|part| part.jobs).sum::<usize>();
        let failed: usize = workload.iter().map(|part| part.failed + part.due).sum();
        say!(
            "{}, {ran} run now, {failed} failed; after all shards, run `sampline merge {}`",
            counted(jobs, "job"),
            out.display()
        );
        Ok(Verdict::passed_if(failed == 0))
    }

    fn default_out(&self, file: &Path, experiment: &Experiment) -> PathBuf {
        if Provenance::is_at(file) {
            // The first folder has all jobs done. The name comes from a file, so it must not lead elsewhere.
            let name = Path::new(&experiment.plan().name).file_name().unwrap_or_default();
            return Path::new("results").join(format!("{}-again", name.display()));
        }
        // Beside the file, so that studies whose files have one name keep their results apart.
        let home = self.experiment.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        home.join("results").join(file.file_stem().unwrap_or_default())
    }
}
