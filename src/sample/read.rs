//! Reading a sample in whichever format it has.

use std::path::Path;

use super::folder::{self, TextFile};
use super::{Format, PartialSample, Sample, featureide, json, kconfig, numbered, table};
use crate::model::{FeatureScope, Model, is_dimacs};
use crate::support::error::{Locate, Result, bail, error};
use crate::support::files::{self, is_tree};

impl Sample {
    /// Reads a sample in any format that lists its features.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::read_as(path, None, None)
    }

    /// Reads a file, folder or archive. Without a `format`, the content tells it. A configuration
    /// that leaves a feature undecided is an error, except in FeatureIDE's XML, where it is off.
    ///
    /// With a `model`, the sample is [aligned to](Self::aligned_to) it, and the abstract features and
    /// helper variables that other tools list are dropped. Some formats need one.
    pub fn read_as(path: impl AsRef<Path>, format: Option<Format>, model: Option<&Model>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_read(read(path, format, model)?, model).in_file(path)
    }

    /// Parses the text of a sample in any format that lists its features.
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_as(text, None, None)
    }

    /// Like [`read_as`](Self::read_as), for the text of one file.
    pub fn parse_as(text: &str, format: Option<Format>, model: Option<&Model>) -> Result<Self> {
        Self::from_read(parse(text, format, model)?, model)
    }

    fn from_read((rows, format): (PartialSample, Format), model: Option<&Model>) -> Result<Self> {
        match (model, format) {
            (_, Format::FeatureideXml) => featureide::as_built(rows, model),
            (None, _) => rows.into_complete(),
            // Our own formats hold exactly the features that count.
            (Some(model), Format::Csv | Format::Json) => rows.in_case_of(model)?.into_complete()?.aligned_to(model),
            (Some(model), _) => rows.without_uncounted(model)?.into_complete()?.aligned_to(model),
        }
    }
}

impl PartialSample {
    /// Reads a file, folder or archive. Without a `format`, the content tells it. Formats that do
    /// not list their features need the `model`.
    pub fn read_as(path: impl AsRef<Path>, format: Option<Format>, model: Option<&Model>) -> Result<Self> {
        Ok(read(path.as_ref(), format, model)?.0)
    }

    /// Like [`read_as`](Self::read_as), for the text of one file.
    pub fn parse_as(text: &str, format: Option<Format>, model: Option<&Model>) -> Result<Self> {
        Ok(parse(text, format, model)?.0)
    }
}

impl Format {
    /// The format that a file or folder has. Some can only be told with the `model`.
    pub fn of(path: &Path, model: Option<&Model>) -> Result<Self> {
        Ok(read(path, None, model)?.1)
    }
}

/// Reads a file, folder or archive.
fn read(path: &Path, format: Option<Format>, model: Option<&Model>) -> Result<(PartialSample, Format)> {
    if is_tree(path) {
        return parse_files(&folder::read(path, format)?, format, model).in_file(path);
    }
    let file = TextFile { path: path.to_owned(), text: files::read_text(path)? };
    let is_config = folder::extension_of(&path.to_string_lossy()) == Some("config");
    match format.map_or(is_config, Format::is_folder) {
        true => parse_files(&[file], format, model),
        // FeatJAR's samples are DIMACS too, and keep their own errors.
        false => parse(&file.text, format, model).map_err(|error| {
            let is_model = !is_dimacs(&file.text) && Model::read(path, FeatureScope::All).is_ok();
            if is_model {
                error!(Mismatch, "this is a model, not a sample; `sampline sample` draws one")
            } else {
                error
            }
        }),
    }
    .in_file(path)
}

/// Parses one text.
pub(super) fn parse(text: &str, format: Option<Format>, model: Option<&Model>) -> Result<(PartialSample, Format)> {
    let text = files::without_bom(text);
    let format = format.or_else(|| match () {
        () if json::is_json(text) => Some(Format::Json),
        () if featureide::is_xml(text) => Some(Format::FeatureideXml),
        () if numbered::is_matrix(text) => Some(Format::Matrix),
        () if numbered::is_literals(text) => Some(Format::Literals),
        () if is_dimacs(text) => Some(Format::FeatjarDimacs),
        () if kconfig::starts_like_kconfig(text) => Some(Format::Kconfig),
        () => None,
    });
    let (rows, format) = match format {
        Some(format) if !format.is_readable() => {
            bail!(Unsupported, "the format `{format}` is only written; keep the sample as CSV")
        }
        Some(Format::Json) => (json::parse(text)?, Format::Json),
        Some(Format::Matrix) => (numbered::parse_matrix(text, Format::Matrix.needed(model)?)?, Format::Matrix),
        Some(Format::Literals) => (numbered::parse_literals(text, Format::Literals.needed(model)?)?, Format::Literals),
        Some(Format::FeatjarDimacs) => (numbered::parse_dimacs(text)?, Format::FeatjarDimacs),
        Some(format) if format.is_folder() => {
            parse_files(&[TextFile { path: Default::default(), text: text.to_owned() }], Some(format), model)?
        }
        _ => table::parse(text, format, model)?,
    };
    if rows.size() == 0 || rows.features().is_empty() {
        bail!("the sample has no configuration; expected a header of feature names and rows of 0 and 1");
    }
    Ok((rows, format))
}

/// Parses a configuration from each file.
pub(super) fn parse_files(
    files: &[TextFile],
    format: Option<Format>,
    model: Option<&Model>,
) -> Result<(PartialSample, Format)> {
    let format = format.unwrap_or_else(|| match () {
        () if files.iter().any(|file| featureide::is_xml(&file.text)) => Format::FeatureideXml,
        () if files.iter().any(|file| kconfig::is_kconfig(&file.text, model)) => Format::Kconfig,
        () => Format::FeatureideConfig,
    });
    let rows = match format {
        Format::FeatureideXml => featureide::parse_xml(files),
        _ if format.is_kconfig() => return kconfig::parse(files, format, format.needed(model)?),
        _ => featureide::parse_lists(files, format.needed(model)?),
    };
    Ok((rows?, format))
}
