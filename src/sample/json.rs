//! Our JSON: the features, and for each configuration those that it selects.

use std::borrow::Cow;
use std::io::Write;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::complete::{ensure_distinct, selected};
use super::partial::{PartialRow, Place};
use super::{PartialSample, Sample};
use crate::model::name_key;
use crate::support::bits::Bits;
use crate::support::error::{Result, bail, error};
use crate::support::text::excerpt;

const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Deserialize)]
struct Body<'a> {
    features: Vec<String>,
    #[serde(borrow)]
    configurations: Vec<Vec<Name<'a>>>,
}

/// Borrowed from the text where it can be.
#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

pub(super) fn is_json(text: &str) -> bool {
    text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']))
}

pub(super) fn parse(text: &str) -> Result<PartialSample> {
    let located = |error: serde_json::Error| error!("not a sample: {error}").at_line(error.line());
    let Header { version } = serde_json::from_str(text).map_err(located)?;
    if version != VERSION {
        bail!(
            Unsupported,
            "the sample has format version {version}, but this Sampline reads version {VERSION}; update it"
        );
    }
    let Body { features, configurations } = serde_json::from_str(text).map_err(located)?;
    ensure_distinct(&features)?;
    let columns: FxHashMap<Cow<str>, usize> = features.iter().map(|name| name_key(name)).zip(0..).collect();
    let mut rows = PartialSample::new(features.as_slice().into());
    for (number, configuration) in (1..).zip(configurations) {
        let mut row = PartialRow::deselected(features.len());
        for Name(name) in configuration {
            let Some(&column) = columns.get(&*name_key(&name)) else {
                bail!("configuration {number} selects `{}`, which `features` does not list", excerpt(&name));
            };
            row.selected.add(column);
        }
        rows.push(&row, Place::Spread)?;
    }
    Ok(rows)
}

/// A line per configuration keeps differences between versions readable.
pub(super) fn write(sample: &Sample, out: &mut dyn Write) -> Result<()> {
    let names: Vec<String> = sample.features().iter().map(serde_json::to_string).try_collect()?;
    write!(out, "{{\n  \"version\": {VERSION},\n  \"features\": [{}],\n  \"configurations\": [", names.join(", "))?;
    for (index, row) in sample.rows().rows().enumerate() {
        write!(out, "{}\n    [{}]", if index > 0 { "," } else { "" }, selected(&names, row).join(", "))?;
    }
    Ok(writeln!(out, "\n  ]\n}}")?)
}

/// Whether a text is the start of what [`write`] writes.
pub(super) fn starts_like_ours(text: &str) -> bool {
    text.starts_with(&format!("{{\n  \"version\": {VERSION},\n  \"features\": ["))
}
