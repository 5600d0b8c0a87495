//! Assembling a model: what every format's reader calls.

use rustc_hash::FxHashMap;

use super::constraint::{Provenance, Record, Wording, quote};
use super::limits::{MAX_CLAUSES, MAX_FEATURES, MAX_VARIABLES, ensure_at_most};
use super::{Cnf, FeatureScope, Lit, Model, inverse, name_key, normalize};
use crate::support::error::{Locate, Result, bail, error};
use crate::support::text::{did_you_mean, excerpt};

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

/// The type that KClause gives a Kconfig symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolType {
    /// A Boolean with a prompt.
    Bool,
    /// An option of a choice.
    ChoiceBool,
    /// A Boolean without a prompt, which users cannot set.
    HiddenBool,
    /// A string or a number.
    NonBool,
}

/// What a model knows of a variable beside its name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Traits {
    pub role: Role,
    pub symbol_type: Option<SymbolType>,
}

/// Collects variables and constraints, and turns them into a [`Model`].
#[derive(Debug, Default)]
pub struct ModelBuilder {
    names: Vec<String>,
    traits: Vec<Traits>,
    /// By [`name_key`].
    features: FxHashMap<String, Lit>,
    cnf: Cnf,
    provenance: Provenance,
    source: u32,
    line: usize,
    scratch: Vec<Lit>,
}

impl ModelBuilder {
    /// A builder that adds to a model, whose variables keep their numbers.
    pub(super) fn continuing(model: &Model) -> Self {
        let names: Vec<String> = model.features.iter().chain(&model.other_names).cloned().collect();
        let features = (0..names.len()).filter(|&variable| model.role(variable) != Role::Auxiliary);
        Self {
            features: features.map(|v| (name_key(&names[v]).into_owned(), Lit::new(v, true))).collect(),
            names,
            traits: model.traits.clone(),
            cnf: model.cnf.clone(),
            provenance: model.provenance.clone(),
            ..Self::default()
        }
    }

    /// Sets the line that the following declarations and constraints come from.
    pub fn at_line(&mut self, line: usize) -> &mut Self {
        self.line = line;
        self
    }

    /// Runs `read`, whose constraints and errors come from `source` rather than the model's own file.
    pub(crate) fn reading<T>(&mut self, source: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.provenance.sources.push(source.to_owned());
        let before = (self.source, self.line);
        self.source = self.provenance.sources.len() as u32;
        let result = read(self).in_file(source);
        (self.source, self.line) = before;
        result
    }

    /// Declares a variable, and returns the literal that selects it.
    pub fn declare(&mut self, name: &str, role: Role) -> Result<Lit> {
        let literal = Lit::new(self.names.len(), true);
        if role != Role::Auxiliary {
            let key = name_key(name);
            if key.is_empty() {
                bail!(at self.line, "a feature has no name; give it one");
            }
            if self.features.insert(key.into_owned(), literal).is_some() {
                bail!(at self.line, "two features are named `{}`; rename one of them", excerpt(name));
            }
            ensure_at_most(self.features.len(), MAX_FEATURES, "features").at_line(self.line)?;
        }
        Ok(self.add_variable(name.to_owned(), role))
    }

    /// Records the Kconfig type of a variable.
    pub(crate) fn set_symbol_type(&mut self, variable: Lit, symbol_type: Option<SymbolType>) {
        self.traits[variable.variable()].symbol_type = symbol_type;
    }

    /// Declares a nameless helper variable.
    pub fn helper(&mut self) -> Lit {
        self.add_variable(String::new(), Role::Auxiliary)
    }

    fn add_variable(&mut self, name: String, role: Role) -> Lit {
        self.names.push(name);
        self.traits.push(Traits { role, symbol_type: None });
        Lit::new(self.cnf.add_variable(), true)
    }

    /// The literal that selects a feature, if it is declared.
    pub fn find(&self, name: &str) -> Option<Lit> {
        self.features.get(&*name_key(name)).copied()
    }

