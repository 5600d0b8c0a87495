//! IncLing (Al-Hajjaji et al., 2016): pairwise sampling that serves the least covered features first.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::growing_row::GrowingRow;
use super::{Configurable, NoSettings, Outcome, Sampler, Task};
use crate::model::{Lit, LiteralSet, inverse};
use crate::sample::Sample;
use crate::solver::Compatibility;
use crate::support::bits::{Bits, Matrix, SetBuf, vectorized};
use crate::support::error::Result;
use crate::support::seed;

/// The IncLing sampler.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct IncLing;

impl Configurable for IncLing {
    type Settings = NoSettings;

    fn configured(_: NoSettings) -> Result<Self> {
        Ok(Self)
    }
}

impl Sampler for IncLing {
    fn revision(&self) -> u32 {
        2
    }

    fn strengths(&self) -> RangeInclusive<usize> {
        2..=2
    }

    fn sample(&self, task: &Task) -> Result<Outcome> {
        let features = task.plain_demand(self)?.variables.len();
        let mut solver = task.solver()?;
        let mut random = seed::random(task.seed);
        let mut pairs = Uncovered::new(&Compatibility::probe(&mut solver, features, 2)?, features);
        let mut rows: Vec<SetBuf<LiteralSet>> = Vec::new();
        for selected in [true, false] {
            let mut row = solver.assignment(&[]);
            if solver.complete(&mut row, |_| selected) {
                pairs.cover(&row);
                rows.push(row);
            }
        }
        rows.dedup_by_key(|row| row.ones().take(features).collect::<Vec<_>>());

        let mut row = GrowingRow::new(solver);
        while pairs.fill(&mut row) {
            task.control.checkpoint("sampling", rows.len(), 0)?;
            if let Some(solution) = row.finish(|_| random.random()) {
                pairs.cover(&solution);
                rows.push(solution);
                row.solver.order.shuffle(&mut random);
            }
        }
        Ok(Sample::from_solutions(task.model, rows.iter().map(|row| &**row)).into())
    }
}

/// The pairs that are left to cover, and the ranking of features by them.
struct Uncovered {
    partners: Matrix<LiteralSet>,
    counts: Vec<usize>,
    ranking: Vec<usize>,
}

impl Uncovered {
    fn new(compatibility: &Compatibility, features: usize) -> Self {
        let rows = (0..2 * features).map(|index| compatibility.partners(Lit::from_index(index)));
        let partners = Matrix::<LiteralSet>::from_rows(2 * features, rows);
        Self { counts: partners.rows().map(Bits::count).collect(), partners, ranking: (0..features).collect() }
    }

    fn cover(&mut self, row: &LiteralSet) {
        vectorized(
            #[inline(always)]
            || {
                for literal in row.ones().take(self.ranking.len()).map(Lit::index) {
                    if self.counts[literal] > 0 {
                        self.partners[literal].subtract(row);
                        self.counts[literal] = self.partners[literal].count();
                    }
                }
            },
        );
    }

    /// Fixes one uncovered pair for as many features as it can. Says whether any valid pair was left.
    fn fill(&mut self, row: &mut GrowingRow) -> bool {
        let counts = &self.counts;
        self.ranking.sort_by_key(|&feature| std::cmp::Reverse(counts[2 * feature] + counts[2 * feature + 1]));
        let rank = inverse(&self.ranking);
        // The literals of the features that came earlier and are still unused. A feature that the row
        // merely implies is unused, and so takes a partner that could have served another.
        let mut waiting = LiteralSet::empty(self.partners.width());
        let constant = row.literals.clone();
        for place in 0..self.ranking.len() {
            let feature = self.ranking[place];
            if constant.assigns(feature) || self.counts[2 * feature] + self.counts[2 * feature + 1] == 0 {
                continue;
            }
            let mut shared = self.partners[2 * feature].to_owned();
            shared.unite(&self.partners[2 * feature + 1]);
            shared.intersect(&waiting);
            Lit::both(feature).into_iter().for_each(|literal| waiting.add(literal));
            while let Some(partner) = shared.ones().map(Lit::variable).min_by_key(|&other| rank[other]) {
                let used = self.fix_pair(feature, partner, row);
                for (variable, _) in [feature, partner].into_iter().zip(used).filter(|&(_, is_used)| is_used) {
                    Lit::both(variable).into_iter().for_each(|literal| waiting.discard(literal));
                }
                if used[0] {
                    break;
                }
                Lit::both(partner).into_iter().for_each(|literal| shared.discard(literal));
            }
        }
        // A feature's value may be missing although all its pairs are with fixed features.
        let is_empty = row.trail.is_empty();
        let is_lonely = |literal: usize| {
            self.counts[literal] > 0
                && self.partners[literal].meets(&row.literals)
                && row.add(&[Lit::from_index(literal)])
                && !row.trail.is_empty()
        };
        !is_empty || (0..self.counts.len()).any(is_lonely)
    }

    /// Offers the row the uncovered value combinations of two features, less covered values first, until
    /// it takes one. Says for each feature whether it is now used: fixed, or found to be forced.
    fn fix_pair(&mut self, feature: usize, partner: usize, row: &mut GrowingRow) -> [bool; 2] {
        let values = |feature: usize| {
            let wanted = Lit::new(feature, self.counts[2 * feature] > self.counts[2 * feature + 1]);
            [wanted, !wanted]
        };
        let mut is_partner_forced = false;
        for (theirs, own) in itertools::iproduct!(values(partner), values(feature)) {
            if !self.partners[own.index()].has(theirs) {
                continue;
            } else if row.add(&[own, theirs]) {
                return [true, true];
            } else if row.trail.is_empty() {
                // Nothing else stands in its way, so the pair is invalid.
                for (one, other) in [(own, theirs), (theirs, own)] {
                    self.partners[one.index()].discard(other);
                    self.counts[one.index()] -= 1;
                }
            } else if row.literals.has(!theirs) {
                is_partner_forced = true;
            } else if is_partner_forced {
                row.add(&[!own]);
                return [true, true];
            }
        }
        [false, is_partner_forced]
    }
}
