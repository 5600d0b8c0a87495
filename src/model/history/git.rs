//! The versions of one file in a git repository, read from its objects and never from a work tree.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, UNIX_EPOCH};

use itertools::Itertools;
use serde::Deserialize;

use super::{History, Selection, Version, is_uvl};
use crate::model::formats::uvl::imported_paths;
use crate::model::limits::MAX_IMPORT_DEPTH;
use crate::support::control::Control;
use crate::support::error::{Error, Locate, Result, bail, error};
use crate::support::files::{Digest, MAX_MODEL_BYTES, Spool, into_text, read_bytes};

/// The end of the year 9999, past which no date can be written.
const LAST_SECOND: u64 = 253_402_300_799;

/// What makes a version of a file in git.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    schemars::JsonSchema,
    strum::VariantArray,
    strum::EnumMessage,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Period {
    /// Each commit that changes the file or what it imports
    #[default]
    Commit,
    /// Each tagged commit
    Tag,
    /// The last commit of each day, in UTC
    Day,
    /// The last commit of each month, in UTC
    Month,
}

/// Which commits of a repository make up a history.
#[derive(Clone, Debug, Default)]
pub struct Revisions {
    /// The commits, as git spells them, such as v1.0..main [default: HEAD]
    pub range: Option<String>,
    /// What makes a version in git [default: commit]
    pub per: Option<Period>,
}

impl Revisions {
    /// Whether anything is chosen, which makes sense only for a repository.
    pub(crate) fn is_given(&self) -> bool {
        self.range.is_some() || self.per.is_some()
    }
}

/// A git command that runs in a folder, and never asks questions.
pub(crate) fn git_in(folder: &Path) -> Command {
    let mut command = Command::new("git");
    // Inside a git hook, these would point git at another repository.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    command.env("GIT_TERMINAL_PROMPT", "0").current_dir(folder).stdin(Stdio::null());
    command
}

impl History {
    /// The versions of `selection.file` in the git repository that `folder` is in, oldest first.
    /// The file's path starts at `folder`. Commits that lack the file are left out.
    pub fn from_git(folder: &Path, revisions: &Revisions, selection: &Selection, control: &Control) -> Result<Self> {
        Repository(folder).history(revisions, selection, control).in_file(folder)
    }
}

struct Repository<'a>(&'a Path);

/// A commit, and its name as a version.
struct Commit {
    hash: String,
    name: String,
}

/// A model and what it imports at one commit, by their path from the model's folder.
type Files = BTreeMap<PathBuf, Digest>;

