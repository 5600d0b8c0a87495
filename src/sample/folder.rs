//! Samples that are a folder with a file per configuration.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Format;
use super::partial::Place;
use crate::model::limits::ensure_at_most;
use crate::support::bits::{BitMatrix, Row};
use crate::support::control::Control;
use crate::support::error::{Locate, Result, bail};
use crate::support::files::{self, OutputFolder, into_text, visit_files};
use crate::support::text::some_of;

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
        output(path).finish_interrupted()?;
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

/// The folder of a sample. Any other file of a configuration in it would be read as one more row.
pub(super) fn output(folder: &Path) -> OutputFolder<'_> {
    OutputFolder { folder, manifest: ".sampline.json", passes_for_ours: |name| extension_of(name).is_some() }
}

/// Writes a numbered file per row, in place of those that we wrote to the folder before.
pub(super) fn write(
    folder: &Path,
    format: Format,
    rows: &BitMatrix,
    text_of: impl Fn(&Row) -> String + Sync,
) -> Result<()> {
    let extension = format.file_extension().unwrap_or_default();
    let files = (0..rows.height()).map(|row| (format!("{:05}.{extension}", row + 1), row)).collect();
    output(folder).replace(&files, |&row| text_of(&rows[row]), &Control::default())
}
