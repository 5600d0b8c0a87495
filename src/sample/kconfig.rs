//! Kconfig's `.config`: a line per symbol, and what is absent is off.
//!
//! Extractors give a symbol `X` more variables than one. kconfigreader has `X` for y, `X_MODULE`
//! for m, and `X=64` for a value. Berger's models have `X` for y or m, and `X_m` for y.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::folder::TextFile;
use super::partial::PartialRow;
use super::{PartialSample, Sample};
use crate::model::{Model, Role, SymbolType, is_scaffolding};
use crate::support::bits::{Bits, Row};
use crate::support::error::{Locate, Result, bail};
use crate::support::files::content_lines;
use crate::support::text::excerpt;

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

fn bare(name: &str) -> &str {
    name.strip_prefix(PREFIX).unwrap_or(name)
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

/// What a feature says of a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning<'a> {
    /// It is anything but `n`.
    IsOn,
    /// It has this value.
    Equals(&'a str),
}

/// For each feature, its symbol without the prefix, and what it says of it. An ordinary symbol may
/// end in `_MODULE` too, so `may_be_twins` is asked about the features `X` and `X_MODULE`.
fn meanings(features: &[String], may_be_twins: impl Fn(usize, usize) -> bool) -> Vec<(&str, Meaning<'_>)> {
    let known: FxHashMap<&str, usize> = features.iter().map(|name| bare(name)).zip(0..).collect();
    let mut meanings = features.iter().map(|name| (bare(name), Meaning::IsOn)).collect_vec();
    for (feature, name) in features.iter().map(|name| bare(name)).enumerate() {
        let twin_of = |suffix| known.get_key_value(name.strip_suffix(suffix)?);
        if let Some((symbol, value)) = name.split_once('=') {
            meanings[feature] = (symbol, Meaning::Equals(value.trim_matches('"')));
        } else if let Some((symbol, &first)) = twin_of("_MODULE").filter(|&(_, &first)| may_be_twins(first, feature)) {
            meanings[first] = (symbol, Meaning::Equals("y"));
            meanings[feature] = (symbol, Meaning::Equals("m"));
        } else if let Some((symbol, _)) = twin_of("_m") {
            meanings[feature] = (symbol, Meaning::Equals("y"));
        }
    }
    meanings
}

pub(super) fn parse(files: &[TextFile], model: &Model) -> Result<PartialSample> {
    let meanings = meanings(model.features(), |_, second| model.symbol_type(second).is_none());
    let symbols: FxHashSet<&str> = meanings.iter().map(|&(symbol, _)| symbol).collect();
    let mut rows = PartialSample::new(model.features().clone());
    for file in files {
        let row = file.parse(|text| {
            let mut values = FxHashMap::default();
            for (line, content) in content_lines(text) {
                let Some((symbol, value)) = setting(content) else {
                    if content.starts_with('#') {
                        continue;
                    }
                    bail!(at line, "expected `CONFIG_NAME=VALUE` or a comment, found `{}`", excerpt(content));
                };
                let value = ["y", "m", "n"].into_iter().find(|word| value.eq_ignore_ascii_case(word)).unwrap_or(value);
                // A model may well lack the strings and numbers, but not an option that is on.
                if matches!(value, "y" | "m") && !symbols.contains(bare(symbol)) && model.find(bare(symbol)).is_none() {
                    model.variable(symbol).at_line(line)?;
                }
                // As in Kconfig, the last line wins.
                values.insert(bare(symbol), value);
            }
            // A defconfig leaves out whatever has its default, which may be `y`.
            let is_fragment = file.path.to_string_lossy().to_lowercase().ends_with("defconfig")
                || content_lines(text).any(|(_, line)| line == FRAGMENT_MARK);
            let mut row = PartialRow::undecided(meanings.len());
            for (feature, &(symbol, meaning)) in meanings.iter().enumerate() {
                // A symbol of its own may have the name of a twin.
                let own =
                    values.get(bare(&model.features()[feature])).filter(|_| bare(&model.features()[feature]) != symbol);
                let is_derived = is_fragment || model.role(feature) == Role::Abstract;
                match (own, values.get(symbol).copied().or((!is_derived).then_some("n")), meaning) {
                    (Some(&value), ..) | (_, Some(value), Meaning::IsOn) => row.set(feature, value != "n"),
                    (_, Some(value), Meaning::Equals(wanted)) => row.set(feature, value.trim_matches('"') == wanted),
                    (_, None, _) => {}
                }
            }
            Ok(row)
        })?;
        rows.push(&row, file.place())?;
    }
    rows.fill_in_consequences(model);
    Ok(rows)
}

/// Writes fragments, which hold only what a user could set to y, m or n.
pub(super) fn writer<'a>(sample: &'a Sample, model: Option<&Model>) -> Result<impl Fn(&Row) -> String + use<'a>> {
    let symbol_type = |feature: usize| model?.symbol_type(model?.find(&sample.features()[feature])?);
    let meanings = meanings(sample.features(), |first, second| {
        symbol_type(second).is_none() && !sample.rows().rows().any(|row| row.has(first) && row.has(second))
    });
    let is_unsettable = |&feature: &usize| {
        let name = &sample.features()[feature];
        is_scaffolding(name)
            || matches!(meanings[feature].1, Meaning::Equals(value) if !matches!(value, "y" | "m"))
            || matches!(symbol_type(feature), Some(SymbolType::HiddenBool | SymbolType::NonBool))
            || model.is_some_and(|model| model.find(name).is_some_and(|found| model.role(found) == Role::Abstract))
    };
    let left_out: FxHashSet<&str> = (0..meanings.len()).filter(is_unsettable).map(|f| meanings[f].0).collect();
    let mut features_of = (0..meanings.len()).into_group_map_by(|&feature| meanings[feature].0);
    let symbols = meanings.iter().filter(|(symbol, _)| !left_out.contains(symbol));
    let symbols = symbols.filter_map(|&(symbol, _)| Some((symbol, features_of.remove(symbol)?))).collect_vec();
    if let Some((name, _)) = symbols.iter().find(|(symbol, _)| !is_symbol(symbol)) {
        bail!(Unsupported, "`{}` is no Kconfig symbol; choose another format", excerpt(name));
    }
    Ok(move |row: &Row| {
        let mut text = format!("{FRAGMENT_MARK}\n");
        for (symbol, features) in &symbols {
            let has = |meaning, value| features.iter().any(|&f| meanings[f].1 == meaning && row.has(f) == value);
            let (is_on, y, m) = (has(Meaning::IsOn, true), Meaning::Equals("y"), Meaning::Equals("m"));
            match () {
                () if has(m, true) || is_on && has(y, false) => text.extend([PREFIX, symbol, "=m\n"]),
                () if is_on || has(y, true) => text.extend([PREFIX, symbol, "=y\n"]),
                () => text.extend(["# ", PREFIX, symbol, " is not set\n"]),
            }
        }
        text
    })
}
