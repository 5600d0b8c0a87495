//! `sampline generate`.

use std::path::PathBuf;

use crate::cli::choices::one_of;
use crate::coverage::read_products;
use crate::model::FeatureScope;
use crate::regression::generation::{Combination, Design, Language, Level, Options, Products, generate};
use clap::builder::PossibleValuesParser;
use itertools::Itertools;

use crate::cli::Verdict;
use crate::cli::output::{print, say};
use crate::support::control::Control;
use crate::support::error::{Locate, Result};
use crate::support::text::counted;

/// Generate runnable tests for each product from the diagrams of a product line
#[derive(clap::Args)]
pub struct Generate {
    /// A folder with a design.toml and PlantUML files
    #[arg(value_name = "DESIGN")]
    design: PathBuf,

    /// The language of the tests
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Language::names()))]
    #[arg(required_unless_present_any = ["template", "scenarios"])]
    language: Option<String>,

    /// The template of another language
    #[arg(long, value_name = "FILE", conflicts_with = "language")]
    template: Option<PathBuf>,

    /// Where to write: a folder, which gets one folder for each product
    #[arg(short, long, value_name = "DIR", value_parser = crate::cli::output::folder(), required_unless_present = "scenarios")]
    out: Option<PathBuf>,

    /// The products: a sample or one configuration [default: a pairwise sample of the design's model]
    #[arg(long, value_name = "PATH")]
    sample: Option<PathBuf>,

    /// One product, with this feature and what the model then requires
    #[arg(long, value_name = "FEATURE", conflicts_with = "sample")]
    select: Vec<String>,

    /// Only these kinds of test [default: all three]
    #[arg(long, value_parser = one_of::<Level>(), value_delimiter = ',')]
    level: Vec<Level>,

    /// How to combine test values [default: as design.toml says, else pairwise]
    #[arg(long, value_parser = one_of::<Combination>(), value_name = "HOW")]
    combine: Option<Combination>,

    /// Which features count [default: concrete]
    #[arg(long, value_parser = one_of::<FeatureScope>())]
    features: Option<FeatureScope>,

    /// The source of all random choices: those of the default sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Print the test scenarios of the whole line, and write nothing
    #[arg(long, conflicts_with_all = ["out", "language", "template", "sample", "select", "combine"])]
    scenarios: bool,
}

impl Generate {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let design = Design::read(&self.design, self.features.unwrap_or_default())?;
        let levels = if self.level.is_empty() { Level::ALL.to_vec() } else { self.level };
        let Some(out) = &self.out else {
            print(design.test_scenarios(&levels).iter().join("\n").trim_end())?;
            return Ok(Verdict::Passed);
        };
        let language = match &self.template {
            Some(template) => Language::read(template)?,
            None => Language::named(&self.language.unwrap_or_default())?,
        };
        let model = design.model();
        let products = match &self.sample {
            Some(path) => Products::of(model, &read_products(path, None, model)?).in_file(path)?,
            None if self.select.is_empty() => Products::pairwise(model, self.seed, control)?,
            None => Products::selecting(model, &self.select).in_file("--select")?,
        };
        let options = Options { levels, combination: self.combine, control: control.clone() };
        let tests = generate(&design, &products, &language, &options)?;
        tests.write(out, control)?;
        let size = counted(products.sample().size(), "product");
        say!("{} for {size} in {}", counted(tests.cases(), "test case"), out.display());
        Ok(Verdict::Passed)
    }
}
