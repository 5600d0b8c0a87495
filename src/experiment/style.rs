//! How an experiment wants its tables and figures: the table `[report]`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::error::{Result, bail};

/// A column of ACM's two-column template, in points. That of IEEE's is wider.
const DEFAULT_WIDTH: f64 = 241.0;

/// From half a column to a page that lies on its side.
const WIDTHS: std::ops::RangeInclusive<f64> = 120.0..=800.0;

const MAX_DECIMALS: usize = 12;

/// How tables and figures look.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Style {
    /// The width of a column of the paper, in points [default: 241]
    width: Option<f64>,
    /// For each table, the columns to print, in their order
    pub columns: BTreeMap<String, Vec<String>>,
    /// What to print for the name of a column, sampler, history or model
    pub labels: BTreeMap<String, String>,
    /// For each column, its digits after the point
    pub decimals: BTreeMap<String, usize>,
    /// The numbers of commands of which more is better [default: less is]
    pub higher_is_better: Vec<String>,
}

impl Style {
    pub fn width(&self) -> f64 {
        self.width.unwrap_or(DEFAULT_WIDTH)
    }

    /// The label of a name, or else the name.
    pub fn label<'a>(&'a self, name: &'a str) -> &'a str {
        self.labels.get(name).map_or(name, String::as_str)
    }

    pub(super) fn checked(self) -> Result<Self> {
        if !WIDTHS.contains(&self.width()) {
            bail!(BadRequest, "`width` is in points, from {} to {}", WIDTHS.start(), WIDTHS.end());
        } else if let Some((column, _)) = self.decimals.iter().find(|&(_, &decimals)| decimals > MAX_DECIMALS) {
            bail!(BadRequest, "`{column}` can have at most {MAX_DECIMALS} decimals");
        } else if let Some((table, _)) = self.columns.iter().find(|(_, columns)| columns.is_empty()) {
            bail!(BadRequest, "`{table}` needs one or more columns");
        }
        Ok(self)
    }
}
