//! The generated files.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::support::files::{OutputFolder, ensure_inside};
use crate::support::text::excerpt;

/// The generated files, before they are written.
#[derive(Clone, Debug, Default)]
pub struct Generated {
    /// Products share a text where it is the same.
    files: BTreeMap<String, Arc<str>>,
    pub(super) cases: usize,
}

impl Generated {
    pub(super) fn add(&mut self, path: String, text: Arc<str>) -> Result<()> {
        ensure_inside(&path)?;
        if self.files.contains_key(&path) {
            bail!("the template puts two suites into `{}`; its macro `path` has to use their names", excerpt(&path));
        }
        self.files.insert(path, text);
        Ok(())
    }

    /// Each file's path in the output folder, and its text.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, text)| (path.as_str(), &**text))
    }

    /// How many test cases all products have together.
    pub fn cases(&self) -> usize {
        self.cases
    }

    /// Writes the files to a folder, in place of those that were generated there before. If another
    /// file is in the way, or one that was edited since, it fails and changes nothing.
    pub fn write(&self, folder: impl AsRef<Path>, control: &Control) -> Result<()> {
        OutputFolder::new(folder.as_ref(), ".sampline-tests.json").replace(&self.files, |text| text.as_bytes(), control)
    }
}
