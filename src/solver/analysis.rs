//! What a solver can find out about its formula as a whole.

use rand::Rng;

use super::lanes::Lanes;
use super::nearby::Fit;
use super::{LANES, Solver, tuning};
use crate::model::{Lit, LiteralSet, row_to_literals};
use crate::support::bits::{Bits, Matrix, Row};
use crate::support::seed;

impl Solver<'_> {
    /// Learns every value that one of the first `variables` has in all solutions: the core and dead
    /// features. Returns `false` if there is no solution.
    pub fn learn_backbone(&mut self, variables: usize) -> bool {
        if self.has_weak_propagation() {
            return self.learn_backbone_nearby(0..variables);
        }
        let mut random = seed::random(0);
        let mut unseen = LiteralSet::full(2 * variables);
        unseen.rule_out(self.propagator.root());
        while unseen.any() && !self.propagator.is_contradictory() {
            // Literals far apart tend to be unrelated, so that one solution shows many others.
            let sought: Vec<Lit> = unseen.ones().step_by(unseen.count().div_ceil(LANES)).collect();
            let rows = sought.iter().map(|&literal| self.assignment(&[literal]));
            let mut batch = Matrix::from_rows(2 * self.cnf.variables(), rows);
            let found = [self.complete_batch(&mut batch, |_| random.next_u64())];
            for (lane, &literal) in sought.iter().enumerate() {
                match found.has(lane) {
                    true => _ = unseen.subtract(&batch[lane]),
                    false => self.learn_conflict(&[literal]),
                }
            }
            unseen.rule_out(self.propagator.root());
        }
        !self.propagator.is_contradictory()
    }

    /// The same for any `variables`, by moving one solution. That is faster where whole solutions are hard to find.
    pub fn learn_backbone_nearby(&mut self, variables: impl Iterator<Item = usize>) -> bool {
        let Some(mut solution) = self.solve_near_latest(&[]).map(Row::to_owned) else { return false };
        let mut seen = row_to_literals(&solution, self.cnf.variables());
        // Literals mostly fit those before them, and then share the propagation of what all depend on.
        let mut state = self.propagator.root().to_owned();
        for literal in variables.flat_map(Lit::both) {
            if seen.has(literal) || self.propagator.root().has(!literal) {
                continue;
            }
            if self.extend(&mut state, &mut solution, &[literal], &mut Vec::new()) != Fit::Yes {
                let Some(found) = self.solve_near_latest(&[literal]) else {
                    self.learn_conflict(&[literal]);
                    continue;
                };
                solution.assign(found);
                state.copy_from_slice(self.propagator.root());
            }
            self.flips.iter().chain([&literal]).for_each(|&flip| seen.add(flip));
        }
        true
    }

    /// Whether propagation misses so many conflicts that a row which it accepts is likely to have no
    /// solution, even with what a few searches teach it.
    pub fn has_weak_propagation(&self) -> bool {
        let mut random = seed::random(0);
        if self.propagation_suffices(&mut random) {
            return false;
        }
        let mut trial = Self::with_propagator(self.cnf, self.propagator.clone());
        let mut search = |_| trial.try_complete(&mut self.assignment(&[]), |_| random.next_u64() & 1 == 1).is_some();
        !((0..tuning::TRIAL_SEARCHES).all(&mut search) && trial.propagation_suffices(&mut random))
    }

    fn propagation_suffices(&self, random: &mut seed::Random) -> bool {
        let mut lanes = Lanes::load(&self.propagator, &Matrix::new(LANES, 2 * self.cnf.variables()));
        self.order.iter().for_each(|&variable| lanes.decide(variable, || random.next_u64()));
        lanes.alive().count_ones() * tuning::WEAK_PROPAGATION >= LANES as u32
    }
}
