//! One reader per model format.

pub(super) mod dimacs;
mod featureide;

use super::ModelBuilder;
use crate::error::{Result, bail};

/// The extensions by which a history finds model files.
pub(super) const EXTENSIONS: [&str; 3] = ["dimacs", "cnf", "xml"];

/// Parses a model in the format that its text shows.
pub(super) fn parse(text: &str) -> Result<ModelBuilder> {
    match text.trim_start().chars().next() {
        None => bail!("the file is empty; a model needs at least one feature"),
        Some('<') => featureide::parse(text),
        Some(_) => dimacs::parse(text),
    }
}
