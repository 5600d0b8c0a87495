//! What a pipeline runs as it is: cargo lines and a GitHub Actions matrix.

use std::io::Write;

use itertools::Itertools;
use serde_json::json;

use super::Sample;
use super::table::writer::selected;
use crate::support::error::{Result, bail};
use crate::support::text::excerpt;

/// The most jobs that GitHub Actions makes of one matrix.
const MAX_MATRIX_JOBS: usize = 256;

/// Whether Cargo reads a name as one feature. No shell gives such a name a meaning.
fn is_cargo_feature(name: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && !c.is_whitespace();
    name.starts_with(is_letter) && name.chars().all(|c| is_letter(c) || "-+.".contains(c))
}

pub(super) fn write_cargo(sample: &Sample, out: &mut dyn Write) -> Result<()> {
    if let Some(name) = sample.features().iter().find(|name| !is_cargo_feature(name)) {
        bail!(Unsupported, "`{}` cannot be the name of a Cargo feature; choose another format", excerpt(name));
    }
    for row in sample.rows().rows() {
        let features = selected(sample.features(), row).join(",");
        let flag = if features.is_empty() { "" } else { " --features " };
        writeln!(out, "cargo build --no-default-features{flag}{features}")?;
    }
    Ok(())
}

/// The matrix is one line, as a step's output has to be.
pub(super) fn write_github_matrix(sample: &Sample, out: &mut dyn Write) -> Result<()> {
    if sample.size() > MAX_MATRIX_JOBS {
        bail!(
            TooLarge try LimitRows,
            "the sample has {} configurations, but a matrix of GitHub Actions has at most {MAX_MATRIX_JOBS} jobs; \
             write JSON and build several in each job, or limit the sample",
            sample.size()
        );
    }
    let job = |(number, row)| json!({ "row": number, "features": selected(sample.features(), row).collect_vec() });
    let jobs = (1_usize..).zip(sample.rows().rows()).map(job).collect_vec();
    Ok(writeln!(out, "{}", json!({ "include": jobs }))?)
}
