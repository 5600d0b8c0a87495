//! Which helper variables the features define.
//!
//! Such a helper has one value in each configuration. So the search may decide it as if it counted, and
//! need not wait until all features around it are decided.

use itertools::Itertools;

use super::budget::Meter;
use super::tuning;
use crate::model::{Cnf, Lit};
use crate::solver::Solver;
use crate::support::bits::{Bits, Row, SetBuf};
use crate::support::error::Result;

/// The features, and the helpers that a short search shows to be defined. This is Padoa's method: two copies
/// of the formula share the features, and a helper is defined if it cannot differ from its copy.
pub(super) fn defined_variables(cnf: &Cnf, features: usize, meter: &mut Meter) -> Result<SetBuf<Row>> {
    let mut defined = Row::of(cnf.variables(), 0..features);
    let used = Row::of(cnf.variables(), cnf.clauses().flatten().map(|literal| literal.variable()));
    let helpers = used.ones().filter(|&variable| variable >= features).collect_vec();
    if helpers.is_empty() {
        return Ok(defined);
    }
    let offset = cnf.variables() - features;
    let copy = |literal: Lit| match literal.variable() {
        feature if feature < features => literal,
        helper => Lit::new(helper + offset, literal.is_selected()),
    };
    let mut doubled = Cnf::new(cnf.variables() + offset);
    for clause in cnf.clauses() {
        doubled.push(clause.iter().copied());
        if clause.iter().any(|literal| literal.variable() >= features) {
            doubled.push(clause.iter().map(|&literal| copy(literal)));
        }
    }
    let mut solver = Solver::new(&doubled);
    solver.order = used.ones().chain(helpers.iter().map(|helper| helper + offset)).collect();
    let (mut undefined, end) = (Row::empty(cnf.variables()), meter.steps() + tuning::DEFINABILITY_STEPS);
    let size = doubled.variables() + doubled.clauses().map(<[Lit]>::len).sum::<usize>();
    for &helper in &helpers {
        if undefined.has(helper) || meter.steps() > end {
            continue;
        }
        meter.spend(size)?;
        let literal = Lit::new(helper, true);
        let differing = [literal, !copy(literal)];
        let mut solution = solver.assignment(&differing);
        // Opposite values for the two copies let one solution show many helpers to be undefined.
        match solver.try_complete(&mut solution, |variable| (features..cnf.variables()).contains(&variable)) {
            Some(true) => {
                let differs = |literal: Lit| solution.has(literal) != solution.has(copy(literal));
                helpers.iter().filter(|&&other| differs(Lit::new(other, true))).for_each(|&other| undefined.add(other));
            }
            Some(false) => {
                defined.add(helper);
                // The copies are symmetric, so the other way to differ fails too.
                solver.learn_conflict(&differing);
                solver.learn_conflict(&differing.map(|literal| !literal));
            }
            None => {}
        }
    }
    Ok(defined)
}
