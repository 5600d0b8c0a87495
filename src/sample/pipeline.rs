//! What a pipeline runs as it is: cargo lines and a GitHub Actions matrix.

use std::io::Write;

use itertools::Itertools;
use serde_json::json;

use super::Sample;
use super::complete::selected;
use crate::support::error::{Result, bail};
use crate::support::text::{counted, excerpt};

/// The most jobs that GitHub Actions makes of one matrix.
const MAX_MATRIX_JOBS: usize = 256;

/// The most that the outputs of a job may hold. GitHub counts them in UTF-16.
const MAX_OUTPUT_BYTES: usize = 1_000_000;

const CARGO_BUILD: &str = "cargo build --no-default-features";

/// Whether a text has only lines that [`write_cargo`] writes.
pub(super) fn is_cargo_list(text: &str) -> bool {
    let is_selection =
        |rest: &str| rest.strip_prefix(" --features ").is_some_and(|names| names.split(',').all(is_cargo_feature));
    text.lines().all(|line| line.strip_prefix(CARGO_BUILD).is_some_and(|rest| rest.is_empty() || is_selection(rest)))
}

pub(super) fn starts_like_github_matrix(text: &str) -> bool {
    text.starts_with(r#"{"include":[{"features":"#)
}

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
        writeln!(out, "{CARGO_BUILD}{flag}{features}")?;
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
    let matrix = json!({ "include": jobs }).to_string();
    let bytes = 2 * matrix.encode_utf16().count();
    if bytes > MAX_OUTPUT_BYTES {
        bail!(
            TooLarge try LimitRows,
            "the matrix takes {} in UTF-16, but the outputs of a job of GitHub Actions have at most 1 MB; \
             write JSON and let each job read its row, or limit the sample",
            counted(bytes, "byte")
        );
    }
    Ok(writeln!(out, "{matrix}")?)
}
