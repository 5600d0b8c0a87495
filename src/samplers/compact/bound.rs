//! A lower bound: as many interactions as can be found of which no two fit one configuration.

use itertools::Itertools;
use rand::RngExt;

use crate::samplers::search::Interaction;
use crate::solver::{Exclusion, Propagator};
use crate::support::bits::{self, Bits, vectorized};
use crate::support::control::Control;
use crate::support::seed::Random;

/// After this many exchanges without a gain, a candidate is forced in.
const PATIENCE: u64 = 60;

/// That is the least opposed of this many random ones.
const TOURNAMENT: usize = 16;

/// A member that leaves may not come back for this many steps.
const ABSENCE: u64 = 8;

/// The largest mutually exclusive set among `candidates` that a search of about `work` nanoseconds
/// finds. It starts greedily from the first candidate on, and stops at `enough`.
/// Also returns the work that it took in all.
pub(super) fn exclusive_set(
    propagator: &Propagator,
    candidates: &[Interaction],
    enough: usize,
    work: u64,
    random: &mut Random,
    control: &Control,
) -> (Vec<Interaction>, u64) {
    let count = candidates.len();
    let mut set = ExclusiveSet {
        exclusion: Exclusion::new(propagator, candidates),
        candidates,
        members: bits::empty(count),
        rivals: vec![0; count],
        rival_sum: vec![0; count],
        fitting: bits::empty(count),
        proven: vec![Vec::new(); count],
    };
    // The second pass takes the closer look, which is slow.
    for candidate in (0..count).take_while(|_| !control.is_stopped()) {
        if set.rivals[candidate] == 0 {
            set.toggle(candidate);
        }
    }

    let end = set.exclusion.work + work;
    for candidate in (0..count).sorted_by_key(|&candidate| set.rivals[candidate]) {
        if set.exclusion.work < end - work / 2 && !set.members.has(candidate) && set.rivals_of(candidate, 1).is_empty()
        {
            set.toggle(candidate);
        }
    }

    let mut best = set.members.clone();
    let mut back_at = vec![0; count];
    let (mut step, mut last_gain) = (0, 0);
    while best.count() < enough.min(count) && set.exclusion.work < end && !control.is_stopped() {
        step += 1;
        let start = random.random_range(0..count);
        let entrant = match set.least_opposed(start, |candidate| back_at[candidate] <= step) {
            Some(entrant) if set.rivals[entrant] == 0 || step - last_gain < PATIENCE => entrant,
            _ => (0..TOURNAMENT)
                .map(|_| random.random_range(0..count))
                .min_by_key(|&other| (set.members.has(other), set.rivals[other]))
                .unwrap_or(start),
        };
        if set.members.has(entrant) {
            continue;
        }
        let rivals = set.rivals_of(entrant, usize::MAX);
        if rivals.len() != 1 {
            last_gain = step;
        }
        for rival in rivals {
            set.toggle(rival);
            back_at[rival] = step + ABSENCE;
        }
        set.toggle(entrant);
        if set.members.count() > best.count() {
            best.clone_from(&set.members);
        }
    }
    (best.ones().map(|member| candidates[member].clone()).collect(), set.exclusion.work)
}

struct ExclusiveSet<'a> {
    exclusion: Exclusion<'a>,
    candidates: &'a [Interaction],
    members: Vec<u64>,
    /// For each candidate, how many members may fit one configuration with it. A member counts itself.
    rivals: Vec<u32>,
    /// The exclusive or of those members, which is the member if there is only one.
    rival_sum: Vec<u32>,
    /// For each candidate, others that it was found to exclude only by propagating both.
    proven: Vec<Vec<u32>>,
    fitting: Vec<u64>,
}

impl ExclusiveSet<'_> {
    /// Puts a candidate in, or takes a member out.
    fn toggle(&mut self, candidate: usize) {
        self.members.toggle(candidate);
        let change = if self.members.has(candidate) { 1 } else { u32::MAX };
        self.find_fitting(candidate);
        vectorized(
            #[inline(always)]
            || {
                let bands = self.rivals.chunks_mut(64).zip(self.rival_sum.chunks_mut(64));
                for (&word, (rivals, sums)) in self.fitting.iter().zip(bands).filter(|(word, _)| **word != 0) {
                    for (bit, (rivals, sum)) in rivals.iter_mut().zip(sums).enumerate() {
                        let mask = ((word >> bit) as u32 & 1).wrapping_neg();
                        *rivals = rivals.wrapping_add(change & mask);
                        *sum ^= candidate as u32 & mask;
                    }
                }
            },
        );
    }

    fn find_fitting(&mut self, candidate: usize) {
        self.exclusion.excluded_by(&self.candidates[candidate], &mut self.fitting);
        self.fitting.iter_mut().for_each(|word| *word = !*word);
        self.proven[candidate].iter().for_each(|&other| self.fitting.discard(other as usize));
        self.exclusion.work += (200 + self.candidates.len() / 2) as u64;
    }

    /// Up to `most` members that fit with a candidate even on a closer look.
    fn rivals_of(&mut self, candidate: usize, most: usize) -> Vec<usize> {
        let mut suspects = match self.rivals[candidate] {
            0 => Vec::new(),
            1 => vec![self.rival_sum[candidate] as usize],
            _ => {
                self.find_fitting(candidate);
                self.fitting.intersect(&self.members);
                self.fitting.ones().collect()
            }
        };
        let mut confirmed = 0;
        suspects.retain(|&member| {
            if confirmed == most {
                return false;
            }
            let fits = self.exclusion.may_fit(&self.candidates[candidate], &self.candidates[member]);
            confirmed += usize::from(fits);
            if !fits {
                self.proven[candidate].push(member as u32);
                self.proven[member].push(candidate as u32);
                self.rivals[candidate] -= 1;
                self.rival_sum[candidate] ^= member as u32;
            }
            fits
        });
        suspects
    }

    /// The first candidate from `start` on that has no rival, or else the first allowed with one.
    fn least_opposed(&self, start: usize, is_allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let wanted = u32::from(!self.rivals.contains(&0));
        let mut around = (start..self.rivals.len()).chain(0..start);
        around.find(|&other| {
            self.rivals[other] == wanted && !self.members.has(other) && (wanted == 0 || is_allowed(other))
        })
    }
}
