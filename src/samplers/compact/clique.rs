//! A lower bound: a large clique in the graph that joins two interactions if no configuration has
//! both. It is found by tabu search, with moves that add one member or swap one for another.

use itertools::Itertools;
use rand::RngExt;

use super::tuning::{CLIQUE_PLATEAU_STEPS, CLIQUE_TABU_TENURE, CLIQUE_TOURNAMENT};
use crate::samplers::search::Interaction;
use crate::solver::cost;
use crate::solver::{Exclusion, Propagator};
use crate::support::bits::{self, Bits, vectorized};
use crate::support::control::Control;
use crate::support::seed::Random;

/// The largest clique among `candidates` that a search of about `work` nanoseconds
/// finds. It starts greedily from the first candidate on, and stops at `enough`.
/// Also returns the work that it took in all.
pub(super) fn find_clique(
    propagator: &Propagator,
    candidates: &[Interaction],
    enough: usize,
    work: u64,
    random: &mut Random,
    control: &Control,
) -> (Vec<Interaction>, u64) {
    let count = candidates.len();
    let mut clique = Clique {
        exclusion: Exclusion::new(propagator, candidates),
        candidates,
        members: bits::empty(count),
        missing_edges: vec![0; count],
        non_neighbour_xor: vec![0; count],
        fitting: bits::empty(count),
        proven: vec![Vec::new(); count],
    };
    // The second pass takes the closer look, which is slow.
    for candidate in (0..count).take_while(|_| !control.is_stopped()) {
        if clique.missing_edges[candidate] == 0 {
            clique.toggle(candidate);
        }
    }

    let end = clique.exclusion.work + work;
    for candidate in (0..count).sorted_by_key(|&candidate| clique.missing_edges[candidate]) {
        if clique.exclusion.work < end - work / 2
            && !clique.members.has(candidate)
            && clique.non_neighbours_of(candidate, 1).is_empty()
        {
            clique.toggle(candidate);
        }
    }

    let mut best = clique.members.clone();
    let mut tabu_until = vec![0; count];
    let (mut step, mut last_gain) = (0, 0);
    while best.count() < enough.min(count) && clique.exclusion.work < end && !control.is_stopped() {
        step += 1;
        let start = random.random_range(0..count);
        let incoming = match clique.best_addition_or_swap(start, |candidate| tabu_until[candidate] <= step) {
            Some(incoming) if clique.missing_edges[incoming] == 0 || step - last_gain < CLIQUE_PLATEAU_STEPS => {
                incoming
            }
            _ => (0..CLIQUE_TOURNAMENT)
                .map(|_| random.random_range(0..count))
                .min_by_key(|&other| (clique.members.has(other), clique.missing_edges[other]))
                .unwrap_or(start),
        };
        if clique.members.has(incoming) {
            continue;
        }
        let non_neighbours = clique.non_neighbours_of(incoming, usize::MAX);
        if non_neighbours.len() != 1 {
            last_gain = step;
        }
        for outgoing in non_neighbours {
            clique.toggle(outgoing);
            tabu_until[outgoing] = step + CLIQUE_TABU_TENURE;
        }
        clique.toggle(incoming);
        if clique.members.count() > best.count() {
            best.clone_from(&clique.members);
        }
    }
    (best.ones().map(|member| candidates[member].clone()).collect(), clique.exclusion.work)
}

struct Clique<'a> {
    exclusion: Exclusion<'a>,
    candidates: &'a [Interaction],
    members: Vec<u64>,
    /// For each candidate, how many members may fit one configuration with it. A member counts itself.
    missing_edges: Vec<u32>,
    /// The exclusive or of those members, which is the member if there is only one.
    non_neighbour_xor: Vec<u32>,
    /// For each candidate, others that it was found to exclude only by propagating both.
    proven: Vec<Vec<u32>>,
    fitting: Vec<u64>,
}

impl Clique<'_> {
    /// Puts a candidate in, or takes a member out.
    fn toggle(&mut self, candidate: usize) {
        self.members.toggle(candidate);
        let change = if self.members.has(candidate) { 1 } else { u32::MAX };
        self.find_fitting(candidate);
        vectorized(
            #[inline(always)]
            || {
                let bands = self.missing_edges.chunks_mut(64).zip(self.non_neighbour_xor.chunks_mut(64));
                for (&word, (missing_edges, sums)) in self.fitting.iter().zip(bands).filter(|(word, _)| **word != 0) {
                    for (bit, (missing_edges, sum)) in missing_edges.iter_mut().zip(sums).enumerate() {
                        let mask = ((word >> bit) as u32 & 1).wrapping_neg();
                        *missing_edges = missing_edges.wrapping_add(change & mask);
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
        self.exclusion.work += cost::clique_neighbours(self.candidates.len());
    }

    /// Up to `most` members that fit with a candidate even on a closer look.
    fn non_neighbours_of(&mut self, candidate: usize, most: usize) -> Vec<usize> {
        let mut suspects = match self.missing_edges[candidate] {
            0 => Vec::new(),
            1 => vec![self.non_neighbour_xor[candidate] as usize],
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
                self.missing_edges[candidate] -= 1;
                self.non_neighbour_xor[candidate] ^= member as u32;
            }
            fits
        });
        suspects
    }

    /// The first candidate from `start` on that can be added, or else the first allowed that can be swapped in.
    fn best_addition_or_swap(&self, start: usize, is_allowed: impl Fn(usize) -> bool) -> Option<usize> {
        let wanted = u32::from(!self.missing_edges.contains(&0));
        let mut around = (start..self.missing_edges.len()).chain(0..start);
        around.find(|&other| {
            self.missing_edges[other] == wanted && !self.members.has(other) && (wanted == 0 || is_allowed(other))
        })
    }
}
