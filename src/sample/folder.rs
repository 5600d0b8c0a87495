//! Samples that are a folder with a file per configuration.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Format;
use super::partial::Place;
use crate::bits::BitMatrix;
use crate::error::{Locate, Result, bail, some_of};
use crate::files::{self, into_text};
use crate::model::history::visit_files;
use crate::model::limits::ensure_at_most;

/// The file that records what we wrote to a folder.
const MANIFEST: &str = ".sampline.json";

/// A file of one configuration.
pub(super) struct TextFile {
    /// Empty for a text that came from no file.
    pub path: PathBuf,
    pub text: String,
}

impl TextFile {
    /// Parses the text, with the file in any error.
    pub fn parse<'a, T>(&'a self, parse: impl FnOnce(&'a str) -> Result<T>) -> Result<T> {
        let result = parse(&self.text);
        if self.place() == Place::Spread { result } else { result.in_file(&self.path) }
    }

    pub fn place(&self) -> Place {
        if self.path.as_os_str().is_empty() { Place::Spread } else { Place::File(self.path.clone()) }
    }
}

/// `config` or `xml`, for the name of a file that may hold a configuration.
pub(super) fn extension_of(name: &str) -> Option<&'static str> {
    let name = name.to_ascii_lowercase();
    match () {
        () if name.ends_with(".config") || name.ends_with("defconfig") => Some("config"),
        () => (name.ends_with(".xml") && name != "model.xml").then_some("xml"),
    }
}

/// The configuration files in a folder or archive, in natural order.
pub(super) fn read(path: &Path, format: Option<Format>) -> Result<Vec<TextFile>> {
    let list = || {
        if let Some(format) = format.filter(|format| !format.is_folder()) {
            bail!("a sample in the format `{format}` is one file, not a folder or archive");
        }
        let extension = |names: &[String]| extension_of(names.last()?);
        let fits = |found| format.is_none_or(|format| format.file_extension() == Some(found));
        let (mut found, mut bytes) = (Vec::new(), 0);
        visit_files(path, &|names| extension(names).is_some_and(fits), &mut |entry, content| {
            bytes += content.len();
            ensure_at_most(bytes, files::MAX_FILE_BYTES as usize, "bytes of configurations")?;
            found.push((entry.names, TextFile { path: entry.path, text: into_text(content)? }));
            Ok(())
        })?;
        found.sort_by(|(a, _), (b, _)| natord::compare(&a.join("/"), &b.join("/")).then_with(|| a.cmp(b)));
        // A folder and its archive hold the same files.
        found.dedup_by(|(a, one), (b, other)| a == b && one.text == other.text);

        let folders = found.iter().map(|(names, _)| names[..names.len() - 1].join("/")).unique().collect_vec();
        if found.is_empty() {
            bail!(
                "found no configuration here (looked for *.config and *.xml); if the sample is a table, name its file"
            );
        } else if !found.iter().map(|(names, _)| extension(names)).all_equal() {
            bail!("there are both .config and .xml files here; choose the format to read");
        } else if (2..found.len()).contains(&folders.len()) {
            // A folder for each configuration is one sample, as Kconfig's build folders are.
            bail!("there are several samples here, in {}; name one of these folders", some_of(&folders));
        }
        Ok(found.into_iter().map(|(_, file)| file).collect())
    };
    list().in_file(path)
}

#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    version: u64,
    /// For each file name, digests of the contents that we gave it.
    files: BTreeMap<String, BTreeSet<String>>,
}

fn digest(content: &[u8]) -> String {
    format!("{:016x}", xxh3_64(content))
}

impl Manifest {
    fn save(&self, folder: &Path) -> Result<()> {
        files::write_atomically(&folder.join(MANIFEST), |out| Ok(serde_json::to_writer_pretty(out, self)?))
    }

    /// The configuration files in a folder. Fails if one is not as we wrote it: it must neither be
    /// destroyed nor be taken for a part of the sample.
    fn own_files(&self, folder: &Path) -> Result<Vec<String>> {
        let mut own = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if extension_of(&name).is_some() {
                let is_ours = match self.files.get(&name) {
                    Some(digests) if entry.file_type()?.is_file() => {
                        digests.contains(&digest(&fs::read(entry.path())?))
                    }
                    _ => false,
                };
                if !is_ours {
                    bail!(
                        "`{name}` here was not written by Sampline, or was changed since; move it, or choose another folder"
                    );
                }
                own.push(name);
            }
        }
        Ok(own)
    }
}

/// Writes a numbered file per row, in place of those that we wrote to the folder before.
pub(super) fn write(
    folder: &Path,
    extension: &str,
    rows: &BitMatrix,
    text_of: impl Fn(&[u64]) -> String + Sync,
) -> Result<()> {
    if !folder.is_dir() {
        if folder.exists() {
            bail!("this is a file, but the format has a file per configuration; name a folder");
        }
        fs::create_dir_all(folder)?;
    }
    let manifest = folder.join(MANIFEST);
    let mut earlier: Manifest = match manifest.exists() {
        true => serde_json::from_str(&files::read_text(&manifest)?).in_file(&manifest)?,
        false => Manifest { version: 1, ..Manifest::default() },
    };
    let replaced = earlier.own_files(folder)?;

    // The manifest knows both states while the files change, so that an interrupted run can be repeated.
    let name = |row: usize| format!("{:05}.{extension}", row + 1);
    let record = |row| (name(row), BTreeSet::from([digest(text_of(&rows[row]).as_bytes())]));
    let current = Manifest { version: 1, files: (0..rows.height()).into_par_iter().map(record).collect() };
    for (name, digests) in &current.files {
        earlier.files.entry(name.clone()).or_default().extend(digests.iter().cloned());
    }
    earlier.save(folder)?;
    replaced.iter().try_for_each(|name| fs::remove_file(folder.join(name)))?;
    (0..rows.height()).into_par_iter().try_for_each(|row| {
        files::write_atomically(&folder.join(name(row)), |out| Ok(out.write_all(text_of(&rows[row]).as_bytes())?))
    })?;
    current.save(folder)
}
