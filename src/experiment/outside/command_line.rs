//! A user's program with its arguments, resolved against the experiment's folder.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::{FileKeys, Piece, Resolver};
use super::call::Call;
use crate::experiment::store::Key;
use crate::support::error::{Error, Result, bail};
use crate::support::text::did_you_mean;
use crate::workflow::SettingValues;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "each argument must be text in quotes, or a list of such")]
pub(crate) enum Argument {
    One(String),
    WithPrevious(Vec<String>),
}

/// What a kind of table offers its command.
pub(crate) struct Vocabulary {
    /// What messages call the table.
    pub table: &'static str,
    pub placeholders: &'static [&'static str],
    /// Its own keys, as opposed to the command's parameters.
    pub keys: &'static [&'static str],
}

#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct CommandLine {
    #[serde(skip)]
    program: PathBuf,
    /// Each argument, and whether it needs a previous sample.
    arguments: Vec<(Vec<Piece>, bool)>,
}

impl CommandLine {
    /// Also returns the files that decide what it does: those that it names, and the further `files`.
    pub fn new(
        (command, files): (&[Argument], &[PathBuf]),
        vocabulary: &Vocabulary,
        parameters: &SettingValues,
        folder: &Path,
        file_keys: &mut FileKeys,
    ) -> Result<(Self, Vec<(String, Key)>)> {
        let folder = std::path::absolute(folder.join("."))?;
        let Some((Argument::One(name), arguments)) = command.split_first() else {
            bail!(BadRequest, "`command` must start with a program");
        };
        let Ok(program) = which::which_in(name, std::env::var_os("PATH"), &folder) else {
            bail!(
                BadRequest,
                "`{name}` is no program on the PATH or executable file; write `./name` for one beside the experiment, \
                 and each argument as an item of its own"
            );
        };
        let Vocabulary { table, placeholders, keys } = vocabulary;
        let mut resolver =
            Resolver { folder: &folder, placeholders, parameters, file_keys, files: Vec::new(), used: Vec::new() };
        for path in [&program].into_iter().chain(files) {
            resolver.file(folder.join(path))?;
        }
        let words = arguments.iter().flat_map(|argument| match argument {
            Argument::One(word) => vec![(word, false)],
            Argument::WithPrevious(words) => words.iter().map(|word| (word, true)).collect(),
        });
        let arguments =
            words.map(|(word, is_optional)| Ok::<_, Error>((resolver.pieces(word)?, is_optional))).try_collect()?;
        if let Some(unused) = parameters.keys().find(|name| !resolver.used.contains(name)) {
            let hint = did_you_mean(unused, keys.iter().copied());
            bail!(
                BadRequest,
                "`{unused}` is no key of a {table}{hint}, and no parameter that the command uses as {{{unused}}}"
            );
        }
        Ok((Self { program, arguments }, resolver.files))
    }

    pub fn uses(&self, placeholder: &str) -> bool {
        let mut pieces = self.arguments.iter().flat_map(|(pieces, _)| pieces);
        pieces.any(|piece| matches!(piece, Piece::Placeholder(name) if name == placeholder))
    }

    /// A private folder for one run of it.
    pub fn call(&self) -> Result<Call> {
        Call::new(&self.program)
    }

    /// The arguments, with the `value` of each placeholder.
    pub fn filled(&self, has_previous: bool, value: impl Fn(&str) -> String) -> Vec<String> {
        let fill = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::File(path, _) => path.display().to_string(),
            Piece::Placeholder(name) => value(name),
        };
        let wanted = self.arguments.iter().filter(|(_, needs_previous)| !needs_previous || has_previous);
        wanted.map(|(pieces, _)| pieces.iter().map(fill).collect()).collect()
    }
}
