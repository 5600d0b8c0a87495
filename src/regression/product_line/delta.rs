//! What deltas of architectures and of state machines share: when they apply, and in what order.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::iter::Peekable;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::support::error::{Result, bail};
use crate::support::text::{did_you_mean, excerpt, some_of};

/// How deep a condition may nest.
pub(super) const DEEPEST_CONDITION: usize = 200;

/// An edit that turns the core into a product, if the product's features meet a condition.
#[derive(Debug)]
pub(super) struct Delta<Edit> {
    pub name: String,
    pub line: usize,
    /// The deltas that come first if they apply at all.
    pub after: Vec<String>,
    pub when: Condition,
    pub edit: Edit,
}

/// Sorts deltas by their `after`, and otherwise keeps the order of the file.
pub(super) fn in_order<Edit>(deltas: Vec<Delta<Edit>>) -> Result<Vec<Delta<Edit>>> {
    if let Some(twin) = deltas.iter().duplicates_by(|delta| &delta.name).next() {
        bail!(at twin.line, "there are two deltas `{}`", excerpt(&twin.name));
    }
    let places: FxHashMap<&str, usize> = deltas.iter().map(|delta| delta.name.as_str()).zip(0..).collect();
    let mut followers = vec![Vec::new(); deltas.len()];
    for (place, delta) in deltas.iter().enumerate() {
        for name in &delta.after {
            let Some(&earlier) = places.get(name.as_str()) else {
                bail!(UnknownName at delta.line, "there is no delta `{}`{}", excerpt(name), did_you_mean(name, places.keys().copied()));
            };
            followers[earlier].push(place);
        }
    }
    let mut awaited = deltas.iter().map(|delta| delta.after.len()).collect_vec();
    let mut ready: BinaryHeap<_> = awaited.iter().positions(|&count| count == 0).map(Reverse).collect();
    let mut waiting = deltas.into_iter().map(Some).collect_vec();
    let mut ordered = Vec::new();
    while let Some(Reverse(place)) = ready.pop() {
        ordered.extend(waiting[place].take());
        for &follower in &followers[place] {
            awaited[follower] -= 1;
            ready.extend((awaited[follower] == 0).then_some(Reverse(follower)));
        }
    }
    if let Some(first) = waiting.iter().flatten().next() {
        let names = waiting.iter().flatten().map(|delta| &delta.name).collect_vec();
        bail!(at first.line, "`after` goes round in a circle among the deltas {}", some_of(&names));
    }
    Ok(ordered)
}

/// A formula over the names of features.
#[derive(Debug)]
pub(super) enum Condition {
    Feature(String),
    Not(Box<Condition>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

impl Condition {
    /// Parses names, which may have spaces, joined by `NOT`, `AND`, `OR` and parentheses.
    pub fn parse(text: &str) -> Result<Self> {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let mut words = spaced.split_whitespace().peekable();
        let condition = any(&mut words, 0)?;
        match words.next() {
            Some(word) => bail!("expected `AND` or `OR` before `{}` in the condition", excerpt(word)),
            None => Ok(condition),
        }
    }

    pub fn holds(&self, selected: &BTreeSet<String>) -> bool {
        match self {
            Self::Feature(name) => selected.contains(name),
            Self::Not(operand) => !operand.holds(selected),
            Self::All(parts) => parts.iter().all(|part| part.holds(selected)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(selected)),
        }
    }

    pub fn collect_features<'a>(&'a self, features: &mut BTreeSet<&'a str>) {
        match self {
            Self::Feature(name) => _ = features.insert(name),
            Self::Not(operand) => operand.collect_features(features),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.collect_features(features)),
        }
    }
}

type Words<'a> = Peekable<std::str::SplitWhitespace<'a>>;

fn any(words: &mut Words, depth: usize) -> Result<Condition> {
    let all = |words: &mut Words| joined(words, "AND", |words| operand(words, depth)).map(Condition::All);
    joined(words, "OR", all).map(Condition::Any)
}

fn joined(words: &mut Words, operator: &str, part: impl Fn(&mut Words) -> Result<Condition>) -> Result<Vec<Condition>> {
    let mut parts = vec![part(words)?];
    while words.next_if_eq(&operator).is_some() {
        parts.push(part(words)?);
    }
    Ok(parts)
}

fn operand(words: &mut Words, depth: usize) -> Result<Condition> {
    if depth > DEEPEST_CONDITION {
        bail!(TooLarge, "the condition nests deeper than the limit of {DEEPEST_CONDITION}");
    } else if words.next_if_eq(&"NOT").is_some() {
        return Ok(Condition::Not(Box::new(operand(words, depth + 1)?)));
    } else if words.next_if_eq(&"(").is_some() {
        let inner = any(words, depth + 1)?;
        if words.next() != Some(")") {
            bail!("the condition lacks a `)`");
        }
        return Ok(inner);
    }
    match words.peeking_take_while(|word| !["NOT", "AND", "OR", "(", ")"].contains(word)).join(" ") {
        name if name.is_empty() => bail!("the condition lacks the name of a feature"),
        name => Ok(Condition::Feature(name)),
    }
}
