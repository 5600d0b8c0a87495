//! What a sample has to cover.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Relation;
use crate::model::{Lit, LiteralSet, Model};
use crate::support::bits::{Bits, SetBuf};
use crate::support::error::{Result, bail};

/// The highest supported t.
pub const MAX_STRENGTH: usize = 6;

/// Going through more sets of t − 1 literals than this would take days.
const MAX_PREFIXES: f64 = 1e11;

/// All interactions of `strength` features, and those of each group at its own strength.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Criterion {
    /// The t of t-wise coverage.
    pub strength: usize,
    /// Features to cover at a higher strength.
    #[serde(default)]
    pub groups: Vec<Group>,
}

/// Features whose interactions with each other are covered at a strength of their own.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// What reports call the group.
    pub name: String,
    /// The names of its features. In a variability model, also of variation points and factors.
    pub features: Vec<String>,
    /// Its t.
    #[serde(rename = "t")]
    pub strength: usize,
}

/// The interactions of `strength` variables among `variables`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Demand {
    /// In ascending order.
    pub variables: Vec<usize>,
    pub strength: usize,
}

impl Demand {
    /// With fewer variables than `strength`, the demand is for all their combinations.
    pub fn new(variables: impl IntoIterator<Item = usize>, strength: usize) -> Self {
        let variables: Vec<usize> = variables.into_iter().sorted_unstable().dedup().collect();
        Self { strength: strength.min(variables.len()), variables }
    }

    /// Both literals of each variable, as a set with room for `width`.
    pub fn literals(&self, width: usize) -> SetBuf<LiteralSet> {
        LiteralSet::of(width, self.variables.iter().copied().flat_map(Lit::both))
    }

    /// The number of sets of `size` literals over distinct variables.
    pub fn tuples_of(&self, size: usize) -> f64 {
        (0..size).map(|taken| 2.0 * (self.variables.len() - taken) as f64 / (taken + 1) as f64).product()
    }

    /// Fails if going through the interactions would take days.
    pub(super) fn ensure_countable(&self) -> Result<()> {
        if self.tuples_of(self.strength - 1) > MAX_PREFIXES {
            bail!(
                TooLarge,
                "{} features have about {:.0e} interactions at t = {}, which would take days to go through; lower t",
                self.variables.len(),
                self.tuples_of(self.strength),
                self.strength
            );
        }
        Ok(())
    }
}

impl Criterion {
    /// Plain t-wise coverage.
    pub fn t_wise(strength: usize) -> Self {
        Self { strength, groups: Vec::new() }
    }

    /// A criterion for a whole history, with only those members of its groups that one version has.
    pub(crate) fn within(&self, model: &Model) -> Self {
        let mut criterion = self.clone();
        if !self.groups.is_empty() {
            let relation = Relation::of(model);
            criterion.groups.retain_mut(|group| {
                group.features.retain(|name| relation.can_group(name, model));
                !group.features.is_empty()
            });
        }
        criterion
    }

    /// The criterion in the variables of a model: first all features, then each group.
    pub(crate) fn demands(&self, model: &Model) -> Result<Vec<Demand>> {
        let demands = self.demands_of_any_size(model)?;
        demands.iter().try_for_each(Demand::ensure_countable)?;
        Ok(demands)
    }

    /// Like [`demands`](Self::demands), even if there are too many interactions to go through.
    pub(super) fn demands_of_any_size(&self, model: &Model) -> Result<Vec<Demand>> {
        let mut demands = vec![checked((0..model.features().len()).collect(), self.strength)?];
        let relation = if self.groups.is_empty() { Relation::default() } else { Relation::of(model) };
        for group in &self.groups {
            demands.push(checked(group.variables(model, &relation)?, group.strength)?);
        }
        Ok(demands)
    }
}

impl Group {
    fn variables(&self, model: &Model, relation: &Relation) -> Result<Vec<usize>> {
        let mut variables = Vec::new();
        for name in &self.features {
            match relation.features_named(name) {
                Some(features) => variables.extend(features),
                None => match model.variable(name)? {
                    variable if variable < model.features().len() => variables.push(variable),
                    _ => bail!(
                        BadRequest try CountAbstractFeatures, "`{name}` of group `{}` does not count; count abstract features too",
                        self.name
                    ),
                },
            }
        }
        if variables.is_empty() {
            bail!(BadRequest, "group `{}` has no features", self.name);
        }
        Ok(relation.whole_factors(variables))
    }
}

fn checked(variables: Vec<usize>, strength: usize) -> Result<Demand> {
    ensure_supported(strength).map(|()| Demand::new(variables, strength))
}

pub(crate) fn ensure_supported(strength: usize) -> Result<()> {
    if !(1..=MAX_STRENGTH).contains(&strength) {
        bail!(Unsupported, "t = {strength} is not supported; choose t from 1 to {MAX_STRENGTH}");
    }
    Ok(())
}
