//! Which interactions cannot share a configuration.

use super::{Propagator, cost, undo};
use crate::model::{Lit, LiteralSet};
use crate::support::bits::{Bits, Matrix, SetBuf, vectorized};

/// Finds, for a list of interactions, those whose consequences contradict each other.
pub(crate) struct Exclusion<'a> {
    propagator: &'a Propagator,
    /// For each literal, the interactions that imply it.
    implying: Matrix<[u64]>,
    /// The interaction whose consequences are in `state` and on `trail`.
    assumed: Vec<Lit>,
    state: SetBuf<LiteralSet>,
    trail: Vec<Lit>,
    /// Roughly the nanoseconds spent, counted the same on every machine.
    pub work: u64,
}

impl<'a> Exclusion<'a> {
    pub fn new(propagator: &'a Propagator, interactions: &[impl AsRef<[Lit]>]) -> Self {
        let implying = Matrix::new(2 * propagator.variables(), interactions.len());
        let mut exclusion = Self {
            propagator,
            implying,
            assumed: Vec::new(),
            state: propagator.root().to_owned(),
            trail: Vec::new(),
            work: 0,
        };
        for (index, interaction) in interactions.iter().enumerate() {
            exclusion.propagate(interaction.as_ref());
            exclusion.trail.iter().for_each(|literal| exclusion.implying[literal.index()].add(index));
        }
        exclusion
    }

    /// Sets `excluded` to the listed interactions that contradict this one.
    pub fn excluded_by(&mut self, interaction: &[Lit], excluded: &mut [u64]) {
        self.propagate(interaction);
        excluded.fill(0);
        vectorized(
            #[inline(always)]
            || {
                for &literal in &self.trail {
                    excluded.unite(&self.implying[(!literal).index()]);
                }
            },
        );
        self.work += cost::excluding(self.trail.len(), excluded.len());
    }

    /// Whether propagation allows two interactions together. That refuses more than comparing their
    /// consequences does.
    pub fn may_fit(&mut self, a: &[Lit], b: &[Lit]) -> bool {
        if self.assumed != a {
            self.propagate(a);
        }
        let own = self.trail.len();
        let fits = self.propagator.assume(&mut self.state, b, &mut self.trail);
        // A conflict leaves no trail, so assume that it took as long as the first did.
        self.work +=
            cost::FITTING + cost::propagation(self.propagator, if fits { &self.trail[own..] } else { &self.trail });
        undo(&mut self.state, &mut self.trail, own);
        fits
    }

    /// Leaves the consequences of an interaction on the trail.
    fn propagate(&mut self, interaction: &[Lit]) {
        interaction.clone_into(&mut self.assumed);
        undo(&mut self.state, &mut self.trail, 0);
        self.propagator.assume(&mut self.state, interaction, &mut self.trail);
        self.work += cost::propagation(self.propagator, &self.trail);
    }
}
