//! Whether one formula allows something that another does not.
//!
//! Both have the same first variables, and helpers of their own after those. The question is one of
//! two quantifiers: some solution of the one, for no value of the other's helpers. So helpers are
//! eliminated where that is cheap, and each value of the rest that explains a solution rules out
//! all that it explains, which is refinement by counterexamples.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Backend, simplify};
use crate::model::{Cnf, Lit};
use crate::support::graph::Graph;

/// The decisions that each solver may make, in all and for each variable. That is about a second's work.
const DECISIONS: u64 = 2_000_000;
const DECISIONS_PER_VARIABLE: u64 = 100;

/// The clauses and variables that refinement may go through.
const REFINING_WORK: usize = 50_000_000;

/// Clauses that share no helper with any others.
type Component = Vec<Vec<Lit>>;

/// Whether `one` has a solution whose `shared` first variables no solution of the `other` has, if the budget tells.
pub(crate) fn exceeds(one: &Cnf, other: &Cnf, shared: usize) -> Option<bool> {
    let mut search = Search { solver: budgeted(one), shared, work: 0 };
    // Versions of a model mostly agree word for word.
    let (plain, with_helpers): (Vec<_>, Vec<_>) =
        unmatched(other, one, shared).into_iter().partition(|component| search.is_plain(component));
    if search.breaks_any(plain)? {
        return Some(true);
    } else if with_helpers.is_empty() {
        return Some(false);
    }

    let mut rest = Cnf::new(other.variables());
    with_helpers.into_iter().flatten().for_each(|clause| rest.push(clause));
    let rest = simplify(&rest, shared);
    let (plain, with_helpers): (Vec<_>, Vec<_>) =
        unmatched(&rest, &simplify(one, shared), shared).into_iter().partition(|component| search.is_plain(component));
    if search.breaks_any(plain)? {
        return Some(true);
    }
    let mut explainer = budgeted(&rest);
    for component in with_helpers {
        if search.escapes(&component, &mut explainer)? {
            return Some(true);
        }
    }
    Some(false)
}

fn budgeted(cnf: &Cnf) -> Backend {
    Backend::with_budget(cnf, DECISIONS + DECISIONS_PER_VARIABLE * cnf.variables() as u64)
}

/// The components of a formula that a `known` one does not have too, under any numbers for the helpers.
fn unmatched(cnf: &Cnf, known: &Cnf, shared: usize) -> Vec<Component> {
    let renumbered = |component: &Component| {
        let mut numbers = FxHashMap::default();
        let mut renumber = |&literal: &Lit| {
            let next = shared + numbers.len();
            match literal.variable() {
                helper if helper >= shared => Lit::new(*numbers.entry(helper).or_insert(next), literal.is_selected()),
                _ => literal,
            }
        };
        component.iter().map(|clause| clause.iter().map(&mut renumber).collect_vec()).collect_vec()
    };
    let known: FxHashSet<Component> = components(known, shared).iter().map(renumbered).collect();
    components(cnf, shared).into_iter().filter(|component| !known.contains(&renumbered(component))).collect()
}

fn components(cnf: &Cnf, shared: usize) -> Vec<Component> {
    let helper = move |literal: &Lit| (literal.variable() >= shared).then_some(literal.variable() as u32);
    let links = cnf.clauses().flat_map(|clause| clause.iter().filter_map(helper).tuple_windows());
    let (of_variable, count) =
        Graph::from_edges(cnf.variables(), links.flat_map(|(a, b)| [(a, b), (b, a)])).components();
    let mut components = vec![Component::new(); count];
    for clause in cnf.clauses() {
        let sorted = clause.iter().copied().sorted_unstable().collect();
        match clause.iter().find_map(helper) {
            Some(helper) => components[of_variable[helper as usize] as usize].push(sorted),
            None => components.push(vec![sorted]),
        }
    }
    components.retain(|component| !component.is_empty());
    components
}

/// The search among the solutions of the first formula.
struct Search {
    solver: Backend,
    shared: usize,
    work: usize,
}

impl Search {
    fn is_plain(&self, component: &Component) -> bool {
        component.iter().flatten().all(|literal| literal.variable() < self.shared)
    }

    /// Whether some solution breaks one of these clauses without helpers.
    fn breaks_any(&mut self, plain: Vec<Component>) -> Option<bool> {
        for clause in plain.into_iter().flatten().sorted_by_key(Vec::len) {
            if self.solver.try_solve(&clause.iter().map(|&literal| !literal).collect_vec())?.is_ok() {
                return Some(true);
            }
        }
        Some(false)
    }

    /// Whether there is a solution that the `explainer` refuses. If not, each satisfies the component with some helpers.
    fn escapes(&mut self, component: &Component, explainer: &mut Backend) -> Option<bool> {
        let shared = self.shared;
        let mut add_breaker = |clause: &Vec<Lit>| {
            let breaker = self.solver.add_variable();
            let features = clause.iter().filter(|literal| literal.variable() < shared);
            features.for_each(|&literal| self.solver.add_clause(&[!breaker, !literal]));
            breaker
        };
        let breakers = component.iter().map(&mut add_breaker).collect_vec();
        let is_sought = self.solver.add_variable();
        while let Ok(solution) = self.solver.try_solve(&[is_sought])? {
            let Ok(explanation) = explainer.try_solve(&solution[..shared])? else { return Some(true) };
            let helps = |literal: &Lit| literal.variable() >= shared && explanation[literal.variable()] == *literal;
            let unhelped = component.iter().zip(&breakers).filter(|(clause, _)| !clause.iter().any(helps));
            self.solver.add_clause(&unhelped.map(|(_, &breaker)| breaker).chain([!is_sought]).collect_vec());
            self.work += component.len() + solution.len();
            if self.work > REFINING_WORK {
                return None;
            }
        }
        Some(false)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::model::normalize;

    /// Elimination leaves nothing to refine on formulas that brute force can follow, so this asks refinement alone.
    #[test]
    fn refinement_agrees_with_brute_force() {
        let (shared, variables, mut random) = (4, 8, crate::support::seed::random(0));
        let mut formula = || {
            let mut cnf = Cnf::new(variables);
            let mut literal = || Lit::new(random.random_range(0..variables), random.random());
            for mut clause in (0..14).map(|_| vec![literal(), literal(), literal()]) {
                if normalize(&mut clause) {
                    cnf.push(clause);
                }
            }
            cnf
        };
        let projected = |cnf: &Cnf| {
            let holds = |bits: u32, literal: &Lit| (bits >> literal.variable() & 1 == 1) == literal.is_selected();
            let is_solution = |&bits: &u32| cnf.clauses().all(|clause| clause.iter().any(|it| holds(bits, it)));
            (0..1 << variables).filter(is_solution).map(|bits| bits % (1 << shared)).collect::<FxHashSet<_>>()
        };
        let answers = (0..300).map(|_| {
            let (one, other) = (formula(), formula());
            let mut search = Search { solver: budgeted(&one), shared, work: 0 };
            let refined = search.escapes(&other.clauses().map(<[Lit]>::to_vec).collect(), &mut budgeted(&other));
            assert_eq!(
                [refined, exceeds(&one, &other, shared)],
                [Some(!projected(&one).is_subset(&projected(&other))); 2]
            );
            refined
        });
        assert_eq!(answers.collect::<FxHashSet<_>>().len(), 2);
    }
}
