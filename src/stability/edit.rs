//! What a step of a history does to the set of valid configurations.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Renames;
use crate::model::{Cnf, Lit, Model, name_key};
use crate::solver::exceeds;
use crate::support::error::Result;

/// The class of an edit. A feature counts as deselected in the version that lacks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum EditClass {
    /// The variables and clauses are the same.
    None,
    /// The valid configurations are the same.
    Refactoring,
    /// Some are gained, and none is lost.
    Generalisation,
    /// Some are lost, and none is gained.
    Specialisation,
    /// Some are gained, and some lost.
    Arbitrary,
    /// The solver's budget was too small to tell. It is the same on every machine.
    Undecided,
}

impl EditClass {
    /// The word that tables show.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Classifies the edit from one model to the next, by the configurations of the features that count.
///
/// ```
/// use sampline::model::{FeatureScope, Model};
/// use sampline::stability::{EditClass, Renames, classify};
///
/// let old = Model::parse("c 1 Radio\nc 2 Navigation\np cnf 2 0\n", "car.dimacs", FeatureScope::Concrete)?;
/// let new = old.constrained("Navigation => Radio", "an edit")?;
/// assert_eq!(classify(&old, &new, &Renames::default())?, EditClass::Specialisation);
/// # Ok::<(), sampline::Error>(())
/// ```
pub fn classify(old: &Model, new: &Model, renames: &Renames) -> Result<EditClass> {
    if old.features() == new.features() && old.cnf() == new.cnf() {
        return Ok(EditClass::None);
    }
    let old_names = renames.carry(old.features(), new.features())?;
    let all = old_names.iter().chain(new.features().iter()).map(|name| name_key(name));
    let numbers: FxHashMap<Cow<str>, usize> = all.unique().zip(0..).collect();
    let (old, new) = (aligned(old, &old_names, &numbers), aligned(new, new.features(), &numbers));
    let (gains, loses) = rayon::join(|| exceeds(&new, &old, numbers.len()), || exceeds(&old, &new, numbers.len()));
    Ok(match gains.zip(loses) {
        Some((false, false)) => EditClass::Refactoring,
        Some((true, false)) => EditClass::Generalisation,
        Some((false, true)) => EditClass::Specialisation,
        Some((true, true)) => EditClass::Arbitrary,
        None => EditClass::Undecided,
    })
}

/// A model's clauses over the features of both versions, with its own helpers after them.
fn aligned(model: &Model, names: &[String], numbers: &FxHashMap<Cow<str>, usize>) -> Cnf {
    let (mut cnf, features) = (model.cnf().clone(), names.iter().map(|name| numbers[&name_key(name)]).collect_vec());
    let helpers = numbers.len()..numbers.len() + cnf.variables() - names.len();
    cnf.renumber(&features.iter().copied().chain(helpers).collect_vec());
    let mut is_lacking = vec![true; numbers.len()];
    features.iter().for_each(|&feature| is_lacking[feature] = false);
    for feature in is_lacking.into_iter().positions(|is_lacking| is_lacking) {
        cnf.add_variable();
        cnf.push([Lit::new(feature, false)]);
    }
    cnf
}
