//! Fragments, which hold only what a user could set. Kconfig derives the rest.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::read::Reader;
use super::symbols::{Meaning, Spelling, Variable, collision, is_buildroot, variables};
use super::{FRAGMENT_MARK, PREFIX, is_number, is_symbol, is_tristate, unquoted};
use crate::model::{Model, Role, SymbolType};
use crate::sample::{Format, Sample};
use crate::support::bits::{Bits, Row};
use crate::support::error::{Result, bail};
use crate::support::text::{counted, excerpt, first_few, some_of};

/// So many rows without a fragment are named.
const ROWS_SHOWN: usize = 10;

/// The last words of names that mostly belong to a number or a string.
const VALUE_WORDS: [&str; 24] = [
    "ADDR", "ADDRESS", "BITS", "CFLAGS", "COUNT", "DELAY", "DIR", "FILENAME", "LDFLAGS", "LEN", "LENGTH", "LEVEL",
    "MAX", "MAXLEN", "MIN", "MINLEN", "NAME", "NUM", "OFFSET", "PATH", "PREFIX", "SHIFT", "SIZE", "TIMEOUT",
];

/// What turns a row into its fragment. Fails unless each reads back as its row. The sample must
/// be aligned to the model.
pub(in crate::sample) fn writer(
    sample: &Sample,
    format: Format,
    model: Option<&Model>,
) -> Result<impl Fn(&Row) -> String + Sync + use<>> {
    let may_be_twins = |first, second| !sample.rows().rows().any(|row| row.has(first) && row.has(second));
    let (spelling, mut variables) = interpret(sample.features(), format, model, may_be_twins)?;

    let is_derived = |&feature: &usize| {
        variables[feature].meaning == Meaning::Helper
            || variables[feature].symbol_type == Some(SymbolType::HiddenBool)
            || model.is_some_and(|model| model.role(feature) == Role::Abstract)
    };
    let groups = (0..variables.len()).into_group_map_by(|&feature| &variables[feature].symbol).into_values();
    let symbols = groups.filter(|features| !features.iter().any(is_derived)).sorted().collect_vec();
    if let Some(features) = symbols.iter().find(|features| !is_symbol(&variables[features[0]].symbol)) {
        let name = excerpt(&sample.features()[features[0]]);
        bail!(Unsupported, "`{name}` is no Kconfig symbol; choose another format");
    }

    variables.iter_mut().for_each(quote_text);
    let fragments = Fragments { variables, symbols };
    fragments.ensure_faithful(sample, &Reader::new(sample.features(), model, spelling), model.is_some())?;
    Ok(move |row: &Row| fragments.text(row))
}

/// Fails if the names of a model rule out fragments, whatever the rows are.
pub(in crate::sample) fn ensure_names_fit(model: &Model, format: Format) -> Result<()> {
    interpret(model.features(), format, Some(model), |_, _| true).map(drop)
}

fn interpret(
    features: &[String],
    format: Format,
    model: Option<&Model>,
    may_be_twins: impl Fn(usize, usize) -> bool,
) -> Result<(Spelling, Vec<Variable>)> {
    let spelling = spelling(features, format)?;
    let variables = variables(features, model, spelling, may_be_twins);
    ensure_values_are_told(&variables, features)?;
    ensure_types_are_told(&variables, features, model)?;
    Ok((spelling, variables))
}

fn spelling(features: &[String], format: Format) -> Result<Spelling> {
    if format == Format::KconfigUnprefixed || is_buildroot(features) {
        return Ok(Spelling::Unprefixed);
    }
    if let Some(name) = collision(features) {
        let (name, bare) = (excerpt(&name), excerpt(name.strip_prefix(PREFIX).unwrap_or(&name)));
        bail!(
            Unsupported,
            "`{bare}` and `{name}` would be the same symbol; if the project's Kconfig has no prefix, choose the \
             format `{}`",
            Format::KconfigUnprefixed
        );
    }
    Ok(Spelling::Prefixed)
}

/// torte turns `N=64` and `N=n` into `N_64` and `N_n`, after which values look like symbols.
fn ensure_values_are_told(variables: &[Variable], features: &[String]) -> Result<()> {
    let untyped = || features.iter().zip(variables).filter(|(_, it)| it.symbol_type.is_none()).map(|(name, _)| name);
    let stems: FxHashSet<&str> = untyped().filter_map(|name| name.strip_suffix("_n")).collect();
    let mut parts = untyped().filter_map(|name| name.rsplit_once('_'));
    if let Some((stem, value)) = parts.find(|(stem, value)| stems.contains(stem) && is_number(value)) {
        let stem = excerpt(stem);
        bail!(
            Unsupported,
            "the names do not tell whether `{stem}_{value}` is a symbol or a value of `{stem}`; name values as in \
             `{stem}={value}` and `{stem}=n`"
        );
    }
    Ok(())
}

