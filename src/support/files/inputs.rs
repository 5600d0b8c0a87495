//! The files that a command has read, which its output must never replace.
//!
//! All reading goes through [`open`], so imports and the members of folders are known too. Only the
//! command line turns this on: a program may well read a file through the library and then write it.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::support::error::{Result, bail};

static INPUTS: Mutex<Option<Inputs>> = Mutex::new(None);

#[derive(Default)]
struct Inputs {
    read: HashSet<PathBuf>,
    /// The file or folder that is read in order to be replaced.
    updated: Option<PathBuf>,
}

fn inputs() -> MutexGuard<'static, Option<Inputs>> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, no file that this process reads can be replaced.
pub(crate) fn protect_inputs() {
    inputs().get_or_insert_default();
}

/// Leaves unprotected what is read at or below `path` from now on. What was read before stays protected.
pub(crate) fn allow_update(path: &Path) {
    if let Some(inputs) = &mut *inputs() {
        inputs.updated = Some(resolved(path));
    }
}

/// Opens an input.
pub(crate) fn open(path: &Path) -> std::io::Result<File> {
    let file = File::open(path)?;
    if let Some(inputs) = &mut *inputs() {
        let path = resolved(path);
        if inputs.updated.as_ref().is_none_or(|updated| !path.starts_with(updated)) {
            inputs.read.insert(path);
        }
    }
    Ok(file)
}

pub(super) fn ensure_is_no_input(path: &Path) -> Result<()> {
    if inputs().as_ref().is_some_and(|inputs| inputs.read.contains(&resolved(path))) {
        bail!(WouldLoseData, "the output would replace this input; choose another path");
    }
    Ok(())
}

/// Whether two paths name one file, which need not exist yet.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    resolved(a) == resolved(b)
}

/// The absolute path without links, as far as it exists.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let absolute = || std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let in_real_folder = |path: PathBuf| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(|| in_real_folder(absolute())).unwrap_or_else(absolute)
}
