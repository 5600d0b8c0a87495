//! Making a complete sample smaller: several searches race, and a lower bound says when to stop.

use std::sync::Arc;

use itertools::Itertools;
use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::bound::exclusive_set;
use super::budget::Allowance;
use super::candidates::Reach;
use crate::samplers::problem::{Draft, Problem};
use crate::samplers::search::{Goal, Interaction, MAX_CELLS, Rules, Search};
use crate::support::bits::BitMatrix;
use crate::support::seed::{self, Random};

/// The least work between two meetings of the searches: about two milliseconds.
const SHORTEST_ROUND: u64 = 2_000_000;

/// The lower bound gets at most one part in so many of the work.
const BOUND_SHARE: u64 = 5;

/// One search for a lower bound gets one part in so many of the work so far.
const BOUND_STEP: u64 = 40;

/// The smallest complete sample so far, and the best proof of how small it could be.
pub(crate) struct Shrinking<'a> {
    rules: Rules<'a>,
    goal: Arc<Goal>,
    reach: Reach,
    random: Random,
    pub rows: BitMatrix,
    pub witness: Vec<Interaction>,
}

impl<'a> Shrinking<'a> {
    pub fn new(problem: &'a Problem, draft: &'a Draft, seed: u64, allowance: &Allowance) -> Self {
        let (rules, goal, mut random) = (problem.rules(&draft.propagator), problem.goal(draft), seed::random(seed));
        let reach = Reach::new(rules.propagator, goal.features);
        let mut founders = draft.founders.clone();
        reach.sort(&mut founders, &mut random);
        let (witness, _) =
            exclusive_set(rules.propagator, &founders, draft.rows.height(), 0, &mut random, &allowance.control);
        Self { rules, goal: goal.into(), reach, random, rows: draft.rows.clone(), witness }
    }

    /// The fewest rows that a complete sample could have.
    fn floor(&self) -> usize {
        self.witness.len().max(self.rules.kept.len()).max(1)
    }

    /// Searches until the bounds meet, the allowance ends, or `gives_up` on the two bounds and the
    /// share of the allowance that is used.
    pub fn run(&mut self, allowance: &mut Allowance, gives_up: impl Fn(usize, usize, f64) -> bool) {
        let goes_on = |this: &Self, allowance: &Allowance| {
            let (size, bound) = (this.rows.height(), this.floor());
            allowance.goes_on(&format!("{size} configurations, at least {bound} needed"))
                && size > bound
                && !gives_up(size, bound, allowance.used())
        };
        let window = (MAX_CELLS / self.goal.features.max(1)).max(256);
        while self.rows.height() > window + self.rules.kept.len() && self.goal.is_pairwise() && goes_on(self, allowance)
        {
            self.shrink_window(window, allowance);
        }
        let ledger_bytes = 8.0 * (allowance.searches() * self.rows.height() * self.goal.features) as f64;
        if !goes_on(self, allowance) || crate::support::memory::ensure_room(ledger_bytes, "the search").is_err() {
            return;
        }

        // Weights wear out in the long run, and then the race starts anew.
        while goes_on(self, allowance)
            && let Some(mut race) =
                Race::new(self.rules, self.goal.clone(), self.rows.clone(), &mut self.random, allowance)
        {
            let (mut bound_work, mut bound_due) = (0, 0);
            while goes_on(self, allowance) && !race.searches.iter().any(Search::is_worn) {
                if let Some(rows) = race.round(self.floor(), &mut self.random, allowance) {
                    (self.rows, bound_due) = (rows, 0);
                } else if allowance.spent >= bound_due.max(BOUND_SHARE * bound_work) {
                    let (before, start) = (self.witness.len(), allowance.spent);
                    self.raise_bound(allowance);
                    bound_work += allowance.spent - start;
                    if self.witness.len() == before {
                        bound_due = allowance.spent + allowance.spent / 4;
                    }
                }
            }
        }
    }

