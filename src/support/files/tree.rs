//! Folders and archives, nested in any way, as one tree of files. Nothing is unpacked to disk.

use std::cell::Cell;
use std::fs::{self};
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Component, Path, PathBuf};

use super::{MAX_FILE_BYTES, MAX_MODEL_BYTES, open, read_bytes};
use crate::support::error::{Locate, Result, bail};

/// The most folders and archives that may lie inside each other.
const MAX_DEPTH: usize = 64;

/// The most that all archives under one path may unpack to, with the files that are skipped.
const MAX_UNPACKED_BYTES: u64 = 64 << 30;

/// What a member counts for at least, so that the limit also bounds their number.
const LEAST_MEMBER_BYTES: u64 = 4 << 10;

/// The most that a tar archive may spend on the name and properties of one member.
const MAX_HEADER_BYTES: u64 = 1 << 20;

/// The largest window of a zstd archive, as a power of two: what `zstd --long=31` writes.
const MAX_ZSTD_WINDOW_LOG: u32 = 31;

#[derive(Clone, Copy)]
enum Packing {
    Tar,
    TarGz,
    TarZst,
    Zip,
}

const ARCHIVE_SUFFIXES: [(&str, Packing); 5] = [
    (".tar.gz", Packing::TarGz),
    (".tgz", Packing::TarGz),
    (".tar.zst", Packing::TarZst),
    (".tar", Packing::Tar),
    (".zip", Packing::Zip),
];

/// Splits the name of an archive into the folder name that it stands for and its packing.
fn as_archive(name: &str) -> Option<(&str, Packing)> {
    let lowercase = name.to_ascii_lowercase();
    let (suffix, packing) = ARCHIVE_SUFFIXES.iter().find(|(suffix, _)| lowercase.ends_with(suffix))?;
    Some((&name[..name.len() - suffix.len()], *packing))
}

/// Whether a path is a folder, or has the name of an archive.
pub fn is_tree(path: &Path) -> bool {
    path.is_dir() || as_archive(&path.to_string_lossy()).is_some()
}

/// A file's place in a tree.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// The names from the root down to the file. An archive counts as a folder of its name.
    pub names: Vec<String>,
    /// The path as messages show it, through the archives.
    pub path: PathBuf,
}

/// Calls `visit` with every file under `root` whose names `wanted` accepts, and its content.
pub(crate) fn visit_files(
    root: &Path,
    wanted: &dyn Fn(&[String]) -> bool,
    visit: &mut dyn FnMut(Entry, Vec<u8>) -> Result<()>,
) -> Result<()> {
    let mut walk = Walk { wanted, visit, unpacked: 0, open_folders: Vec::new() };
    let mut entry = Entry { names: Vec::new(), path: root.to_owned() };
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    if root.is_file() {
        entry.names.push(name.into_owned());
    }
    walk.on_disk(entry)
}

struct Walk<'a> {
    wanted: &'a dyn Fn(&[String]) -> bool,
    visit: &'a mut dyn FnMut(Entry, Vec<u8>) -> Result<()>,
    unpacked: u64,
    /// The real paths of the folders that the walk is in.
    open_folders: Vec<PathBuf>,
}

/// Fails a reader that goes past its allowance. The tar crate keeps a name of any length in memory.
struct Rationed<'a> {
    source: &'a mut dyn Read,
    allowance: &'a Cell<u64>,
}

impl Read for Rationed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.read(buffer)?;
        let left = self.allowance.get().checked_sub(length as u64);
        self.allowance
            .set(left.ok_or_else(|| io::Error::other("a header in the archive is larger than the limit of 1 MiB"))?);
        Ok(length)
    }
}