impl Repository<'_> {
    fn history(&self, revisions: &Revisions, selection: &Selection, control: &Control) -> Result<History> {
        let Some(file) = &selection.file else {
            bail!(BadRequest, "name the model's path in the repository with `file`")
        };
        if !self.0.is_dir() {
            bail!(BadRequest, "this is no folder; name a clone of the repository");
        }
        let path = self.path_from_top(file)?;
        let filter = selection.filter()?;
        let mut commits = self.commits(&path, revisions)?;
        commits.retain(|commit| filter.admits(&commit.name, &[]));

        // Git lists the commits that change any UVL file. Their parents tell which of them change this model.
        let needs_parents = is_uvl(file) && revisions.per.unwrap_or_default() == Period::Commit;
        let parents = commits.iter().filter(|_| needs_parents).map(|commit| format!("{}^", commit.hash));
        let trees = commits.iter().map(|commit| commit.hash.clone()).chain(parents).collect_vec();
        let mut history = History { warnings: filter.warnings(), ..History::empty()? };
        let files = self.files(&trees, &path, &mut history.contents, control)?;
        let (own, of_parents) = files.split_at(commits.len());
        let model = Path::new(Path::new(&path).file_name().unwrap_or_default());
        for (at, (Commit { name, .. }, files)) in commits.into_iter().zip(own).enumerate() {
            if let Some(&digest) = files.get(model).filter(|_| of_parents.get(at) != Some(files)) {
                history.versions.push(Version { source: format!("{name}:{file}"), name, digest });
                history.bundle(history.versions.len() - 1, Path::new(""), files);
            }
        }
        history.thin(selection);
        if history.versions.is_empty() {
            bail!(BadRequest, "no chosen commit has the file {path}; check `file`, `revisions`, `per` and the filters");
        }
        Ok(history)
    }

    /// The path of a file from the top of the repository, as git writes it.
    fn path_from_top(&self, file: &str) -> Result<String> {
        let prefix = self.output(&["rev-parse", "--show-prefix"])?;
        let mut names = prefix.trim_end_matches('\n').split_terminator('/').map(str::to_owned).collect_vec();
        for component in Path::new(file).components() {
            match component {
                Component::Normal(name) => names.push(name.to_string_lossy().into_owned()),
                Component::CurDir => {}
                Component::ParentDir if names.pop().is_some() => {}
                _ => bail!(BadRequest, "`file` must be a relative path that stays in the repository, not {file}"),
            }
        }
        Ok(names.join("/"))
    }

    fn commits(&self, path: &str, revisions: &Revisions) -> Result<Vec<Commit>> {
        let (range, period) = (revisions.range.as_deref().unwrap_or("HEAD"), revisions.per.unwrap_or_default());
        if !range.contains("..") && self.output(&["rev-parse", "--is-shallow-repository"])?.trim() == "true" {
            bail!(
                BadRequest,
                "this clone is shallow, so versions would be missing; run `git fetch --unshallow`, or give a range"
            );
        }
        // Parallel branches would interleave their versions, but a release may be tagged on one.
        let walk = if period == Period::Tag { "--date-order" } else { "--first-parent" };
        let pathspec = format!(":(top,literal){path}");
        let mut arguments = vec!["-c", "log.follow=false", "log", "--no-show-signature", "--format=%H %ct %D", walk];
        arguments.extend(["--decorate=short", "--decorate-refs=refs/tags/", "--end-of-options", range, "--"]);
        if period == Period::Commit {
            arguments.push(if is_uvl(path) { ":(top,icase)*.uvl" } else { &pathspec });
        }

        let commit = |line: &str| {
            let (hash, seconds, tags) = line.splitn(3, ' ').collect_tuple()?;
            let seconds = seconds.parse().unwrap_or(0).min(LAST_SECOND);
            let time = humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(seconds)).to_string();
            let name = match period {
                Period::Commit => format!("{}_{}_{}", &time[..10], time[11..19].replace(':', "-"), hash.get(..10)?),
                Period::Tag => tags.split(", ").filter_map(|tag| tag.strip_prefix("tag: ")).min()?.to_owned(),
                Period::Day => time[..10].to_owned(),
                Period::Month => time[..7].to_owned(),
            };
            Some(Commit { hash: hash.to_owned(), name })
        };
        let log = self.output(&arguments)?;
        let mut commits = log.lines().filter_map(commit).unique_by(|commit| commit.name.clone()).collect_vec();
        commits.reverse();
        Ok(commits)
    }

    /// Reads the model at `path` in each of some commits, then what it imports, and so on.
    fn files(&self, commits: &[String], path: &str, contents: &mut Spool, control: &Control) -> Result<Vec<Files>> {
        let (folder, model) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let mut files = vec![Files::new(); commits.len()];
        let mut wanted = (0..commits.len()).map(|commit| (commit, PathBuf::from(model))).collect_vec();
        let object = |(commit, file): &(usize, PathBuf)| {
            format!("{}:{folder}{}", commits[*commit], file.iter().map(|name| name.display()).format("/"))
        };
        // Through a link to its own folder, a file can import itself under ever longer paths.
        for _ in 0..=MAX_IMPORT_DEPTH {
            if wanted.is_empty() {
                break;
            }
            let mut imported = BTreeSet::new();
            self.read(wanted.iter().map(object), |at, content| {
                control.checkpoint("reading commits", at, wanted.len())?;
                let (commit, file) = &wanted[at];
                files[*commit].insert(file.clone(), contents.put(&content)?);
                if is_uvl(model)
                    && let Ok(text) = into_text(content)
                {
                    imported.extend(imported_paths(&text, file).into_iter().map(|import| (*commit, import)));
                }
                Ok(())
            })?;
            wanted = imported.into_iter().filter(|(commit, file)| !files[*commit].contains_key(file)).collect();
        }
        Ok(files)
    }

    fn output(&self, arguments: &[&str]) -> Result<String> {
        let output = git_in(self.0).args(arguments).output().map_err(does_not_start)?;
        if !output.status.success() {
            bail!(Io, "git says: {}", String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Calls `visit` with the position and content of each object that is a file. One process
    /// serves all, since starting git takes longer than reading a model.
    fn read(
        &self,
        mut objects: impl Iterator<Item = String>,
        visit: impl FnMut(usize, Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let (mut requests, mut log) = (tempfile::tempfile()?, tempfile::tempfile()?);
        requests.write_all(objects.join("\n").as_bytes())?;
        requests.rewind()?;
        let mut command = git_in(self.0);
        command.args(["cat-file", "--batch", "--buffer", "--follow-symlinks"]);
        let started = command.stdin(requests).stdout(Stdio::piped()).stderr(log.try_clone()?).spawn();
        let mut child = started.map_err(does_not_start)?;
        // Closing the pipe ends git, should the visit stop early.
        let visited = child.stdout.take().map_or(Ok(()), |replies| visit_blobs(BufReader::new(replies), visit));
        let status = child.wait()?;
        visited?;
        if !status.success() {
            log.rewind()?;
            bail!(Io, "git says: {}", std::io::read_to_string(log)?.trim());
        }
        Ok(())
    }
}

pub(crate) fn does_not_start(error: std::io::Error) -> Error {
    error!(Io, "git does not start: {error}")
}

/// Reads the replies of `git cat-file --batch`: a line that ends in a size and then so many bytes,
/// or a line that ends in `missing`.
fn visit_blobs(mut replies: impl BufRead, mut visit: impl FnMut(usize, Vec<u8>) -> Result<()>) -> Result<()> {
    for at in 0.. {
        let Some(header) = replies.by_ref().lines().next().transpose()? else { break };
        let Some((kind, Ok(size))) = header.rsplit_once(' ').map(|(kind, size)| (kind, size.parse())) else { continue };
        let content = read_bytes(&mut replies.by_ref().take(size), size, MAX_MODEL_BYTES)?;
        replies.read_exact(&mut [0])?;
        if kind.ends_with(" blob") {
            visit(at, content)?;
        }
    }
    Ok(())
}
