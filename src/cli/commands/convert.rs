//! `sampline convert`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::cli::choices::{Choice, one_of};
use crate::coverage::{Relation, read_products, read_sample};
use crate::model::{FeatureScope, Model};
use crate::sample::Format;
use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::cli::Verdict;
use crate::cli::output::{emit, ensure_inputs_survive, say};
use crate::support::error::{Locate, Result, error};
use crate::support::text::counted;

/// Write a sample in another format, or a model as DIMACS or XML
#[derive(clap::Args)]
pub struct Convert {
    /// A model, or a sample as a file, folder or archive
    input: PathBuf,

    /// The format to write [default: by the extension of PATH, else dimacs for a model and csv for a sample]
    #[arg(long, value_enum, value_name = "FORMAT")]
    to: Option<Target>,

    /// The format of the samples to read [default: told from their content]
    #[arg(long, value_parser = one_of::<Format>(), value_name = "FORMAT", hide_possible_values = true)]
    format: Option<Format>,

    /// The model of the samples, for formats that do not list the features
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,

    /// Which features count
    #[arg(long, value_parser = one_of::<FeatureScope>(), default_value = "concrete")]
    features: FeatureScope,

    /// Where to write: a file, or a folder for formats with a file per configuration [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy)]
enum Target {
    Dimacs,
    ModelXml,
    Factors,
    Sample(Format),
}

impl ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Target>> = LazyLock::new(|| {
            let samples = Format::ALL.iter().copied().map(Target::Sample);
            [Target::Dimacs, Target::ModelXml].into_iter().chain(samples).chain([Target::Factors]).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Dimacs => Some(PossibleValue::new("dimacs").help("A model as DIMACS")),
            Self::ModelXml => Some(PossibleValue::new("model-xml").help("A model's clauses as FeatureIDE XML")),
            Self::Factors => {
                Some(PossibleValue::new("factors").help("A sample of a variability model, with a column per factor"))
            }
            Self::Sample(format) => Some(format.described()),
        }
    }
}

impl Convert {
    pub fn execute(self) -> Result<Verdict> {
        // Every conversion loses something, so it must not take the place of what it reads.
        ensure_inputs_survive(self.model.iter().chain([&self.input]), self.out.as_slice())?;
        let out = self.out.as_deref();
        match self.target()? {
            Target::Sample(format) => self.convert_sample(format)?,
            Target::Factors => self.show_factors()?,
            target => {
                let model = Model::read(&self.input, self.features)?;
                emit(
                    out,
                    |out| if let Target::Dimacs = target { model.write_dimacs(out) } else { model.write_xml(out) },
                )?;
                say!(
                    "{}, {}",
                    counted(model.features().len(), "feature"),
                    counted(model.cnf().clauses().len(), "clause")
                );
            }
        }
        Ok(Verdict::Passed)
    }

    fn convert_sample(&self, format: Format) -> Result<()> {
        let model = self.model.as_ref().map(|path| Model::read(path, self.features)).transpose()?;
        let sample = read_sample(&self.input, self.format, model.as_ref());
        let sample = sample.map_err(|error| match self.is_model() {
            true => {
                error!(
                    Mismatch,
                    "this is a model, not a sample; `--to dimacs` converts it, `sampline sample` samples it"
                )
            }
            false => error,
        });
        let sample = sample.in_file(&self.input)?;
        match &self.out {
            Some(path) => sample.write_as(path, format, model.as_ref())?,
            // A format's refusal is no fault of standard output.
            None => emit(None, |out| sample.write_to(out, format, model.as_ref()).in_file(&self.input))?,
        }
        say!("{}", counted(sample.size(), "configuration"));
        Ok(())
    }

    fn show_factors(&self) -> Result<()> {
        let path =
            self.model.as_ref().ok_or_else(|| error!(BadRequest, "factors are a model's; name it with `--model`"))?;
        let model = Model::read(path, self.features)?;
        let sample = read_products(&self.input, self.format, &model)?;
        emit(self.out.as_deref(), |out| Relation::of(&model).write(&sample, out).in_file(&self.input))?;
        say!("{}", counted(sample.size(), "configuration"));
        Ok(())
    }

    fn is_model(&self) -> bool {
        self.format.is_none() && self.model.is_none() && Model::is_model_file(&self.input)
    }

    fn target(&self) -> Result<Target> {
        if let Some(target) = self.to {
            return Ok(target);
        }
        let out = self.out.as_deref().unwrap_or(Path::new(""));
        let extension = out.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        match extension.as_str() {
            "dimacs" | "cnf" if self.format.is_none() && self.model.is_none() => Ok(Target::Dimacs),
            "xml" if self.is_model() => Ok(Target::ModelXml),
            "" | "txt" if self.is_model() => Format::for_path(out).map(|_| Target::Dimacs),
            _ => Format::for_path(out).map(Target::Sample),
        }
    }
}
