//! Getting more out of a fixed number of rows: under a limit, or beyond earlier samples.
//!
//! This runs on the model itself, where each of two equivalent features counts.

use std::sync::Arc;

use rand::Rng;
use rayon::prelude::*;

use super::budget::Allowance;
use crate::coverage::{Demand, MAX_STRENGTH};
use crate::model::{literals_to_row, row_to_literals};
use crate::sample::{Sample, positions};
use crate::samplers::problem::Problem;
use crate::samplers::search::{Climb, Goal, Rules};
use crate::support::bits::BitMatrix;
use crate::support::error::Result;
use crate::support::seed;

/// The work between two meetings of the searches.
const ROUND: u64 = 20_000_000;

/// Edits rows to cover more of what the task asks for.
pub(super) fn cover_most(
    problem: &Problem,
    rows: &BitMatrix,
    seed: u64,
    allowance: &mut Allowance,
) -> Result<BitMatrix> {
    let goals = [Goal::all(&problem.asked, rows.width()), Goal::all(&[], rows.width())];
    climb(problem, &goals, &BitMatrix::default(), rows, seed, allowance)
}

/// Edits complete rows so that they stay complete, and add more to `earlier` at the next strength.
pub(super) fn explore(
    problem: &Problem,
    rows: &BitMatrix,
    earlier: &Sample,
    seed: u64,
    allowance: &mut Allowance,
) -> Result<BitMatrix> {
    let features = problem.task.model.features();
    let tested = stacked(features, std::slice::from_ref(earlier));
    let next = Demand::new(0..features.len(), MAX_STRENGTH.min(problem.asked[0].strength + 1));
    let goals = [Goal::all(&[next], features.len()), Goal::all(&problem.asked, features.len())];
    climb(problem, &goals, tested.rows(), rows, seed, allowance)
}

/// The rows of all `samples` over the given features. What a sample does not have, it did not select.
pub fn stacked(features: &Arc<[String]>, samples: &[Sample]) -> Sample {
    let mut rows = BitMatrix::new(0, features.len());
    for sample in samples {
        let columns = sample.rows().transposed();
        let found = positions(features, sample.features())
            .into_iter()
            .map(|column| column.map_or(&[][..], |column| &columns[column]));
        BitMatrix::from_rows(sample.size(), found).transposed().rows().for_each(|row| rows.push(row));
    }
    Sample::new(features.clone(), rows)
}

/// A seed that differs with the earlier sample.
pub(super) fn seed_after(seed: u64, earlier: &Sample) -> u64 {
    let bytes = |row: &[u64]| row.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    earlier.rows().rows().fold(seed, |seed, row| xxhash_rust::xxh3::xxh3_64_with_seed(&bytes(row), seed))
}

fn climb(
    problem: &Problem,
    [sought, guarded]: &[Goal; 2],
    tested: &BitMatrix,
    rows: &BitMatrix,
    seed: u64,
    allowance: &mut Allowance,
) -> Result<BitMatrix> {
    let (task, features) = (problem.task, rows.width());
    let (cnf, mut solver) = (task.model.cnf(), task.solver()?);
    let mut solutions =
        BitMatrix::from_rows(2 * cnf.variables(), rows.rows().map(|row| row_to_literals(row, features)));
    (0..rows.height()).for_each(|row| _ = solver.complete(&mut solutions[row], |_| false));
    let mut all = BitMatrix::from_rows(cnf.variables(), solutions.rows().map(literals_to_row));
    tested.rows().for_each(|row| all.push(row));

    let rules = Rules { cnf, propagator: solver.propagator(), kept: task.kept };
    let mut best = Climb::new(rules, sought, guarded, all, rows.height());
    let mut random = seed::random(seed);
    let round = allowance.portion(ROUND).max(1);
    while allowance.goes_on("covering more with the same number of configurations") {
        let mut climbs: Vec<_> = (0..allowance.searches()).map(|_| (best.clone(), random.next_u64())).collect();
        climbs.par_iter_mut().for_each(|(climb, seed)| climb.improve(round, *seed));
        best = climbs.into_iter().map(|(climb, _)| climb).max_by_key(|climb| climb.gained).unwrap_or(best);
        allowance.spent += round;
    }
    Ok(BitMatrix::from_rows(features, best.rows().rows()))
}