/// An extracted model that spells out no values does not tell a number without a type from an option. Where
/// its name suggests one, `=y` would most likely be wrong.
fn ensure_types_are_told(variables: &[Variable], features: &[String], model: Option<&Model>) -> Result<()> {
    let has_tree = model.is_some_and(|model| model.constraints().any(|constraint| constraint.in_tree));
    let is_extracted = !has_tree || features.iter().any(|name| name.starts_with(PREFIX));
    let has_values = variables.iter().filter_map(Variable::value).any(|value| !is_tristate(value));
    let is_suspect = |(name, variable): &(&String, &Variable)| {
        let is_plain = variable.symbol_type.is_none() && variable.meaning == Meaning::IsOn;
        is_plain && name.rsplit('_').next().is_some_and(|word| VALUE_WORDS.contains(&word))
    };
    let suspects = features.iter().zip(variables).filter(is_suspect).map(|(name, _)| name).collect_vec();
    if is_extracted && !has_values && !suspects.is_empty() {
        bail!(
            Unsupported,
            "the names do not tell options from numbers and strings, as for {}; name the model, and give such \
             symbols a type in its DIMACS: `c 7 NAME bool` or `c 7 NAME nonbool`",
            some_of(&suspects)
        );
    }
    Ok(())
}

/// Spells a variable's value as a file does.
fn quote_text(variable: &mut Variable) {
    if let Some(text) = variable.value().filter(|value| !is_tristate(value) && !is_number(value)) {
        variable.meaning = Meaning::Equals(format!("\"{}\"", unquoted(text)));
    }
}

struct Fragments {
    variables: Vec<Variable>,
    /// The features of each symbol that is written.
    symbols: Vec<Vec<usize>>,
}

impl Fragments {
    fn text(&self, row: &Row) -> String {
        let mut text = format!("{FRAGMENT_MARK}\n");
        for features in &self.symbols {
            let symbol = self.variables[features[0]].symbol.as_str();
            match self.value(features, row) {
                None => {}
                Some("n") => text.extend(["# ", symbol, " is not set\n"]),
                Some(value) => text.extend([symbol, "=", value, "\n"]),
            }
        }
        text
    }

    /// The value of the symbol with these features, unless it is a number or string that they do not spell out.
    fn value(&self, features: &[usize], row: &Row) -> Option<&str> {
        // Nearly every symbol is a plain option.
        if let &[only] = features
            && let Variable { meaning: Meaning::IsOn, symbol_type, .. } = &self.variables[only]
        {
            return (*symbol_type != Some(SymbolType::NonBool)).then_some(if row.has(only) { "y" } else { "n" });
        }
        let all = || features.iter().map(|&feature| &self.variables[feature]);
        let selected = || features.iter().filter(|&&feature| row.has(feature)).map(|&feature| &self.variables[feature]);
        let is_on = selected().any(|it| it.meaning == Meaning::IsOn);
        if let Some(value) = selected().find_map(Variable::value) {
            Some(value)
        } else if all().any(|it| it.symbol_type == Some(SymbolType::NonBool)) {
            None
        } else if !is_on {
            Some("n")
        } else if all().filter_map(Variable::value).any(|value| !is_tristate(value)) {
            None
        } else if all().any(|it| it.value() == Some("y")) {
            Some("m")
        } else {
            Some("y")
        }
    }

    /// Reads each fragment back. Without a model, nothing tells what Kconfig makes of the features that are left out.
    fn ensure_faithful(&self, sample: &Sample, reader: &Reader, has_model: bool) -> Result<()> {
        let places = self.symbols.iter().map(|it| reader.symbol_place(&self.variables[it[0]].symbol)).collect_vec();
        let lost_in = |number: usize| {
            let (row, mut settings) = (&sample.rows()[number], reader.no_settings());
            for (features, &place) in self.symbols.iter().zip(&places) {
                settings.known[place] = self.value(features, row);
            }
            let read = reader.row(&settings, true);
            let is_lost = |&feature: &usize| match read.decided.has(feature) {
                true => read.selected.has(feature) != row.has(feature),
                false => has_model,
            };
            (0..self.variables.len()).filter(is_lost).collect()
        };
        let lost: Vec<Vec<usize>> = (0..sample.size()).into_par_iter().map(lost_in).collect();
        let rows = lost.iter().positions(|features| !features.is_empty()).map(|row| row + 1).collect_vec();
        if !rows.is_empty() {
            let names = lost.iter().flatten().unique().map(|&feature| &sample.features()[feature]).collect_vec();
            bail!(
                Unsupported,
                "there is no .config for {} ({}): no setting of the symbols gives {} the values in the sample; \
                 constrain these features, or choose another format",
                counted(rows.len(), "configuration"),
                first_few(&rows, ROWS_SHOWN, ", "),
                some_of(&names)
            );
        }
        Ok(())
    }
}
