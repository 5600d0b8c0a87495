//! Public data sets by name: fetched once with git, or found under `SAMPLINE_DATA`.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::store::Key;
use crate::model::history::{does_not_start, git_in};
use crate::support::control::Control;
use crate::support::error::{Error, Locate, Result, bail};
use crate::support::files::parse_toml;
use crate::support::text::did_you_mean;

/// The environment variable that names a folder of data sets, so that nothing is fetched.
const DATA_VARIABLE: &str = "SAMPLINE_DATA";

/// The environment variable that moves the cache.
const CACHE_VARIABLE: &str = "SAMPLINE_CACHE";

/// A folder of a git repository at one commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dataset {
    /// What `dataset` keys call it.
    pub name: String,
    /// The repository's address.
    pub git: String,
    /// The commit's full hash.
    pub commit: String,
    /// The folder within the repository, if not all of it is needed.
    pub folder: Option<String>,
    /// Its place below `SAMPLINE_DATA`, if that is not its name.
    pub local: Option<String>,
    /// Whom the report credits.
    pub credit: String,
    /// The terms of its use.
    pub licence: Option<String>,
}

/// Resolves the paths of an experiment file.
pub(super) struct Locator<'a> {
    pub folder: &'a Path,
    known: Vec<Dataset>,
    used: RefCell<Vec<Dataset>>,
    pub control: &'a Control,
}

impl<'a> Locator<'a> {
    pub fn new(folder: &'a Path, declared: &[Dataset], control: &'a Control) -> Result<Self> {
        #[derive(Deserialize)]
        struct List {
            dataset: Vec<Dataset>,
        }
        let built_in: List = parse_toml(include_str!("../../data/datasets.toml"))?;
        Ok(Self { folder, known: [declared, &built_in.dataset].concat(), used: RefCell::default(), control })
    }

    /// Resolves a path against the experiment's folder, or against a data set.
    pub fn locate(&self, dataset: Option<&str>, path: Option<&Path>) -> Result<PathBuf> {
        let found = match (dataset, path) {
            (None, None) => bail!(BadRequest, "add a `path` or a `dataset`"),
            (None, Some(path)) => self.folder.join(path),
            (Some(name), None) => self.root(name)?,
            (Some(name), Some(path)) => self.root(name)?.join(path),
        };
        if !found.exists() {
            bail!(Io, "{} does not exist; correct `path`", found.display());
        }
        Ok(found)
    }

    /// The data sets that were asked for.
    pub fn into_used(self) -> Vec<Dataset> {
        self.used.into_inner().into_iter().unique_by(|dataset| dataset.name.clone()).collect()
    }

    fn root(&self, name: &str) -> Result<PathBuf> {
        let dataset = self.known.iter().find(|dataset| dataset.name == name);
        self.used.borrow_mut().extend(dataset.cloned());
        let local = dataset.and_then(|dataset| dataset.local.as_deref()).unwrap_or(name);
        match (variable(DATA_VARIABLE).map(|root| root.join(local)), dataset) {
            (Some(copy), _) if copy.exists() => Ok(copy),
            (Some(copy), Some(_)) => {
                bail!(Io, "{} does not exist; put `{name}` there, or unset {DATA_VARIABLE} to fetch it", copy.display())
            }
            (None, Some(dataset)) => dataset.cached(self.control),
            (_, None) => {
                let names = || self.known.iter().map(|dataset| dataset.name.as_str());
                let (hint, names) = (did_you_mean(name, names()), names().join(", "));
                bail!(
                    UnknownName,
                    "there is no data set `{name}`{hint}; choose one of {names}, or describe it in a [[dataset]]"
                )
            }
        }
    }
}

