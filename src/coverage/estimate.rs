//! Coverage from valid interactions that are drawn at random, where there are too many to count.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::steps::Firsts;
use super::{Demand, Judge};
use crate::model::{Lit, literals_in};
use crate::solver::rule_out;
use crate::support::bits::{self, Bits, Incidence};
use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::support::seed;

/// So many valid interactions give an interval of at most half a percentage point to either side.
const DRAWS: u64 = 40_000;

/// Where few interactions are valid, drawing ends after so many tries, with a wider interval.
const MAX_TRIES: u64 = 100 * DRAWS;

/// The 97.5% quantile of the normal distribution.
const Z: f64 = 1.959_964;

impl Judge {
    /// Draws valid interactions, each with the same chance, and finds the first of `rows` with each.
    /// The `trusted` rows are valid, and spare most calls of the solver.
    pub(super) fn estimate(
        &self,
        rows: &Incidence,
        trusted: &Incidence,
        demand: &Demand,
        seed: u64,
        control: &Control,
    ) -> Result<Firsts> {
        let (mut solver, mut random) = (self.solver(), seed::random(seed));
        let strength = self.survey(trusted, demand).strength;
        let mut literals = demand.literals(rows.rows().width());
        literals.intersect(&self.values);
        rule_out(&mut literals, self.propagator.root());
        let literals = literals_in(&literals).collect_vec();

        let mut firsts = Firsts { by_row: vec![0; rows.height()], among: 0, are_drawn: true };
        let mut within = Vec::new();
        for _ in 0..MAX_TRIES {
            let drawn: Vec<Lit> = literals.sample(&mut random, strength).copied().collect();
            if drawn.iter().any(|&literal| drawn.contains(&!literal)) {
                continue;
            }
            let indices = drawn.iter().map(|literal| literal.index());
            trusted.rows_with(indices.clone(), &mut within);
            if !within.any() && solver.solve(&drawn).is_none() {
                continue;
            }
            rows.rows_with(indices, &mut within);
            if let Some(row) = bits::first(&within) {
                firsts.by_row[row] += 1;
            }
            firsts.among += 1;
            if firsts.among == DRAWS {
                break;
            }
            control.checkpoint("estimating coverage", firsts.among as usize, DRAWS as usize)?;
        }
        if firsts.among == 0 {
            bail!(Unsupported try CountExactly, "too few interactions are valid at t = {strength} for an estimate; count them");
        }
        Ok(firsts)
    }
}

/// Wilson's 95% confidence interval for a share.
pub(super) fn wilson(hits: u64, draws: u64) -> (f64, f64) {
    let (hits, draws) = (hits as f64, draws as f64);
    let middle = hits + Z * Z / 2.0;
    let reach = Z * (hits * (draws - hits) / draws + Z * Z / 4.0).sqrt();
    [middle - reach, middle + reach].map(|end| (end / (draws + Z * Z)).clamp(0.0, 1.0)).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn wilson_ends_are_where_the_score_test_just_rejects() {
        let (low, high) = super::wilson(81, 263);
        let score = |share: f64| (81.0 / 263.0 - share) / (share * (1.0 - share) / 263.0).sqrt();
        assert!((score(low) - 1.96).abs() < 1e-3 && (score(high) + 1.96).abs() < 1e-3);
    }
}
