//! Folders and archives, nested in any way, as one tree of files. Nothing is unpacked to disk.

use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read};
use std::path::{Component, Path, PathBuf};

use crate::error::{Locate, Result, bail};
use crate::files::read_bytes;

/// The most folders and archives that may lie inside each other.
const MAX_DEPTH: usize = 64;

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

/// Whether a path has the name of an archive.
pub(crate) fn is_archive(path: &Path) -> bool {
    as_archive(&path.to_string_lossy()).is_some()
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
    let mut walk = Walk { wanted, visit };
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
}

impl Walk<'_> {
    fn on_disk(&mut self, entry: Entry) -> Result<()> {
        let path = entry.path.clone();
        let metadata = fs::metadata(&path).in_file(&path)?;
        if !metadata.is_dir() {
            let file = File::open(&path).in_file(&path)?;
            return self.file(entry, &mut BufReader::new(file), metadata.len());
        }
        for child in fs::read_dir(&path).in_file(&path)? {
            if let Some(child) = entry.child(child.in_file(&path)?.file_name().as_ref())? {
                self.on_disk(child)?;
            }
        }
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
            read_bytes(content, size).and_then(|bytes| (self.visit)(entry, bytes)).in_file(path)?;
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
                let mut zip = zip::ZipArchive::new(Cursor::new(read_bytes(content, size)?))?;
                for index in 0..zip.len() {
                    let mut member = zip.by_index(index)?;
                    if member.is_file() {
                        let (path, size) = (member.mangled_name()?, member.size());
                        self.member(archive, &path, &mut member, size)?;
                    }
                }
                Ok(())
            }
        }
    }

    fn tar(&mut self, archive: &Entry, content: &mut dyn Read) -> Result<()> {
        for member in tar::Archive::new(content).entries()? {
            let mut member = member?;
            if member.header().entry_type().is_file() {
                let (path, size) = (member.path()?.into_owned(), member.size());
                self.member(archive, &path, &mut member, size)?;
            }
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
        if child.path.components().count() > MAX_DEPTH {
            bail!("more than {MAX_DEPTH} folders and archives lie inside each other");
        }
        Ok((child.names.len() > self.names.len()).then_some(child))
    }
}
