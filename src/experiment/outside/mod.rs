//! Samplers that are other people's programs.

mod arguments;
mod call;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

pub(super) use arguments::FileKeys;
use arguments::{Piece, Resolver};
pub(super) use call::Call;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::plan::Treatment;
use super::status::{Failure, Halt};
use super::store::Key;
use crate::model::Model;
use crate::process::Launch;
use crate::sample::{Format, Sample};
use crate::support::error::{Error, Locate, Result, bail, error};
use crate::support::text::did_you_mean;
use crate::workflow::SettingValues;

/// The keys of a `[[sampler]]` table with a `command`.
#[derive(Debug, Deserialize, JsonSchema)]
pub(super) struct CommandKeys {
    /// A program and its arguments, with {model}, {t}, {seed}, {out} and {previous}. An inner list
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
    /// command: further files and folders whose change makes it run again
    #[serde(default)]
    files: Vec<PathBuf>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "each argument must be text in quotes, or a list of such")]
enum Argument {
    One(String),
    WithPrevious(Vec<String>),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ModelFormat {
    #[default]
    Dimacs,
    Xml,
}

/// A command that draws samples.
#[derive(Serialize)]
pub(super) struct Outside {
    #[serde(skip)]
    program: PathBuf,
    /// Each argument, and whether it needs a previous sample.
    arguments: Vec<(Vec<Piece>, bool)>,
    model_format: ModelFormat,
    format: Option<Format>,
    complete: bool,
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
        let folder = std::path::absolute(folder.join("."))?;
        let Some((Argument::One(name), arguments)) = keys.command.split_first() else {
            bail!(BadRequest, "`command` must start with a program");
        };
        let Ok(program) = which::which_in(name, std::env::var_os("PATH"), &folder) else {
            bail!(
                BadRequest,
                "`{name}` is no program on the PATH or executable file; write `./name` for one beside the experiment, \
                 and each argument as an item of its own"
            );
        };
        let mut resolver = Resolver { folder: &folder, parameters, file_keys, files: Vec::new(), used: Vec::new() };
        for path in [&program].into_iter().chain(&keys.files) {
            resolver.file(folder.join(path))?;
        }
        let words = arguments.iter().flat_map(|argument| match argument {
            Argument::One(word) => vec![(word, false)],
            Argument::WithPrevious(words) => words.iter().map(|word| (word, true)).collect(),
        });
        let arguments =
            words.map(|(word, is_optional)| Ok::<_, Error>((resolver.pieces(word)?, is_optional))).try_collect()?;
        let (model_format, format, complete) = (keys.model_format, keys.format, keys.complete.unwrap_or(true));
        let outside = Self { program, arguments, model_format, format, complete };
        if let Some(unused) = parameters.keys().find(|name| !resolver.used.contains(name)) {
            let known = ["model_format", "format", "complete", "files", "label", "time_limit", "memory_limit"];
            let hint = did_you_mean(unused, known);
            bail!(
                BadRequest,
                "`{unused}` is no key of a sampler{hint}, and no parameter that the command uses as {{{unused}}}"
            );
        }
        let key = Key::of(&(&outside, resolver.files.iter().map(|(_, key)| key).collect_vec()));
        Ok((outside, key, resolver.files.into_iter().collect()))
    }

    /// Those of a command's settings that only spell out a default.
    pub fn spelt_defaults(settings: &SettingValues) -> Vec<String> {
        let defaults = [("model_format", serde_json::json!(ModelFormat::default())), ("complete", true.into())];
        defaults
            .into_iter()
            .filter(|(key, value)| settings.get(*key) == Some(value))
            .map(|(key, _)| key.to_owned())
            .collect()
    }

    pub fn promises_coverage(&self) -> bool {
        self.complete
    }

    pub fn follows_history(&self) -> bool {
        self.uses("previous")
    }

    fn uses(&self, placeholder: &str) -> bool {
        let mut pieces = self.arguments.iter().flat_map(|(pieces, _)| pieces);
        pieces.any(|piece| matches!(piece, Piece::Placeholder(name) if name == placeholder))
    }

    /// Sets up a job's private folder.
    pub fn prepare(
        &self,
        model: &Model,
        treatment: &Treatment,
        seed: u64,
        earlier: Option<&Sample>,
    ) -> Result<Call, Halt> {
        let mut text = Vec::new();
        let (name, written) = match self.model_format {
            ModelFormat::Dimacs => ("model.dimacs", model.write_dimacs(&mut text)),
            ModelFormat::Xml => ("model.xml", model.write_xml(&mut text)),
        };
        written.map_err(Failure::from)?;
        let scratch = tempfile::Builder::new().prefix("sampline-").tempdir().in_file(std::env::temp_dir())?;
        let folder = std::path::absolute(scratch.path().join("job")).in_file(scratch.path())?;
        if let Some(path) = [&folder, &self.program].into_iter().find(|path| path.to_str().is_none()) {
            return Err(error!(Unsupported, "an outside sampler needs paths in UTF-8; rename this")
                .in_file(path)
                .into());
        }
        // The columns of a matrix are those of one model, so it cannot describe the version before.
        let format = self.format.filter(|&format| format != Format::Matrix).unwrap_or_default();
        let place = |name| folder.join(name).with_extension(if format.is_folder() { "" } else { "csv" });
        let (model_file, out, previous) = (folder.join(name), place("sample"), place("previous"));
        fs::create_dir_all(if format.is_folder() { &out } else { &folder }).in_file(&folder)?;
        fs::write(&model_file, text).in_file(&model_file)?;
        earlier.map(|earlier| earlier.write_as(&previous, format, None)).transpose()?;

        let fill = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::File(path, _) => path.display().to_string(),
            Piece::Placeholder(name) => match name.as_str() {
                "model" => model_file.display().to_string(),
                "t" => treatment.criterion.strength.to_string(),
                "seed" => seed.to_string(),
                "out" => out.display().to_string(),
                _ => earlier.map(|_| previous.display().to_string()).unwrap_or_default(),
            },
        };
        let wanted = self.arguments.iter().filter(|(_, needs_previous)| !needs_previous || earlier.is_some());
        let launch = Launch {
            program: self.program.clone(),
            arguments: wanted.map(|(pieces, _)| pieces.iter().map(fill).collect()).collect(),
            stdout: (!self.uses("out")).then(|| out.clone()),
            stderr: folder.with_file_name("stderr"),
            scratch: scratch.path().to_owned(),
            folder,
        };
        Ok(Call { launch, out, format: self.format, _scratch: scratch })
    }
}
