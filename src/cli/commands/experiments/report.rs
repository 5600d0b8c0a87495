//! The commands that read a result folder: `report`, `merge` and `samples`.

use std::path::{Path, PathBuf};

use crate::cli::choices::one_of;
use crate::experiment::{Count, ResultFolder, Results, Status};
use crate::report::{Report, Selection, export};
use crate::sample::Format;
use itertools::Itertools;

use crate::cli::Verdict;
use crate::cli::output::{print, say};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::text::counted;

/// So many failures are named on the terminal; the tables have all.
pub const SHOWN: usize = 5;

/// Rebuild the tables, figures and page of a result folder, without sampling
#[derive(clap::Args)]
pub struct Rebuild {
    /// The result folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Where to write: a folder, even one whose report has fewer failed jobs [default: DIR]
    #[arg(short, long, value_name = "FOLDER", value_parser = crate::cli::output::folder())]
    out: Option<PathBuf>,
}

impl Rebuild {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let folder = ResultFolder::open(&self.folder)?;
        warn_of_damage(&folder);
        publish(&folder, &folder.results(control)?, None, self.out.as_deref(), control)
    }
}

/// Join the shards of an experiment, and write its report
#[derive(clap::Args)]
pub struct Merge {
    /// The result folder to merge into
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// The result folders of the shards that did not write to DIR
    #[arg(value_name = "SHARD")]
    shards: Vec<PathBuf>,
}

impl Merge {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        ResultFolder::merge(&self.folder, &self.shards)?;
        Rebuild { folder: self.folder, out: None }.execute(control)
    }
}

/// Export the samples of a result folder, and what outside samplers wrote to standard error
#[derive(clap::Args)]
pub struct Samples {
    /// The result folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,

    /// Where to write: a folder [default: DIR/samples]
    #[arg(short, long, value_name = "FOLDER", value_parser = crate::cli::output::folder())]
    out: Option<PathBuf>,

    /// The format to write
    #[arg(long, value_parser = one_of::<Format>(), value_name = "FORMAT", default_value = "csv")]
    to: Format,

    #[command(flatten)]
    selection: JobArguments,
}

#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct JobArguments {
    /// Only this history
    #[arg(long, value_name = "NAME")]
    history: Option<String>,
    /// Only this version
    #[arg(long = "model-version", value_name = "NAME")]
    version: Option<String>,
    /// The sampler: only the one with this label or key
    #[arg(long, value_name = "LABEL")]
    sampler: Option<String>,
    /// Only this repetition, counted from 1
    #[arg(long, value_name = "N")]
    repetition: Option<usize>,
}

impl From<JobArguments> for Selection {
    fn from(JobArguments { history, version, sampler, repetition }: JobArguments) -> Self {
        Self { history, version, sampler, repetition }
    }
}

impl Samples {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let out = self.out.unwrap_or_else(|| self.folder.join("samples"));
        let count = export(&ResultFolder::open(&self.folder)?, &self.selection.into(), self.to, &out, control)?;
        say!("exported {} to {}", counted(count, "job"), out.display());
        Ok(Verdict::Passed)
    }
}

pub fn warn_of_damage(folder: &ResultFolder) {
    if folder.damaged() > 0 {
        say!("warning: the store is damaged in {}; a run does the lost jobs again", counted(folder.damaged(), "place"));
    }
}

/// Writes the report, and says how the jobs ended, of which this process `ran` some.
pub fn publish(
    folder: &ResultFolder,
    results: &Results,
    ran: Option<usize>,
    out: Option<&Path>,
    control: &Control,
) -> Result<Verdict> {
    let report = Report::new(results)?;
    let lock = folder.lock_report(control)?;
    let place = match out {
        Some(out) => report.write(out).map(|()| out.to_owned()),
        None => report.write_unless_worse(folder.path()),
    }?;
    drop(lock);
    print(report.summary())?;

    let (pending, failed): (Vec<_>, Vec<_>) =
        results.failures().partition(|(.., record)| record.job.status == Status::Pending);
    let distinct = failed.iter().unique_by(|(.., record)| &record.job.reason);
    for (series, version, record) in distinct.take(SHOWN) {
        let ((subject, treatment), reason) =
            (results.describe(series), record.job.reason.as_deref().unwrap_or_default());
        say!("{}: {} on {} {version}: {reason}", record.job.status, treatment.label, subject.name);
    }
    report.warnings().iter().for_each(|warning| say!("warning: {warning}"));
    let unmeasured = report_missing_readings(results);
    let cut_short =
        results.jobs().filter(|(.., record)| record.job.is_cut_short && record.job.status == Status::Ok).count();
    if cut_short > 0 {
        say!("the time limit ended the search of {}, whose best sample until then counts", counted(cut_short, "job"));
    }
    for reason in results.counts.values().filter_map(Count::reason).sorted().take(SHOWN) {
        say!("warning: a version has no `valid_configurations`: {reason}");
    }
    let pending = pending.len() + results.pending_orderings();
    if pending > 0 {
        say!("pending: {}; run the experiment again to finish it", counted(pending, "job"));
    }
    if out.is_none() && place != folder.path() {
        say!("the earlier report in {} has fewer failed jobs, so it stays", folder.path().display());
    }
    let (jobs, ran) =
        (counted(results.job_count(), "job"), ran.map(|ran| format!(", {ran} run now")).unwrap_or_default());
    say!("{jobs}{ran}, {} failed; the tables and report.html are in {}", failed.len(), place.display());
    Ok(Verdict::passed_if(failed.is_empty() && pending == 0 && unmeasured == 0))
}

/// Names the measurements that have failed, and returns how many those and the pending ones are.
fn report_missing_readings(results: &Results) -> usize {
    let missing = results.missing_readings().collect_vec();
    let failed = missing.iter().filter_map(|missing| Some((missing, missing.failure?))).collect_vec();
    for (missing, failure) in failed.iter().unique_by(|(_, failure)| &failure.reason).take(SHOWN) {
        let ((subject, treatment), status, reason) =
            (results.describe(missing.series), failure.status, &failure.reason);
        say!("{status}: {} of {} on {} {}: {reason}", missing.measure, treatment.label, subject.name, missing.version);
    }
    if !failed.is_empty() {
        say!("{} failed; `--rerun MEASURE` takes those of a measure again", counted(failed.len(), "reading"));
    }
    if missing.len() > failed.len() {
        say!("pending: {}; run the experiment again to take them", counted(missing.len() - failed.len(), "reading"));
    }
    missing.len()
}
