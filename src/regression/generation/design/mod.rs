//! Steps 1 and 2: the design of a product line, read from a folder and checked.

pub(super) mod catalog;
mod classes;
pub(super) mod diagram;
pub(super) mod expression;
pub(super) mod place;
mod plantuml;
mod typing;
pub(super) mod variability;

use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;

use crate::model::{FeatureScope, Model};
use crate::regression::Scenario;
use crate::support::error::{Result, error};
use crate::support::files::search::{files_below, has_extension};
use catalog::{Catalog, CatalogFile};
use classes::Classes;
use diagram::Diagram;
use plantuml::Block;

const CATALOG: &str = "design.toml";
const EXTENSIONS: [&str; 3] = ["puml", "plantuml", "pu"];

/// A feature model, and the classes, states and sequence diagrams that vary with it.
#[derive(Debug)]
pub struct Design {
    model: Model,
    pub(super) classes: Classes,
    pub(super) catalog: Catalog,
    pub(super) diagrams: Vec<Diagram>,
}

impl Design {
    /// Reads `design.toml` in a folder, the model that it names, and all PlantUML files below it.
    pub fn read(folder: impl AsRef<Path>, scope: FeatureScope) -> Result<Self> {
        let folder = folder.as_ref();
        let path = folder.join(CATALOG);
        if !path.is_file() {
            return Err(error!("expected a folder with a `{CATALOG}`").in_file(folder));
        }
        let file = CatalogFile::read(&path)?;
        let model = Model::read(folder.join(&file.model), scope)?;
        let (class_blocks, sequences): (Vec<_>, Vec<_>) =
            blocks(folder)?.into_iter().partition(Block::is_class_diagram);
        let classes = plantuml::classes::parse(&class_blocks, &model)?;
        if sequences.is_empty() {
            return Err(error!("found no sequence diagram here (looked for *.puml)").in_file(folder));
        }
        let catalog = Catalog::new(&file, &path, &classes, &model)?;
        let parse = |block| plantuml::sequence::parse(block, &classes, &catalog, &model);
        // Collected in order, so that every run reports the same error.
        let diagrams: Vec<Diagram> = sequences.par_iter().map(parse).collect::<Vec<_>>().into_iter().try_collect()?;
        if let Some(second) = diagrams.iter().duplicates_by(|diagram| diagram.identifier().to_lowercase()).next() {
            let name = second.identifier();
            return Err(second.place.error(format_args!("two diagrams would make the suite `{name}`; retitle one")));
        }
        Ok(Self { model, classes, catalog, diagrams })
    }

    /// The feature model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The sequence diagrams as plain charts, with the messages of all products.
    pub fn charts(&self) -> Vec<Scenario> {
        let chart = |diagram: &Diagram| Scenario {
            name: diagram.scenario.name.clone(),
            messages: diagram.calls().iter().map(|call| call.message.clone()).collect(),
        };
        self.diagrams.iter().map(chart).collect()
    }
}

fn blocks(folder: &Path) -> Result<Vec<Block>> {
    let mut files = files_below(folder)?;
    files.retain(|file| EXTENSIONS.iter().any(|extension| has_extension(file, extension)));
    files.iter().map(|file| plantuml::read(file)).flatten_ok().collect()
}
