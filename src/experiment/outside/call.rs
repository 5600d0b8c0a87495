//! One run of a user's program, and what it leaves behind.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::numbers::{self, Numbers};
use crate::experiment::status::{Failure, Halt, Status};
use crate::model::Model;
use crate::process::Launch;
use crate::sample::Format;
use crate::support::error::{Error, Locate, Result, error};
use crate::support::files::read_text_within;

/// So much of the end of a tool's standard error is kept.
const LOG_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ModelFormat {
    #[default]
    Dimacs,
    Xml,
}

/// One job's private folder and command. The folder goes when this is dropped.
pub(crate) struct Call {
    pub launch: Launch,
    _scratch: TempDir,
}

impl Call {
    /// A call that has no arguments yet.
    pub(super) fn new(program: &Path) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix("sampline-").tempdir().in_file(std::env::temp_dir())?;
        let folder = std::path::absolute(scratch.path().join("job")).in_file(scratch.path())?;
        if let Some(path) = [&folder, program].into_iter().find(|path| path.to_str().is_none()) {
            return Err(error!(Unsupported, "a command needs paths in UTF-8; rename this").in_file(path));
        }
        fs::create_dir(&folder).in_file(&folder)?;
        let launch = Launch {
            program: program.to_owned(),
            arguments: Vec::new(),
            stdout: None,
            stderr: folder.with_file_name("stderr"),
            scratch: scratch.path().to_owned(),
            folder,
        };
        Ok(Self { launch, _scratch: scratch })
    }

    /// Writes a model into the folder, and returns its path.
    pub fn give_model(&self, model: &Model, format: ModelFormat) -> Result<PathBuf, Halt> {
        let mut text = Vec::new();
        let (name, written) = match format {
            ModelFormat::Dimacs => ("model.dimacs", model.write_dimacs(&mut text)),
            ModelFormat::Xml => ("model.xml", model.write_xml(&mut text)),
        };
        written.map_err(Failure::from)?;
        let path = self.launch.folder.join(name);
        fs::write(&path, text).in_file(&path)?;
        Ok(path)
    }

    /// The place for a sample.
    pub fn sample_path(&self, name: &str, format: Format) -> PathBuf {
        self.launch.folder.join(name).with_extension(if format.is_folder() { "" } else { "csv" })
    }

    /// Where the tool may leave numbers.
    pub fn numbers_path(&self) -> PathBuf {
        self.launch.folder.join("numbers.txt")
    }

    /// The numbers that it has left there.
    pub fn numbers(&self) -> Result<Numbers, Failure> {
        let path = self.numbers_path();
        if !path.exists() {
            return Ok(Numbers::new());
        }
        let numbers = read_text_within(&path, 1 << 30).and_then(|text| numbers::parse(&text).in_file("its numbers"));
        numbers.map_err(|error| self.unreadable(&error))
    }

    /// The failure of a tool whose output cannot be read.
    pub fn unreadable(&self, error: &Error) -> Failure {
        Failure::new(Status::Error, self.without_folder(&error.to_string()))
    }

    /// The end of the tool's standard error.
    pub fn log(&self) -> Result<String> {
        let Ok(mut file) = File::open(&self.launch.stderr) else { return Ok(String::new()) };
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LOG_BYTES)))?;
        file.take(LOG_BYTES).read_to_end(&mut bytes)?;
        Ok(self.without_folder(&String::from_utf8_lossy(&bytes)))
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
