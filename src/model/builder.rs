//! Assembling a model: what every format's reader calls.

use rustc_hash::FxHashMap;

use super::{Cnf, FeatureScope, Lit, Model, inverse, normalize};
use crate::error::{Error, Result, bail, did_you_mean};

/// What a named variable stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A feature with an implementation.
    Concrete,
    /// A feature that only structures the model.
    Abstract,
    /// A helper of the encoding, which never counts.
    Auxiliary,
}

/// Collects variables and constraints, and turns them into a [`Model`].
#[derive(Debug, Default)]
pub struct ModelBuilder {
    variables: Vec<(String, Role)>,
    features: FxHashMap<String, Lit>,
    cnf: Cnf,
    origins: Vec<usize>,
    line: usize,
    scratch: Vec<Lit>,
}

impl ModelBuilder {
    /// Sets the line that the following declarations and constraints come from.
    pub fn at_line(&mut self, line: usize) -> &mut Self {
        self.line = line;
        self
    }

    /// Declares a variable, and returns the literal that selects it.
    pub fn declare(&mut self, name: &str, role: Role) -> Result<Lit> {
        let literal = Lit::new(self.variables.len(), true);
        if role != Role::Auxiliary {
            if name.is_empty() {
                bail!(at self.line, "a feature has no name; give it one");
            }
            if self.features.insert(name.to_owned(), literal).is_some() {
                bail!(at self.line, "two features are named `{name}`; rename one of them");
            }
        }
        self.variables.push((name.to_owned(), role));
        self.cnf.add_variable();
        Ok(literal)
    }

    /// Declares a nameless helper variable.
    pub fn helper(&mut self) -> Lit {
        self.variables.push((String::new(), Role::Auxiliary));
        Lit::new(self.cnf.add_variable(), true)
    }

    /// The literal that selects a declared feature.
    pub fn feature(&self, name: &str) -> Result<Lit> {
        self.features.get(name).copied().ok_or_else(|| {
            let hint = did_you_mean(name, self.variables.iter().map(|(name, _)| name.as_str()));
            Error::new(format_args!("the model declares no feature `{name}`{hint}")).at_line(self.line)
        })
    }

    /// Requires at least one of `literals`.
    pub fn clause(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.scratch.clear();
        self.scratch.extend(literals);
        if normalize(&mut self.scratch) {
            self.cnf.push(self.scratch.iter().copied());
            self.origins.push(self.line);
        }
    }

    /// The finished model. `source` names it in messages.
    pub fn finish(mut self, source: &str, scope: FeatureScope) -> Result<Model> {
        let counts = |role| role == Role::Concrete || role == Role::Abstract && scope == FeatureScope::All;
        let (mut order, others): (Vec<usize>, Vec<usize>) =
            (0..self.variables.len()).partition(|&variable| counts(self.variables[variable].1));
        let counted = order.len();
        if self.features.is_empty() {
            bail!("the model has no features; check the export that wrote it");
        } else if counted == 0 {
            bail!("the model has only abstract features; `--features all` counts them");
        }
        order.extend(others);
        self.cnf.renumber(&inverse(&order));
        let mut names = order.iter().map(|&variable| std::mem::take(&mut self.variables[variable].0));
        Ok(Model {
            source: source.to_owned(),
            features: names.by_ref().take(counted).collect(),
            other_names: names.collect(),
            declared_at: order,
            cnf: self.cnf,
            origins: self.origins,
            shuffled: false,
        })
    }
}
