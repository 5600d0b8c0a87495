//! Patterns that choose names, and that tell when one of them chose nothing.

use std::cell::RefCell;
use std::path::Path;

use globset::GlobSet;
use itertools::izip;

use crate::support::error::Result;
use crate::support::files::search::globs;
use crate::support::text::excerpt;

pub(crate) struct Patterns<'a> {
    written: &'a [String],
    globs: GlobSet,
    has_matched: RefCell<Vec<bool>>,
}

impl<'a> Patterns<'a> {
    pub fn new(written: &'a [String]) -> Result<Self> {
        Ok(Self { written, globs: globs(written)?, has_matched: RefCell::new(vec![false; written.len()]) })
    }

    /// Whether a pattern matches one of some names. It notes all patterns that do.
    pub fn match_any(&self, names: impl IntoIterator<Item: AsRef<Path>>) -> bool {
        let matching: Vec<usize> = names.into_iter().flat_map(|name| self.globs.matches(name)).collect();
        matching.iter().for_each(|&pattern| self.has_matched.borrow_mut()[pattern] = true);
        !matching.is_empty()
    }

    /// A warning for each pattern of a `setting` that has matched no such `thing` so far.
    pub fn warnings(&self, setting: &str, thing: &str) -> Vec<String> {
        izip!(self.written, self.has_matched.borrow().iter())
            .filter(|(_, has_matched)| !**has_matched)
            .map(|(pattern, _)| format!("the `{setting}` pattern `{}` matches no {thing}", excerpt(pattern)))
            .collect()
    }
}
