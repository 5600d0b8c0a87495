//! Writing a sample in any format.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::{Format, Sample, featureide, folder, json, kconfig, numbered, pipeline, read, table};
use crate::model::Model;
use crate::support::error::{Locate, Result, bail};
use crate::support::files::{FileKind, OutputFile, Recognizer};

impl Sample {
    /// Writes the sample as CSV.
    pub fn write(&self, out: &mut dyn Write) -> Result<()> {
        self.write_to(out, Format::Csv, None)
    }

    /// Writes a format that is one file. A matrix and rows of literals need the `model`.
    pub fn write_to(&self, out: &mut dyn Write, format: Format, model: Option<&Model>) -> Result<()> {
        write(self, format, model, out)
    }

    /// Writes any format. It replaces an earlier sample whole or not at all, and fails if a file of
    /// another kind is in the way. In a [folder](Format::is_folder), other files stay untouched.
    ///
    /// The `model` tells Kconfig fragments which symbols are hidden or not Boolean. They are
    /// refused if one would not read back as its row.
    pub fn write_as(&self, path: impl AsRef<Path>, format: Format, model: Option<&Model>) -> Result<()> {
        SampleOutput::claim(path.as_ref(), format)?.write(self, model)
    }
}

/// A place where a sample may be written.
pub(crate) enum SampleOutput {
    File(OutputFile, Format),
    Folder(PathBuf, Format),
}

impl SampleOutput {
    /// Fails if writing a sample at `path` would lose anything but an earlier one.
    pub fn claim(path: &Path, format: Format) -> Result<Self> {
        if format.is_folder() {
            return folder::output(path).ensure_replaceable().map(|()| Self::Folder(path.to_owned(), format));
        }
        let (name, is_one): (_, &dyn Fn(&str) -> bool) = match format {
            Format::Cargo => ("a list of cargo lines", &pipeline::is_cargo_list),
            Format::GithubMatrix => ("a matrix of GitHub Actions", &pipeline::starts_like_github_matrix),
            _ => ("a sample of complete rows without remarks", &starts_like_sample),
        };
        Ok(Self::File(OutputFile::claim(path, FileKind { name, is_one: Recognizer::Start(is_one) })?, format))
    }

    /// Fails if no sample of the model could be written here.
    pub fn ensure_fits(&self, model: &Model) -> Result<()> {
        match self {
            Self::Folder(path, format) if format.is_kconfig() => {
                kconfig::ensure_names_fit(model, *format).in_file(path)
            }
            _ => Ok(()),
        }
    }

    pub fn write(self, sample: &Sample, model: Option<&Model>) -> Result<()> {
        let (path, format) = match self {
            Self::File(file, format) => return file.write(|out| write(sample, format, model, out)),
            Self::Folder(path, format) => (path, format),
        };
        let write_all = || match format {
            _ if format.is_kconfig() => {
                let sample = model.map_or_else(|| Ok(sample.clone()), |model| sample.aligned_to(model))?;
                folder::write(&path, format, sample.rows(), kconfig::writer(&sample, format, model)?)
            }
            Format::FeatureideXml => folder::write(&path, format, sample.rows(), featureide::xml_writer(sample)?),
            _ => folder::write(&path, format, sample.rows(), featureide::list_writer(sample)?),
        };
        write_all().in_file(&path)
    }
}

fn starts_like_sample(text: &str) -> bool {
    let is_complete = |(rows, format): (super::PartialSample, Format)| {
        !format.is_folder() && !rows.has_named_rows() && rows.into_complete().is_ok()
    };
    json::starts_like_ours(text)
        || numbered::is_matrix(text)
        || numbered::starts_like_our_literals(text)
        || read::parse(text, None, None).is_ok_and(is_complete)
}

/// Writes a format that is one file.
fn write(sample: &Sample, format: Format, model: Option<&Model>, out: &mut dyn Write) -> Result<()> {
    match format {
        _ if format.is_folder() => {
            bail!(BadRequest try NameOutput, "the format `{format}` has a file per configuration; name a folder")
        }
        Format::Csv => table::writer::write_csv(sample, out),
        Format::Json => json::write(sample, out),
        Format::Cargo => pipeline::write_cargo(sample, out),
        Format::GithubMatrix => pipeline::write_github_matrix(sample, out),
        Format::Matrix => numbered::write_matrix(sample, format.needed(model)?, out),
        Format::Literals => numbered::write_literals(sample, format.needed(model)?, out),
        Format::FeatjarDimacs => numbered::write_dimacs(sample, out),
        _ => table::writer::write_foreign(sample, format, out),
    }
}
