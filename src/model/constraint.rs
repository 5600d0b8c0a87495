//! The constraints that a model's clauses came from, as messages show them.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;

use super::{Cnf, Lit, Model};
use crate::support::text::excerpt;

/// One statement of a model: a rule, a clause of a DIMACS file, or a relation in the feature tree.
/// It prints as `file:line: text`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Constraint {
    /// Its position among [`Model::constraints`].
    #[serde(skip)]
    pub index: usize,
    /// The file or option that it came from.
    pub source: String,
    /// Its line there, counted from 1.
    pub line: usize,
    /// What it says, in feature names.
    pub text: String,
    /// Whether it belongs to the feature tree.
    pub in_tree: bool,
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.source, self.line, excerpt(&self.text))
    }
}

/// Where each clause came from. It is compact, since a DIMACS file has a constraint per clause.
#[derive(Clone, Debug, Default)]
pub(super) struct Provenance {
    /// The sources beside the model's own file.
    pub sources: Vec<String>,
    pub wordings: Vec<String>,
    pub records: Vec<Record>,
    /// For each clause, its record.
    pub of_clause: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    /// Counted from 1; 0 is the model's own file.
    pub source: u32,
    pub line: u32,
    pub wording: Wording,
    pub in_tree: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Wording {
    /// The constraint is the clause with this number, which speaks for itself.
    Clause(u32),
    /// The constraint is a clause that always holds, or was dropped.
    NoClause,
    /// A position in [`Provenance::wordings`].
    Text(u32),
}

impl Model {
    /// The constraints, in the order of their source.
    pub fn constraints(&self) -> impl ExactSizeIterator<Item = Constraint> {
        (0..self.provenance.records.len()).map(|index| self.constraint(index))
    }

    /// The constraint at a position of [`constraints`](Self::constraints).
    pub fn constraint(&self, index: usize) -> Constraint {
        let Record { source, line, wording, in_tree } = self.provenance.records[index];
        let source = (source as usize).checked_sub(1).map_or(&self.source, |other| &self.provenance.sources[other]);
        let text = match wording {
            Wording::Clause(clause) => self.describe_clause(&self.cnf[clause as usize]),
            Wording::NoClause => "true".to_owned(),
            Wording::Text(text) => self.provenance.wordings[text as usize].clone(),
        };
        Constraint { index, source: source.clone(), line: line as usize, text, in_tree }
    }

    /// The position of the constraint that a clause came from.
    pub fn constraint_of(&self, clause: usize) -> usize {
        self.provenance.of_clause[clause] as usize
    }

    /// The line of the constraint that a clause came from.
    pub fn origin(&self, clause: usize) -> usize {
        self.provenance.records[self.constraint_of(clause)].line as usize
    }

    /// The same variables under only those constraints that `keep` accepts. The others keep their
    /// positions, and demand nothing.
    #[must_use]
    pub fn retaining(&self, mut keep: impl FnMut(&Constraint) -> bool) -> Self {
        let kept: Vec<bool> = self.constraints().map(|constraint| keep(&constraint)).collect();
        self.with_clauses((0..self.cnf.clauses().len()).filter(|&clause| kept[self.constraint_of(clause)]))
    }

    /// The same model with the given clauses, in the given order.
    pub(super) fn with_clauses(&self, clauses: impl IntoIterator<Item = usize>) -> Self {
        let mut model = Self { cnf: Cnf::new(self.cnf.variables()), ..self.clone() };
        let Provenance { records, of_clause, .. } = &mut model.provenance;
        of_clause.clear();
        records.iter_mut().for_each(|record| record.wording = Wording::NoClause);
        for clause in clauses {
            let constraint = self.constraint_of(clause);
            records[constraint].wording = match self.provenance.records[constraint].wording {
                Wording::Clause(_) => Wording::Clause(of_clause.len() as u32),
                other => other,
            };
            of_clause.push(constraint as u32);
            model.cnf.push(self.cnf[clause].iter().copied());
        }
        model
    }

    fn describe_clause(&self, clause: &[Lit]) -> String {
        let quoted = |literal: &Lit| match self.name(literal.variable()) {
            Some(name) => quote(name),
            None => self.describe(Lit::new(literal.variable(), true)),
        };
        let (options, conditions): (Vec<Lit>, Vec<Lit>) = clause.iter().partition(|literal| literal.is_selected());
        let (any, all) = (options.iter().map(quoted).join(" | "), conditions.iter().map(quoted).join(" & "));
        match (conditions.len(), options.len()) {
            (0, 0) => "false".to_owned(),
            (0, _) => any,
            (1, 0) => format!("!{all}"),
            (_, 0) => format!("!({all})"),
            _ => format!("{all} => {any}"),
        }
    }
}

/// A name as it stands in a formula.
pub(super) fn quote(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || c == '_') { name.to_owned() } else { format!("\"{name}\"") }
}
