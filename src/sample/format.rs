//! The sample formats.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::Model;
use crate::support::error::{Result, bail, error};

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
    /// The same for a Kconfig that puts no CONFIG_ before its symbols
    KconfigUnprefixed,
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
    /// ddnnife's rows of signed DIMACS variables
    Literals,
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

    /// The usual extension of a sample that is one file.
    pub(crate) fn extension(self) -> Option<&'static str> {
        Some(match self {
            _ if self.is_folder() => return None,
            Self::Json | Self::GithubMatrix => "json",
            Self::FeatjarDimacs => "dimacs",
            Self::Matrix | Self::Literals => "txt",
            Self::Cargo => "sh",
            _ => "csv",
        })
    }

    /// The extension of the files in a folder of this format.
    pub(super) fn file_extension(self) -> Option<&'static str> {
        match self {
            Self::Kconfig | Self::KconfigUnprefixed | Self::FeatureideConfig => Some("config"),
            Self::FeatureideXml => Some("xml"),
            _ => None,
        }
    }

    pub(super) fn is_kconfig(self) -> bool {
        matches!(self, Self::Kconfig | Self::KconfigUnprefixed)
    }

    /// What this format has to assume where the model does not tell.
    pub(crate) fn caveat(self, model: Option<&Model>) -> Option<&'static str> {
        let has_types = |model: &Model| (0..model.features().len()).any(|feature| model.symbol_type(feature).is_some());
        (self.is_kconfig() && !model.is_some_and(has_types)).then_some(
            "without a model that has types, each plain name is taken for an option that users can set; Kconfig \
             ignores the line of a number, a string or a hidden symbol",
        )
    }

    /// The model, without which this format does not say what its features are.
    pub(super) fn needed(self, model: Option<&Model>) -> Result<&Model> {
        match model {
            Some(model) => Ok(model),
            None => {
                bail!(BadRequest try NameModel, "a sample in the format `{self}` does not list its features; name its model")
            }
        }
    }
}
