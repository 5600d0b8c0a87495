//! The interactions that a search has to keep covered.

use rayon::prelude::*;

use super::table::Block;
use crate::coverage::Demand;
use crate::model::{Lit, LiteralSet, literals_to_row, row_to_literals};
use crate::samplers::incidence::Incidence;
use crate::solver::Propagator;
use crate::support::bits::{BitMatrix, Bits, Matrix, Row, SetBuf, vectorized};

/// Demands as sets of variables. Of a pairwise demand, only the pairs that matter.
#[derive(Clone, Debug)]
pub(crate) struct Targets {
    pub(super) parts: Vec<Part>,
    pub features: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub strength: usize,
    pub variables: SetBuf<Row>,
    /// For each literal, the variables whose selection, and whose deselection, it must meet.
    pairs: Option<[BitMatrix; 2]>,
}

impl Targets {
    /// Every interaction of the demands.
    pub fn all(demands: &[Demand], features: usize) -> Self {
        let part = |demand: &Demand| Part {
            strength: demand.strength,
            variables: Row::of(features, demand.variables.iter().copied()),
            pairs: None,
        };
        Self { parts: demands.iter().filter(|demand| demand.strength > 0).map(part).collect(), features }
    }

    /// Leaves out pairs that others imply: where `a` implies `b`, a row with `a` and `c` has `b`
    /// and `c` too. `complete` are rows that meet the demands, and so show which pairs are valid.
    pub fn essential(demands: &[Demand], features: usize, complete: &BitMatrix, propagator: &Propagator) -> Self {
        let mut targets = Self::all(demands, features);
        for part in targets.parts.iter_mut().filter(|part| part.strength == 2 && part.variables.count() == features) {
            let mut pairs = Matrix::<LiteralSet>::new(2 * features, 2 * features);
            let all = LiteralSet::full(2 * features);
            for literal in (0..2 * features).map(Lit::from_index) {
                pairs[literal].unite(&all);
                pairs[literal].discard(literal);
                pairs[literal].discard(!literal);
            }
            let mut invalid = pairs.clone();
            strike_covered(&mut invalid, complete);
            (0..2 * features).for_each(|literal| _ = pairs[literal].subtract(&invalid[literal]));

            let mut essential = invalid;
            for weak in (0..2 * features).map(Lit::from_index) {
                essential[weak.index()].copy_from_slice(&pairs[weak.index()]);
                for strong in propagator.implied_by(!weak).iter().map(|&other| !other) {
                    // Of two equivalent literals, only one may stand in for the other.
                    let is_strict = || strong < weak || pairs[weak.index()].has(!strong);
                    if strong.variable() < features && is_strict() {
                        essential[weak.index()].subtract(&pairs[strong.index()]);
                    }
                }
            }
            drop(pairs);
            let mirrored = essential.transposed();
            (0..2 * features).for_each(|literal| essential[literal].intersect(&mirrored[literal]));
            part.pairs = Some(by_value(&essential));
        }
        targets
    }

    /// The highest strength.
    pub fn strength(&self) -> usize {
        self.parts.iter().map(|part| part.strength).max().unwrap_or(0)
    }

    /// Whether this is an [essential](Self::essential) targets of pairs alone.
    pub fn is_pairwise(&self) -> bool {
        matches!(self.parts[..], [Part { pairs: Some(_), .. }])
    }

    /// Whether two literals are a pair that is known to be valid and to matter.
    pub fn has_pair(&self, a: Lit, b: Lit) -> bool {
        let mut pairs = self.parts.iter().filter_map(|part| part.pairs.as_ref());
        pairs.any(|pairs| pairs[usize::from(!b.is_selected())][a.index()].has(b.variable()))
    }

    /// The pairs that are left for other rows, given that `rows` stay.
    pub fn beside(&self, rows: &BitMatrix) -> Self {
        let mut targets = self.clone();
        for pairs in targets.parts.iter_mut().filter_map(|part| part.pairs.as_mut()) {
            let joined = |literal: usize| join_values(&pairs[0][literal], &pairs[1][literal]);
            let mut left = Matrix::from_rows(2 * self.features, (0..2 * self.features).map(joined));
            strike_covered(&mut left, rows);
            *pairs = by_value(&left);
        }
        targets
    }
}

impl Part {
    /// Of the variables in block `index`, those whose value in `reference` must meet `literal`.
    #[inline(always)]
    pub fn partners(&self, literal: Lit, index: usize, reference: Block) -> Block {
        let Some([selected, deselected]) = &self.pairs else { return Block([u64::MAX; _]) };
        let selected = Block::of(&selected[literal.index()], index).zip(reference, |pairs, row| pairs & row);
        let deselected = Block::of(&deselected[literal.index()], index).zip(reference, |pairs, row| pairs & !row);
        selected.zip(deselected, |a, b| a | b)
    }
}

/// Takes the pairs that `rows` cover out of a table of pairs of literals.
fn strike_covered(pairs: &mut Matrix<LiteralSet>, rows: &BitMatrix) {
    let features = pairs.width() / 2;
    let rows = Incidence::new(Matrix::from_rows(2 * features, rows.rows().map(|row| row_to_literals(row, features))));
    pairs.par_rows_mut().enumerate().for_each(|(literal, partners)| {
        vectorized(
            #[inline(always)]
            || rows.strike(rows.column(Lit::from_index(literal)), partners),
        );
    });
}

/// Splits sets of literals into the variables that they select and those that they deselect.
fn by_value(pairs: &Matrix<LiteralSet>) -> [BitMatrix; 2] {
    [0, 1].map(|shift| {
        let variables =
            |set: &LiteralSet| literals_to_row(&set.iter().map(|word| word >> shift).collect::<SetBuf<LiteralSet>>());
        BitMatrix::from_rows(pairs.width() / 2, pairs.rows().map(variables))
    })
}

/// The inverse of [`by_value`], for one set.
fn join_values(selected: &Row, deselected: &Row) -> SetBuf<LiteralSet> {
    let others: SetBuf<Row> = deselected.iter().map(|word| !word).collect();
    let [selected, others] = [selected, &others].map(|row| row_to_literals(row, 64 * row.len()));
    selected
        .iter()
        .zip(others.words())
        .map(|(first, second)| first & (u64::MAX / 3) | second & !(u64::MAX / 3))
        .collect()
}
