//! Splitting what an assignment leaves of a formula into parts that share no variable.

use std::cmp::Reverse;

use itertools::Itertools;

use super::budget::Meter;
use super::preprocessing::Formula;
use super::tuning;
use crate::model::{Lit, LiteralSet};
use crate::support::bits::Bits;
use crate::support::error::Result;
use crate::support::graph::Graph;

/// A component's variables and its shortened clauses, packed. Equal keys stand for equal formulas, since
/// any other clause is part of a component exactly if all of its variables are.
pub(super) type Key = Box<[u8]>;

/// Open variables that unsatisfied clauses connect.
pub(super) struct Component {
    /// In ascending order.
    pub variables: Vec<u32>,
    pub key: Key,
    /// The variable to decide first. It is a defined one, if there is any.
    pub decision: usize,
}

impl Component {
    pub fn bytes(&self) -> usize {
        4 * self.variables.len() + self.key.len()
    }
}

pub(super) struct Splitter<'a> {
    formula: &'a Formula,
    /// For each variable, the others in its binary clauses.
    neighbours: Graph<u32>,
    /// For each variable, its longer clauses.
    occurrences: Graph<u32>,
    /// See [`depths`](super::decomposition::depths).
    depths: Vec<u32>,
    /// The number of the search that last reached each variable, and each clause.
    variable_marks: Vec<u64>,
    clause_marks: Vec<u64>,
    searches: u64,
    /// For each variable, the unsatisfied clauses that the last search found it in.
    frequencies: Vec<u32>,
    /// The variables that the last search has found, and its clauses that have lost a literal.
    reached: Vec<u32>,
    shortened: Vec<u32>,
}

impl<'a> Splitter<'a> {
    pub fn new(formula: &'a Formula, depths: Vec<u32>) -> Self {
        let (cnf, node) = (&formula.cnf, |literal: Lit| literal.variable() as u32);
        let binary = cnf.clauses().filter_map(|clause| clause.as_array());
        let pairs = binary.flat_map(|&[a, b]| [(node(a), node(b)), (node(b), node(a))]);
        let long = cnf.clauses().zip(0..).filter(|(clause, _)| clause.len() > 2);
        let places = long.flat_map(|(clause, id)| clause.iter().map(move |&literal| (node(literal), id)));
        Self {
            formula,
            neighbours: Graph::from_edges(cnf.variables(), pairs),
            occurrences: Graph::from_edges(cnf.variables(), places),
            depths,
            variable_marks: vec![0; cnf.variables()],
            clause_marks: vec![0; cnf.clauses().len()],
            searches: 0,
            frequencies: vec![0; cnf.variables()],
            reached: Vec::new(),
            shortened: Vec::new(),
        }
    }

    /// The open ones of `variables` that are in no unsatisfied clause, and the components of the others.
    /// The assignment must be propagated.
    pub fn split(
        &mut self,
        variables: &[u32],
        assignment: &LiteralSet,
        meter: &mut Meter,
    ) -> Result<(Vec<u32>, Vec<Component>)> {
        let (mut free, mut components, earlier) = (Vec::new(), Vec::new(), self.searches);
        let mut steps = variables.len();
        for &variable in variables {
            if assignment.assigns(variable as usize) || self.variable_marks[variable as usize] > earlier {
                continue;
            }
            steps += self.search(variable, assignment, earlier);
            if self.reached.len() == 1 {
                free.push(variable);
            } else {
                steps += tuning::STEPS_PER_COMPONENT;
                components.push(self.component());
            }
        }
        meter.spend(steps)?;
        Ok((free, components))
    }

    /// Finds all that is connected to `start`, and returns the steps that this took. Marks up to `earlier` are stale.
    fn search(&mut self, start: u32, assignment: &LiteralSet, earlier: u64) -> usize {
        self.searches += 1;
        self.reached.clear();
        self.shortened.clear();
        let mut reach = |variable: usize, reached: &mut Vec<u32>| {
            if self.variable_marks[variable] <= earlier {
                self.variable_marks[variable] = self.searches;
                self.frequencies[variable] = 0;
                reached.push(variable as u32);
            }
            self.frequencies[variable] += 1;
        };
        reach(start as usize, &mut self.reached);
        let (mut next, mut steps) = (0, 0);
        while let Some(&variable) = self.reached.get(next) {
            next += 1;
            let (neighbours, occurrences) = (&self.neighbours[variable], &self.occurrences[variable]);
            steps += neighbours.len() + occurrences.len();
            for &other in neighbours.iter().filter(|&&other| !assignment.assigns(other as usize)) {
                reach(other as usize, &mut self.reached);
            }
            for &id in occurrences {
                if std::mem::replace(&mut self.clause_marks[id as usize], self.searches) > earlier {
                    continue;
                }
                let clause = &self.formula.cnf[id as usize];
                steps += clause.len();
                if clause.iter().any(|&literal| assignment.has(literal)) {
                    continue;
                }
                let open = clause.iter().filter(|&&literal| !assignment.has(!literal));
                if open.map(|literal| reach(literal.variable(), &mut self.reached)).count() < clause.len() {
                    self.shortened.push(id);
                }
            }
        }
        steps
    }

    /// What the last search has found.
    fn component(&mut self) -> Component {
        self.reached.sort_unstable();
        self.shortened.sort_unstable();
        let priority = |&at: &usize| (self.formula.defined.has(at), Reverse(self.depths[at]), self.frequencies[at]);
        let decision = self.reached.iter().map(|&variable| variable as usize).max_by_key(priority).unwrap_or_default();
        let mut key = Vec::with_capacity(self.reached.len() + 2 * self.shortened.len() + 8);
        pack(&self.reached, &mut key);
        pack(&self.shortened, &mut key);
        Component { variables: self.reached.clone(), key: key.into(), decision }
    }
}

/// Appends how many ascending numbers there are and the gaps between them, seven bits to a byte.
fn pack(numbers: &[u32], bytes: &mut Vec<u8>) {
    let gaps = [0].iter().chain(numbers).tuple_windows().map(|(before, number)| number - before);
    for mut value in [numbers.len() as u32].into_iter().chain(gaps) {
        while value >= 0x80 {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8);
    }
}
