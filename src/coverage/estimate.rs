//! Coverage from valid interactions that are drawn at random, where there are too many to count.

use itertools::Itertools;
use rand::seq::IndexedRandom;

use super::criterion::ensure_supported;
use super::row_index::RowIndex;
use super::steps::Firsts;
use super::{Demand, Judge, Level};
use crate::model::Lit;
use crate::sample::Sample;
use crate::support::bits::{Bits, SetBuf};
use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::support::seed;

/// So many valid interactions give an interval of at most half a percentage point to either side.
const DRAWS: u64 = 40_000;

/// Where few interactions are valid, drawing ends after so many tries for each that is wanted.
const TRIES_PER_DRAW: u64 = 100;

/// Which valid interactions are drawn. They depend on the model, and on no sample.
#[derive(Clone, Copy, Debug)]
pub struct Draws {
    /// How many.
    pub count: u64,
    /// The source of the choice.
    pub seed: u64,
}

impl Draws {
    pub(super) fn for_an_estimate(seed: u64) -> Self {
        Self { count: DRAWS, seed }
    }
}

impl Judge {
    /// The share of all valid interactions of `strength` features that the valid rows of a sample cover.
    pub fn estimate_coverage(&self, sample: &Sample, strength: usize, control: &Control) -> Result<Level> {
        ensure_supported(strength)?;
        let ((rows, _), demand) = (self.valid_rows(sample)?, Demand::new(0..self.model.features().len(), strength));
        let firsts = self.estimate(&rows, &rows, &demand, Draws::for_an_estimate(0), control)?;
        let (coverage, basis) = firsts.running().last().expect("it starts with the coverage of no row");
        Ok(Level { t: strength, group: None, coverage, basis })
    }

    /// Draws valid interactions, each with the same chance, and finds the first of `rows` with each.
    /// The `trusted` rows are valid, and spare most calls of the solver.
    pub(super) fn estimate(
        &self,
        rows: &RowIndex,
        trusted: &RowIndex,
        demand: &Demand,
        Draws { count, seed }: Draws,
        control: &Control,
    ) -> Result<Firsts> {
        let root = &self.backbone(Some(trusted)).root;
        let (mut oracle, mut random) = (self.oracle(), seed::random(seed));
        let strength = self.survey(trusted, demand).strength;
        let mut literals = demand.literals(rows.rows().width());
        literals.intersect(&self.values);
        literals.rule_out(root.literals());
        let literals = literals.ones().collect_vec();

        let mut firsts = Firsts { by_row: vec![0; rows.len()], among: 0, are_drawn: true };
        let mut within = SetBuf::default();
        for _ in 0..TRIES_PER_DRAW * count.max(DRAWS) {
            let drawn: Vec<Lit> = literals.sample(&mut random, strength).copied().collect();
            if drawn.iter().any(|&literal| drawn.contains(&!literal)) {
                continue;
            }
            trusted.find(&drawn, &mut within);
            if !within.any() && oracle.solve_nearby(&drawn).is_none() {
                continue;
            }
            rows.find(&drawn, &mut within);
            if let Some(row) = within.lowest() {
                firsts.by_row[row] += 1;
            }
            firsts.among += 1;
            if firsts.among == count {
                break;
            }
            control.checkpoint("estimating coverage", firsts.among as usize, count as usize)?;
        }
        if firsts.among == 0 {
            bail!(Unsupported try CountExactly, "too few interactions are valid at t = {strength} for an estimate; count them");
        }
        Ok(firsts)
    }
}
