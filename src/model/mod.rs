//! Feature models: features by name, the clauses that constrain them, and their histories.

mod builder;
mod cnf;
mod constraint;
mod export;
mod formats;
mod formula;
mod group;
pub mod history;
pub(crate) mod limits;
mod literal;
mod names;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use builder::Traits;
pub use builder::{ModelBuilder, Role, SymbolType};
pub use cnf::Cnf;
pub(crate) use cnf::normalize;
pub use constraint::Constraint;
use constraint::Provenance;
use formats::Surroundings;
pub(crate) use formats::dimacs::{is_dimacs, without_symbol_type};
pub use formula::Formula;
pub use literal::Lit;
pub(crate) use literal::{LiteralSet, literals_to_row, row_to_literals};
pub(crate) use names::{ARTIFICIAL_ROOT, as_typed, is_scaffolding, name_key};

use crate::support::error::{Locate, Result, error};
use crate::support::files;
use crate::support::seed;
use crate::support::text::{did_you_mean, excerpt};

/// Which features count for coverage and similarity.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::VariantArray,
    strum::EnumMessage,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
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
    scope: FeatureScope,
    features: Arc<[String]>,
    /// The names of the variables after the features; empty for a nameless helper.
    other_names: Vec<String>,
    traits: Vec<Traits>,
    /// The variables by [`name_key`], built on first use.
    by_name: OnceLock<FxHashMap<String, usize>>,
    /// The same in lower case, with `None` where that fits several.
    by_lowercase_name: OnceLock<FxHashMap<String, Option<usize>>>,
    /// For each variable, its place in the order in which the source declares them.
    declared_at: Vec<usize>,
    cnf: Cnf,
    provenance: Provenance,
    shuffled: bool,
}

impl Model {
    /// Reads a model file. Its content tells the format.
    pub fn read(path: impl AsRef<Path>, scope: FeatureScope) -> Result<Self> {
        let path = path.as_ref();
        let read = |path: &Path| files::read_text_within(path, files::MAX_MODEL_BYTES);
        let source = &path.display().to_string();
        Self::parse_in(&read(path)?, Surroundings { source, read: &|import| read(&path.with_file_name(import)) }, scope)
    }

    /// Whether a file is meant as a model, be it sound or not.
    pub(crate) fn is_model_file(path: &Path) -> bool {
        let has_extension = formats::EXTENSIONS.iter().any(|&known| path.extension().is_some_and(|end| end == known));
        let is_model = |text: String| if text.trim().is_empty() { has_extension } else { formats::is_model(&text) };
        path.is_file() && files::read_text_within(path, files::MAX_MODEL_BYTES).is_ok_and(is_model)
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
        let read = &|_: &Path| Err(error!(BadRequest, "imports need a model that is read from its file"));
        Self::parse_in(text, Surroundings { source, read }, scope)
    }

    fn parse_in(text: &str, surroundings: Surroundings, scope: FeatureScope) -> Result<Self> {
        let source = surroundings.source;
        formats::parse(text, surroundings).and_then(|builder| builder.finish(source, scope)).in_file(source)
    }

    /// Parses DIMACS that is no model file, so that the caller names it in messages.
    pub(crate) fn parse_unnamed(text: &str) -> Result<Self> {
        formats::dimacs::parse(text)?.finish("", FeatureScope::All)
    }

    /// The same model under more constraints, one a line in UVL's syntax. `origin` names them in
    /// messages.
    ///
    /// ```
    /// use sampline::model::{FeatureScope, Model};
    ///
    /// let model = Model::parse("c 1 Radio\nc 2 Gear Box\np cnf 2 0\n", "car.dimacs", FeatureScope::Concrete)?;
    /// let narrowed = model.constrained("Radio => !\"Gear Box\"", "--require")?;
    /// assert_eq!(narrowed.constraint(0).to_string(), "--require:1: Radio => !\"Gear Box\"");
    /// # Ok::<(), sampline::Error>(())
    /// ```
    pub fn constrained(&self, text: &str, origin: &str) -> Result<Self> {
        self.extended(origin, |builder| formats::uvl::add_constraints(builder, text))
    }

