//! The classes of the product line.

use std::collections::BTreeMap;

use super::place::Place;
use super::variability::Presence;
use crate::support::error::{Error, Result, error};
use crate::support::text::{did_you_mean, excerpt};

/// The types of numbers, narrowest first.
pub const NUMBERS: [&str; 3] = ["int", "long", "double"];

/// The types that are no class, beside numbers and lists.
const OTHER_TYPES: [&str; 3] = ["boolean", "String", "void"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Concrete,
    /// An abstract class or an interface.
    Abstract,
    Enumeration,
}

#[derive(Debug)]
pub struct Class {
    pub name: String,
    pub sort: Sort,
    pub parents: Vec<String>,
    pub members: Vec<Member>,
    pub presence: Presence,
    /// Whether it stands in for its parent in the products that have it.
    pub is_variant: bool,
    pub place: Place,
}

/// A field, method, constructor or constant.
#[derive(Debug)]
pub struct Member {
    pub name: String,
    /// The types of the parameters; `None` for a field or constant.
    pub parameters: Option<Vec<String>>,
    pub r#type: String,
    pub is_private: bool,
    pub presence: Presence,
    pub place: Place,
}

/// The classes by name.
#[derive(Debug, Default)]
pub struct Classes(pub BTreeMap<String, Class>);

/// `T`, for the type `List<T>`.
pub fn element_of(list: &str) -> Option<&str> {
    list.strip_prefix("List<")?.strip_suffix('>')
}

pub fn is_primitive(r#type: &str) -> bool {
    r#type == "boolean" || NUMBERS.contains(&r#type)
}

/// The error for a name that is none of the `known`.
pub fn unknown<'a>(owner: &str, thing: &str, name: &str, known: impl IntoIterator<Item = &'a String>) -> Error {
    let hint = did_you_mean(name, known.into_iter().map(String::as_str));
    error!(UnknownName, "{owner} has no {thing} `{}`{hint}", excerpt(name))
}

impl Classes {
    pub fn get(&self, name: &str) -> Result<&Class> {
        self.0.get(name).ok_or_else(|| unknown("the design", "class", name, self.0.keys()))
    }

    /// Where a type exists. Fails if it is unknown.
    pub fn presence_of(&self, r#type: &str) -> Result<Presence> {
        let innermost = std::iter::successors(Some(r#type), |&list| element_of(list)).last().unwrap_or(r#type);
        let mut presence = Presence::default();
        if !NUMBERS.contains(&innermost) && !OTHER_TYPES.contains(&innermost) {
            self.get(innermost)?;
            self.lineage(innermost).iter().for_each(|class| presence.narrow(&class.presence));
        }
        Ok(presence)
    }

    /// A class and those that it inherits from, nearest first. Empty for any other type.
    pub fn lineage(&self, name: &str) -> Vec<&Class> {
        let mut lineage = Vec::from_iter(self.0.get(name));
        let mut next = 0;
        while let Some(&class) = lineage.get(next) {
            for parent in class.parents.iter().filter_map(|parent| self.0.get(parent)) {
                if !lineage.iter().any(|known| known.name == parent.name) {
                    lineage.push(parent);
                }
            }
            next += 1;
        }
        lineage
    }

    /// Whether a value of the type `given` may stand where `wanted` is declared.
    pub fn fits(&self, given: &str, wanted: &str) -> bool {
        let width = |r#type| NUMBERS.iter().position(|&number| number == r#type);
        match (width(given), width(wanted)) {
            (Some(given), Some(wanted)) => given <= wanted,
            _ if given == "null" => {
                !is_primitive(wanted) && self.0.get(wanted).is_none_or(|class| class.sort != Sort::Enumeration)
            }
            _ => given == wanted || self.lineage(given).iter().any(|class| class.name == wanted),
        }
    }

    /// The narrowest type that all of `types` fit.
    pub fn common_type<'a>(&'a self, types: &[&'a str]) -> Option<&'a str> {
        let first = *types.iter().find(|&&r#type| r#type != "null")?;
        let ancestors = self.lineage(first).into_iter().map(|class| class.name.as_str());
        let mut candidates = [first].into_iter().chain(ancestors).chain(NUMBERS);
        candidates.find(|wanted| types.iter().all(|given| self.fits(given, wanted)))
    }
}
