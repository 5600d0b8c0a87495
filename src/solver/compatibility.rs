//! Which literals can stand together, as far as propagation tells.

use super::{Propagator, Solver, undo};
use crate::model::{Lit, LiteralSet};
use crate::support::bits::{self, Bits, Matrix, SetBuf};
use crate::support::error::Result;
use crate::support::memory;

/// Rules out nearly all invalid pairs without a search. What it allows may still be invalid.
#[derive(Clone, Debug)]
pub(crate) struct Compatibility {
    possible: SetBuf<LiteralSet>,
    partners: Matrix<LiteralSet>,
}

impl Compatibility {
    /// Propagates each literal of the first `variables` variables, and teaches the solver what
    /// that shows. A `strength` of 1 has no pairs, so it skips their table.
    pub fn probe(solver: &mut Solver, variables: usize, strength: usize) -> Result<Self> {
        let width = 2 * variables;
        let mut partners = Matrix::default();
        if strength > 1 {
            let work = format!("a table of the pairs of {variables} features");
            memory::ensure_room((width as f64).powi(2) / 4.0, &work)?;
            partners = Matrix::new(width, width);
            let mut prober =
                Prober { solver, partners: &mut partners, possible: LiteralSet::full(width), trail: Vec::new() };
            prober.probe(&Matrix::default());
            // Propagation may see a conflict from one side only. Once taught the other side, it
            // sees further conflicts.
            while prober.probe(&prober.partners.transposed()) {}
            let mirrored = partners.transposed();
            (0..width).for_each(|literal| partners[literal].intersect(&mirrored[literal]));
        }
        let mut possible = LiteralSet::full(width);
        possible.rule_out(solver.propagator().root());
        Ok(Self { possible, partners })
    }

    /// The literals that some solution may have.
    pub fn possible(&self) -> &LiteralSet {
        &self.possible
    }

    /// The literals of other variables that may stand with `literal`.
    #[inline(always)]
    pub fn partners(&self, literal: Lit) -> &LiteralSet {
        &self.partners[literal.index()]
    }
}

struct Prober<'a, 'cnf> {
    solver: &'a mut Solver<'cnf>,
    partners: &'a mut Matrix<LiteralSet>,
    possible: SetBuf<LiteralSet>,
    trail: Vec<Lit>,
}

impl Prober<'_, '_> {
    /// Probes the literals whose partners are more than `mirrored` allows, or all of them if that is
    /// empty. Returns whether there were any.
    fn probe(&mut self, mirrored: &Matrix<LiteralSet>) -> bool {
        let is_first = mirrored.height() == 0;
        let allowed = |literal: Lit| if is_first { LiteralSet::from_words(&[]) } else { &mirrored[literal.index()] };
        let mut stale: Vec<Lit> = self.possible.ones().collect();
        if !is_first {
            stale.retain(|&lit| {
                self.partners[lit.index()].iter().zip(allowed(lit).words()).any(|(own, other)| own & !other != 0)
            });
            // What a weak literal learns, the literals that imply it need not.
            stale.sort_by_cached_key(|literal| std::cmp::Reverse(self.partners[literal.index()].count()));
        }
        let mut state = self.solver.propagator().root().to_owned();
        for &literal in &stale {
            if !self.probe_one(literal, allowed(literal), &mut state) {
                self.partners[literal.index()].fill(0);
                self.solver.learn_conflict(&[literal]);
                state.copy_from_slice(self.solver.propagator().root());
            }
        }
        !stale.is_empty()
    }

    /// Finds the partners of one literal, and learns to refuse those that are not `allowed`.
    fn probe_one(&mut self, literal: Lit, allowed: &LiteralSet, state: &mut LiteralSet) -> bool {
        let assume = |propagator: &Propagator, state: &mut LiteralSet, trail: &mut _, one| {
            propagator.assume(state, &[one], trail)
        };
        self.trail.clear();
        if !assume(self.solver.propagator(), state, &mut self.trail, literal) {
            return false;
        }
        let partners = &mut self.partners[literal.index()];
        partners.copy_from_slice(&self.possible);
        partners.discard(literal);
        partners.rule_out(state);
        for (word, (own, other)) in partners.iter().zip(allowed.words()).enumerate() {
            for refuser in bits::ones_in(own & !other).map(|bit| Lit::from_index(64 * word + bit)) {
                if !state.has(!refuser) {
                    self.solver.learn_conflict(&[literal, refuser]);
                    if !assume(self.solver.propagator(), state, &mut self.trail, !refuser) {
                        return false;
                    }
                }
            }
        }
        partners.rule_out(state);
        undo(state, &mut self.trail, 0);
        true
    }
}
