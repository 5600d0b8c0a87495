//! The architecture as the oracle: whether a recorded run is one that it allows.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::{Alphabet, Behavior, files_in};
use crate::support::error::Result;
use crate::support::files::{content_lines, read_text, without_bom};
use crate::support::text::excerpt;

/// The verdict on one trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Conformance<'a> {
    /// The observed actions that conform.
    pub steps: usize,
    /// What comes after those, unless all is well.
    pub violation: Option<Violation<'a>>,
}

/// The first step of a trace that the architecture does not allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Violation<'a> {
    /// Its place among the observed actions, from 1.
    pub step: usize,
    /// Its line.
    pub line: usize,
    /// Its action, or none if the trace is empty or ends where a response is due.
    pub found: Option<String>,
    /// The actions that the architecture allows there.
    pub expected: Vec<&'a str>,
}

impl<'a> Conformance<'a> {
    /// Checks a file, or all `.trace` files in a folder.
    pub fn of_files(path: &Path, behavior: &Behavior, alphabet: &'a Alphabet) -> Result<Vec<(PathBuf, Self)>> {
        let check = |file: PathBuf| read_text(&file).map(|trace| (file, Self::of(&trace, behavior, alphabet)));
        files_in(path, &["trace"])?.into_par_iter().map(check).collect()
    }

    /// Checks a trace with an action per line. Lines that start with `#`, and hidden actions, are skipped.
    pub fn of(trace: &str, behavior: &Behavior, alphabet: &'a Alphabet) -> Self {
        let (mut state, mut steps, mut last_line) = (0, 0, 1);
        let violation = |state, steps: usize, line, found| {
            let expected = behavior.offers(state).map(|action| alphabet.name(action)).collect();
            Self { steps, violation: Some(Violation { step: steps + 1, line, found, expected }) }
        };
        for (line, content) in content_lines(without_bom(trace)).filter(|(_, content)| !content.starts_with('#')) {
            let name = content.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(content);
            last_line = line;
            match alphabet.find(name).and_then(|action| behavior.find(state, action)) {
                Some(number) => (state, steps) = (behavior.at(number).target, steps + 1),
                None if alphabet.observes(name) => return violation(state, steps, line, Some(excerpt(name))),
                None => {}
            }
        }
        // Only the inputs tell a run that is over from one that the system left hanging. An empty one shows nothing.
        if steps == 0 || alphabet.names_inputs() && !behavior.may_be_silent[state as usize] {
            return violation(state, steps, last_line, None);
        }
        Self { steps, violation: None }
    }
}
