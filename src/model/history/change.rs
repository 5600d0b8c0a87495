//! What changed from one version of a model to the next.

use std::sync::Arc;

use itertools::{EitherOrBoth, Itertools};
use rustc_hash::FxHashSet;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::model::{Lit, Model, Role, name_key};

/// As much of a model as it takes to tell what changed.
#[derive(Clone, Debug)]
pub struct Snapshot {
    features: Arc<[String]>,
    /// A digest of each distinct constraint, in ascending order.
    constraints: Vec<u64>,
}

/// The difference between two versions. Features are known by name, and constraints by their
/// clauses over those names, so a new numbering or order is no change.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Change {
    /// The features that only the later version has.
    pub added_features: Vec<String>,
    /// The features that only the earlier version has.
    pub removed_features: Vec<String>,
    /// How many constraints only the later version has.
    pub added_constraints: usize,
    /// How many constraints only the earlier version has.
    pub removed_constraints: usize,
}

impl Snapshot {
    /// Takes the snapshot of a model.
    pub fn of(model: &Model) -> Self {
        let mut constraints = vec![0_u64; model.constraints().len()];
        for (clause, digest) in clause_digests(model, |name| name).enumerate() {
            let sum = &mut constraints[model.constraint_of(clause)];
            *sum = sum.wrapping_add(digest);
        }
        let constraints = constraints.into_iter().filter(|&digest| digest != 0).sorted_unstable().dedup().collect();
        Self { features: model.features().clone(), constraints }
    }

    /// What changed from this version to a later one.
    pub fn change_to(&self, later: &Self) -> Change {
        let only_in = |one: &Self, other: &Self| {
            let known: FxHashSet<_> = other.features.iter().map(|name| name_key(name)).collect();
            one.features.iter().filter(|name| !known.contains(&name_key(name))).cloned().collect()
        };
        let merged = self.constraints.iter().merge_join_by(&later.constraints, Ord::cmp);
        let shared = merged.filter(EitherOrBoth::is_both).count();
        Change {
            added_features: only_in(later, self),
            removed_features: only_in(self, later),
            added_constraints: later.constraints.len() - shared,
            removed_constraints: self.constraints.len() - shared,
        }
    }
}

/// A digest of each clause that depends on no numbering or order, only on what `known_as` makes of its names.
pub(crate) fn clause_digests<'a>(model: &'a Model, known_as: impl Fn(&'a str) -> &'a str) -> impl Iterator<Item = u64> {
    // Helper variables have no identity from one version to the next.
    let name = |v: usize| model.name(v).filter(|_| model.role(v) != Role::Auxiliary).map(&known_as).unwrap_or_default();
    let variables = (0..model.cnf().variables()).map(|v| xxh3_64(name_key(name(v)).as_bytes())).collect_vec();
    let mixed = |value: u64| xxh3_64(&value.to_le_bytes());
    model.cnf().clauses().map(move |clause| {
        let literal = |literal: &Lit| mixed(variables[literal.variable()] ^ u64::from(literal.is_selected()));
        mixed(clause.iter().map(literal).fold(0, u64::wrapping_add))
    })
}
