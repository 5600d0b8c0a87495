//! `sampline convert`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::cli::choices::{Choice, one_of};
use crate::coverage::{Judge, Relation, read_products, read_sample};
use crate::model::Model;
use crate::sample::Format;
use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::cli::Verdict;
use crate::cli::output::{claim, emit, named_file, say};
use crate::cli::request::ModelArguments;
use crate::support::error::{Locate, Result, bail, error};
use crate::support::files::{FileKind, Recognizer};
use crate::support::text::counted;
use crate::workflow::Request;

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

    #[command(flatten)]
    rules: ModelArguments,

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
        // A model is converted as it is, so only the model of a sample brings its settings.
        let request = self.rules.request(self.model.as_deref())?;
        match self.target()? {
            Target::Sample(format) => self.convert_sample(&request, format),
            Target::Factors => self.show_factors(&request),
            Target::Dimacs => self.convert_model(&request, Model::DIMACS_FILE, Model::write_dimacs),
            Target::ModelXml => self.convert_model(&request, Model::XML_FILE, Model::write_xml),
        }
        .map(|()| Verdict::Passed)
    }

    fn convert_model(
        &self,
        request: &Request,
        kind: FileKind,
        write: fn(&Model, &mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        let model = request.narrow(request.read_model(&self.input)?)?;
        emit(claim(&self.out, kind)?, |out| write(&model, out))?;
        say!("{}, {}", counted(model.features().len(), "feature"), counted(model.cnf().clauses().len(), "clause"));
        Ok(())
    }

    fn convert_sample(&self, request: &Request, format: Format) -> Result<()> {
        let judge = self.judge(request)?;
        if judge.is_none() && !request.pins.is_empty() {
            bail!(BadRequest try NameModel, "pins apply to a model; name the one of this sample");
        }
        let model = judge.as_ref().map(Judge::model);
        let sample = read_sample(&self.input, self.format, model).map_err(|error| match self.is_model() {
            true => error!(
                Mismatch,
                "this is a model, not a sample; `--to dimacs` converts it, `sampline sample` samples it"
            ),
            false => error,
        });
        let sample = sample.in_file(&self.input)?;
        // What is converted is often built next.
        judge.iter().try_for_each(|judge| judge.ensure_valid(&sample)).in_file(&self.input)?;
        match named_file(&self.out) {
            Some(path) => sample.write_as(path, format, model)?,
            None => emit(None, |out| sample.write_to(out, format, model).in_file(&self.input))?,
        }
        format.caveat(model).inspect(|caveat| say!("warning: {caveat}"));
        say!("{}", counted(sample.size(), "configuration"));
        Ok(())
    }

    /// Factors are for reading, so they also show rows that were drawn under fewer constraints.
    fn show_factors(&self, request: &Request) -> Result<()> {
        let judge =
            self.judge(request)?.ok_or_else(|| error!(BadRequest try NameModel, "factors are a model's; name it"))?;
        let (sample, relation) = (read_products(&self.input, self.format, judge.model())?, Relation::of(judge.model()));
        let kind =
            FileKind { name: "a table of these factors", is_one: Recognizer::Start(&|text| relation.heads(text)) };
        emit(claim(&self.out, kind)?, |out| relation.write(&sample, out).in_file(&self.input))?;
        say!("{}", counted(sample.size(), "configuration"));
        if let invalid @ 1.. = judge.invalid_rows(&sample)?.len() {
            say!("warning: the model does not allow {invalid} of them; `sampline check` says why");
        }
        Ok(())
    }

    fn judge(&self, request: &Request) -> Result<Option<Judge>> {
        self.model.as_ref().map(|path| Judge::new(request.narrow(request.read_model(path)?)?)).transpose()
    }

    fn is_model(&self) -> bool {
        self.format.is_none() && self.model.is_none() && Model::is_model_file(&self.input)
    }

    fn target(&self) -> Result<Target> {
        if let Some(target) = self.to {
            return Ok(target);
        }
        let out = named_file(&self.out).unwrap_or(Path::new(""));
        let extension = out.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        match extension.as_str() {
            "dimacs" | "cnf" if self.format.is_none() && self.model.is_none() => Ok(Target::Dimacs),
            "xml" if self.is_model() => Ok(Target::ModelXml),
            "" | "txt" if self.is_model() => Format::for_path(out).map(|_| Target::Dimacs),
            _ => Format::for_path(out).map(Target::Sample),
        }
    }
}
