//! The products to test: those of a `.configmanagement` file, or the rows of a sample.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;

use super::references::{attribute, children, feature};
use crate::regression::table;
use crate::sample::{PartialSample, Sample};
use crate::support::bits::{Bits, Row};
use crate::support::error::{Locate, Result, bail, error};
use crate::support::files::{Xml, read_text};
use crate::support::text::{excerpt, some_of};

/// A configuration with a name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Product {
    /// What results call it.
    pub name: String,
    /// The selected features, as the deltas name them.
    pub features: BTreeSet<String>,
}

/// What a sample calls the features that the deltas know by another name.
#[derive(Clone, Debug, Default)]
pub struct FeatureNames(pub BTreeMap<String, String>);

impl FeatureNames {
    /// Reads a table with the deltas' names under `feature`, and the sample's in the first other column.
    pub fn read(path: &Path) -> Result<Self> {
        let (header, rows) = table::parse(&read_text(path)?, "feature").in_file(path)?;
        let ours = header.column("feature").unwrap_or_default();
        let theirs = (0..header.cells.len()).find(|&column| column != ours && !header.cell(column).is_empty());
        let pairs = rows.iter().map(|row| (row.cell(ours), row.cell(theirs.unwrap_or(ours))));
        Ok(Self(
            pairs.filter(|(_, theirs)| !theirs.is_empty()).map(|(ours, theirs)| (ours.into(), theirs.into())).collect(),
        ))
    }
}

pub(super) fn parse(text: &str) -> Result<Vec<Product>> {
    let xml = Xml::parse(text)?;
    let mut names = BTreeSet::new();
    let mut products = Vec::new();
    for node in children(xml.root(), "configs") {
        let name = attribute(&xml, node, "name")?;
        if !names.insert(name) {
            bail!(at xml.line(node), "there are two products `{}`", excerpt(name));
        }
        let features = children(node, "features").map(|node| feature(&xml, node)).flatten_ok().try_collect()?;
        products.push(Product { name: name.to_owned(), features });
    }
    if products.is_empty() {
        bail!(at xml.line(xml.root()), "there is no `<configs>` element, and so no product");
    }
    Ok(products)
}

/// The rows of a sample, named `P1`, `P2` and so on. It must decide all `needed` features.
pub(super) fn of_sample(sample: &Sample, needed: &BTreeSet<&str>, names: &FeatureNames) -> Result<Vec<Product>> {
    let exact: BTreeMap<&str, usize> = sample.features().iter().map(String::as_str).zip(0..).collect();
    let alike = sample.features().iter().map(|name| plain(name)).zip(0..).into_group_map();
    let renamed: BTreeMap<String, &str> = names.0.iter().map(|(ours, theirs)| (plain(ours), theirs.as_str())).collect();
    let column = |feature: &str| {
        let name =
            names.0.get(feature).map(String::as_str).or(renamed.get(&plain(feature)).copied()).unwrap_or(feature);
        exact.get(name).or_else(|| alike.get(&plain(name))?.iter().exactly_one().ok()).copied()
    };
    let (found, missing): (Vec<_>, Vec<_>) =
        needed.iter().map(|&feature| column(feature).map(|column| (feature, column)).ok_or(feature)).partition_result();
    if !missing.is_empty() {
        bail!(
            Mismatch,
            "the deltas depend on {}, which the sample lacks; give a table of names if it calls them otherwise, \
             or sample all features if they are abstract",
            some_of(&missing)
        );
    } else if sample.size() == 0 {
        bail!("the sample has no configuration");
    }
    let product = |(row, number): (&Row, usize)| Product {
        name: format!("P{number}"),
        features: found
            .iter()
            .filter(|&&(_, column)| row.has(column))
            .map(|&(feature, _)| feature.to_owned())
            .collect(),
    };
    Ok(sample.rows().rows().zip(1..).map(product).collect())
}

/// Gives products the names of the rows that they came from, where these have any.
pub(super) fn rename(products: &mut [Product], rows: &PartialSample) -> Result<()> {
    let mut taken = BTreeSet::new();
    for (row, (product, name)) in products.iter_mut().zip(rows.row_names().unwrap_or_default()).enumerate() {
        if !name.is_empty() {
            product.name = name;
        }
        if !taken.insert(&product.name) {
            return Err(rows.locate(row, error!("there are two products `{}`; rename one", excerpt(&product.name))));
        }
    }
    Ok(())
}

/// Many formats forbid spaces in names, so `Soft Light`, `Soft_Light` and `softlight` are alike.
fn plain(name: &str) -> String {
    name.to_lowercase().replace([' ', '_', '-'], "")
}
