//! The complete SAT solver. Only this file knows that it is varisat.

use varisat::ExtendFormula;

use crate::model::{Cnf, Lit};

pub(crate) struct Backend(varisat::Solver<'static>);

impl Backend {
    pub fn new(cnf: &Cnf) -> Self {
        let mut backend = Self(varisat::Solver::new());
        for _ in 0..cnf.variables() {
            backend.0.new_var();
        }
        cnf.clauses().for_each(|clause| backend.add_clause(clause));
        backend
    }

    pub fn add_clause(&mut self, clause: &[Lit]) {
        self.0.add_clause(&to_varisat(clause));
    }

    /// A solution that has all `assumptions`, or else some of them that cannot hold together.
    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<Vec<Lit>, Vec<Lit>> {
        self.0.assume(&to_varisat(assumptions));
        match self.0.solve().expect("varisat fails only on proofs, which are off") {
            true => Ok(from_varisat(&self.0.model().unwrap_or_default())),
            false => Err(from_varisat(self.0.failed_core().unwrap_or_default())),
        }
    }
}

fn to_varisat(literals: &[Lit]) -> Vec<varisat::Lit> {
    literals.iter().map(|lit| varisat::Lit::from_index(lit.variable(), lit.is_selected())).collect()
}

fn from_varisat(literals: &[varisat::Lit]) -> Vec<Lit> {
    literals.iter().map(|lit| Lit::new(lit.index(), lit.is_positive())).collect()
}
