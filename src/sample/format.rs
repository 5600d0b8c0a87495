//! The sample formats, and telling them apart.

use std::fmt;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::folder::{self, TextFile};
use super::{PartialSample, Sample, featureide, json, kconfig, numbered, pipeline, table};
use crate::model::{FeatureScope, Model, is_dimacs};
use crate::support::error::{Locate, Result, bail, error};
use crate::support::files;
use crate::support::files::is_tree;

/// A way to store configurations.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::VariantArray,
    strum::EnumMessage,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// A header of feature names, and a row of 0 and 1 per configuration
    #[default]
    Csv,
    /// The feature names, and a list of the selected ones per configuration
    Json,
    /// A folder with a Kconfig .config file per configuration
    Kconfig,
    /// A folder with a FeatureIDE XML file per configuration
    FeatureideXml,
    /// A folder with a FeatureIDE .config file per configuration
    FeatureideConfig,
    /// The table of FeatureIDE from 3.9 and of FeatJAR: + selected, - deselected, 0 undecided
    FeatureideCsv,
    /// The table of FeatureIDE up to 3.8: 1 selected, 0 deselected
    FeatureideOldCsv,
    /// FeatJAR's table with the columns ID and Group
    Featjar,
    /// FeatJAR's DIMACS, with a clause line per configuration
    FeatjarDimacs,
    /// SPLCAT's table, with a row per feature
    Splcat,
    /// The rows of 0 and 1 of SamplingCA and CAmpactor, with a column per DIMACS variable
    Matrix,
    /// A `cargo build` line per configuration; only written
    Cargo,
    /// A GitHub Actions matrix with a job per configuration; only written
    GithubMatrix,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.into())
    }
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    /// The format that a file or folder has. Some can only be told with the `model`.
    pub fn of(path: &Path, model: Option<&Model>) -> Result<Self> {
        Ok(read(path, None, model)?.1)
    }

    /// Whether a sample is a folder with a file per configuration.
    pub fn is_folder(self) -> bool {
        self.file_extension().is_some()
    }

    /// Whether a sample in this format can be read back.
    pub fn is_readable(self) -> bool {
        !matches!(self, Self::Cargo | Self::GithubMatrix)
    }

    /// The format to write where none is chosen: JSON to a `.json` file, and CSV to a plain name.
    pub(crate) fn for_path(path: &Path) -> Result<Self> {
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(error!(BadRequest try NameOutputFormat, "this is a folder; name a file, or choose a format")
                .in_file(path));
        }
        match path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase().as_str() {
            "json" => Ok(Self::Json),
            "csv" | "txt" | "" => Ok(Self::Csv),
            _ => {
                Err(error!(BadRequest try NameOutputFormat, "this name does not tell the format; choose one")
                    .in_file(path))
            }
        }
    }

    /// Whether a sample in this format says what its features are.
    pub(crate) fn lists_features(self) -> bool {
        !matches!(self, Self::Matrix | Self::Kconfig | Self::FeatureideConfig)
    }

    /// The usual extension of a sample that is one file.
    pub(crate) fn extension(self) -> Option<&'static str> {
        Some(match self {
            _ if self.is_folder() => return None,
            Self::Json | Self::GithubMatrix => "json",
            Self::FeatjarDimacs => "dimacs",
            Self::Matrix => "txt",
            Self::Cargo => "sh",
            _ => "csv",
        })
    }

    /// The extension of the files in a folder of this format.
    pub(super) fn file_extension(self) -> Option<&'static str> {
        match self {
            Self::Kconfig | Self::FeatureideConfig => Some("config"),
            Self::FeatureideXml => Some("xml"),
            _ => None,
        }
    }

    /// The model, without which this format does not say what its features are.
    fn needed(self, model: Option<&Model>) -> Result<&Model> {
        match model {
            Some(model) => Ok(model),
            None => {
                bail!(BadRequest try NameModel, "a sample in the format `{self}` does not list its features; name its model")
            }
        }
    }
}

/// Reads a file, folder or archive.
pub(super) fn read(path: &Path, format: Option<Format>, model: Option<&Model>) -> Result<(PartialSample, Format)> {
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
        Format::Kconfig => kconfig::parse(files, format.needed(model)?),
        _ => featureide::parse_lists(files, format.needed(model)?),
    };
    Ok((rows?, format))
}

/// Writes a format that is one file.
pub(super) fn write(sample: &Sample, format: Format, model: Option<&Model>, out: &mut dyn Write) -> Result<()> {
    match format {
        _ if format.is_folder() => {
            bail!(BadRequest try NameOutput, "the format `{format}` has a file per configuration; name a folder")
        }
        Format::Csv => table::writer::write_csv(sample, out),
        Format::Json => json::write(sample, out),
        Format::Cargo => pipeline::write_cargo(sample, out),
        Format::GithubMatrix => pipeline::write_github_matrix(sample, out),
        Format::Matrix => numbered::write_matrix(sample, format.needed(model)?, out),
        Format::FeatjarDimacs => numbered::write_dimacs(sample, out),
        _ => table::writer::write_foreign(sample, format, out),
    }
}

/// Writes any format to a file or folder.
pub(super) fn write_path(sample: &Sample, format: Format, model: Option<&Model>, path: &Path) -> Result<()> {
    let Some(extension) = format.file_extension() else {
        return files::write_atomically(path, |out| write(sample, format, model, out));
    };
    let write_all = || match format {
        Format::Kconfig => folder::write(path, extension, sample.rows(), kconfig::writer(sample, model)?),
        Format::FeatureideXml => folder::write(path, extension, sample.rows(), featureide::xml_writer(sample)?),
        _ => folder::write(path, extension, sample.rows(), featureide::list_writer(sample)?),
    };
    write_all().in_file(path)
}
