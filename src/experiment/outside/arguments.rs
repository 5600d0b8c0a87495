//! The placeholders and files in the arguments of a user's program.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::experiment::plan::plain;
use crate::experiment::store::Key;
use crate::support::error::{Result, bail};
use crate::support::text::did_you_mean;
use crate::workflow::SettingValues;

/// What stands between the files that one argument names.
const SEPARATORS: [char; 2] = ['=', if cfg!(windows) { ';' } else { ':' }];

/// A stretch of an argument.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) enum Piece {
    Text(String),
    Placeholder(String),
    /// A file counts by its content, so that moving an experiment reruns nothing.
    File(#[serde(skip)] PathBuf, Key),
}

/// The keys of files, each read once.
#[derive(Default)]
pub(crate) struct FileKeys(FxHashMap<PathBuf, Key>);

impl FileKeys {
    pub fn of(&mut self, path: &Path) -> Result<Key> {
        if !self.0.contains_key(path) {
            self.0.insert(path.to_owned(), Key::of_path(path)?);
        }
        Ok(self.0[path])
    }
}

pub(super) struct Resolver<'a> {
    pub(super) folder: &'a Path,
    pub(super) placeholders: &'a [&'a str],
    pub(super) parameters: &'a SettingValues,
    pub(super) file_keys: &'a mut FileKeys,
    pub(super) files: Vec<(String, Key)>,
    /// The parameters that were filled in.
    pub(super) used: Vec<String>,
}

impl Resolver<'_> {
    pub(super) fn file(&mut self, path: PathBuf) -> Result<Piece> {
        let key = self.file_keys.of(&path)?;
        self.files.push((path.display().to_string(), key));
        Ok(Piece::File(path, key))
    }

    /// Splits an argument at its placeholders. `{{name}}` and `${name}` are not placeholders.
    pub(super) fn pieces(&mut self, word: &str) -> Result<Vec<Piece>> {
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
                if let Some(value) = self.parameters.get(name) {
                    // Filled in now, since it may name a file, as when two builds of a tool are compared.
                    text += &plain(value);
                    self.used.push(name.to_owned());
                } else if self.placeholders.contains(&name) {
                    pieces.extend([Piece::Text(std::mem::take(&mut text)), Piece::Placeholder(name.to_owned())]);
                } else {
                    let hint = did_you_mean(name, self.placeholders.iter().copied());
                    bail!(
                        UnknownName,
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
