//! From the lines of a `.config` to the features of a model.

use itertools::Itertools;
use rayon::prelude::*;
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
    let read = |file: &TextFile| {
        // A defconfig leaves out whatever has its default, which may be `y`.
        let is_fragment = file.path.to_string_lossy().to_lowercase().ends_with("defconfig")
            || content_lines(&file.text).any(|(_, line)| line == FRAGMENT_MARK);
        file.parse(|text| Ok(reader.row(&reader.settings(text)?, is_fragment)))
    };
    let mut rows = PartialSample::new(features.clone());
    for (file, row) in files.iter().zip(files.par_iter().map(read).collect::<Vec<_>>()) {
        rows.push(&row?, file.place())?;
    }
    Ok((rows, format))
}

/// Whether the files are those of a Kconfig without a prefix.
fn lack_prefix(files: &[TextFile], features: &[String]) -> bool {
    let names = spelt(features, Spelling::Unprefixed);
    let symbols: FxHashSet<&str> = names.iter().filter_map(|name| name.split('=').next()).collect();
    let lacks_it = |file: &TextFile| {
        let lines = content_lines(&file.text).filter(|(_, line)| !line.trim_start_matches("# ").starts_with(PREFIX));
        let mut settings = lines.filter_map(|(_, line)| setting(line));
        settings.any(|(symbol, _)| !symbol.starts_with(PREFIX) && symbols.contains(symbol))
    };
    collision(features).is_some() || files.par_iter().any(lacks_it)
}

/// The values that one file gives its symbols.
pub(super) struct Settings<'t> {
    /// By the [place](Reader::symbol_place) of the symbol.
    pub known: Vec<Option<&'t str>>,
    /// The numbers and strings that the model lacks, by the names that torte gives them: `N_64` for `N=64`.
    joined: FxHashMap<String, &'t str>,
}

/// Reads configurations over some features, which are those of the model if there is one.
pub(super) struct Reader<'a> {
    variables: Vec<Variable>,
    /// A number for each name of a feature or symbol.
    places: FxHashMap<String, usize>,
    /// For each feature, the numbers of its name and of its symbol.
    feature_places: Vec<[usize; 2]>,
    model: Option<(&'a Model, Propagator)>,
}

impl<'a> Reader<'a> {
    pub fn new(features: &[String], model: Option<&'a Model>, spelling: Spelling) -> Self {
        let variables = variables(features, model, spelling, |_, _| true);
        let names = variables.iter().flat_map(|it| [it.name.clone(), it.symbol.clone()]);
        let places: FxHashMap<String, usize> = names.unique().zip(0..).collect();
        let feature_places = variables.iter().map(|it| [places[&it.name], places[&it.symbol]]).collect();
        Self { variables, places, feature_places, model: model.map(|model| (model, Propagator::new(model.cnf()))) }
    }

    pub fn symbol_place(&self, symbol: &str) -> usize {
        self.places[symbol]
    }

    pub fn no_settings<'t>(&self) -> Settings<'t> {
        Settings { known: vec![None; self.places.len()], joined: FxHashMap::default() }
    }

    pub fn row(&self, Settings { known, joined }: &Settings, is_fragment: bool) -> PartialRow {
        let (mut row, mut guesses) = (PartialRow::undecided(self.variables.len()), Vec::new());
        for (feature, (variable, &[name, symbol])) in self.variables.iter().zip(&self.feature_places).enumerate() {
            let is_abstract = || self.model.as_ref().is_some_and(|(model, _)| model.role(feature) == Role::Abstract);
            let reading = match (known[name], known[symbol]) {
                // A symbol of its own may have the name of a twin.
                (Some(value), _) if name != symbol => Reading::of(&Meaning::IsOn, value),
                (_, Some(value)) => Reading::of(&variable.meaning, value),
                _ if joined.contains_key(&variable.name) => Reading::of(&Meaning::IsOn, joined[&variable.name]),
                _ if is_fragment || is_abstract() || variable.meaning == Meaning::Helper => Reading::Open,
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
        row
    }

    /// As in Kconfig, the last line of a symbol wins.
    fn settings<'t>(&self, text: &'t str) -> Result<Settings<'t>> {
        let (mut settings, mut unknown) = (self.no_settings(), FxHashMap::default());
        for (line, content) in content_lines(text) {
            let Some((symbol, value)) = setting(content) else {
                if content.starts_with('#') {
                    continue;
                }
                bail!(at line, "expected `CONFIG_NAME=VALUE` or a comment, found `{}`", excerpt(content));
            };
            let value = ["y", "m", "n"].into_iter().find(|word| value.eq_ignore_ascii_case(word)).unwrap_or(value);
            if let Some(&place) = self.places.get(symbol) {
                settings.known[place] = Some(value);
                continue;
            }
            // A model may well lack the strings and numbers, but not an option that is on.
            if matches!(value, "y" | "m") {
                self.ensure_uncounted(symbol).at_line(line)?;
            }
            unknown.insert(symbol, value);
        }
        let name = |symbol, value| format!("{symbol}={}", unquoted(value)).replace(|c: char| !c.is_alphanumeric(), "_");
        let values = unknown.into_iter().filter(|(_, value)| !is_tristate(value));
        settings.joined.extend(values.map(|(symbol, value)| (name(symbol, value), value)));
        Ok(settings)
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