    /// The literal that selects a declared feature.
    pub fn feature(&self, name: &str) -> Result<Lit> {
        self.find(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.names.iter().map(String::as_str));
            error!(UnknownName, "the model declares no feature `{}`{hint}", excerpt(name)).at_line(self.line)
        })
    }

    /// Requires at least one of `literals`.
    pub fn clause(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.lone_clause(literals, false);
    }

    /// Makes a feature the root of the tree, which is always selected.
    pub fn root(&mut self, root: Lit) {
        self.lone_clause([root], true);
    }

    /// Puts a feature below its parent in the tree.
    pub fn child(&mut self, parent: Lit, child: Lit, mandatory: bool) {
        self.lone_clause([!child, parent], true);
        if mandatory {
            self.lone_clause([!parent, child], true);
        }
    }

    fn lone_clause(&mut self, literals: impl IntoIterator<Item = Lit>, in_tree: bool) {
        let number = self.provenance.of_clause.len() as u32;
        let wording = if self.emit_for(self.provenance.records.len(), literals) {
            Wording::Clause(number)
        } else {
            Wording::NoClause
        };
        self.record(wording, in_tree);
    }

    /// Starts a constraint, to which [`emit`](Self::emit) adds clauses.
    pub(super) fn begin(&mut self, text: String, in_tree: bool) {
        self.record(Wording::Text(self.provenance.wordings.len() as u32), in_tree);
        self.provenance.wordings.push(text);
    }

    fn record(&mut self, wording: Wording, in_tree: bool) {
        self.provenance.records.push(Record { source: self.source, line: self.line as u32, wording, in_tree });
    }

    /// Adds a clause to the constraint that was begun last.
    pub(super) fn emit(&mut self, literals: impl IntoIterator<Item = Lit>) {
        self.emit_for(self.provenance.records.len() - 1, literals);
    }

    /// Returns `false` for a clause that always holds, and leaves it out.
    fn emit_for(&mut self, constraint: usize, literals: impl IntoIterator<Item = Lit>) -> bool {
        self.scratch.clear();
        self.scratch.extend(literals);
        let constrains = normalize(&mut self.scratch);
        if constrains {
            self.cnf.push(self.scratch.iter().copied());
            self.provenance.of_clause.push(constraint as u32);
        }
        constrains
    }

    /// A literal as it stands in a formula.
    pub(super) fn wording(&self, literal: Lit) -> String {
        let name = quote(&self.names[literal.variable()]);
        if literal.is_selected() { name } else { format!("!{name}") }
    }

    /// Fails if the model, with `more_variables`, is past the limits.
    pub(super) fn ensure_room(&self, more_variables: usize) -> Result<()> {
        ensure_at_most(self.names.len().saturating_add(more_variables), MAX_VARIABLES, "variables")?;
        ensure_at_most(self.provenance.of_clause.len(), MAX_CLAUSES, "clauses")
    }

    /// The finished model. `source` names it in messages.
    pub fn finish(mut self, source: &str, scope: FeatureScope) -> Result<Model> {
        self.ensure_room(0)?;
        let counts = |role| role == Role::Concrete || role == Role::Abstract && scope == FeatureScope::All;
        let (mut order, others): (Vec<usize>, Vec<usize>) =
            (0..self.names.len()).partition(|&variable| counts(self.traits[variable].role));
        let counted = order.len();
        if self.features.is_empty() {
            bail!("the model has no features; check the export that wrote it");
        } else if counted == 0 {
            bail!(BadRequest try CountAbstractFeatures, "the model has only abstract features; count them too");
        }
        order.extend(others);
        if !order.is_sorted() {
            self.cnf.renumber(&inverse(&order));
        }
        let mut names = order.iter().map(|&variable| std::mem::take(&mut self.names[variable]));
        Ok(Model {
            source: source.to_owned(),
            scope,
            features: names.by_ref().take(counted).collect(),
            other_names: names.collect(),
            traits: order.iter().map(|&variable| self.traits[variable]).collect(),
            by_name: Default::default(),
            by_lowercase_name: Default::default(),
            declared_at: order,
            cnf: self.cnf,
            provenance: self.provenance,
            shuffled: false,
        })
    }
}
