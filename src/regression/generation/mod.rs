//! Runnable tests for each product, from the diagrams of a product line.
//!
//! These are the five steps of the PralinTool approach. A [`Design`] holds the diagrams (1) and
//! their states (2). From them come [`TestScenario`]s (3), and test cases for the whole line (4),
//! which [`generate`] resolves for [`Products`] and writes in a [`Language`] (5).
//!
//! ```
//! use sampline::regression::generation::{Design, Language, Options, Products, generate};
//! use sampline::model::FeatureScope;
//!
//! let design = Design::read("examples/board-games", FeatureScope::Concrete)?;
//! let chess = Products::selecting(design.model(), &["Chess"])?;
//! let tests = generate(&design, &chess, &Language::named("java")?, &Options::default())?;
//! assert!(tests.files().any(|(_, text)| text.contains("new ChessBoard()")));
//! # Ok::<(), sampline::Error>(())
//! ```

mod cases;
mod data;
mod design;
mod language;
mod links;
mod output;
mod products;
mod resolution;
mod scenarios;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use data::Combination;
pub use design::Design;
pub use language::Language;
pub use output::Generated;
pub use products::Products;
pub use scenarios::{Level, TestScenario};

use crate::model::limits::ensure_at_most;
use crate::support::control::Control;
use crate::support::error::Result;
use cases::DomainSuite;
use data::Combiner;
use design::diagram::Diagram;
use resolution::Suite;

/// The file that says which features each product has.
const PRODUCTS: &str = "products.csv";

/// The most that diagrams times products may be.
const MAX_FILES: usize = 2_000_000;

/// Which tests to generate.
#[derive(Clone)]
pub struct Options {
    /// The kinds of test scenario.
    pub levels: Vec<Level>,
    /// How to combine test values, if not as the design says.
    pub combination: Option<Combination>,
    /// The stop signal and the receiver of progress.
    pub control: Control,
}

impl Default for Options {
    fn default() -> Self {
        Self { levels: Level::ALL.to_vec(), combination: None, control: Control::default() }
    }
}

/// Generates a folder for each product, with a file of tests for each sequence diagram.
pub fn generate(design: &Design, products: &Products, language: &Language, options: &Options) -> Result<Generated> {
    ensure_at_most(design.diagrams.len() * products.solutions.len(), MAX_FILES, "files of tests")?;
    let combiner = Combiner::new(options.combination.unwrap_or(design.catalog.combination));
    let progress = options.control.counter("generating tests", design.diagrams.len());
    let files_of = |diagram: &Diagram| -> Result<Vec<(String, Arc<str>, usize)>> {
        progress.step()?;
        let mut writer = language.writer()?;
        let domain = DomainSuite::new(design, diagram, &options.levels, &mut writer)?;
        // A diagram depends on few features, so many products share a suite, which is written once.
        let mut sharing: FxHashMap<Suite, Vec<usize>> = FxHashMap::default();
        for product in 0..products.solutions.len() {
            if let Some(suite) = Suite::resolve(&domain, products, product)? {
                sharing.entry(suite).or_default().push(product);
            }
        }
        let mut files = Vec::new();
        for (mut suite, owners) in sharing {
            let cases = diagram.place.blame(|| suite.add_cases(&combiner))?;
            let (path, text) = writer.file(&suite)?;
            let content = Arc::<str>::from(text);
            files.extend(
                owners.into_iter().map(|owner| (format!("{}/{path}", Products::folder(owner)), content.clone(), cases)),
            );
        }
        Ok(files)
    };

    let mut generated = Generated::default();
    for files in design.diagrams.par_iter().map(files_of).collect::<Vec<_>>() {
        for (path, content, cases) in files? {
            generated.add(path, content)?;
            generated.cases += cases;
        }
    }
    let mut table = Vec::new();
    products.sample().write(&mut table)?;
    generated.add(PRODUCTS.to_owned(), String::from_utf8_lossy(&table).into())?;
    Ok(generated)
}
