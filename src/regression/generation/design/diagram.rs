//! A sequence diagram of the product line, with its states and variability.

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::catalog::{Clause, State};
use super::place::Place;
use super::variability::{Presence, Stereotype};
use crate::regression::{Message, Scenario};

/// With a suffix and an extension, a longer name may not fit a file's.
const LONGEST_NAME: usize = 120;

#[derive(Debug)]
pub struct Diagram {
    pub scenario: Scenario<Call>,
    /// The objects. Actors are not among them.
    pub lifelines: Vec<Lifeline>,
    pub presence: Presence,
    pub place: Place,
}

#[derive(Debug)]
pub struct Lifeline {
    pub name: String,
    pub class: String,
    pub stereotype: Stereotype,
    pub presence: Presence,
    /// A product makes the object in the first of these ways that it has.
    pub creations: Vec<Clause>,
    pub initial: Vec<Annotation>,
    pub place: Place,
}

/// That a lifeline is in a state. Of several for one lifeline, the last that a product has counts.
#[derive(Debug)]
pub struct Annotation {
    pub lifeline: usize,
    pub state: Arc<State>,
    pub stereotype: Stereotype,
    pub presence: Presence,
}

/// A message, as the call of a method.
#[derive(Debug)]
pub struct Call {
    pub message: Message,
    /// Its place among the arrows, from 1.
    pub number: usize,
    pub receiver: usize,
    /// The call during which it is sent; `None` if an actor sends it.
    pub parent: Option<usize>,
    /// The first call that is sent after this one has returned.
    pub end: usize,
    pub stereotype: Stereotype,
    pub clause: Clause,
    /// The call, compared with the result that it has to give.
    pub oracle: Option<Clause>,
    pub post: Vec<Annotation>,
}

impl Diagram {
    pub fn calls(&self) -> &[Call] {
        &self.scenario.messages
    }

    /// The title in ASCII letters and digits, to name a class and its file in any locale.
    pub fn identifier(&self) -> String {
        let title: String = self.scenario.name.nfd().filter(|&c| !is_combining_mark(c)).collect();
        let mut name = String::new();
        for word in title.split(|c: char| !c.is_alphanumeric()) {
            for (at, c) in word.char_indices() {
                match c.is_ascii() {
                    true => name.push(if at == 0 { c.to_ascii_uppercase() } else { c }),
                    false => name.push_str(&format!("U{:x}", u32::from(c))),
                }
            }
        }
        name.truncate(LONGEST_NAME);
        if name.starts_with(char::is_alphabetic) { name } else { format!("Scenario{name}") }
    }
}
