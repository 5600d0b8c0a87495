//! Hidden files and folders in which output is prepared.
//!
//! A draft is locked for as long as its process lives. So the next writer knows which drafts were
//! left by one that was killed, and removes them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

const PREFIX: &str = ".sampline-draft";

/// A file or folder that is removed when it is dropped, unless it has been moved away.
pub(super) struct Draft {
    pub path: PathBuf,
    /// Holds the lock.
    pub handle: File,
}

impl Draft {
    pub fn file_in(folder: &Path) -> io::Result<Self> {
        Self::create(folder, |path| File::create_new(path))
    }

    pub fn folder_in(folder: &Path) -> io::Result<Self> {
        Self::create(folder, |path| fs::create_dir(path).and_then(|()| File::open(path)))
    }

    fn create(folder: &Path, make: fn(&Path) -> io::Result<File>) -> io::Result<Self> {
        remove_abandoned(folder);
        loop {
            let (handle, path) = tempfile::Builder::new().prefix(PREFIX).make_in(folder, make)?.keep()?;
            // Where a file system has no locks, no draft counts as abandoned.
            _ = handle.lock();
            // Until it was locked, another process could take it for abandoned.
            if path.exists() {
                return Ok(Self { path, handle });
            }
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

/// Removes the drafts in a folder that no process holds.
pub(super) fn remove_abandoned(folder: &Path) {
    // Listing a folder for each of thousands of files would take longer than writing them.
    static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !SWEPT.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned()) {
        return;
    }
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && let Ok(handle) = File::open(entry.path())
            && handle.try_lock().is_ok()
        {
            remove(&entry.path());
        }
    }
}

fn remove(path: &Path) {
    _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
}