    /// Searches on some of the rows, with the others as they are.
    fn shrink_window(&mut self, window: usize, allowance: &mut Allowance) {
        // The rows that were opened last cover the least, so they always take part.
        let mut order: Vec<usize> = (0..self.rows.height()).collect();
        let first = order.len() - window;
        order[self.rules.kept.len()..first + window * 7 / 8].shuffle(&mut self.random);
        order[..first].sort_unstable();
        let mut resting = self.rows.select_rows(order[..first].iter().copied());
        let active = self.rows.select_rows(order[first..].iter().copied());
        let goal = Arc::new(self.goal.beside(&resting));
        let setup = (self.rows.height() * self.goal.features) as u64;
        allowance.spent += setup;

        let Some(mut race) = Race::new(Rules { kept: &[], ..self.rules }, goal, active, &mut self.random, allowance)
        else {
            return;
        };
        let floor = self.witness.len().saturating_sub(resting.height()).max(1);
        let (mut best, mut improved_at) = (None, allowance.spent);
        while allowance.spent < improved_at + setup
            && best.as_ref().is_none_or(|best: &BitMatrix| best.height() > floor)
            && allowance.used() < 1.0
        {
            if let Some(rows) = race.round(floor, &mut self.random, allowance) {
                (best, improved_at) = (Some(rows), allowance.spent);
            }
        }
        if let Some(best) = best {
            best.rows().for_each(|row| resting.push(row));
            self.rows = resting;
        }
    }

    fn raise_bound(&mut self, allowance: &mut Allowance) {
        let (propagator, control) = (self.rules.propagator, &allowance.control);
        let (fresh, listing) =
            self.reach.candidates(propagator, &self.goal, &self.rows, &self.witness, &mut self.random, control);
        let in_order = |interaction: &Interaction| interaction.iter().copied().sorted().collect::<Interaction>();
        let candidates: Vec<Interaction> = self.witness.iter().cloned().chain(fresh).unique_by(in_order).collect();
        let work = listing.max(allowance.spent / BOUND_STEP).max(allowance.portion(SHORTEST_ROUND));
        let (found, searching) =
            exclusive_set(propagator, &candidates, self.rows.height(), work, &mut self.random, control);
        if found.len() >= self.witness.len() {
            self.witness = found;
        }
        allowance.spent += listing + searching;
    }
}

/// Searches that each try to do with one row less. After a round, all take over the best one's state.
struct Race<'a> {
    searches: Vec<Search<'a>>,
    /// Long enough that copying a search is a small part of it.
    round: u64,
}

impl<'a> Race<'a> {
    fn new(
        rules: Rules<'a>,
        goal: Arc<Goal>,
        rows: BitMatrix,
        random: &mut Random,
        allowance: &Allowance,
    ) -> Option<Self> {
        let round = allowance.portion(SHORTEST_ROUND) + 8 * (rows.height() * goal.features) as u64;
        let mut first = Search::new(rules, goal, rows, 0, &allowance.control).ok()?;
        first.drop_cheapest_row(0);
        let mut searches = vec![first; allowance.searches()];
        searches.iter_mut().for_each(|search| search.reseed(random.next_u64()));
        Some(Self { searches, round })
    }

    /// Runs one round, and returns the smallest complete rows that it found, if any.
    fn round(&mut self, floor: usize, random: &mut Random, allowance: &mut Allowance) -> Option<BitMatrix> {
        // Rounds grow with the run, so that threads meet seldom, but stay short enough for Ctrl-C.
        let work = (allowance.spent / 32).clamp(self.round, self.round.max(25 * SHORTEST_ROUND));
        let descend = |search: &mut Search| {
            let (start, mut best) = (search.work(), None);
            while best.as_ref().is_none_or(|best: &BitMatrix| best.height() > floor) && search.close_gaps(start + work)
            {
                best = Some(search.rows());
                search.drop_cheapest_row(0);
            }
            (best, search.work() - start)
        };
        let (found, spent): (Vec<Option<BitMatrix>>, Vec<u64>) = self.searches.par_iter_mut().map(descend).unzip();
        allowance.spent += spent.into_iter().max().unwrap_or(work);
        let (leader, rows) = found
            .into_iter()
            .enumerate()
            .filter_map(|(lane, rows)| Some((lane, rows?)))
            .min_by_key(|(_, rows)| rows.height())?;
        for lane in 0..self.searches.len() {
            if self.searches[lane].size() > self.searches[leader].size() {
                self.searches[lane] = self.searches[leader].clone();
                self.searches[lane].reseed(random.next_u64());
            }
        }
        Some(rows)
    }
}
