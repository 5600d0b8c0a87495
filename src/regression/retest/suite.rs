//! Architectural test cases, the code-level tests behind them, and their file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use toml::Spanned;

use super::cover::Cover;
use super::criterion::patterns;
use super::{Action, Alphabet, Behavior, Limit};
use crate::regression::Scenario;
use crate::support::error::{Error, Locate, Result, bail};
use crate::support::files::{line_at, parse_toml, read_text};
use crate::support::text::{did_you_mean, excerpt};

/// The version of the file format.
const VERSION: u32 = 1;

/// A path through the abstract system.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// Its name and its actions.
    pub scenario: Scenario<Action>,
    /// The code-level tests that are named for this very case.
    pub tests: Vec<String>,
}

/// The cases of an architecture.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// The cases, with distinct names.
    pub cases: Vec<Case>,
    /// For patterns of actions, the code-level tests of every case with such an action.
    mapping: BTreeMap<String, Vec<String>>,
    /// The same by action.
    tests_by_action: BTreeMap<Action, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SuiteFile {
    version: Option<Spanned<u32>>,
    #[serde(default)]
    case: Vec<Spanned<CaseEntry>>,
    #[serde(default)]
    mapping: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseEntry {
    name: String,
    actions: Vec<String>,
    #[serde(default)]
    tests: Vec<String>,
}

impl Suite {
    /// Reads a TOML file of cases, each of which must be a path of `behavior`.
    pub fn read(path: &Path, behavior: &Behavior, alphabet: &Alphabet) -> Result<Self> {
        Self::parse(&read_text(path)?, behavior, alphabet).in_file(path)
    }

    /// Like [`read`](Self::read), for the text of the file.
    pub fn parse(text: &str, behavior: &Behavior, alphabet: &Alphabet) -> Result<Self> {
        let file: SuiteFile = parse_toml(text)?;
        if let Some(version) = file.version.filter(|version| *version.get_ref() != VERSION) {
            bail!(Unsupported at line_at(text, version.span().start), "this Sampline reads version {VERSION}, not {version}");
        }
        if text.trim().is_empty() {
            bail!(at 1, "the file is empty; expected `[[case]]` tables or a `[mapping]`");
        }
        let mut suite = Self { mapping: file.mapping, ..Self::default() };
        let (matcher, tests) = (patterns(&suite.mapping.keys().collect_vec())?, suite.mapping.values().collect_vec());
        let tests_of = |name| matcher.matches(name).into_iter().flat_map(|place| tests[place].clone()).collect_vec();
        let mapped = alphabet.all().map(|(action, name)| (action, tests_of(name)));
        suite.tests_by_action = mapped.filter(|(_, tests)| !tests.is_empty()).collect();

        let mut names = FxHashSet::default();
        for entry in &file.case {
            let case = match names.insert(&entry.get_ref().name) {
                true => entry.get_ref().resolve(behavior, alphabet),
                false => {
                    bail!(at line_at(text, entry.span().start), "there are two cases `{}`", excerpt(&entry.get_ref().name))
                }
            };
            suite.cases.push(case.map_err(|error| error.at_line(line_at(text, entry.span().start)))?);
        }
        Ok(suite)
    }

    /// The same suite, or if it has no case, one whose cases take every transition of `behavior`.
    pub fn or_covering(mut self, behavior: &Behavior, limit: Limit) -> Result<Self> {
        if self.cases.is_empty() {
            self.extend(Cover::new(behavior, vec![true; behavior.size().transitions], limit).finish()?);
        }
        Ok(self)
    }

    /// Adds cases under names that are still free.
    pub(super) fn extend(&mut self, paths: Vec<Vec<Action>>) {
        let taken: FxHashSet<String> = self.cases.iter().map(|case| case.scenario.name.clone()).collect();
        let names =
            (self.cases.len() + 1..).map(|number| format!("case-{number}")).filter(|name| !taken.contains(name));
        let case = |(messages, name)| Case { scenario: Scenario { name, messages }, tests: Vec::new() };
        self.cases.extend(paths.into_iter().zip(names).map(case));
    }

    /// How many transitions of `behavior` the cases take.
    pub fn transitions_covered(&self, behavior: &Behavior) -> usize {
        let taken = behavior.taken_by(self.cases.par_iter().map(|case| &case.scenario.messages[..]));
        taken.into_iter().filter(|&is_taken| is_taken).count()
    }

    /// The code-level tests of a case: its own, and those that its actions map to.
    pub fn tests_of<'a>(&'a self, case: &'a Case) -> BTreeSet<&'a str> {
        let mapped = case.scenario.messages.iter().filter_map(|action| self.tests_by_action.get(action)).flatten();
        case.tests.iter().chain(mapped).map(String::as_str).collect()
    }

    /// Whether a file of this suite may replace a text: one that [`write`](Self::write) wrote and nobody
    /// edited. If that names tests, which only people know, this suite must name some too.
    pub(crate) fn may_replace(&self, text: &str) -> bool {
        let Some((_, body)) = text.split_once('\n').filter(|&(first, body)| first == seal(body.as_bytes())) else {
            return false;
        };
        let names_tests = |line: &str| line == "[mapping]" || (line.starts_with("tests = ") && line != "tests = []");
        self.cases.iter().any(|case| !case.tests.is_empty())
            || !self.mapping.is_empty()
            || !body.lines().any(names_tests)
    }

    /// Writes the suite as [`read`](Self::read) takes it.
    pub fn write(&self, out: &mut dyn Write, alphabet: &Alphabet) -> Result<()> {
        let mut body = Vec::new();
        self.write_tables(&mut body, alphabet)?;
        writeln!(out, "{}", seal(&body))?;
        Ok(out.write_all(&body)?)
    }

    fn write_tables(&self, out: &mut dyn Write, alphabet: &Alphabet) -> Result<()> {
        let quoted = |text: &str| toml::Value::from(text).to_string();
        let list = |texts: &[String]| texts.iter().map(|text| quoted(text)).join(", ");
        let names = alphabet.all().map(|(_, name)| quoted(name)).collect_vec();
        writeln!(out, "version = {VERSION}")?;
        for Case { scenario, tests } in &self.cases {
            let actions = scenario.messages.iter().map(|action| &names[action.0 as usize]).join(", ");
            writeln!(
                out,
                "\n[[case]]\nname = {}\nactions = [{actions}]\ntests = [{}]",
                quoted(&scenario.name),
                list(tests)
            )?;
        }
        if !self.mapping.is_empty() {
            write!(out, "\n[mapping]\n{}", toml::to_string(&self.mapping).map_err(Error::new)?)?;
        }
        Ok(())
    }
}

/// The first line of a file, by which an edit of the rest shows.
fn seal(body: &[u8]) -> String {
    format!(
        "# Written by Sampline, which will not replace this file once it is edited ({:016x})",
        xxhash_rust::xxh3::xxh3_64(body)
    )
}

impl CaseEntry {
    fn resolve(&self, behavior: &Behavior, alphabet: &Alphabet) -> Result<Case> {
        let mut actions = Vec::new();
        for name in &self.actions {
            let Some(action) = alphabet.find(name) else {
                bail!(
                    UnknownName,
                    "`{}` is no observed action{}",
                    excerpt(name),
                    did_you_mean(name, alphabet.all().map(|(_, name)| name))
                );
            };
            actions.push(action);
        }
        let possible = behavior.walk(&actions).count();
        if let Some(name) = self.actions.get(possible) {
            let (case, name) = (excerpt(&self.name), excerpt(name));
            bail!("`{case}` is no path of its architecture, where `{name}` cannot be step {}", possible + 1);
        }
        Ok(Case { scenario: Scenario { name: self.name.clone(), messages: actions }, tests: self.tests.clone() })
    }
}
