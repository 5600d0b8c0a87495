//! `sampline run --slurm`: a job array of shards, and a merge that waits for it.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, absolute};
use std::process::{Command, Stdio};

use crate::experiment::{Experiment, ResultFolder};
use itertools::Itertools;

use crate::cli::output::{print, say};
use crate::support::error::{Error, Locate, Result, error};
use crate::support::text::counted;

#[derive(clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Slurm")]
#[group(id = "slurm-options")]
pub struct Options {
    /// Submit the unfinished shards as a job array, and a merge that follows it
    #[arg(long)]
    pub slurm: bool,

    /// How many shards to cut the experiment into
    #[arg(long, value_name = "N", default_value_t = 16, requires = "slurm")]
    shards: usize,

    /// How many shards may run at a time [default: as many as Slurm starts]
    #[arg(long, value_name = "N", requires = "slurm")]
    throttle: Option<NonZeroUsize>,

    /// An option for sbatch, such as --sbatch=--time=2:00:00; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true, requires = "slurm")]
    #[arg(value_parser = without_array)]
    sbatch: Vec<String>,
}

/// Refuses `--array` in each spelling that sbatch takes. It would repeat the merge, and not change the shards.
fn without_array(option: &str) -> Result<String, &'static str> {
    let name = option.split('=').next().unwrap_or(option);
    match name.starts_with("-a") || name.starts_with("--ar") && "--array".starts_with(name) {
        true => {
            Err("the array has a task per unfinished shard; set its size with --shards, and its pace with --throttle")
        }
        false => Ok(option.to_owned()),
    }
}

impl Options {
    /// Submits the work that is left and prints the two job ids. Returns whether there was any.
    pub fn submit(&self, experiment: &Experiment, file: Option<&Path>, folder: &ResultFolder) -> Result<bool> {
        let tasks = experiment.unfinished_shards(folder, self.shards)?;
        if tasks.is_empty() {
            return Ok(false);
        }
        experiment.register(folder)?;
        let logs = absolute(folder.path().join("slurm"))?;
        std::fs::create_dir_all(&logs).in_file(&logs)?;
        let log = |name: &str| format!("--output={}/{name}", logs.display().to_string().replace('%', "%%"));
        let (program, out) = (quoted(&std::env::current_exe()?)?, quoted(folder.path())?);
        let file = file.map(quoted).transpose()?.unwrap_or_default();
        // Slurm sets the first variable only for `--cpus-per-task`.
        let sampline = format!("exec {program} --jobs \"${{SLURM_CPUS_PER_TASK:-${{SLURM_CPUS_ON_NODE:-1}}}}\"");

        let ranges =
            tasks.chunk_by(|a, b| a + 1 == *b).map(|run| format!("{}-{}", run[0], run[run.len() - 1])).join(",");
        let shard = format!("{sampline} run {file} --out {out} --shard \"$SLURM_ARRAY_TASK_ID/{}\"", self.shards);
        let throttle = self.throttle.map(|tasks| format!("%{tasks}")).unwrap_or_default();
        let array = self.sbatch("sampline", [format!("--array={ranges}{throttle}"), log("shard-%A-%a.log")], &shard)?;
        // The merge follows failed tasks too, and reports their jobs as pending.
        let options = [format!("--dependency=afterany:{array}"), log("merge-%j.log")];
        let merge = self.sbatch("sampline-merge", options, &format!("{sampline} merge {out}")).inspect_err(|_| {
            say!("job {array} is submitted; when it has ended, run `sampline merge {out}`");
        })?;
        say!(
            "submitted {} as job {array}, and the merge as job {merge}; the logs are in {}\n\
             if a task dies, run this command again",
            counted(tasks.len(), "shard"),
            logs.display()
        );
        print(format_args!("{array} {merge}")).map(|()| true)
    }

    /// Submits a shell command, and returns its job id.
    fn sbatch(&self, name: &str, options: [String; 2], command: &str) -> Result<String> {
        let mut sbatch = Command::new("sbatch");
        sbatch.args(["--parsable", "--job-name", name]).args(&self.sbatch).args(options);
        // This is `--array` by another name.
        sbatch.env_remove("SBATCH_ARRAY_INX");
        let started = sbatch.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child =
            started.map_err(|error| error!(Io, "sbatch does not start: {error}; run this on a Slurm login node"))?;
        // If sbatch refuses its options, it leaves without reading, and says why below.
        child.stdin.take().map(|mut script| writeln!(script, "#!/bin/sh\n{command}"));
        let output = child.wait_with_output()?;
        let answer = String::from_utf8_lossy(&output.stdout);
        // The last line is the id, followed by `;` and the cluster's name where there are several.
        let id = answer.lines().last().and_then(|line| line.split(';').next()).filter(|id| id.parse::<u64>().is_ok());
        let refusal = || error!(Io, "sbatch submitted no job: {}", String::from_utf8_lossy(&output.stderr).trim());
        id.filter(|_| output.status.success()).map(str::to_owned).ok_or_else(refusal)
    }
}

/// A path as one word of a shell command.
fn quoted(path: &Path) -> Result<String> {
    let path = absolute(path)?;
    let text =
        path.to_str().ok_or_else(|| error!(Unsupported, "Slurm needs paths in UTF-8; rename this").in_file(&path))?;
    shlex::try_quote(text).map(Into::into).map_err(Error::new)
}
