//! Carrying the rows of an earlier sample over to a changed model.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::model::{Lit, literals_to_row};
use crate::sample::{Sample, positions};
use crate::samplers::problem::Problem;
use crate::samplers::search::Anchors;
use crate::solver::{LANES, Solver};
use crate::support::bits::{self, BitMatrix, Bits};
use crate::support::seed;

/// What one changed cell costs the search, where an uncovered interaction starts at 1.
const PRICE: i32 = 8;

/// An invalid row is mended in this many orders of its variables, and the closest result wins.
const ORDERS: usize = 6;

/// The earlier rows in the reduced variables. The kept rows come first, each anchored to an earlier
/// row that agrees with it, if there is one.
pub(super) fn anchors(problem: &Problem, earlier: &Sample) -> Anchors {
    let columns = positions(problem.task.model.features(), earlier.features());
    let known = (0..columns.len()).filter(|&feature| columns[feature].is_some());
    let representatives = problem.reduction.representatives(known);
    let (old, everyone) = (earlier.rows().transposed(), bits::full(earlier.size()));
    let mut values = BitMatrix::new(representatives.len(), earlier.size());
    for (variable, literals) in representatives.iter().enumerate() {
        if let Some((literal, column)) =
            literals.first().and_then(|literal| Some((literal, columns[literal.variable()]?)))
        {
            let flip = if literal.is_selected() { 0 } else { u64::MAX };
            values[variable].iter_mut().zip(&old[column]).for_each(|(value, old)| *value = old ^ flip);
            values[variable].intersect(&everyone);
        }
    }
    let values = values.transposed();
    let prices: Vec<i32> = representatives.iter().map(|literals| PRICE * literals.len() as i32).collect();

    let mut unclaimed: Vec<usize> = (0..earlier.size()).collect();
    let mut ordered = BitMatrix::new(0, values.width());
    for kept in &problem.kept {
        let agrees = |&row: &usize| kept.iter().all(|lit| prices[lit.variable()] == 0 || lit.holds_in(&values[row]));
        match unclaimed.iter().position(agrees) {
            Some(place) => ordered.push(&values[unclaimed.remove(place)]),
            None => ordered.push(&bits::set_of(
                values.width(),
                kept.iter().filter(|lit| lit.is_selected()).map(|lit| lit.variable()),
            )),
        }
    }
    unclaimed.into_iter().for_each(|row| ordered.push(&values[row]));
    Anchors { values: ordered, prices }
}

/// For each anchor, a satisfiable set of literals that decides all earlier features and changes few.
/// New features stay open.
pub(super) fn mend(problem: &Problem, anchors: &Anchors) -> BitMatrix {
    let cnf = &problem.reduction.cnf;
    let (known, open): (Vec<usize>, Vec<usize>) =
        (0..cnf.variables()).partition(|&variable| anchors.prices.get(variable).is_some_and(|&price| price > 0));
    let decided = bits::set_of(
        2 * cnf.variables(),
        known.iter().flat_map(|&variable| [true, false].map(|value| Lit::new(variable, value).index())),
    );
    let (fresh, kept) = (Solver::new(cnf), problem.kept_rows());
    let propagator = fresh.propagator();

    let mend_batch = |first: usize| {
        let rows = first..anchors.values.height().min(first + LANES);
        let wishes = anchors.values.select_rows(rows.clone()).transposed();
        let pinned = |row: usize| if row < kept.height() { &kept[row] } else { &[] };
        let mut solver = Solver::with_propagator(cnf, propagator.clone());
        solver.order = [&known[..], &open].concat();
        let mut random = seed::random(0);
        let mut best = vec![(i32::MAX, Vec::new()); rows.len()];
        for attempt in 0..ORDERS {
            let mut batch = BitMatrix::from_rows(2 * cnf.variables(), rows.clone().map(pinned));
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
                    *best = (cost, solution.to_vec());
                }
            }
            if best.iter().all(|&(cost, _)| cost == 0) {
                break;
            }
            // Of two values that conflict, the later gives way; so each order is followed by its reverse.
            let order = &mut solver.order[..known.len()];
            if attempt % 2 == 0 { order.reverse() } else { order.shuffle(&mut random) }
        }
        let settle = |(row, (_, mut solution)): (usize, (i32, Vec<u64>))| {
            solution.intersect(&decided);
            solution.unite(pinned(row));
            solution
        };
        rows.zip(best).map(settle).collect::<Vec<_>>()
    };
    let mended: Vec<Vec<u64>> =
        (0..anchors.values.height()).into_par_iter().step_by(LANES).flat_map_iter(mend_batch).collect();
    BitMatrix::from_rows(2 * cnf.variables(), mended)
}
