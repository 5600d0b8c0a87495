//! One run of an outside sampler, and what it leaves behind.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use tempfile::TempDir;

use crate::experiment::status::{Failure, Status};
use crate::model::Model;
use crate::process::Launch;
use crate::sample::{Format, Sample};
use crate::support::error::Result;

/// So much of the end of a tool's standard error is kept.
const LOG_BYTES: u64 = 64 << 10;

/// One job's private folder and command. The folder goes when this is dropped.
pub(crate) struct Call {
    pub launch: Launch,
    pub(super) out: PathBuf,
    pub(super) format: Option<Format>,
    pub(super) _scratch: TempDir,
}

impl Call {
    /// The end of the tool's standard error.
    pub fn log(&self) -> Result<String> {
        let Ok(mut file) = File::open(&self.launch.stderr) else { return Ok(String::new()) };
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LOG_BYTES)))?;
        file.take(LOG_BYTES).read_to_end(&mut bytes)?;
        Ok(self.without_folder(&String::from_utf8_lossy(&bytes)))
    }

    /// The tool's sample of the model that it was `presented`, in the order of the `original`.
    pub fn sample(&self, presented: &Model, original: &Model) -> Result<Sample, Failure> {
        if !self.out.exists() {
            return Err(Failure::new(Status::Error, "the command exited with 0, but wrote nothing to {out}"));
        }
        let sample =
            Sample::read_as(&self.out, self.format, Some(presented)).and_then(|sample| sample.aligned_to(original));
        sample.map_err(|error| Failure::new(Status::Error, self.without_folder(&error.to_string())))
    }

    /// Adds the tool's last words to its failure.
    pub fn explain(mut failure: Failure, log: &str) -> Failure {
        // The frames of a Java stack trace are indented, and follow its message.
        let last = log.lines().rfind(|line| line.starts_with(|c: char| !c.is_whitespace()));
        if let Some(last) = last.filter(|_| [Status::Crashed, Status::Error].contains(&failure.status)) {
            failure.reason = format!("{}; it said: {}", failure.reason, last.chars().take(200).collect::<String>());
        }
        failure
    }

    /// The folder's name is random, and must not reach the tables.
    fn without_folder(&self, text: &str) -> String {
        text.replace(&format!("{}{}", self.launch.folder.display(), std::path::MAIN_SEPARATOR), "")
    }
}
