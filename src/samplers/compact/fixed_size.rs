//! Getting more out of a fixed number of rows: under a limit, or beyond earlier samples.
//!
//! This runs on the model itself, where each of two equivalent features counts.

use rand::Rng;
use rayon::prelude::*;

use super::budget::BudgetMeter;
use super::tuning::CLIMBING_ROUND;
use crate::coverage::{Demand, MAX_STRENGTH};
use crate::model::{LiteralSet, literals_to_row, row_to_literals};
use crate::sample::Sample;
use crate::samplers::problem::Problem;
use crate::samplers::search::{HillClimb, Rules, Targets};
use crate::support::bits::{BitMatrix, Matrix, Row};
use crate::support::error::Result;
use crate::support::seed;

/// Edits rows to cover more of what the task asks for.
pub(super) fn cover_most(problem: &Problem, rows: &BitMatrix, seed: u64, meter: &mut BudgetMeter) -> Result<BitMatrix> {
    let targets = [Targets::all(&problem.asked, rows.width()), Targets::all(&[], rows.width())];
    climb(problem, &targets, &BitMatrix::default(), rows, seed, meter)
}

/// Edits complete rows so that they stay complete, and add more to `earlier` at the next strength.
pub(super) fn explore(
    problem: &Problem,
    rows: &BitMatrix,
    earlier: &Sample,
    seed: u64,
    meter: &mut BudgetMeter,
) -> Result<BitMatrix> {
    let features = problem.task.model.features();
    let tested = Sample::stacked(features, std::slice::from_ref(earlier));
    let next = Demand::new(0..features.len(), MAX_STRENGTH.min(problem.asked[0].strength + 1));
    let targets = [Targets::all(&[next], features.len()), Targets::all(&problem.asked, features.len())];
    climb(problem, &targets, tested.rows(), rows, seed, meter)
}

/// A seed that differs with the earlier sample.
pub(super) fn seed_after(seed: u64, earlier: &Sample) -> u64 {
    let bytes = |row: &Row| row.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    earlier.rows().rows().fold(seed, |seed, row| xxhash_rust::xxh3::xxh3_64_with_seed(&bytes(row), seed))
}

fn climb(
    problem: &Problem,
    [sought, guarded]: &[Targets; 2],
    tested: &BitMatrix,
    rows: &BitMatrix,
    seed: u64,
    meter: &mut BudgetMeter,
) -> Result<BitMatrix> {
    let (task, features) = (problem.task, rows.width());
    let (cnf, mut solver) = (task.model.cnf(), task.solver()?);
    let mut solutions =
        Matrix::<LiteralSet>::from_rows(2 * cnf.variables(), rows.rows().map(|row| row_to_literals(row, features)));
    (0..rows.height()).for_each(|row| _ = solver.complete(&mut solutions[row], |_| false));
    let mut all = BitMatrix::from_rows(cnf.variables(), solutions.rows().map(literals_to_row));
    tested.rows().for_each(|row| all.push(row));

    let rules = Rules { cnf, propagator: solver.propagator(), kept: task.kept, thresholds: problem.thresholds };
    let mut best = HillClimb::new(rules, sought, guarded, all, rows.height());
    let mut random = seed::random(seed);
    let round = meter.portion(CLIMBING_ROUND).max(1);
    while meter.goes_on("covering more with the same number of configurations") {
        let mut climbs: Vec<_> = (0..meter.searches()).map(|_| (best.clone(), random.next_u64())).collect();
        climbs.par_iter_mut().for_each(|(climb, seed)| climb.improve(round, *seed));
        best = climbs.into_iter().map(|(climb, _)| climb).max_by_key(|climb| climb.gained).unwrap_or(best);
        meter.spent += round;
    }
    Ok(BitMatrix::from_rows(features, best.rows().rows()))
}
