//! Carrying the rows of an earlier sample over to a changed model.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::tuning::{COSTLY_REPAIR_ORDERS, FLIP_PRICE, REPAIR_ORDERS};
use crate::model::{Lit, LiteralSet, literals_to_row};
use crate::sample::{Sample, positions};
use crate::samplers::problem::{Draft, Problem};
use crate::samplers::search::Anchors;
use crate::solver::{LANES, Solver};
use crate::support::bits::{BitMatrix, Bits, Matrix, Row, RowSet, SetBuf};
use crate::support::error::Result;
use crate::support::seed;

/// The earlier rows in the reduced variables. The kept rows come first, each anchored to an earlier
/// row that agrees with it, if there is one.
pub(super) fn anchors(problem: &Problem, earlier: &Sample) -> Anchors {
    let columns = positions(problem.task.model.features(), earlier.features());
    let known = (0..columns.len()).filter(|&feature| columns[feature].is_some());
    let representatives = problem.reduction.representatives(known);
    let (old, everyone) = (earlier.rows().columns(), RowSet::full(earlier.size()));
    let mut values = Matrix::<RowSet>::new(representatives.len(), earlier.size());
    for (variable, literals) in representatives.iter().enumerate() {
        if let Some((literal, column)) =
            literals.first().and_then(|literal| Some((literal, columns[literal.variable()]?)))
        {
            let flip = if literal.is_selected() { 0 } else { u64::MAX };
            values[variable].iter_mut().zip(old[column].words()).for_each(|(value, old)| *value = old ^ flip);
            values[variable].intersect(&everyone);
        }
    }
    let values = BitMatrix::from_columns(&values);
    let prices: Vec<i32> = representatives.iter().map(|literals| FLIP_PRICE * literals.len() as i32).collect();

    let mut unclaimed: Vec<usize> = (0..earlier.size()).collect();
    let mut ordered = BitMatrix::new(0, values.width());
    for kept in &problem.kept {
        let agrees = |&row: &usize| kept.iter().all(|lit| prices[lit.variable()] == 0 || lit.holds_in(&values[row]));
        match unclaimed.iter().position(agrees) {
            Some(place) => ordered.push(&values[unclaimed.remove(place)]),
            None => ordered
                .push(Row::of(values.width(), kept.iter().filter(|lit| lit.is_selected()).map(|lit| lit.variable()))),
        }
    }
    unclaimed.into_iter().for_each(|row| ordered.push(&values[row]));
    Anchors { values: ordered, prices }
}

/// A complete sample that starts with the mended anchors.
pub(super) fn draft(problem: &Problem, anchors: &Anchors) -> Result<Draft> {
    let control = &problem.task.control;
    let mended = control.waiting_for("mending the earlier rows", || repair(problem, anchors));
    problem.construct(mended, problem.task.seed, control)
}

/// For each anchor, a satisfiable set of literals that decides all earlier features and changes few.
/// New features stay open.
fn repair(problem: &Problem, anchors: &Anchors) -> Matrix<LiteralSet> {
    let cnf = &problem.reduction.cnf;
    let (known, open): (Vec<usize>, Vec<usize>) =
        (0..cnf.variables()).partition(|&variable| anchors.prices.get(variable).is_some_and(|&price| price > 0));
    let decided = LiteralSet::of(2 * cnf.variables(), known.iter().flat_map(|&variable| Lit::both(variable)));
    let (propagator, kept) = (&problem.propagator, problem.kept_rows());
    let orders = if problem.reduction.has_weak_propagation { COSTLY_REPAIR_ORDERS } else { REPAIR_ORDERS };

    let repair_batch = |first: usize| {
        let rows = first..anchors.values.height().min(first + LANES);
        let wishes = anchors.values.select_rows(rows.clone()).columns();
        let pinned = |row: usize| if row < kept.height() { &kept[row] } else { LiteralSet::from_words(&[]) };
        let mut solver = Solver::with_propagator(cnf, propagator.clone());
        solver.order = [&known[..], &open].concat();
        let mut random = seed::random(0);
        let mut best = vec![(i32::MAX, SetBuf::default()); rows.len()];
        for attempt in 0..orders {
            let mut batch = Matrix::from_rows(2 * cnf.variables(), rows.clone().map(pinned));
            solver.complete_batch(
                &mut batch,
                |variable| if variable < wishes.height() { wishes[variable][0] } else { 0 },
            );
            for ((row, solution), best) in rows.clone().zip(batch.rows()).zip(&mut best) {
                let cost = anchors
                    .departures(row, &literals_to_row(solution))
                    .iter()
                    .map(|&feature| anchors.prices[feature])
                    .sum();
                if cost < best.0 {
                    *best = (cost, solution.to_owned());
                }
            }
            if best.iter().all(|&(cost, _)| cost == 0) {
                break;
            }
            // Of two values that conflict, the later gives way; so each order is followed by its reverse.
            let order = &mut solver.order[..known.len()];
            if attempt % 2 == 0 { order.reverse() } else { order.shuffle(&mut random) }
        }
        let settle = |(row, (_, mut solution)): (usize, (i32, SetBuf<LiteralSet>))| {
            solution.intersect(&decided);
            solution.unite(pinned(row));
            solution
        };
        rows.zip(best).map(settle).collect::<Vec<_>>()
    };
    let repaired: Vec<SetBuf<LiteralSet>> =
        (0..anchors.values.height()).into_par_iter().step_by(LANES).flat_map_iter(repair_batch).collect();
    Matrix::from_rows(2 * cnf.variables(), repaired)
}
