//! Going through the uncovered interactions in random order, without listing them all.
//!
//! While many are uncovered it draws them, since one that comes up again is covered by then. The few that
//! are left after that, it lists and shuffles.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;

use super::incidence::Incidence;
use super::prefixes::Prefixes;
use super::search::Interaction;
use crate::model::{Lit, LiteralSet};
use crate::solver::Compatibility;
use crate::support::bits::{Bits, RowSet, SetBuf, vectorized};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::seed::{self, Random};

/// So many draws make one estimate of how many interactions are uncovered.
const DRAWS_PER_ESTIMATE: usize = 4096;

/// At most about so many interactions are listed and shuffled at a time, which bounds the memory.
const MAX_LISTED: usize = 1 << 21;

/// A sample that takes one interaction at a time.
pub(super) trait Covering {
    fn rows(&self) -> &Incidence;

    /// Puts an uncovered interaction into a row, and says whether it is valid.
    fn cover(&mut self, interaction: &[Lit]) -> bool;
}

pub(super) struct RandomOrder<'a> {
    compatibility: &'a Compatibility,
    /// The literals of the features that are neither core nor dead, and then the others.
    literals: Vec<Lit>,
    free: usize,
    strength: usize,
    random: Random,
    within: SetBuf<RowSet>,
}

impl<'a> RandomOrder<'a> {
    pub fn new(compatibility: &'a Compatibility, literals: &[Lit], strength: usize, seed: u64) -> Self {
        let possible = compatibility.possible();
        let (free, fixed): (Vec<Lit>, Vec<Lit>) =
            literals.iter().partition(|&&lit| possible.has(lit) && possible.has(!lit));
        let (random, within) = (seed::random(seed), SetBuf::default());
        Self { compatibility, free: free.len(), literals: [free, fixed].concat(), strength, random, within }
    }

    /// Offers the sample each interaction that it lacks when its turn comes.
    pub fn go_through(&mut self, sample: &mut impl Covering, control: &Control) -> Result<()> {
        // Draws are of sequences, and each interaction is t! of them.
        let interactions: f64 = (1..=self.strength).map(|taken| self.free as f64 / taken as f64).product();
        let (mut drawn, mut uncovered) = (0, interactions);
        // Listing an interaction costs about as much as a draw, so this balances the two.
        while uncovered > drawn as f64 {
            control.checkpoint("sampling", sample.rows().height(), 0)?;
            uncovered = interactions * self.draw(sample) as f64 / DRAWS_PER_ESTIMATE as f64;
            drawn += DRAWS_PER_ESTIMATE;
        }
        self.list_the_rest(sample, control)
    }

    /// Offers the sample random interactions, and returns how many it took.
    fn draw(&mut self, sample: &mut impl Covering) -> usize {
        let mut interaction = vec![Lit::default(); self.strength];
        vectorized(
            #[inline(always)]
            || {
                let mut taken = 0;
                for _ in 0..DRAWS_PER_ESTIMATE {
                    interaction.fill_with(|| self.literals[self.random.random_range(0..self.free as u32) as usize]);
                    let is_compatible =
                        interaction.iter().array_combinations().all(|[&a, &b]| self.compatibility.partners(a).has(b));
                    taken += usize::from(is_compatible && self.offer(sample, &interaction));
                }
                taken
            },
        )
    }

    fn list_the_rest(&mut self, sample: &mut impl Covering, control: &Control) -> Result<()> {
        self.literals[..self.free].shuffle(&mut self.random);
        let literals = self.literals.clone();
        let mut prefixes = Prefixes::new(self.compatibility, &literals, self.strength);
        let mut listed: Vec<Interaction> = Vec::new();
        for place in 0..literals.len() {
            control.checkpoint("sampling", sample.rows().height(), 0)?;
            let mut outcome = Ok(());
            prefixes.led_from(place, &mut |prefix, lasts: &mut LiteralSet| {
                vectorized(
                    #[inline(always)]
                    || {
                        sample.rows().rows_with(prefix, &mut self.within);
                        if sample.rows().strike(&self.within, lasts) {
                            listed.extend(
                                lasts.ones().map(|last| prefix.iter().copied().chain([last]).collect::<Interaction>()),
                            );
                        }
                    },
                );
                if listed.len() >= MAX_LISTED && outcome.is_ok() {
                    outcome = self.offer_shuffled(sample, &mut listed, control);
                }
            });
            outcome?;
        }
        self.offer_shuffled(sample, &mut listed, control)
    }

    /// Empties the list into the sample.
    fn offer_shuffled(
        &mut self,
        sample: &mut impl Covering,
        listed: &mut Vec<Interaction>,
        control: &Control,
    ) -> Result<()> {
        listed.shuffle(&mut self.random);
        for batch in std::mem::take(listed).chunks(DRAWS_PER_ESTIMATE) {
            control.checkpoint("sampling", sample.rows().height(), 0)?;
            vectorized(
                #[inline(always)]
                || batch.iter().for_each(|interaction| _ = self.offer(sample, interaction)),
            );
        }
        Ok(())
    }

    /// Says whether the sample lacked the interaction, and has taken it.
    #[inline(always)]
    fn offer(&mut self, sample: &mut impl Covering, interaction: &[Lit]) -> bool {
        sample.rows().rows_with(interaction, &mut self.within);
        !self.within.any() && sample.cover(interaction)
    }
}
