//! Samplers that are other people's programs.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::job::{Failure, Halt};
use super::plan::{SettingValues, Treatment, plain};
use super::results::Status;
use super::store::Key;
use super::worker::Launch;
use crate::error::{Error, Locate, Result, bail};
use crate::model::Model;
use crate::sample::{Format, Sample};
use crate::text::did_you_mean;

const PLACEHOLDERS: [&str; 5] = ["model", "t", "seed", "out", "previous"];

/// What stands between the files that one argument names.
const SEPARATORS: [char; 2] = ['=', if cfg!(windows) { ';' } else { ':' }];

/// So much of the end of a tool's standard error is kept.
const LOG_BYTES: u64 = 64 << 10;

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

/// A stretch of an argument.
#[derive(Clone, Debug, PartialEq, Serialize)]
enum Piece {
    Text(String),
    Placeholder(String),
    /// A file counts by its content, so that moving an experiment reruns nothing.
    File(#[serde(skip)] PathBuf, Key),
}

/// The keys of files, each read once.
#[derive(Default)]
pub(super) struct FileKeys(FxHashMap<PathBuf, Key>);

impl FileKeys {
    pub fn of(&mut self, path: &Path) -> Result<Key> {
        if !self.0.contains_key(path) {
            self.0.insert(path.to_owned(), Key::of_path(path)?);
        }
        Ok(self.0[path])
    }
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
            bail!("`command` must start with a program");
        };
        let Ok(program) = which::which_in(name, std::env::var_os("PATH"), &folder) else {
            bail!(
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
            bail!("`{unused}` is no key of a sampler{hint}, and no parameter that the command uses as {{{unused}}}");
        }
        let key = Key::of(&(&outside, resolver.files.iter().map(|(_, key)| key).collect_vec()));
        Ok((outside, key, resolver.files.into_iter().collect()))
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
            return Err(Error::new("an outside sampler needs paths in UTF-8; rename this").in_file(path).into());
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

struct Resolver<'a> {
    folder: &'a Path,
    parameters: &'a SettingValues,
    file_keys: &'a mut FileKeys,
    files: Vec<(String, Key)>,
    /// The parameters that were filled in.
    used: Vec<String>,
}

impl Resolver<'_> {
    fn file(&mut self, path: PathBuf) -> Result<Piece> {
        let key = self.file_keys.of(&path)?;
        self.files.push((path.display().to_string(), key));
        Ok(Piece::File(path, key))
    }

    /// Splits an argument at its placeholders. `{{name}}` and `${name}` are not placeholders.
    fn pieces(&mut self, word: &str) -> Result<Vec<Piece>> {
        let (mut pieces, mut text, mut rest) = (Vec::new(), String::new(), word);
        while let Some((before, after)) = rest.split_once('{') {
            text += before;
            rest = after;
            let is_name = |name: &str| {
                name.starts_with(char::is_lowercase) && name.chars().all(|c| c.is_alphanumeric() || c == '_')
            };
            if let Some((name, after)) =
                rest.strip_prefix('{').and_then(|rest| rest.split_once("}}")).filter(|(name, _)| is_name(name))
            {
                text += &format!("{{{name}}}");
                rest = after;
            } else if let Some((name, after)) =
                rest.split_once('}').filter(|(name, _)| is_name(name) && !text.ends_with('$'))
            {
                rest = after;
                if PLACEHOLDERS.contains(&name) {
                    pieces.extend([Piece::Text(std::mem::take(&mut text)), Piece::Placeholder(name.to_owned())]);
                } else if let Some(value) = self.parameters.get(name) {
                    // Filled in now, since it may name a file, as when two builds of a tool are compared.
                    text += &plain(value);
                    self.used.push(name.to_owned());
                } else {
                    let hint = did_you_mean(name, PLACEHOLDERS);
                    bail!(
                        "there is no placeholder {{{name}}}{hint}; give `{name}` a value, or write {{{{{name}}}}} for the text"
                    );
                }
            } else {
                text.push('{');
            }
        }
        text += rest;
        if pieces.is_empty() {
            return self.paths(&text);
        }
        pieces.push(Piece::Text(text));
        Ok(pieces)
    }

    /// Finds the files that an argument names: as a whole, after `=`, or in a list such as a class path.
    fn paths(&mut self, word: &str) -> Result<Vec<Piece>> {
        if self.names_file(word) {
            return Ok(vec![self.file(self.folder.join(word))?]);
        }
        let mut pieces = Vec::new();
        for part in word.split_inclusive(SEPARATORS) {
            let (name, separator) = part.split_at(part.trim_end_matches(SEPARATORS).len());
            match name.strip_suffix("/*").filter(|jars| self.is_apart(jars)) {
                // Java takes this for all jars in a folder.
                Some(jars) => pieces.extend([self.file(self.folder.join(jars))?, Piece::Text("/*".to_owned())]),
                None if self.names_file(name) => pieces.push(self.file(self.folder.join(name))?),
                None => pieces.push(Piece::Text(name.to_owned())),
            }
            pieces.push(Piece::Text(separator.to_owned()));
        }
        Ok(pieces)
    }

    fn names_file(&self, word: &str) -> bool {
        // A bare word may match a folder by chance.
        self.folder.join(word).is_file() || (word.starts_with("./") || word.starts_with("../")) && self.is_apart(word)
    }

    /// Whether a path exists, and is no folder around the experiment, which would hold its results.
    fn is_apart(&self, word: &str) -> bool {
        let (path, own) = (self.folder.join(word).canonicalize(), self.folder.canonicalize());
        path.is_ok_and(|path| own.is_ok_and(|own| !own.starts_with(path)))
    }
}

/// One job's private folder and command. The folder goes when this is dropped.
pub(super) struct Call {
    pub launch: Launch,
    out: PathBuf,
    format: Option<Format>,
    _scratch: TempDir,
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
