//! One reader per model format.

pub(super) mod dimacs;
mod featureide;
mod outline;
mod sxfm;
pub(super) mod uvl;

use std::path::Path;

use super::ModelBuilder;
use crate::error::{Result, bail, excerpt};
use crate::files::{Xml, without_bom};

/// The extensions by which a history finds model files.
pub(super) const EXTENSIONS: [&str; 5] = ["dimacs", "cnf", "xml", "uvl", "sxfm"];

/// Where a model lies, and how to read the files beside it.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    /// The model's file, as messages name it.
    pub source: &'a str,
    /// Reads a path that is relative to the model's folder and stays below it.
    pub read: &'a dyn Fn(&Path) -> Result<String>,
}

type XmlReader = fn(&Xml) -> Result<ModelBuilder>;

fn xml_reader(xml: &Xml) -> Option<XmlReader> {
    match xml.root().tag_name().name() {
        "featureModel" | "extendedFeatureModel" => Some(featureide::parse),
        "feature_model" => Some(sxfm::parse),
        _ => None,
    }
}

/// Parses a model in the format that its text shows.
pub(super) fn parse(text: &str, surroundings: Surroundings) -> Result<ModelBuilder> {
    let text = without_bom(text);
    match text.trim_start().chars().next() {
        None => bail!("the file is empty; a model needs at least one feature"),
        Some('<') => {
            let xml = Xml::parse(text)?;
            let Some(parse) = xml_reader(&xml) else {
                let (line, found) = (xml.line(xml.root()), excerpt(xml.root().tag_name().name()));
                bail!(at line, "expected FeatureIDE's <featureModel> or SXFM's <feature_model>, found <{found}>");
            };
            parse(&xml)
        }
        Some(_) if uvl::is_uvl(text) => uvl::parse(text, surroundings),
        Some(_) => dimacs::parse(text),
    }
}

/// Whether a text is meant as a model, be it sound or not.
pub(super) fn is_model(text: &str) -> bool {
    match text.trim_start().starts_with('<') {
        true => Xml::parse(text).ok().is_none_or(|xml| xml_reader(&xml).is_some()),
        false => uvl::is_uvl(text) || dimacs::is_dimacs(text),
    }
}
