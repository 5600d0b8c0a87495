//! The interactions among which a lower bound is sought. Those with the most consequences exclude
//! the most others, so they come first.

use std::cmp::Reverse;

use itertools::Itertools;
use rand::Rng;

use super::tuning::{CANDIDATES_FROM_ROWS, STRONGEST_LITERALS};
use crate::model::Lit;
use crate::samplers::search::{Interaction, Targets, for_each_unique};
use crate::solver::cost;
use crate::solver::{Exclusion, Propagator, undo};
use crate::support::bits::{self, BitMatrix, Bits, Matrix, Row};
use crate::support::control::Control;
use crate::support::seed::Random;

/// The number of consequences of each literal of a feature.
pub(super) struct ImplicationCounts(Vec<u32>);

impl ImplicationCounts {
    pub fn new(propagator: &Propagator, features: usize) -> Self {
        let (mut state, mut trail) = (propagator.root().to_owned(), Vec::new());
        let count = |literal| {
            undo(&mut state, &mut trail, 0);
            propagator.assume(&mut state, &[Lit::from_index(literal)], &mut trail);
            trail.len() as u32
        };
        Self((0..2 * features).map(count).collect())
    }

    /// The key that sorts interactions with more consequences first. It is noisy, so that
    /// repeated searches see other candidates.
    fn rank(&self, literals: &[Lit], random: &mut Random) -> Reverse<u32> {
        Reverse(self.total(literals) * (16 + random.next_u32() % 8))
    }

    /// The literal of a row that has the most consequences, if that is more than the row's `seed` has.
    pub fn stronger_than(&self, seed: &Interaction, row: &Row) -> Option<Interaction> {
        let literals = (0..self.0.len() / 2).map(|variable| Lit::new(variable, row.has(variable)));
        let strongest = literals.max_by_key(|&literal| self.total(&[literal]))?;
        (self.total(&[strongest]) > self.total(seed)).then(|| [strongest].into_iter().collect())
    }

    fn total(&self, literals: &[Lit]) -> u32 {
        literals.iter().map(|literal| self.0[literal.index()]).sum()
    }

    pub fn sort(&self, interactions: &mut [Interaction], random: &mut Random) {
        interactions.sort_by_cached_key(|interaction| self.rank(interaction, random));
    }

    /// If a bound proves rows minimal, each row has one of its members and no other row has that
    /// one. So most candidates are interactions that a single row has: those that exclude the most
    /// of the `witness` so far. Also returns the work that this took.
    pub fn candidates(
        &self,
        propagator: &Propagator,
        targets: &Targets,
        rows: &BitMatrix,
        witness: &[Interaction],
        random: &mut Random,
        control: &Control,
    ) -> (Vec<Interaction>, u64) {
        let mut exclusion = Exclusion::new(propagator, witness);
        let mut excluded = Matrix::<[u64]>::new(self.0.len(), witness.len());
        (0..self.0.len())
            .for_each(|literal| exclusion.excluded_by(&[Lit::from_index(literal)], &mut excluded[literal]));
        let mut union = bits::empty(witness.len());

        let per_row = CANDIDATES_FROM_ROWS.div_ceil(rows.height()).max(2);
        let mut by_row = vec![Vec::new(); rows.height()];
        let keep_best = |found: &mut Vec<_>| {
            found.sort_unstable();
            found.truncate(per_row);
        };
        let scanned = for_each_unique(targets, rows, control, |row, interaction| {
            union.fill(0);
            interaction.iter().for_each(|literal| union.unite(&excluded[literal.index()]));
            by_row[row].push((Reverse(union.count()), self.rank(&interaction, random), interaction));
            if by_row[row].len() > 4 * per_row {
                keep_best(&mut by_row[row]);
            }
        });
        by_row.iter_mut().for_each(keep_best);

        let literals =
            (0..self.0.len()).map(Lit::from_index).sorted_by_cached_key(|&literal| self.rank(&[literal], random));
        let strong_pairs =
            literals.take(STRONGEST_LITERALS).array_combinations().filter(|&[a, b]| targets.has_pair(a, b));
        let unique = by_row.into_iter().flatten().map(|(.., interaction)| interaction);
        let mut candidates: Vec<Interaction> = unique.chain(strong_pairs.map(Interaction::from_iter)).collect();
        self.sort(&mut candidates, random);
        (candidates, cost::ranking_candidates(scanned) + exclusion.work)
    }
}
