//! Writing a model for other tools. Variables stand in the order of their declaration.

use std::io::Write;

use itertools::Itertools;

use super::formats::dimacs::is_dimacs;
use super::formats::dimacs::{TYPE_WORDS, is_helper_name, without_symbol_type};
use super::limits::MAX_VARIABLES;
use super::names::{ARTIFICIAL_ROOT, HELPER_PREFIX};
use super::{Lit, Model, Role, inverse};
use crate::support::error::{Result, bail};
use crate::support::files::escape_xml;
use crate::support::files::{FileKind, Recognizer};

const NUMBER_BYTES: usize = MAX_VARIABLES.ilog10() as usize + 1;

/// The digits of a variable's number, and spaces after them.
fn padded(number: usize) -> [u8; NUMBER_BYTES] {
    let digits = number.to_string();
    std::array::from_fn(|place| digits.as_bytes().get(place).copied().unwrap_or(b' '))
}

impl Model {
    /// The files that [`write_dimacs`](Self::write_dimacs) may replace.
    pub(crate) const DIMACS_FILE: FileKind<'static> =
        FileKind { name: "a DIMACS file", is_one: Recognizer::Start(&is_dimacs) };

    /// Those that [`write_xml`](Self::write_xml) may replace. A model with a tree of its own is none.
    pub(crate) const XML_FILE: FileKind<'static> = FileKind {
        name: "a converted model",
        is_one: Recognizer::Start(&|text| text.contains("<featureModel") && text.contains(ARTIFICIAL_ROOT)),
    };

    /// Writes the model as DIMACS. Each variable gets its place among the declarations as its number,
    /// and those that do not count are marked as auxiliary.
    pub fn write_dimacs(&self, out: &mut dyn Write) -> Result<()> {
        self.write_dimacs_names(out)?;
        writeln!(out, "p cnf {} {}", self.cnf.variables(), self.cnf.clauses().len())?;
        // Formatting each number once, in a table that stays in the cache, beats formatting each literal.
        let numbers: Vec<[u8; NUMBER_BYTES]> = self.declared_at.iter().map(|place| padded(place + 1)).collect();
        let mut line = Vec::new();
        for clause in self.cnf.clauses() {
            line.clear();
            for literal in clause {
                let number = &numbers[literal.variable()];
                line.extend((!literal.is_selected()).then_some(b'-'));
                line.extend_from_slice(number.trim_ascii_end());
                line.push(b' ');
            }
            line.extend_from_slice(b"0\n");
            out.write_all(&line)?;
        }
        Ok(())
    }

    fn write_dimacs_names(&self, out: &mut dyn Write) -> Result<()> {
        for (number, variable) in (1..).zip(inverse(&self.declared_at)) {
            let Some(name) = self.name(variable) else { continue };
            let counts = variable < self.features.len();
            if !counts {
                writeln!(out, "c {number}$ {}", name.replace(['\n', '\r'], " "))?;
            } else if name.contains(['\n', '\r']) || without_symbol_type(name.trim()) != name.trim() {
                bail!(Unsupported, "DIMACS cannot hold the name {name:?} of {}; rename the feature", self.source);
            } else {
                writeln!(out, "c {number} {name}")?;
            }
        }
        // Other tools would take a type for part of the name, so types stand on lines of their own.
        for (word, symbol_type) in TYPE_WORDS {
            let typed = (0..self.features.len()).filter(|&feature| self.symbol_type(feature) == Some(symbol_type));
            let numbers = typed.map(|feature| self.declared_at[feature] + 1).join(" ");
            if !numbers.is_empty() {
                writeln!(out, "c type {word} {numbers}")?;
            }
        }
        if self.features.iter().any(|name| is_helper_name(name.trim())) {
            let counted = self.declared_at[..self.features.len()].iter().map(|place| place + 1);
            writeln!(out, "c p show {} 0", counted.format(" "))?;
        }
        Ok(())
    }

    /// Writes the model as FeatureIDE XML: an optional feature per variable below an abstract
    /// root, and a rule per clause. The variables that do not count are abstract.
    pub fn write_xml(&self, out: &mut dyn Write) -> Result<()> {
        let unused = |mut name: String| {
            while self.find(&name).is_some() {
                name.push('_');
            }
            name
        };
        let name = |variable: usize| match self.name(variable) {
            Some(name) if self.role(variable) != Role::Auxiliary => escape_xml(name),
            _ => Ok(unused(format!("{HELPER_PREFIX}{}", self.declared_at[variable] + 1))),
        };
        let names: Vec<String> = (0..self.cnf.variables()).map(name).try_collect()?;
        let root = unused(ARTIFICIAL_ROOT.to_owned());

        writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<featureModel>\n\t<struct>")?;
        writeln!(out, "\t\t<and abstract=\"true\" mandatory=\"true\" name=\"{root}\">")?;
        for variable in inverse(&self.declared_at) {
            let role = if variable < self.features.len() { "" } else { " abstract=\"true\"" };
            writeln!(out, "\t\t\t<feature{role} name=\"{}\"/>", names[variable])?;
        }
        writeln!(out, "\t\t</and>\n\t</struct>\n\t<constraints>")?;
        let term = |literal: &Lit| match literal.is_selected() {
            true => format!("<var>{}</var>", names[literal.variable()]),
            false => format!("<not><var>{}</var></not>", names[literal.variable()]),
        };
        for clause in self.cnf.clauses() {
            match clause {
                [] => writeln!(out, "\t\t<rule><not><var>{root}</var></not></rule>"),
                [only] => writeln!(out, "\t\t<rule>{}</rule>", term(only)),
                _ => writeln!(out, "\t\t<rule><disj>{}</disj></rule>", clause.iter().map(term).format("")),
            }?;
        }
        Ok(writeln!(out, "\t</constraints>\n</featureModel>")?)
    }
}
