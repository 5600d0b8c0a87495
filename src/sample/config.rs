//! FeatureIDE's `.config`: one configuration as the list of its selected features.

use rustc_hash::FxHashMap;

use super::Sample;
use crate::bits::{self, BitMatrix, Bits};
use crate::error::{Locate, Result};
use crate::model::Model;

/// Parses one configuration from each pair of a file name and its text.
pub(super) fn parse(files: &[(String, String)], model: &Model) -> Result<Sample> {
    let features = model.features();
    let columns: FxHashMap<&str, usize> = features.iter().map(String::as_str).zip(0..).collect();
    let mut rows = BitMatrix::new(0, features.len());
    for (file, text) in files {
        let mut row = bits::empty(features.len());
        for (line, content) in (1..).zip(text.lines().map(str::trim)) {
            let name = content.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(content);
            match columns.get(name) {
                Some(&column) => row.add(column),
                None if content.is_empty() || content.starts_with('#') => {}
                // Some writers list abstract features, which are known but do not count.
                None => _ = model.variable(name).at_line(line).in_file(file)?,
            }
        }
        rows.push(&row);
    }
    Ok(Sample::new(features.clone(), rows))
}
