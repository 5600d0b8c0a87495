//! When two spellings are one name, and the names that exported models give to nameless parts.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// The root that FeatureIDE puts above a list of clauses.
pub(crate) const ARTIFICIAL_ROOT: &str = "__Root__";

/// What the name of an exported helper variable starts with.
pub(super) const HELPER_PREFIX: &str = "__Helper";

/// What names are matched by: spaces around a name and the way its accents are encoded do not count.
pub(crate) fn name_key(name: &str) -> Cow<'_, str> {
    let name = name.trim();
    if name.is_ascii() || is_nfc(name) { Cow::Borrowed(name) } else { Cow::Owned(name.nfc().collect()) }
}

/// Whether an export or import may have added a feature of this name to a model.
pub(crate) fn is_scaffolding(name: &str) -> bool {
    name.starts_with(ARTIFICIAL_ROOT) || name.starts_with(HELPER_PREFIX)
}

/// What typed text is matched by: letter case and the kind and number of spaces do not count.
pub(crate) fn as_typed(text: &str) -> String {
    itertools::join(name_key(text).split_whitespace(), " ").to_lowercase()
}
