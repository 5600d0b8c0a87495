//! Telling what changed from one sample to the next.

use crate::stability::{Comparison, FeatureChanges};
use crate::support::text::{counted, first_few};

/// So many names of one list are shown.
const NAMES_SHOWN: usize = 8;

/// The first names of a list, and how many more there are.
pub fn some_names(names: &[impl std::fmt::Display]) -> String {
    first_few(names, NAMES_SHOWN, ", ")
}

/// A line each for added features, removed features and likely renames.
pub fn of_features(changes: &FeatureChanges) -> Vec<String> {
    let lists =
        [("added", &changes.added), ("removed", &changes.removed)].into_iter().filter(|(_, names)| !names.is_empty());
    let lists = lists.map(|(verb, names)| format!("{} {verb}: {}", counted(names.len(), "feature"), some_names(names)));
    let suggest = |(old, new): (&str, &str)| {
        // After a space, a name that starts with a dash would be taken for a flag.
        let separator = if old.starts_with('-') { '=' } else { ' ' };
        Some(format!("renamed? --rename{separator}{}={}", shlex::try_quote(old).ok()?, shlex::try_quote(new).ok()?))
    };
    lists.chain(changes.likely_renames().into_iter().take(NAMES_SHOWN).filter_map(suggest)).collect()
}

/// One line on the rows of two samples of the given sizes.
pub fn of_rows(comparison: &Comparison, old_size: usize, new_size: usize) -> String {
    let paired = comparison.pairs.len();
    let edited = comparison.pairs.iter().filter(|pair| pair.distance > 0).count();
    let cells = counted(comparison.pairs.iter().map(|pair| pair.distance).sum::<usize>(), "cell");
    format!(
        "rows: {} kept, {edited} edited ({cells}), {} added, {} dropped",
        paired - edited,
        new_size - paired,
        old_size - paired
    )
}
