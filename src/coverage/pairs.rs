//! What the checker's own propagation says of two literals at a time.

use rayon::prelude::*;

use super::parts::Parts;
use super::propagation::Propagation;
use crate::model::{Cnf, Lit, LiteralSet};
use crate::support::bits::{Bits, Matrix};
use crate::support::error::Result;
use crate::support::memory;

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

    /// The literals that may stand with `literal`.
    #[inline(always)]
    pub fn partners(&self, literal: Lit) -> &LiteralSet {
        &self.partners[literal]
    }
}
