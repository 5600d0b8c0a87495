//! Coverage from valid interactions that are drawn at random, where there are too many to count.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::row_index::RowIndex;
use super::steps::Firsts;
use super::{Demand, Judge};
use crate::model::Lit;
use crate::support::bits::{Bits, SetBuf};
use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::support::seed;

/// So many valid interactions give an interval of at most half a percentage point to either side.
const DRAWS: u64 = 40_000;

/// Where few interactions are valid, drawing ends after so many tries, with a wider interval.
const MAX_TRIES: u64 = 100 * DRAWS;

impl Judge {
    /// Draws valid interactions, each with the same chance, and finds the first of `rows` with each.
    /// The `trusted` rows are valid, and spare most calls of the solver.
    pub(super) fn estimate(
        &self,
        rows: &RowIndex,
        trusted: &RowIndex,
        demand: &Demand,
        seed: u64,
        control: &Control,
    ) -> Result<Firsts> {
        let root = &self.backbone(Some(trusted)).root;
        let (mut oracle, mut propagation, mut random) = (self.oracle(), root.clone(), seed::random(seed));
        let strength = self.survey(trusted, demand).strength;
        let mut literals = demand.literals(rows.rows().width());
        literals.intersect(&self.values);
        literals.rule_out(root.literals());
        let literals = literals.ones().collect_vec();

        let mut firsts = Firsts { by_row: vec![0; rows.len()], among: 0, are_drawn: true };
        let mut within = SetBuf::default();
        for _ in 0..MAX_TRIES {
            let drawn: Vec<Lit> = literals.sample(&mut random, strength).copied().collect();
            if drawn.iter().any(|&literal| drawn.contains(&!literal)) {
                continue;
            }
            trusted.find(&drawn, &mut within);
            let is_valid =
                within.any() || propagation.allows(drawn.iter().copied()) && oracle.solve(&drawn, |_| false).is_some();
            if !is_valid {
                continue;
            }
            rows.find(&drawn, &mut within);
            if let Some(row) = within.lowest() {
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
