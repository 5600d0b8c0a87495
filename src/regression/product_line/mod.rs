//! A delta-oriented product line: a core, the deltas that derive products from it, and its tests.

mod architecture;
mod charts;
mod delta;
mod folder;
mod machines;
mod products;
mod references;
mod tokens;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

pub use architecture::{Architecture, Architectures};
pub(super) use machines::{Behavior, PartId, Transition};
pub use products::{FeatureNames, Product};

use super::{Message, Scenario};
use crate::coverage::{read_partial_products, read_sample};
use crate::model::Model;
use crate::sample::{PartialSample, Sample};
use crate::support::error::{Locate, Result};
use crate::support::text::some_of;

/// The participant that stands for everything outside a product. In a test, it can also stand in for a component.
pub const ENVIRONMENT: &str = "ENV";

/// The most tests that a product line may have. Ordering by dissimilarity compares each pair.
pub(crate) const MAX_TESTS: usize = 200_000;

/// The architectures, state machines, tests and products of a product line.
#[derive(Debug)]
pub struct ProductLine {
    files: Vec<PathBuf>,
    architectures: Architectures,
    /// Architectures without deltas, each named after the product that it describes.
    described: Vec<Architectures>,
    machines: machines::Machines,
    products: Vec<Product>,
    tests: Vec<Scenario>,
    warnings: Vec<String>,
}

impl ProductLine {
    /// Reads the files below a folder, which their extensions tell apart.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self> {
        Self::read_without(folder, &[])
    }

    /// Like [`read`](Self::read), without the files and folders whose path inside `folder` matches a glob.
    pub fn read_without(folder: impl AsRef<Path>, excluded: &[String]) -> Result<Self> {
        folder::Folder::search(folder.as_ref(), excluded).and_then(|files| files.read()).in_file(folder)
    }

    /// The files that it was read from.
    pub(crate) fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The same product line with the configurations of a sample as its products.
    pub fn with_sample(self, sample: &Sample, names: &FeatureNames) -> Result<Self> {
        let products = products::of_sample(sample, &self.features(), names)?;
        Ok(Self { products, described: Vec::new(), ..self })
    }

    /// Like [`with_sample`](Self::with_sample), for the sample at a path. The products keep the names
    /// that its first column or its files give them. Formats that do not list their features need the `model`.
    pub fn with_sample_at(self, path: &Path, model: Option<&Model>, names: &FeatureNames) -> Result<Self> {
        let mut line = self.with_sample(&read_sample(path, None, model)?, names).in_file(path)?;
        let rows = match model {
            Some(model) => read_partial_products(path, None, model),
            None => PartialSample::read_as(path, None, None),
        };
        products::rename(&mut line.products, &rows?).in_file(path)?;
        Ok(line)
    }

    /// The products, in the order in which they are tested.
    pub fn products(&self) -> &[Product] {
        &self.products
    }

    /// The tests of all products, in the bytewise order of their names.
    pub fn tests(&self) -> &[Scenario] {
        &self.tests
    }

    /// The structure of a product.
    pub fn architecture(&self, product: &Product) -> Architecture<'_> {
        self.architectures.derive(&product.features)
    }

    pub(super) fn behaviors(&self, product: &Product) -> BTreeMap<&str, Behavior<'_>> {
        self.machines.derive(&product.features)
    }

    /// The features that some delta depends on.
    pub fn features(&self) -> BTreeSet<&str> {
        let mut features = BTreeSet::new();
        self.architectures.deltas.iter().for_each(|delta| delta.when.collect_features(&mut features));
        self.machines.deltas.iter().for_each(|delta| delta.when.collect_features(&mut features));
        features
    }

    /// What looks wrong in the files, though they can be used as they are.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = [self.warnings.clone(), self.architectures.warnings()].concat();
        let mut warn = |problem: &str, names: Vec<&str>| {
            warnings.extend((!names.is_empty()).then(|| format!("{problem}: {}", some_of(&names))));
        };
        let copies = self.tests.iter().duplicates_by(|test| &test.messages);
        warn("these tests repeat another", copies.map(|test| test.name.as_str()).collect());
        let is_selected = |feature: &str| self.products.iter().any(|product| product.features.contains(feature));
        let unselected = self.features().into_iter().filter(|feature| !is_selected(feature));
        warn("deltas depend on features that no product selects", unselected.collect());

        let (mut differing, mut dangling, mut modeled) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
        for product in &self.products {
            let derived = self.architecture(product);
            let mut described = self.described.iter().filter(|file| file.name == product.name);
            differing.extend(described.any(|file| file.derive(&product.features) != derived).then_some(&*product.name));
            let ends = derived.connectors.iter().flat_map(|Message { sender, receiver, .. }| [&**sender, &**receiver]);
            dangling.extend(ends.filter(|&end| end != ENVIRONMENT && !derived.components.contains(end)));
            let has_machines = |it: &&&Message| self.machines.model(&it.sender) || self.machines.model(&it.receiver);
            modeled.extend(derived.connectors.iter().filter(has_machines).map(|connector| &*connector.signal));
        }
        warn("the deltas derive another architecture than the product's own file describes", differing);
        warn("connectors end at components that their product lacks", dangling.into_iter().collect());

        warn("these state machines have transitions but no component", self.machines.unassigned());
        warn(
            "these signals have no event, and so no weight",
            modeled.difference(&self.machines.events()).copied().collect(),
        );
        warnings
    }
}
