//! From the lines of a `.config` to the features of a model.

use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::{Meaning, Spelling, Variable, collision, spelt, variables};
use super::{FRAGMENT_MARK, PREFIX, is_tristate, setting, unquoted};
use crate::model::{Lit, Model, Role};
use crate::sample::folder::TextFile;
use crate::sample::partial::PartialRow;
use crate::sample::{Format, PartialSample};
use crate::solver::Propagator;
use crate::support::error::{Locate, Result, bail};
use crate::support::files::content_lines;
use crate::support::text::excerpt;

/// What a file says of a feature.
enum Reading {
    Is(bool),
    /// This, unless the model and the other lines demand the opposite.
    Likely(bool),
    Open,
}

/// Parses the files, and tells which of the two Kconfig formats they have.
pub(in crate::sample) fn parse(files: &[TextFile], format: Format, model: &Model) -> Result<(PartialSample, Format)> {
    let features = model.features();
    let (spelling, format) = match format == Format::KconfigUnprefixed || lack_prefix(files, features) {
        true => (Spelling::Unprefixed, Format::KconfigUnprefixed),
        false => (Spelling::Prefixed, Format::Kconfig),
    };
    let reader = Reader::new(features, Some(model), spelling);
    let mut rows = PartialSample::new(features.clone());
    for file in files {
        // A defconfig leaves out whatever has its default, which may be `y`.
        let is_fragment = file.path.to_string_lossy().to_lowercase().ends_with("defconfig")
            || content_lines(&file.text).any(|(_, line)| line == FRAGMENT_MARK);
        rows.push(&file.parse(|text| reader.row(text, is_fragment))?, file.place())?;
    }
    Ok((rows, format))
}

/// Whether the files are those of a Kconfig without a prefix.
fn lack_prefix(files: &[TextFile], features: &[String]) -> bool {
    let names = spelt(features, Spelling::Unprefixed);
    let symbols: FxHashSet<&str> = names.iter().filter_map(|name| name.split('=').next()).collect();
    let mut settings = files.iter().flat_map(|file| content_lines(&file.text)).filter_map(|(_, line)| setting(line));
    collision(features).is_some() || settings.any(|(symbol, _)| !symbol.starts_with(PREFIX) && symbols.contains(symbol))
}

/// Reads configurations over some features, which are those of the model if there is one.
pub(super) struct Reader<'a> {
    variables: Vec<Variable>,
    symbols: FxHashSet<String>,
    model: Option<(&'a Model, Propagator)>,
}

impl<'a> Reader<'a> {
    pub fn new(features: &[String], model: Option<&'a Model>, spelling: Spelling) -> Self {
        let variables = variables(features, model, spelling, |_, _| true);
        let symbols = variables.iter().flat_map(|it| [it.name.clone(), it.symbol.clone()]).collect();
        Self { variables, symbols, model: model.map(|model| (model, Propagator::new(model.cnf()))) }
    }

    pub fn row(&self, text: &str, is_fragment: bool) -> Result<PartialRow> {
        let values = self.values(text)?;
        let (mut row, mut guesses) = (PartialRow::undecided(self.variables.len()), Vec::new());
        let joined = self.joined(&values);
        for (feature, variable) in self.variables.iter().enumerate() {
            let is_abstract = self.model.as_ref().is_some_and(|(model, _)| model.role(feature) == Role::Abstract);
            let reading = match (values.get(variable.name.as_str()), values.get(variable.symbol.as_str())) {
                // A symbol of its own may have the name of a twin.
                (Some(value), _) if variable.name != variable.symbol => Reading::of(&Meaning::IsOn, value),
                (_, Some(value)) => Reading::of(&variable.meaning, value),
                _ if joined.contains_key(&variable.name) => Reading::of(&Meaning::IsOn, joined[&variable.name]),
                _ if is_fragment || is_abstract || variable.meaning == Meaning::Helper => Reading::Open,
                // torte's `N_n` says that `N` is absent.
                _ if variable.name.ends_with("_n") => Reading::Likely(false),
                _ => Reading::of(&variable.meaning, "n"),
            };
            match reading {
                Reading::Is(selected) => row.set(feature, selected),
                Reading::Likely(selected) => guesses.push(Lit::new(feature, selected)),
                Reading::Open => {}
            }
        }
        match &self.model {
            Some((_, propagator)) => row.derive(self.variables.len(), propagator, &[], &guesses),
            None => guesses.iter().for_each(|guess| row.set(guess.variable(), guess.is_selected())),
        }
        Ok(row)
    }

    /// The value of each symbol. As in Kconfig, the last line wins.
    fn values<'t>(&self, text: &'t str) -> Result<FxHashMap<&'t str, &'t str>> {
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
            if matches!(value, "y" | "m") && !self.symbols.contains(symbol) {
                self.ensure_uncounted(symbol).at_line(line)?;
            }
            values.insert(symbol, value);
        }
        Ok(values)
    }

    /// Fails unless a symbol that is none of the features is another variable of the model.
    fn ensure_uncounted(&self, symbol: &str) -> Result<()> {
        let Some((model, _)) = self.model else { return Ok(()) };
        let known = model.find(symbol.strip_prefix(PREFIX).unwrap_or(symbol));
        if known.map_or_else(|| model.variable(symbol), Ok)? < model.features().len() {
            bail!("`{}` starts with `{PREFIX}`, but other symbols do not; spell them all alike", excerpt(symbol));
        }
        Ok(())
    }

    /// The numbers and strings that the model lacks, by the names that torte gives them: `N_64` for `N=64`.
    fn joined<'t>(&self, values: &FxHashMap<&str, &'t str>) -> FxHashMap<String, &'t str> {
        let unknown = values.iter().filter(|&(&symbol, value)| !is_tristate(value) && !self.symbols.contains(symbol));
        let name = |symbol, value| format!("{symbol}={}", unquoted(value)).replace(|c: char| !c.is_alphanumeric(), "_");
        unknown.map(|(symbol, &value)| (name(symbol, value), value)).collect()
    }
}

impl Reading {
    fn of(meaning: &Meaning, value: &str) -> Self {
        // BusyBox writes these for a string or number that is inactive, but an active one may have them too.
        let is_blank = matches!(value, "" | "\"\"" | "0" | "0x0");
        match meaning {
            Meaning::Equals(wanted) if is_tristate(value) => Self::Is(value == unquoted(wanted)),
            // Berger's models may tie `X_m` to `X` for a number too.
            Meaning::Equals(wanted) if is_blank || wanted == "y" => Self::Likely(unquoted(value) == unquoted(wanted)),
            Meaning::Equals(wanted) => Self::Is(unquoted(value) == unquoted(wanted)),
            Meaning::IsOn | Meaning::Helper if is_blank => Self::Likely(!unquoted(value).is_empty()),
            Meaning::IsOn | Meaning::Helper => Self::Is(value != "n"),
        }
    }
}
