//! A user's program that turns a sample into numbers.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::{Kind, Measure, Setting, Specimen};
use super::records::Reading;
use crate::experiment::outside::{Argument, Call, CommandLine, ModelFormat, Vocabulary};
use crate::experiment::status::{Failure, Halt, Status};
use crate::experiment::store::Key;
use crate::sample::Format;
use crate::support::error::Result;

const VOCABULARY: Vocabulary = Vocabulary {
    table: "measure",
    placeholders: &["model", "sample", "numbers"],
    keys: &["model_format", "format", "files", "label", "time_limit", "memory_limit"],
};

#[derive(Deserialize, JsonSchema)]
pub(super) struct Keys {
    /// A program and its arguments, with {model} and {sample}. It prints numbers, or writes them to {numbers}
    #[serde(default)]
    command: Vec<Argument>,
    /// command: how {model} is written [default: dimacs]
    #[serde(default)]
    model_format: ModelFormat,
    /// command: how {sample} is written [default: csv]
    #[serde(default)]
    format: Format,
    /// command: further files and folders whose change makes it run again
    #[serde(default)]
    files: Vec<PathBuf>,
}

#[derive(Serialize)]
pub(super) struct Command {
    line: CommandLine,
    files: Vec<Key>,
    model_format: ModelFormat,
    format: Format,
}

impl Kind for Command {
    type Keys = Keys;

    fn new(Keys { command, model_format, format, files }: Keys, setting: Setting) -> Result<Self> {
        let parameters = std::mem::take(setting.parameters);
        let (line, files) =
            CommandLine::new((&command, &files), &VOCABULARY, &parameters, setting.folder, setting.file_keys)?;
        Ok(Self { line, files: files.into_iter().map(|(_, key)| key).collect(), model_format, format })
    }
}

impl Measure for Command {
    fn take(&self, specimen: Specimen) -> Result<Reading, Halt> {
        let (mut call, model) = (self.line.call()?, &specimen.loaded.model);
        let model_file = self.line.uses("model").then(|| call.give_model(model, self.model_format)).transpose()?;
        let sample_file = call.sample_path("sample", self.format);
        specimen.sample.write_as(&sample_file, self.format, Some(model)).map_err(|error| call.unreadable(&error))?;
        call.launch.arguments = self.line.filled(false, |placeholder| {
            let path = match placeholder {
                "model" => model_file.clone().unwrap_or_default(),
                "sample" => sample_file.clone(),
                _ => call.numbers_path(),
            };
            path.display().to_string()
        });
        call.launch.stdout = (!self.line.uses("numbers")).then(|| call.numbers_path());
        let numbers = match (specimen.launch)(&call.launch).and_then(|()| Ok(call.numbers()?)) {
            Ok(numbers) if numbers.is_empty() => Err(Failure::new(Status::Error, "the command gave no number")),
            Ok(numbers) => Ok(numbers),
            Err(Halt::Job(failure)) => Err(failure),
            Err(halt) => return Err(halt),
        };
        let log = call.log()?;
        Ok(Reading { numbers: numbers.map_err(|failure| Call::explain(failure, &log))?, ..Reading::default() })
    }

    fn is_higher_better(&self) -> bool {
        false
    }
}
