//! One reader per model format.

mod cargo;
pub(super) mod dimacs;
mod featureide;
mod outline;
mod ovm;
mod sxfm;
pub(super) mod uvl;

use std::path::Path;

use super::ModelBuilder;
use crate::support::error::{Result, bail};
use crate::support::files::{Xml, content_lines, without_bom};
use crate::support::text::excerpt;

/// The extensions by which a history finds model files.
pub(super) const EXTENSIONS: [&str; 6] = ["dimacs", "cnf", "xml", "uvl", "sxfm", "ovm"];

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

type TomlReader = fn(&str, Surroundings) -> Result<ModelBuilder>;

/// The reader for a text that [starts like TOML](starts_like_toml), be it sound or not.
fn toml_reader(text: &str) -> Option<TomlReader> {
    match () {
        () if ovm::is_ovm(text) => Some(ovm::parse),
        () if cargo::is_manifest(text) => Some(cargo::parse),
        () => None,
    }
}

/// Whether the first line after the comments opens a table or sets a key.
fn starts_like_toml(text: &str) -> bool {
    let is_key = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    content_lines(text).find(|(_, line)| !line.starts_with('#')).is_some_and(|(_, line)| {
        line.starts_with('[')
            || line
                .split_once('=')
                .is_some_and(|(key, _)| key.starts_with(char::is_alphabetic) && is_key(key.trim_end()))
    })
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
        Some(_) if starts_like_toml(text) && !dimacs::is_dimacs(text) => match toml_reader(text) {
            Some(parse) => parse(text, surroundings),
            None => bail!(
                "this is no model; a Cargo.toml has a [package], and an Orthogonal Variability Model starts with `ovm = 1`"
            ),
        },
        Some(_) if uvl::is_uvl(text) => uvl::parse(text, surroundings),
        Some(_) => dimacs::parse(text),
    }
}

/// Whether a text is meant as a model, be it sound or not.
pub(super) fn is_model(text: &str) -> bool {
    match text.trim_start().starts_with('<') {
        true => Xml::parse(text).ok().is_none_or(|xml| xml_reader(&xml).is_some()),
        false => uvl::is_uvl(text) || dimacs::is_dimacs(text) || starts_like_toml(text) && toml_reader(text).is_some(),
    }
}
