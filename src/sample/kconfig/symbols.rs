//! What the name of a feature says of a Kconfig symbol.
//!
//! Extractors give a symbol `X` more variables than one. kconfigreader has `X` for y, `X_MODULE`
//! for m, and `X=64` for a value. KClause has `X==y`. Berger's models have `X` for y or m, and `X_m` for y.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{PREFIX, is_symbol};
use crate::model::{Model, SymbolType, is_scaffolding};

/// What Berger's extractor, clausy and kconfigreader put before the number of a variable of their own.
const HELPER_STEMS: [&str; 3] = ["_X", "_aux_", "CHOICE_"];

/// Whether a project's Kconfig puts `CONFIG_` before its symbols.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Prefixed,
    Unprefixed,
}

/// What a feature says of its symbol.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Meaning {
    /// It is anything but `n`.
    IsOn,
    /// It has this value.
    Equals(String),
    /// Nothing: the extractor made the feature up, and it follows from the others.
    Helper,
}

/// A feature, as a `.config` file sees it.
pub(super) struct Variable {
    /// The feature's whole name, as a file would spell it.
    pub name: String,
    pub symbol: String,
    pub meaning: Meaning,
    pub symbol_type: Option<SymbolType>,
}

impl Variable {
    pub fn value(&self) -> Option<&str> {
        match &self.meaning {
            Meaning::Equals(value) => Some(value),
            Meaning::IsOn | Meaning::Helper => None,
        }
    }
}

fn is_helper(name: &str) -> bool {
    let name = name.strip_suffix("_m").or(name.strip_suffix("_MODULE")).unwrap_or(name);
    let is_numbered = |stem| name.strip_prefix(stem).is_some_and(|number: &str| number.parse::<usize>().is_ok());
    is_scaffolding(name) || HELPER_STEMS.into_iter().any(is_numbered)
}

/// The names that are those of symbols.
fn plain_names(features: &[String]) -> impl Iterator<Item = &str> {
    features.iter().map(String::as_str).filter(|name| is_symbol(name) && !is_helper(name))
}

/// Whether most symbols are named as in Buildroot, whose Kconfig has no prefix.
pub(super) fn is_buildroot(features: &[String]) -> bool {
    let is_its = |name: &&str| name.strip_prefix(PREFIX).unwrap_or(name).starts_with("BR2_");
    2 * plain_names(features).filter(is_its).count() > plain_names(features).count()
}

/// The names of the features as a file would spell them.
pub(super) fn spelt(features: &[String], spelling: Spelling) -> Vec<String> {
    // KClause puts the prefix before every name, whatever the project does.
    let all_have_prefix = plain_names(features).all(|name| name.starts_with(PREFIX));
    let spell = |name: &String| match (spelling, name.strip_prefix(PREFIX)) {
        (Spelling::Prefixed, None) => format!("{PREFIX}{name}"),
        (Spelling::Unprefixed, Some(rest)) if all_have_prefix => rest.to_owned(),
        _ => name.clone(),
    };
    features.iter().map(spell).collect()
}

/// A name that the features have both with and without the prefix.
pub(super) fn collision(features: &[String]) -> Option<String> {
    spelt(features, Spelling::Prefixed).into_iter().duplicates().next()
}

/// Interprets each feature. An ordinary symbol may end in `_MODULE` too, so `may_be_twins` is asked
/// about the features `X` and `X_MODULE`.
pub(super) fn variables(
    features: &[String],
    model: Option<&Model>,
    spelling: Spelling,
    may_be_twins: impl Fn(usize, usize) -> bool,
) -> Vec<Variable> {
    let names = spelt(features, spelling);
    let known: FxHashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let is_feature = |name: &str| known.contains_key(name) || known.contains_key(format!("{PREFIX}{name}").as_str());
    let plain = |(feature, name): (usize, &String)| Variable {
        name: name.clone(),
        symbol: name.clone(),
        meaning: Meaning::IsOn,
        symbol_type: model.and_then(|model| model.symbol_type(feature)),
    };
    let mut variables = names.iter().enumerate().map(plain).collect_vec();
    let equals = |value: &str| Meaning::Equals(value.to_owned());
    for (feature, name) in names.iter().enumerate() {
        // Only a symbol has a type.
        let is_untyped = variables[feature].symbol_type.is_none();
        let twin_of = |suffix| known.get_key_value(name.strip_suffix(suffix)?).filter(|_| is_untyped);
        let (symbol, meaning) = if is_untyped && is_helper(&features[feature]) {
            (name.as_str(), Meaning::Helper)
        } else if let Some((symbol, value)) = name.split_once('=') {
            match value.strip_prefix('=').unwrap_or(value) {
                // A comparison of two symbols sets neither.
                other if is_feature(other) => (name.as_str(), Meaning::Helper),
                value => (symbol, equals(value)),
            }
        } else if let Some((&symbol, &first)) = twin_of("_MODULE").filter(|&(_, &first)| may_be_twins(first, feature)) {
            variables[first].meaning = equals("y");
            (symbol, equals("m"))
        } else if let Some((&symbol, _)) = twin_of("_m") {
            (symbol, equals("y"))
        } else {
            continue;
        };
        (variables[feature].symbol, variables[feature].meaning) = (symbol.to_owned(), meaning);
    }
    variables
}