    /// The same model with the constraints that `add` gives a builder, in which the model's
    /// variables keep their numbers. `origin` names them in messages.
    pub fn extended(&self, origin: &str, add: impl FnOnce(&mut ModelBuilder) -> Result<()>) -> Result<Self> {
        let mut builder = ModelBuilder::continuing(self);
        builder.at_line(1).reading(origin, add)?;
        let mut model = builder.finish(&self.source, self.scope).in_file(origin)?;
        for place in &mut model.declared_at {
            *place = self.declared_at.get(*place).copied().unwrap_or(*place);
        }
        Ok(Self { shuffled: self.shuffled, ..model })
    }

    /// Reads presence conditions over the features that count, in the syntax of UVL or of the C preprocessor.
    /// Each comes with those of its names that the model lacks, and that so count as deselected.
    pub fn conditions<'a>(
        &self,
        texts: impl IntoIterator<Item = &'a str>,
    ) -> impl Iterator<Item = Result<(Formula, Vec<String>)>> {
        let mut builder = ModelBuilder::continuing(self);
        texts.into_iter().map(move |text| {
            let (formula, undefined) = formats::uvl::condition(&mut builder, text)?;
            match self.name(formula.last_variable()).filter(|_| formula.last_variable() >= self.features.len()) {
                Some(name) => Err(error!(
                    BadRequest,
                    "`{}` is abstract, and so in no sample; name a concrete feature",
                    excerpt(name)
                )),
                None => Ok((formula, undefined)),
            }
        })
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
        self.find(name).ok_or_else(|| {
            let hint = did_you_mean(name, self.features.iter().map(String::as_str));
            error!(UnknownName, "{} has no feature `{}`{hint}", self.source, excerpt(name))
        })
    }

    /// Like [`variable`](Self::variable), for a name that the model may well lack.
    pub fn find(&self, name: &str) -> Option<usize> {
        // Features come last here, so that they win over a helper of the same name.
        let named = (0..self.cnf.variables()).rev().filter_map(|v| Some((name_key(self.name(v)?).into_owned(), v)));
        self.by_name.get_or_init(|| named.collect()).get(&*name_key(name)).copied()
    }

    /// Like [`find`](Self::find), or else the only variable whose name differs just in letter case.
    pub(crate) fn find_ignoring_case(&self, name: &str) -> Option<usize> {
        let index = || {
            let mut index = FxHashMap::default();
            for (variable, name) in (0..self.cnf.variables()).filter_map(|v| Some((v, self.name(v)?))) {
                index.entry(name_key(name).to_lowercase()).and_modify(|only| *only = None).or_insert(Some(variable));
            }
            index
        };
        self.find(name).or_else(|| *self.by_lowercase_name.get_or_init(index).get(&name_key(name).to_lowercase())?)
    }

    /// What a variable stands for.
    pub fn role(&self, variable: usize) -> Role {
        self.traits[variable].role
    }

    /// The Kconfig type of a variable, if the model's file gives one.
    pub fn symbol_type(&self, variable: usize) -> Option<SymbolType> {
        self.traits[variable].symbol_type
    }

    /// The place of a variable among the source's declarations; in DIMACS, its number less one.
    pub(crate) fn declared_at(&self, variable: usize) -> usize {
        self.declared_at[variable]
    }

    /// The clauses.
    pub fn cnf(&self) -> &Cnf {
        &self.cnf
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
    pub(crate) fn is_shuffled(&self) -> bool {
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
        let mut clauses: Vec<usize> = (0..self.cnf.clauses().len()).collect();
        clauses.shuffle(&mut random);

        let name = |&variable: &usize| self.name(variable).unwrap_or_default().to_owned();
        let mut reordered = self.with_clauses(clauses);
        reordered.cnf.renumber(&inverse(&variables));
        Self {
            features: variables[..self.features.len()].iter().map(name).collect(),
            other_names: variables[self.features.len()..].iter().map(name).collect(),
            declared_at: (0..variables.len()).collect(),
            traits: variables.iter().map(|&variable| self.traits[variable]).collect(),
            by_name: OnceLock::new(),
            by_lowercase_name: OnceLock::new(),
            shuffled: true,
            ..reordered
        }
    }
}

/// The permutation that undoes `order`.
pub(crate) fn inverse(order: &[usize]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &item)| places[item] = place);
    places
}
