//! A formula that has the same configurations and is easier to count.

use super::budget::Meter;
use super::definability::defined_variables;
use super::tuning;
use crate::model::{Cnf, Lit, LiteralSet};
use crate::solver::{Propagator, simplify, undo};
use crate::support::bits::{Bits, Row, SetBuf};
use crate::support::error::Result;

/// Clauses over the features, which come first, and helpers.
pub(super) struct Formula {
    pub cnf: Cnf,
    /// The features, and helpers that have one value in each configuration.
    pub defined: SetBuf<Row>,
}

/// Prepares clauses whose first variables are `features`. Variables keep their numbers.
pub(super) fn preprocess(cnf: &Cnf, features: usize, meter: &mut Meter) -> Result<Formula> {
    let mut cnf = cnf.clone();
    for _ in 0..tuning::PREPROCESSING_ROUNDS {
        let probed = probed(&cnf, features, meter)?;
        cnf = meter.waiting_for("simplifying the model", || simplify(&probed, features));
    }
    Ok(with_short_clauses(&cnf, defined_variables(&cnf, features, meter)?))
}

/// Replaces the defined literals of each long clause by a tree of OR gates, whose outputs are defined too.
fn with_short_clauses(cnf: &Cnf, mut defined: SetBuf<Row>) -> Formula {
    let mut result = Cnf::new(cnf.variables());
    for clause in cnf.clauses() {
        if clause.len() <= tuning::LONGEST_CLAUSE {
            result.push(clause.iter().copied());
            continue;
        }
        let (mut inputs, others): (Vec<Lit>, Vec<Lit>) = clause.iter().partition(|it| defined.has(it.variable()));
        while inputs.len() > tuning::GATE_INPUTS {
            inputs = inputs.chunks(tuning::GATE_INPUTS).map(|inputs| or_gate(inputs, &mut result)).collect();
        }
        result.push(inputs.into_iter().chain(others));
    }
    defined.grow(result.variables());
    (cnf.variables()..result.variables()).for_each(|output| defined.add(output));
    Formula { cnf: result, defined }
}

fn or_gate(inputs: &[Lit], cnf: &mut Cnf) -> Lit {
    let output = Lit::new(cnf.add_variable(), true);
    inputs.iter().for_each(|&input| cnf.push([!input, output]));
    cnf.push(inputs.iter().copied().chain([!output]));
    output
}

/// Makes an open literal true with all that it implies, and says whether that is free of conflict. Unlike
/// [`Propagator::assume`], it leaves the trail of a conflict too, whose steps count as well.
pub(super) fn assume(
    propagator: &Propagator,
    literal: Lit,
    assignment: &mut LiteralSet,
    trail: &mut Vec<Lit>,
    meter: &mut Meter,
) -> Result<bool> {
    let mark = trail.len();
    assignment.add(literal);
    trail.push(literal);
    let is_sound = propagator.propagate(assignment, trail, mark).is_ok();
    let steps = |&literal: &Lit| 1 + propagator.implied_by(literal).len() + propagator.clauses_against(literal).len();
    meter.spend(trail[mark..].iter().map(steps).sum())?;
    Ok(is_sound)
}

/// The formula without the variables that propagation and failed literals fix. Such a feature keeps a unit clause.
fn probed(cnf: &Cnf, features: usize, meter: &mut Meter) -> Result<Cnf> {
    let mut propagator = Propagator::new(cnf);
    let (mut assignment, mut trail) = (propagator.root().to_owned(), Vec::new());
    // What a sound literal implies is sound too.
    let mut is_sound = assignment.clone();
    let end = meter.steps() + tuning::PROBING_STEPS;
    for literal in (0..cnf.variables()).flat_map(Lit::both) {
        if meter.steps() > end || propagator.is_contradictory() {
            break;
        } else if is_sound.has(literal) || assignment.assigns(literal.variable()) {
            continue;
        }
        if assume(&propagator, literal, &mut assignment, &mut trail, meter)? {
            trail.iter().for_each(|&implied| is_sound.add(implied));
            undo(&mut assignment, &mut trail, 0);
        } else {
            trail.clear();
            propagator.add_clause(&mut vec![!literal]);
            assignment.assign(propagator.root());
            meter.spend(assignment.len())?;
        }
    }
    let mut result = Cnf::new(cnf.variables());
    if propagator.is_contradictory() {
        result.push([]);
        return Ok(result);
    }
    assignment.ones().filter(|literal| literal.variable() < features).for_each(|literal| result.push([literal]));
    for clause in cnf.clauses().filter(|clause| !clause.iter().any(|&literal| assignment.has(literal))) {
        result.push(clause.iter().copied().filter(|&literal| !assignment.has(!literal)));
    }
    Ok(result)
}
