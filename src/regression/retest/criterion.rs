//! Which actions a tester observes, and which of them the tester initiates.

use std::collections::BTreeSet;

use globset::{GlobBuilder, GlobSet};
use itertools::Itertools;

use super::Architecture;
use super::component::INTERNAL_NAMES;
use crate::support::error::{Result, bail};
use crate::support::text::{did_you_mean, excerpt};

/// An observation criterion. In its patterns, `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Criterion {
    /// Observe these actions; `*` stands for any text [default: all]
    pub observe: Vec<String>,

    /// Do not observe these actions
    pub hide: Vec<String>,

    /// The observed actions that a test initiates [default: those possible at the start, and only there]
    pub input: Vec<String>,
}

/// An observed action, which an [`Alphabet`] knows the name of. Actions sort as their names do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Action(pub(super) u32);

/// The observed actions of some architectures.
#[derive(Clone, Debug)]
pub struct Alphabet {
    names: Vec<String>,
    /// By action, if the criterion names inputs.
    inputs: Option<Vec<bool>>,
    observed: GlobSet,
    hidden: GlobSet,
}

impl Alphabet {
    /// Fails if a pattern matches no action, since a slip there would hide changes.
    pub fn new(criterion: &Criterion, architectures: &[&Architecture]) -> Result<Self> {
        let all: BTreeSet<&str> = architectures.iter().flat_map(|architecture| architecture.actions()).collect();
        let hidden = matching(&criterion.hide, &all, "action")?;
        let mut alphabet =
            Self { names: Vec::new(), inputs: None, observed: matching(&criterion.observe, &all, "action")?, hidden };
        let names: BTreeSet<&str> = all.into_iter().filter(|name| alphabet.observes(name)).collect();
        if names.is_empty() {
            bail!(BadRequest, "no action is observed");
        } else if !criterion.input.is_empty() {
            let inputs = matching(&criterion.input, &names, "observed action")?;
            alphabet.inputs = Some(names.iter().map(|name| inputs.is_match(name)).collect());
        }
        Ok(Self { names: names.into_iter().map(str::to_owned).collect(), ..alphabet })
    }

    /// The name of an action.
    pub fn name(&self, action: Action) -> &str {
        &self.names[action.0 as usize]
    }

    /// The names of some actions.
    pub fn names(&self, actions: &[Action]) -> Vec<&str> {
        actions.iter().map(|&action| self.name(action)).collect()
    }

    /// The observed action of a name.
    pub fn find(&self, name: &str) -> Option<Action> {
        self.names.binary_search_by(|other| other.as_str().cmp(name)).ok().map(|place| Action(place as u32))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (Action, &str)> + Clone {
        (0..).map(Action).zip(self.names.iter().map(String::as_str))
    }

    /// Whether the criterion would observe an action, even one that no architecture has.
    pub(super) fn observes(&self, name: &str) -> bool {
        (self.observed.is_empty() || self.observed.is_match(name))
            && !self.hidden.is_match(name)
            && !INTERNAL_NAMES.contains(&name)
    }

    pub(super) fn names_inputs(&self) -> bool {
        self.inputs.is_some()
    }

    pub(super) fn is_input(&self, action: Action) -> bool {
        self.inputs.as_ref().is_some_and(|inputs| inputs[action.0 as usize])
    }
}

/// Actions have brackets and braces, so only `*` is special.
pub(super) fn patterns(patterns: &[impl AsRef<str>]) -> Result<GlobSet> {
    let glob = |pattern: &str| {
        let escaped =
            pattern.split('*').map(globset::escape).join("*").chars().dedup_by(|&a, &b| (a, b) == ('*', '*')).join("");
        GlobBuilder::new(&escaped).backslash_escape(false).build()
    };
    let globs: Vec<_> = patterns.iter().map(|pattern| glob(pattern.as_ref())).try_collect()?;
    Ok(GlobSet::new(globs)?)
}

fn matching(given: &[String], names: &BTreeSet<&str>, kind: &str) -> Result<GlobSet> {
    let set = patterns(given)?;
    let used: BTreeSet<usize> = names.iter().flat_map(|name| set.matches(name)).collect();
    match given.iter().enumerate().find(|(place, _)| !used.contains(place)) {
        Some((_, idle)) => {
            bail!(UnknownName, "`{}` matches no {kind}{}", excerpt(idle), did_you_mean(idle, names.iter().copied()))
        }
        None => Ok(set),
    }
}