/// A text whose addresses have lost the user, password and query, any of which may be a token.
pub(super) fn without_credentials(text: &str) -> String {
    let (mut cleaned, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("://") {
        let (address, beyond) =
            after.split_at(after.find(|c: char| c.is_whitespace() || "\"'`".contains(c)).unwrap_or(after.len()));
        // A password is not always escaped, so it may hold a `/` or a `?`.
        let without_query = address.split('?').next().unwrap_or(address);
        let authority = without_query.split('/').next().unwrap_or(without_query);
        let has_credentials = authority.contains('@') || (authority.contains(':') && address.contains('@'));
        // Over SSH, the user is part of the address, and the secret is elsewhere.
        let is_login =
            before.ends_with("ssh") && authority.split_once('@').is_some_and(|(user, _)| !user.contains(':'));
        let public =
            address.rsplit_once('@').filter(|_| has_credentials && !is_login).map_or(address, |(_, public)| public);
        cleaned.extend([before, "://", public.split('?').next().unwrap_or(public)]);
        rest = beyond;
    }
    cleaned + rest
}

fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Dataset {
    fn cached(&self, control: &Control) -> Result<PathBuf> {
        if ![40, 64].contains(&self.commit.len()) || !self.commit.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            bail!(
                BadRequest,
                "the `commit` of the data set `{}` must be a full hash, since only that cannot change",
                self.name
            );
        }
        let Some(cache) = variable(CACHE_VARIABLE).or_else(|| Some(dirs::cache_dir()?.join("sampline"))) else {
            bail!("there is no cache folder for data sets; set {CACHE_VARIABLE}");
        };
        let copy = cache.join(Key::of(&(&self.commit, &self.folder)).to_string());
        if !copy.exists() {
            std::fs::create_dir_all(&cache).in_file(&cache)?;
            // The copy appears whole or not at all.
            let draft = tempfile::tempdir_in(&cache).in_file(&cache)?;
            self.fetch(draft.path(), control).map_err(|error| {
                let cause = without_credentials(&format!("cannot fetch `{}` from `{}`: {error}", self.name, self.git));
                Error::of(
                    error.kind(),
                    format_args!("{cause}\nwithout a network, set {DATA_VARIABLE} to a folder that holds it"),
                )
            })?;
            // Another run may have been faster.
            std::fs::rename(draft.path(), &copy)
                .or_else(|error| copy.exists().then_some(()).ok_or(error))
                .in_file(&copy)?;
        }
        Ok(self.folder.iter().fold(copy, |copy, folder| copy.join(folder)))
    }

    fn fetch(&self, into: &Path, control: &Control) -> Result<()> {
        let git = |arguments: &[&str]| {
            let mut log = tempfile::tempfile()?;
            let mut command = git_in(into);
            command.args(["-c", "core.autocrlf=false"]).args(arguments);
            let started = command.stdout(Stdio::null()).stderr(log.try_clone()?);
            let mut child = started.spawn().map_err(does_not_start)?;
            let start = std::time::Instant::now();
            while child.try_wait()?.is_none() {
                let seconds = start.elapsed().as_secs() as usize;
                control
                    .checkpoint(&format!("fetching {}, seconds", self.name), seconds, 0)
                    .inspect_err(|_| _ = child.kill())?;
                std::thread::sleep(Duration::from_millis(10));
            }
            if !child.wait()?.success() {
                std::io::Seek::rewind(&mut log)?;
                bail!("{}", std::io::read_to_string(log)?.trim());
            }
            Ok(())
        };
        git(&[
            "init",
            "--quiet",
            if self.commit.len() == 64 { "--object-format=sha256" } else { "--object-format=sha1" },
        ])?;
        git(&["remote", "add", "--", "origin", &self.git])?;
        if let Some(folder) = &self.folder {
            git(&["sparse-checkout", "set", "--", folder])?;
        }
        git(&["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", &self.commit])?;
        git(&["checkout", "--quiet", "--detach", &self.commit])?;
        Ok(std::fs::remove_dir_all(into.join(".git"))?)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_loses_its_credentials_and_nothing_else() {
        for (address, public) in [
            ("git = 'https://me:secret@host/r.git' # https://secret@host", "git = 'https://host/r.git' # https://host"),
            ("https://me:se/c?r@et@host:8443/r.git?token=secret", "https://host:8443/r.git"),
            ("ssh://me:secret@host/r.git", "ssh://host/r.git"),
            ("ssh://git@host/r.git", "ssh://git@host/r.git"),
            ("file:///models/v@2", "file:///models/v@2"),
        ] {
            assert_eq!(super::without_credentials(address), public);
        }
    }
}
