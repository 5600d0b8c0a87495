//! Samplers that are other people's programs.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::FileKeys;
use super::call::{Call, ModelFormat};
use super::command_line::{Argument, CommandLine, Vocabulary};
use crate::experiment::plan::Treatment;
use crate::experiment::status::{Failure, Halt, Status};
use crate::experiment::store::Key;
use crate::model::Model;
use crate::sample::{Format, Sample};
use crate::support::error::{Locate, Result};
use crate::workflow::SettingValues;

const VOCABULARY: Vocabulary = Vocabulary {
    table: "sampler",
    placeholders: &["model", "t", "seed", "out", "previous", "numbers"],
    keys: &["model_format", "format", "complete", "anytime", "files", "label", "time_limit", "memory_limit"],
};

/// The keys of a `[[sampler]]` table with a `command`.
#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct CommandKeys {
    /// A program and its arguments, with {model}, {t}, {seed}, {out}, {numbers} and {previous}. An inner list
    /// is left out where there is no previous sample
    #[serde(default)]
    command: Vec<Argument>,
    /// command: how {model} is written [default: dimacs]
    #[serde(default)]
    model_format: ModelFormat,
    /// command: the format of its sample [default: told from the content]
    format: Option<Format>,
    /// command: whether a sample that misses an interaction fails its job [default: true]
    complete: Option<bool>,
    /// command: whether it keeps its best sample so far in {out}, which then counts at the time limit [default: false]
    #[serde(default)]
    anytime: bool,
    /// command: further files and folders whose change makes it run again
    #[serde(default)]
    files: Vec<PathBuf>,
}

/// A command that draws samples. Its keys in the store follow from its fields, so those keep their names.
#[derive(Serialize)]
pub(crate) struct Outside {
    arguments: CommandLine,
    model_format: ModelFormat,
    format: Option<Format>,
    complete: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_anytime: bool,
}

impl Outside {
    /// Resolves a command against the experiment's folder. Also returns the key of all that decides
    /// its samples, and the files among that.
    pub fn new(
        keys: CommandKeys,
        parameters: &SettingValues,
        folder: &Path,
        file_keys: &mut FileKeys,
    ) -> Result<(Self, Key, BTreeMap<String, Key>)> {
        let CommandKeys { command, model_format, format, complete, anytime, files } = keys;
        let (arguments, files) = CommandLine::new((&command, &files), &VOCABULARY, parameters, folder, file_keys)?;
        let outside = Self { arguments, model_format, format, complete: complete.unwrap_or(true), is_anytime: anytime };
        let key = Key::of(&(&outside, files.iter().map(|(_, key)| key).collect_vec()));
        Ok((outside, key, files.into_iter().collect()))
    }

    /// Those of a command's settings that only spell out a default.
    pub fn spelt_defaults(settings: &SettingValues) -> Vec<String> {
        let model_format = serde_json::json!(ModelFormat::default());
        [("model_format", model_format), ("complete", true.into()), ("anytime", false.into())]
            .into_iter()
            .filter(|(key, value)| settings.get(*key) == Some(value))
            .map(|(key, _)| key.to_owned())
            .collect()
    }

    pub fn promises_coverage(&self) -> bool {
        self.complete
    }

    pub fn follows_history(&self) -> bool {
        self.arguments.uses("previous")
    }

    /// The columns of a matrix are those of one model, so it cannot describe the version before.
    fn exchange_format(&self) -> Format {
        self.format.filter(|&format| format != Format::Matrix).unwrap_or_default()
    }

    /// Sets up a job's private folder.
    pub fn prepare(
        &self,
        model: &Model,
        treatment: &Treatment,
        seed: u64,
        earlier: Option<&Sample>,
    ) -> Result<Call, Halt> {
        let (mut call, format) = (self.arguments.call()?, self.exchange_format());
        let model_file = call.give_model(model, self.model_format)?;
        let (out, previous) = (call.sample_path("sample", format), call.sample_path("previous", format));
        if format.is_folder() {
            fs::create_dir(&out).in_file(&out)?;
        }
        earlier.map(|earlier| earlier.write_as(&previous, format, None)).transpose()?;
        call.launch.arguments = self.arguments.filled(earlier.is_some(), |placeholder| match placeholder {
            "model" => model_file.display().to_string(),
            "t" => treatment.criterion.strength.to_string(),
            "seed" => seed.to_string(),
            "out" => out.display().to_string(),
            "numbers" => call.numbers_path().display().to_string(),
            _ => earlier.map(|_| previous.display().to_string()).unwrap_or_default(),
        });
        call.launch.stdout = (!self.arguments.uses("out")).then_some(out);
        Ok(call)
    }

    /// The tool's sample of the model that it was `presented`, in the order of the `original`.
    pub fn sample(&self, call: &Call, presented: &Model, original: &Model) -> Result<Sample, Failure> {
        let out = call.sample_path("sample", self.exchange_format());
        if !out.exists() {
            return Err(Failure::new(Status::Error, "the command exited with 0, but wrote nothing to {out}"));
        }
        let sample = Sample::read_as(&out, self.format, Some(presented)).and_then(|it| it.aligned_to(original));
        sample.map_err(|error| call.unreadable(&error))
    }
}
