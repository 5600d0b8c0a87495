//! Feature models: features by name, the clauses that constrain them, and their histories.

mod builder;
mod cnf;
mod formats;
mod formula;
pub mod history;
mod literal;

use std::path::Path;
use std::sync::Arc;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

pub use builder::{ModelBuilder, Role};
pub use cnf::Cnf;
pub(crate) use cnf::normalize;
pub use formula::Formula;
pub use literal::Lit;
pub(crate) use literal::{literals_in, literals_to_row, negated, row_to_literals};

use crate::error::{Error, Locate, Result, did_you_mean};
use crate::{files, seed};

/// Which features count for coverage and similarity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum FeatureScope {
    /// Features with an implementation
    #[default]
    Concrete,
    /// Abstract features too
    All,
}

/// A feature model as clauses.
///
/// The features that count are the first variables, so a configuration is a prefix of a solution.
/// Abstract features that do not count, and helper variables, follow them.
#[derive(Clone, Debug)]
pub struct Model {
    source: String,
    features: Arc<[String]>,
    /// The names of the variables after the features; empty for a nameless helper.
    other_names: Vec<String>,
    /// For each variable, its place in the order in which the source declares them.
    declared_at: Vec<usize>,
    cnf: Cnf,
    /// For each clause, the line of the constraint that it came from.
    origins: Vec<usize>,
    shuffled: bool,
}

impl Model {
    /// Reads a model file. Its content tells the format.
    pub fn read(path: impl AsRef<Path>, scope: FeatureScope) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(&files::read_text(path)?, &path.display().to_string(), scope)
    }

    /// Parses the text of a model. `source` names it in messages.
    ///
    /// ```
    /// use sampline::model::{FeatureScope, Model};
    ///
    /// let text = "c 1 Radio\nc 2 Navigation\np cnf 2 1\n-2 1 0\n";
    /// let model = Model::parse(text, "car.dimacs", FeatureScope::Concrete)?;
    /// assert_eq!(model.features()[..], ["Radio", "Navigation"]);
    /// # Ok::<(), sampline::Error>(())
    /// ```
    pub fn parse(text: &str, source: &str, scope: FeatureScope) -> Result<Self> {
        formats::parse(text).and_then(|builder| builder.finish(source, scope)).in_file(source)
    }

    /// Where the model came from, as messages name it.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The names of the features that count. Feature `i` is variable `i`.
    pub fn features(&self) -> &Arc<[String]> {
        &self.features
    }

    /// The name of a variable, if it has one.
    pub fn name(&self, variable: usize) -> Option<&str> {
        let name = match variable.checked_sub(self.features.len()) {
            None => &self.features[variable],
            Some(other) => &self.other_names[other],
        };
        (!name.is_empty()).then_some(name)
    }

    /// The variable with a name, whether or not it counts.
    pub fn variable(&self, name: &str) -> Result<usize> {
        let mut names = self.features.iter().chain(&self.other_names);
        names.position(|known| !known.is_empty() && known == name).ok_or_else(|| {
            let hint = did_you_mean(name, self.features.iter().map(String::as_str));
            Error::new(format_args!("{} has no feature `{name}`{hint}", self.source))
        })
    }

    /// The place of a variable among the source's declarations; in DIMACS, its number less one.
    pub fn declared_at(&self, variable: usize) -> usize {
        self.declared_at[variable]
    }

    /// The clauses.
    pub fn cnf(&self) -> &Cnf {
        &self.cnf
    }

    /// The line of the constraint that a clause came from.
    pub fn origin(&self, clause: usize) -> usize {
        self.origins[clause]
    }

    /// A literal as users write it: `Radio` or `!Radio`.
    pub fn describe(&self, literal: Lit) -> String {
        let sign = if literal.is_selected() { "" } else { "!" };
        match self.name(literal.variable()) {
            Some(name) => format!("{sign}{name}"),
            None => format!("{sign}#{}", self.declared_at(literal.variable()) + 1),
        }
    }

    /// Whether this model came from [`shuffled`](Self::shuffled).
    pub fn is_shuffled(&self) -> bool {
        self.shuffled
    }

    /// The same model with its variables and clauses in a random order.
    #[must_use]
    pub fn shuffled(&self, seed: u64) -> Self {
        let mut random = seed::random(seed);
        let mut variables: Vec<usize> = (0..self.cnf.variables()).collect();
        let (features, others) = variables.split_at_mut(self.features.len());
        features.shuffle(&mut random);
        others.shuffle(&mut random);
        let mut clauses: Vec<usize> = (0..self.origins.len()).collect();
        clauses.shuffle(&mut random);

        let name = |&variable: &usize| self.name(variable).unwrap_or_default().to_owned();
        let mut cnf = Cnf::new(self.cnf.variables());
        clauses.iter().for_each(|&clause| cnf.push(self.cnf[clause].iter().copied()));
        cnf.renumber(&inverse(&variables));
        Self {
            source: self.source.clone(),
            features: variables[..self.features.len()].iter().map(name).collect(),
            other_names: variables[self.features.len()..].iter().map(name).collect(),
            declared_at: (0..variables.len()).collect(),
            cnf,
            origins: clauses.iter().map(|&clause| self.origins[clause]).collect(),
            shuffled: true,
        }
    }
}

/// The permutation that undoes `order`.
pub(crate) fn inverse(order: &[usize]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &item)| places[item] = place);
    places
}
