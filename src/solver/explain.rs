//! Why there is no solution: a small set of constraints that conflict.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::backend::Backend;
use crate::model::{Cnf, Lit, LiteralSet, Model};
use crate::support::bits::Bits;
use crate::support::error::{Error, error};
use crate::support::text::first_few;

/// Making a conflict minimal takes a solver call per constraint, which only pays for one that can be read.
const LARGEST_MINIMIZED: usize = 1000;

/// So many constraints of a conflict are shown.
const SHOWN: usize = 20;

/// Constraints and literals that cannot all hold.
#[derive(Debug)]
pub(crate) struct Conflict {
    /// Positions among the model's constraints, in ascending order.
    pub constraints: Vec<usize>,
    pub literals: Vec<Lit>,
}

/// The error for a model without a valid configuration.
pub(crate) fn unsatisfiable(model: &Model) -> Error {
    let constraints = conflict(model, &[]).map(|conflict| conflict.constraints).unwrap_or_default();
    let list = first_few(constraints.iter().map(|&index| model.constraint(index)), SHOWN, "\n  ");
    let cause = match constraints.len() {
        1 => "this constraint never holds; remove or weaken it",
        _ => "these constraints conflict; remove or weaken one of them",
    };
    error!(Unsatisfiable, "the model has no valid configuration: {cause}\n  {list}").in_file(model.source())
}

/// Why no solution has all of `literals`, or `None` if one does. Up to [`LARGEST_MINIMIZED`]
/// constraints, none of them can be left out.
pub(crate) fn conflict(model: &Model, literals: &[Lit]) -> Option<Conflict> {
    let given = LiteralSet::of(2 * model.cnf().variables(), literals.iter().copied());
    let is_broken = |clause: &[Lit]| clause.iter().all(|&literal| given.has(!literal));
    if let Some((clause, broken)) = model.cnf().clauses().find_position(|clause| is_broken(clause)) {
        let literals = broken.iter().map(|&literal| !literal).collect();
        return Some(Conflict { constraints: vec![model.constraint_of(clause)], literals });
    }

    let all: Vec<usize> = (0..model.constraints().len()).collect();
    let mut conflict = CoreExtractor::new(model, &all).narrow(&all, literals)?;
    if conflict.constraints.len() <= LARGEST_MINIMIZED {
        // Fewer literals could call for more constraints, so all stay until the constraints are settled.
        let mut extractor = CoreExtractor::new(model, &conflict.constraints);
        let literals: Vec<Lit> = literals.iter().copied().filter(|&literal| extractor.mentions(literal)).collect();
        for suspect in conflict.constraints.clone() {
            let others: Vec<usize> = conflict.constraints.iter().copied().filter(|&other| other != suspect).collect();
            if others.len() < conflict.constraints.len() {
                conflict = extractor.narrow(&others, &literals).unwrap_or(conflict);
            }
        }
    }
    Some(conflict)
}

/// A solver for some of a model's constraints, which finds unsatisfiable cores among them.
struct CoreExtractor {
    backend: Backend,
    /// For each constraint, the selector variable that puts it in force.
    selectors: FxHashMap<usize, usize>,
    /// The solver's numbers for the model's variables. Leaving out the others keeps each call short.
    numbers: FxHashMap<usize, usize>,
}

impl CoreExtractor {
    fn new(model: &Model, constraints: &[usize]) -> Self {
        let selectors: FxHashMap<usize, usize> = constraints.iter().copied().zip(0..).collect();
        let mut cnf = Cnf::new(selectors.len());
        let mut numbers = FxHashMap::default();
        for (index, clause) in model.cnf().clauses().enumerate() {
            let Some(&selector) = selectors.get(&model.constraint_of(index)) else { continue };
            let mut guarded = vec![Lit::new(selector, false)];
            for literal in clause {
                let number = *numbers.entry(literal.variable()).or_insert_with(|| cnf.add_variable());
                guarded.push(Lit::new(number, literal.is_selected()));
            }
            cnf.push(guarded);
        }
        Self { backend: Backend::new(&cnf), selectors, numbers }
    }

    fn mentions(&self, literal: Lit) -> bool {
        self.numbers.contains_key(&literal.variable())
    }

    /// The part of `constraints` and `literals` that the solver needs to show that they conflict.
    fn narrow(&mut self, constraints: &[usize], literals: &[Lit]) -> Option<Conflict> {
        let selector = |constraint: &usize| Lit::new(self.selectors[constraint], true);
        let renumbered = |literal: &Lit| Some(Lit::new(*self.numbers.get(&literal.variable())?, literal.is_selected()));
        let assumptions = literals.iter().filter_map(renumbered).chain(constraints.iter().map(selector)).collect_vec();
        let core: FxHashSet<Lit> = self.backend.solve(&assumptions).err()?.into_iter().collect();
        let is_needed = |literal: &Lit| renumbered(literal).is_some_and(|literal| core.contains(&literal));
        Some(Conflict {
            constraints: constraints
                .iter()
                .copied()
                .filter(|constraint| core.contains(&selector(constraint)))
                .collect(),
            literals: literals.iter().copied().filter(is_needed).collect(),
        })
    }
}
