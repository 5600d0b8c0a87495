//! The parts of a formula that share no open variable, and so cannot constrain each other.

use itertools::Itertools;

use crate::model::{Cnf, Lit, LiteralSet};
use crate::support::bits::{Bits, Matrix};
use crate::support::graph::Graph;

/// For the first variables of a formula, which of them are in one part.
#[derive(Clone, Debug, Default)]
pub(super) struct Parts {
    part_of: Vec<usize>,
    /// For each part, the literals of its variables.
    literals: Matrix<LiteralSet>,
}

impl Parts {
    /// Splits what is left of `cnf` under `root`, which holds in every solution.
    pub fn of(cnf: &Cnf, root: &LiteralSet, variables: usize) -> Self {
        let open = cnf.clauses().filter(|clause| !clause.iter().any(|&literal| root.has(literal)));
        let links = open.flat_map(|clause| {
            let variables = clause.iter().filter(|&&literal| !root.has(!literal));
            variables.map(|literal| literal.variable() as u32).tuple_windows().flat_map(|(a, b)| [(a, b), (b, a)])
        });
        let (components, count) = Graph::from_edges(cnf.variables(), links).components();
        let (mut parts, mut numbers) =
            (Self { part_of: Vec::new(), literals: Matrix::new(0, 2 * variables) }, vec![None; count]);
        for (variable, component) in components.into_iter().take(variables).enumerate() {
            let part = *numbers[component as usize].get_or_insert_with(|| {
                parts.literals.push_empty();
                parts.literals.height() - 1
            });
            parts.part_of.push(part);
            Lit::both(variable).into_iter().for_each(|literal| parts.literals[part].add(literal));
        }
        parts
    }

    /// Sets `coupled` to the literals that share a part with any of `literals`.
    pub fn beside(&self, literals: &[Lit], coupled: &mut LiteralSet) {
        coupled.fill(0);
        literals.iter().for_each(|literal| coupled.unite(&self.literals[self.part_of[literal.variable()]]));
    }
}
