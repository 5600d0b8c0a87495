//! Kconfig's `.config`: a line per symbol, and what is absent is off.

mod read;
mod symbols;
mod write;

pub(super) use read::parse;
pub(super) use write::{ensure_names_fit, writer};

use crate::model::Model;
use crate::support::files::content_lines;

const PREFIX: &str = "CONFIG_";

/// Heads what we write. In such a file, the absence of a symbol does not say that it is off.
const FRAGMENT_MARK: &str = "# Sampline fragment: Kconfig derives the symbols that are left out";

/// The symbol and value of a line, with `n` for "is not set".
fn setting(line: &str) -> Option<(&str, &str)> {
    let (symbol, value) = match line.strip_prefix('#') {
        Some(comment) => (comment.strip_suffix(" is not set")?, "n"),
        None => line.split_once('=')?,
    };
    is_symbol(symbol.trim()).then(|| (symbol.trim(), value.trim()))
}

fn is_symbol(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

/// Whether a Boolean or tristate symbol can have this value.
fn is_tristate(value: &str) -> bool {
    matches!(value, "y" | "m" | "n")
}

fn is_number(value: &str) -> bool {
    value.parse::<i128>().is_ok() || value.strip_prefix("0x").is_some_and(|hex| u128::from_str_radix(hex, 16).is_ok())
}

fn unquoted(value: &str) -> &str {
    value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value)
}

/// Tells Kconfig's `.config` from FeatureIDE's, which may list a feature such as `X=64`.
pub(super) fn is_kconfig(text: &str, model: Option<&Model>) -> bool {
    let is_feature = |line| model.is_some_and(|model| model.find(line).is_some());
    content_lines(text).any(|(_, line)| line == FRAGMENT_MARK || setting(line).is_some() && !is_feature(line))
}

/// Tells a `.config` from a table.
pub(super) fn starts_like_kconfig(text: &str) -> bool {
    let lines = content_lines(text).map(|(_, line)| line);
    let mut statements = lines.filter(|line| !line.starts_with('#') || setting(line).is_some()).take(2).peekable();
    statements.peek().is_some() && statements.all(|line| setting(line).is_some())
}
