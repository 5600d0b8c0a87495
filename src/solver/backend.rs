//! The complete SAT solver. Only this file knows that it is batsat.

use std::cell::Cell;

use batsat::{Callbacks, ClauseKind, SolverInterface, Var, lbool};

use crate::model::{Cnf, Lit};

pub(crate) struct Backend {
    solver: batsat::Solver<DecisionsLeft>,
    variables: Vec<Var>,
}

/// A conflict takes about as long as so many decisions.
const DECISIONS_PER_CONFLICT: u64 = 50;

/// Batsat asks before each decision whether to stop.
struct DecisionsLeft(Cell<u64>);

impl DecisionsLeft {
    /// Returns what was left before.
    fn spend(&self, decisions: u64) -> u64 {
        self.0.replace(self.0.get().saturating_sub(decisions))
    }
}

impl Callbacks for DecisionsLeft {
    fn on_new_clause(&mut self, _: &[batsat::Lit], _: ClauseKind) {
        self.spend(DECISIONS_PER_CONFLICT);
    }

    fn stop(&self) -> bool {
        self.spend(1) == 0
    }
}

impl Backend {
    pub fn new(cnf: &Cnf) -> Self {
        Self::with_budget(cnf, u64::MAX)
    }

    /// A solver that makes only so many decisions in all. Ask it with [`try_solve`](Self::try_solve).
    pub fn with_budget(cnf: &Cnf, decisions: u64) -> Self {
        let solver = batsat::Solver::new(batsat::SolverOpts::default(), DecisionsLeft(decisions.into()));
        let mut backend = Self { solver, variables: Vec::new() };
        (0..cnf.variables()).for_each(|_| _ = backend.add_variable());
        cnf.clauses().for_each(|clause| backend.add_clause(clause));
        backend
    }

    /// Returns the literal that selects it.
    pub fn add_variable(&mut self) -> Lit {
        self.variables.push(self.solver.new_var_default());
        Lit::new(self.variables.len() - 1, true)
    }

    pub fn add_clause(&mut self, clause: &[Lit]) {
        self.solver.add_clause_reuse(&mut self.translate(clause));
    }

    /// A solution that has all `assumptions`, or else some of them that cannot hold together.
    pub fn solve(&mut self, assumptions: &[Lit]) -> Result<Vec<Lit>, Vec<Lit>> {
        self.try_solve(assumptions).expect("only a solver with a budget gives up")
    }

    /// The same, or `None` once the budget is spent.
    pub fn try_solve(&mut self, assumptions: &[Lit]) -> Option<Result<Vec<Lit>, Vec<Lit>>> {
        let answer = self.solver.solve_limited(&self.translate(assumptions));
        if answer == lbool::TRUE {
            let values = self.solver.get_model().iter().enumerate();
            return Some(Ok(values.map(|(variable, &value)| Lit::new(variable, value == lbool::TRUE)).collect()));
        }
        // Its core is a clause, and so has the assumptions negated.
        let core = self.solver.unsat_core().iter().map(|it| Lit::new(it.var().idx() as usize, !it.sign()));
        (answer == lbool::FALSE).then(|| Err(core.collect()))
    }

    fn translate(&self, literals: &[Lit]) -> Vec<batsat::Lit> {
        literals.iter().map(|it| batsat::Lit::new(self.variables[it.variable()], it.is_selected())).collect()
    }
}
