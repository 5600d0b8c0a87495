//! The relational model of a variability model (Cohen, Dwyer and Shi, 2006): factors and their values.

use itertools::Itertools;

use crate::model::{Lit, LiteralSet, Model, name_key};
use crate::support::bits::{Bits, Row, SetBuf};
use crate::support::error::{Result, bail};

/// The value of a factor that holds no variant.
pub const NONE: &str = "None";

/// A column of the relational model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Factor<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its variants, and [`NONE`] if it can be empty.
    pub values: Vec<&'a str>,
}

/// The factors of a model. Only an Orthogonal Variability Model has any.
///
/// A choice of up to n variants has n interchangeable factors. A product fills them in the order in
/// which the model lists the variants, so that it is exactly one row.
#[derive(Clone, Debug, Default)]
pub struct Relation {
    pub(super) dependencies: Vec<Dependency>,
}

/// An optional variant or an alternative choice, in the variables of a model.
#[derive(Clone, Debug)]
pub(super) struct Dependency {
    pub point: String,
    pub factors: Vec<String>,
    pub variants: Vec<(String, usize)>,
    /// So many of the first factors are never empty.
    pub filled: usize,
    /// The features that say that a factor is empty.
    pub blanks: Vec<usize>,
}

impl Dependency {
    fn features(&self) -> impl Iterator<Item = usize> {
        self.variants.iter().map(|&(_, feature)| feature).chain(self.blanks.iter().copied())
    }

    /// Whether its features are the values of one factor, so that a product has exactly one of them.
    fn is_exclusive(&self) -> bool {
        self.factors.len() == 1 && (self.filled == 1 || !self.blanks.is_empty())
    }
}

impl Relation {
    /// The factors that a model declares.
    pub fn of(model: &Model) -> Self {
        let feature = |name: &String| model.find(name).filter(|&variable| variable < model.features().len());
        let dependencies = model.dependencies().into_iter().filter_map(|declared| {
            Some(Dependency {
                variants: declared
                    .variants
                    .iter()
                    .map(|name| Some((name.clone(), feature(name)?)))
                    .collect::<Option<_>>()?,
                blanks: declared.blanks.iter().flatten().map(feature).collect::<Option<_>>()?,
                point: declared.point,
                factors: declared.factors,
                filled: declared.filled,
            })
        });
        Self { dependencies: dependencies.collect() }
    }

    /// Whether the model has no factors, so that its coverage is over features.
    pub fn is_empty(&self) -> bool {
        self.dependencies.is_empty()
    }

    /// The factors, in the order of the model's file.
    pub fn factors(&self) -> Vec<Factor<'_>> {
        let mut factors = Vec::new();
        for dependency in &self.dependencies {
            for (at, name) in dependency.factors.iter().enumerate() {
                let variants = dependency.variants.iter().map(|(name, _)| name.as_str());
                factors
                    .push(Factor { name, values: variants.chain((at >= dependency.filled).then_some(NONE)).collect() });
            }
        }
        factors
    }

    /// The value of each factor in a row with a bit per feature. Fails if the factors cannot hold it.
    pub fn row(&self, configuration: impl AsRef<Row>) -> Result<Vec<&str>> {
        let mut values = Vec::new();
        for Dependency { factors, variants, .. } in &self.dependencies {
            let bound = variants.iter().filter(|&&(_, feature)| configuration.as_ref().has(feature));
            let bound = bound.map(|(name, _)| name.as_str()).collect_vec();
            if bound.len() > factors.len() {
                bail!(
                    InvalidConfiguration,
                    "{} are more variants than `{}` can hold",
                    bound.join(" and "),
                    factors.join("` and `")
                );
            }
            values.extend(bound.into_iter().pad_using(factors.len(), |_| NONE));
        }
        Ok(values)
    }

    /// Whether a group may list a name: that of a counted feature, a variation point or a factor.
    pub(crate) fn can_group(&self, name: &str, model: &Model) -> bool {
        model.find(name).is_some_and(|variable| variable < model.features().len())
            || self.features_named(name).is_some()
    }

    /// The features behind the name of a variation point or a factor, if it is one.
    pub(super) fn features_named(&self, name: &str) -> Option<Vec<usize>> {
        let name = name_key(name);
        let is_named = |it: &&Dependency| it.factors.iter().chain([&it.point]).any(|known| name_key(known) == name);
        let features = self.dependencies.iter().filter(is_named).flat_map(Dependency::features).collect_vec();
        (!features.is_empty()).then_some(features)
    }

    /// The features, with the other values of each factor that one of them is a value of.
    pub(super) fn whole_factors(&self, mut features: Vec<usize>) -> Vec<usize> {
        features.sort_unstable();
        let is_touched = |it: &&Dependency| it.features().any(|feature| features.binary_search(&feature).is_ok());
        let others = self.exclusive().filter(is_touched).flat_map(Dependency::features).collect_vec();
        [features, others].concat()
    }

    /// The literals of which interactions consist. "Not Keypad" is none, since another value says it.
    pub(super) fn values(&self, features: usize) -> SetBuf<LiteralSet> {
        let mut values = LiteralSet::full(2 * features);
        self.exclusive().flat_map(Dependency::features).for_each(|it| values.discard(Lit::new(it, false)));
        values
    }

    /// How many values a product has among some whole factors, given as features in ascending order.
    pub(super) fn arity(&self, features: &[usize]) -> usize {
        let among = |it: &Dependency| it.features().filter(|feature| features.binary_search(feature).is_ok()).count();
        features.len() - self.exclusive().map(|it| among(it).saturating_sub(1)).sum::<usize>()
    }

    fn exclusive(&self) -> impl Iterator<Item = &Dependency> {
        self.dependencies.iter().filter(|dependency| dependency.is_exclusive())
    }
}
