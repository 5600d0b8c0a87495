//! What a user demands of every configuration, beyond the model.

use itertools::Itertools;

use crate::model::{Lit, Model};
use crate::support::error::{ErrorKind, Locate, Result};

/// A rule for every configuration, and where it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    /// What it demands.
    pub rule: Rule,
    /// What messages call its source, such as a file.
    pub origin: String,
}

/// What a [`Pin`] demands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rule {
    /// That a feature is selected.
    Require(String),
    /// That a feature is deselected.
    Forbid(String),
    /// That a formula in UVL's syntax holds.
    Constraint(String),
}

impl Pin {
    /// Every configuration selects a feature.
    pub fn require(feature: &str) -> Self {
        Self { rule: Rule::Require(feature.to_owned()), origin: "require".to_owned() }
    }

    /// No configuration selects a feature.
    pub fn forbid(feature: &str) -> Self {
        Self { rule: Rule::Forbid(feature.to_owned()), origin: "forbid".to_owned() }
    }

    /// Every configuration satisfies a formula.
    pub fn constraint(formula: &str) -> Self {
        Self { rule: Rule::Constraint(formula.to_owned()), origin: "constraints".to_owned() }
    }

    /// The pins of the three lists that flags and files have. `origin` rewords the name of each list.
    pub(crate) fn listed([require, forbid, constraints]: [&[String]; 3], origin: impl Fn(&str) -> String) -> Vec<Self> {
        let pins = itertools::chain!(
            require.iter().map(|name| Self::require(name)),
            forbid.iter().map(|name| Self::forbid(name)),
            constraints.iter().map(|formula| Self::constraint(formula)),
        );
        pins.map(|pin| Self { origin: origin(&pin.origin), ..pin }).collect()
    }

    /// The feature or formula.
    pub fn text(&self) -> &str {
        let (Rule::Require(text) | Rule::Forbid(text) | Rule::Constraint(text)) = &self.rule;
        text
    }

    /// Whether a model has all the features that it names.
    pub fn applies_to(&self, model: &Model) -> bool {
        match &self.rule {
            Rule::Require(name) | Rule::Forbid(name) => model.find(name).is_some(),
            Rule::Constraint(text) => {
                !model.constrained(text, &self.origin).is_err_and(|it| it.kind() == ErrorKind::UnknownName)
            }
        }
    }
}

/// A model under pins.
pub(super) fn pinned(mut model: Model, pins: &[Pin]) -> Result<Model> {
    // Each step copies the model, so one list of pins is one step.
    let is_same_list =
        |a: &Pin, b: &Pin| a.origin == b.origin && std::mem::discriminant(&a.rule) == std::mem::discriminant(&b.rule);
    for list in pins.chunk_by(is_same_list) {
        let Pin { rule, origin } = &list[0];
        if let Rule::Constraint(_) = rule {
            model = model.constrained(&list.iter().map(Pin::text).join("\n"), origin)?;
            continue;
        }
        let variables: Vec<usize> = list.iter().map(|pin| model.variable(pin.text()).in_file(origin)).try_collect()?;
        model = model.extended(origin, |builder| {
            for (variable, line) in variables.into_iter().zip(1..) {
                builder.at_line(line).clause([Lit::new(variable, matches!(rule, Rule::Require(_)))]);
            }
            Ok(())
        })?;
    }
    Ok(model)
}
