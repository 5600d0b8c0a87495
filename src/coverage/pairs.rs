//! What the checker's own propagation says of two literals at a time.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rayon::prelude::*;

use super::oracle::Oracle;
use super::parts::Parts;
use super::propagation::Propagation;
use super::row_index::RowIndex;
use crate::model::{Cnf, Lit, LiteralSet};
use crate::support::bits::{Bits, Matrix, SetBuf, vectorized};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::memory;

/// Rows that lack more pairs than this for each literal are far from complete, so most of those are valid.
const MOST_LACKING: usize = 32;

/// Rules out most invalid pairs of features' literals. What it allows may still be invalid.
#[derive(Debug, Default)]
pub(super) struct Pairs {
    partners: Matrix<LiteralSet>,
    pub parts: Parts,
}

impl Pairs {
    /// Propagates each literal of the first `features` variables from a `root` that has their backbone.
    pub fn probe(cnf: &Cnf, root: &Propagation, features: usize) -> Result<Self> {
        let width = 2 * features;
        memory::ensure_room((width as f64).powi(2) / 4.0, &format!("a table of the pairs of {features} features"))?;
        let (mut partners, all) = (Matrix::<LiteralSet>::new(width, width), LiteralSet::full(width));
        let probe = |propagation: &mut Propagation, (literal, partners): (usize, &mut LiteralSet)| {
            if propagation.assume([Lit::from_index(literal)]) {
                partners.unite(&all);
                partners.rule_out(propagation.literals());
                propagation.backtrack(root.mark());
            }
        };
        partners.par_rows_mut().enumerate().for_each_init(|| root.clone(), probe);
        // Propagation may see a conflict from one side only.
        let mirrored = partners.transposed();
        (0..width).for_each(|literal| partners[literal].intersect(&mirrored[literal]));
        Ok(Self { partners, parts: Parts::of(cnf, root.literals(), features) })
    }

    /// Rules out further pairs that valid `rows` lack, as far as quick searches prove them invalid.
    ///
    /// Where helpers hide conflicts, nearly all such pairs have one of a few literals, the hubs. With the hub
    /// asked about first, its consequences are found once, and a conflict rules out whole subtrees beside it.
    pub fn sharpen<'a>(
        &mut self,
        rows: &RowIndex,
        root: &LiteralSet,
        oracle: impl Fn() -> Oracle<'a> + Sync,
        control: &Control,
    ) -> Result<()> {
        let lacking = |literal: Lit| {
            let (mut lacking, mut with_literal) = (self.partners[literal].to_owned(), SetBuf::default());
            lacking.subtract(root);
            lacking.discard(literal);
            vectorized(
                #[inline(always)]
                || {
                    rows.find(&[literal], &mut with_literal);
                    rows.remove_held(&with_literal, &mut lacking);
                },
            );
            lacking
        };
        let literals = (0..self.partners.height()).into_par_iter().map(Lit::from_index);
        let degrees: Vec<usize> = literals.map(|literal| lacking(literal).count()).collect();
        if degrees.iter().sum::<usize>() > MOST_LACKING * degrees.len() {
            return Ok(());
        }
        let rank = |literal: Lit| (degrees[literal.index()], literal);
        let hubs = degrees.iter().positions(|&degree| degree > 0).map(Lit::from_index);
        let (hubs, next) = (hubs.sorted_by_key(|&hub| Reverse(rank(hub))).collect_vec(), AtomicUsize::new(0));
        let work = |_| {
            let (mut oracle, mut refuted) = (oracle(), Vec::new());
            loop {
                let place = next.fetch_add(1, Ordering::Relaxed);
                let Some(&hub) = hubs.get(place) else { return Ok(refuted) };
                control.checkpoint("ruling out invalid pairs", place, hubs.len())?;
                let lasts = lacking(hub).ones().filter(|&last| rank(last) < rank(hub)).collect_vec();
                refuted.extend(oracle.refuted_beside(hub, &lasts).into_iter().map(|last| (hub, last)));
            }
        };
        let refuted: Vec<_> = (0..rayon::current_num_threads()).into_par_iter().map(work).collect::<Result<_>>()?;
        for (hub, last) in refuted.into_iter().flatten() {
            self.partners[hub].discard(last);
            self.partners[last].discard(hub);
        }
        Ok(())
    }

    /// The literals that may stand with `literal`.
    #[inline(always)]
    pub fn partners(&self, literal: Lit) -> &LiteralSet {
        &self.partners[literal]
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;
    use rand::RngExt;

    use super::*;
    use crate::coverage::oracle::Facts;

    #[test]
    fn sharpening_keeps_every_valid_pair_and_beside_all_solutions_no_other() {
        let (variables, mut random, mut sharpened) = (12, crate::support::seed::random(0), 0);
        let literals = || (0..2 * variables).map(Lit::from_index);
        for _ in 0..100 {
            let mut cnf = Cnf::new(variables);
            for _ in 0..36 {
                let chosen = rand::seq::index::sample(&mut random, variables, 3);
                cnf.push(chosen.into_iter().map(|variable| Lit::new(variable, random.random())));
            }
            let Some(facts) = Facts::of(&cnf) else { continue };
            let facts = facts.with_backbone(&cnf, LiteralSet::full(2 * variables));
            let assignment =
                |bits: u32| LiteralSet::of(2 * variables, (0..variables).map(|at| Lit::new(at, bits >> at & 1 == 1)));
            let is_solution =
                |it: &SetBuf<LiteralSet>| cnf.clauses().all(|clause| clause.iter().any(|&lit| it.has(lit)));
            let solutions = (0..1 << variables).map(assignment).filter(is_solution).collect_vec();
            for known in [2, solutions.len()] {
                let rows = RowIndex::new(Matrix::from_rows(2 * variables, solutions.iter().take(known)));
                let mut pairs = Pairs::probe(&cnf, &facts.root, variables).unwrap();
                let before = pairs.partners.clone();
                pairs.sharpen(&rows, facts.root.literals(), || facts.oracle(&cnf), &Control::default()).unwrap();
                for (a, b) in iproduct!(literals(), literals()) {
                    let is_valid = solutions.iter().any(|solution| solution.has(a) && solution.has(b));
                    assert!(pairs.partners(a).has(b) == is_valid || (!is_valid && known < solutions.len()));
                    sharpened += usize::from(before[a].has(b) != pairs.partners(a).has(b));
                }
            }
        }
        assert!(sharpened > 100, "{sharpened}");
    }
}
