//! The complete SAT solver. Only this file knows that it is batsat.

use batsat::{BasicSolver, SolverInterface, Var, lbool};

use crate::model::{Cnf, Lit};

pub(crate) struct Backend {
    solver: BasicSolver,
    variables: Vec<Var>,
}

impl Backend {
    pub fn new(cnf: &Cnf) -> Self {
        let mut solver = BasicSolver::default();
        let variables = (0..cnf.variables()).map(|_| solver.new_var_default()).collect();
        let mut backend = Self { solver, variables };
        cnf.clauses().for_each(|clause| backend.add_clause(clause));
        backend
    }

    pub fn add_clause(&mut self, clause: &[Lit]) {
        self.solver.add_clause_reuse(&mut self.translate(clause));
    }

    /// A solution that has all `assumptions`, or else some of them that cannot hold together.
    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<Vec<Lit>, Vec<Lit>> {
        if self.solver.solve_limited(&self.translate(assumptions)) == lbool::TRUE {
            let values = self.solver.get_model().iter().enumerate();
            return Ok(values.map(|(variable, &value)| Lit::new(variable, value == lbool::TRUE)).collect());
        }
        // Its core is a clause, and so has the assumptions negated.
        Err(self.solver.unsat_core().iter().map(|it| Lit::new(it.var().idx() as usize, !it.sign())).collect())
    }

    fn translate(&self, literals: &[Lit]) -> Vec<batsat::Lit> {
        literals.iter().map(|it| batsat::Lit::new(self.variables[it.variable()], it.is_selected())).collect()
    }
}