impl Walk<'_> {
    fn on_disk(&mut self, entry: Entry) -> Result<()> {
        let path = entry.path.clone();
        if !path.is_dir() {
            // What is not wanted may be a broken link, a pipe or unreadable.
            if entry.names.last().is_some_and(|name| as_archive(name).is_none() && !(self.wanted)(&entry.names)) {
                return Ok(());
            }
            let metadata = fs::metadata(&path).in_file(&path)?;
            let file = open(&path).in_file(&path)?;
            return self.file(entry, &mut BufReader::new(file), metadata.len());
        }
        let real_path = path.canonicalize().in_file(&path)?;
        if self.open_folders.contains(&real_path) {
            // A link back up leads to nothing new.
            return Ok(());
        }
        self.open_folders.push(real_path);
        for child in fs::read_dir(&path).in_file(&path)? {
            if let Some(child) = entry.child(child.in_file(&path)?.file_name().as_ref()).in_file(&path)? {
                self.on_disk(child)?;
            }
        }
        self.open_folders.pop();
        Ok(())
    }

    fn file(&mut self, mut entry: Entry, content: &mut dyn Read, size: u64) -> Result<()> {
        let path = entry.path.clone();
        let name = entry.names.pop().unwrap_or_default();
        if let Some((folder, packing)) = as_archive(&name) {
            entry.names.push(folder.to_owned());
            return self.archive(&entry, packing, content, size).in_file(path);
        }
        entry.names.push(name);
        if (self.wanted)(&entry.names) {
            read_bytes(content, size, MAX_MODEL_BYTES).and_then(|bytes| (self.visit)(entry, bytes)).in_file(path)?;
        }
        Ok(())
    }

    fn archive(&mut self, archive: &Entry, packing: Packing, content: &mut dyn Read, size: u64) -> Result<()> {
        match packing {
            Packing::Tar => self.tar(archive, content),
            Packing::TarGz => self.tar(archive, &mut flate2::read::MultiGzDecoder::new(content)),
            Packing::TarZst => {
                let mut decoder = zstd::Decoder::new(content)?;
                decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
                self.tar(archive, &mut decoder)
            }
            Packing::Zip => {
                // The index of a zip file is at its end, so it cannot be streamed.
                let mut zip = zip::ZipArchive::new(Cursor::new(read_bytes(content, size, MAX_FILE_BYTES)?))?;
                for index in 0..zip.len() {
                    let mut member = zip.by_index(index)?;
                    let (path, size) = (member.mangled_name()?, member.size());
                    self.count(size)?;
                    if member.is_file() {
                        // Reading past the end of a member is what verifies its checksum.
                        let mut content = (&mut member).take(size);
                        self.member(archive, &path, &mut content, size)?;
                        if content.limit() == 0 && member.read(&mut [0])? > 0 {
                            bail!("a member is larger than the archive says; the archive is damaged");
                        }
                    }
                }
                Ok(())
            }
        }
    }

    fn tar(&mut self, archive: &Entry, content: &mut dyn Read) -> Result<()> {
        let allowance = Cell::new(MAX_HEADER_BYTES);
        for member in tar::Archive::new(Rationed { source: content, allowance: &allowance }).entries()? {
            let mut member = member?;
            self.count(member.size())?;
            allowance.set(member.size() + MAX_HEADER_BYTES);
            if member.header().entry_type().is_file() {
                let (path, size) = (member.path()?.into_owned(), member.size());
                self.member(archive, &path, &mut member, size)?;
            }
        }
        Ok(())
    }

    /// Counts a member before it is unpacked.
    fn count(&mut self, size: u64) -> Result<()> {
        self.unpacked = self.unpacked.saturating_add(size.max(LEAST_MEMBER_BYTES));
        if self.unpacked > MAX_UNPACKED_BYTES {
            bail!(TooLarge, "the archives unpack to more than the limit of {} GiB", MAX_UNPACKED_BYTES >> 30);
        }
        Ok(())
    }

    fn member(&mut self, archive: &Entry, path: &Path, content: &mut dyn Read, size: u64) -> Result<()> {
        let Some(mut entry) = archive.child(path)? else { return Ok(()) };
        // `v1.zip` that holds the folder `v1` is that folder, not a folder around it.
        let depth = archive.names.len();
        if entry.names.len() > depth + 1 && entry.names[depth] == entry.names[depth - 1] {
            entry.names.remove(depth);
        }
        self.file(entry, content, size)
    }
}

impl Entry {
    /// The entry at a relative path, or `None` for the hidden files that systems leave behind.
    fn child(&self, relative: &Path) -> Result<Option<Self>> {
        let mut child = self.clone();
        for component in relative.components() {
            if let Component::Normal(name) = component {
                child.path.push(name);
                let name = name.to_string_lossy();
                if name.starts_with('.') && name != ".config" || name == "__MACOSX" {
                    return Ok(None);
                }
                child.names.push(name.into_owned());
            }
        }
        if child.names.len() > MAX_DEPTH {
            bail!(TooLarge, "more than {MAX_DEPTH} folders and archives lie inside each other");
        }
        Ok((child.names.len() > self.names.len()).then_some(child))
    }
}
