//! Making a complete sample smaller: a portfolio of searches runs, and a lower bound says when to stop.

use std::sync::Arc;

use itertools::Itertools;
use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::budget::BudgetMeter;
use super::candidates::ImplicationCounts;
use super::clique::find_clique;
use super::triples::repacked;
use super::tuning::{
    BOUND_PAUSE, BOUND_SHARE, BOUND_STEP, LONGEST_ROUND, NEWEST_ROWS_IN_WINDOW, ROUND_SHARE, SHORTEST_ROUND,
};
use crate::samplers::problem::{Draft, Problem};
use crate::samplers::search::{Interaction, Rules, Search, Targets};
use crate::solver::cost;
use crate::support::bits::BitMatrix;
use crate::support::seed::{self, Random};

/// The smallest complete sample so far, and the best proof of how small it could be.
pub(crate) struct Shrinking<'a> {
    rules: Rules<'a>,
    targets: Arc<Targets>,
    implications: ImplicationCounts,
    random: Random,
    pub rows: BitMatrix,
    pub witness: Vec<Interaction>,
}

impl<'a> Shrinking<'a> {
    pub fn new(problem: &'a Problem, draft: &'a Draft, seed: u64, meter: &BudgetMeter) -> Self {
        let (rules, targets, mut random) =
            (problem.rules(&draft.propagator), problem.targets(draft), seed::random(seed));
        let implications = ImplicationCounts::new(rules.propagator, targets.features);
        let mut seeds = draft.seeds.iter().map(|(_, seed)| seed.clone()).collect_vec();
        implications.sort(&mut seeds, &mut random);
        // A row that was opened for a weak interaction may have gained a literal that excludes all others.
        let stronger = draft.seeds.iter().filter_map(|(row, seed)| implications.stronger_than(seed, &draft.rows[*row]));
        seeds.extend(stronger.unique());
        let (witness, _) = find_clique(rules.propagator, &seeds, draft.rows.height(), 0, &mut random, &meter.control);
        Self { rules, targets: targets.into(), implications, random, rows: draft.rows.clone(), witness }
    }

    /// Takes a smaller start where large groups allow one. If it is stopped, the draft stays.
    pub fn repack(&mut self, problem: &Problem, draft: &Draft, seed: u64, meter: &BudgetMeter) {
        if self.rows.height() > self.floor()
            && let Ok(Some(rows)) = repacked(problem, draft, &self.targets, seed, &meter.control)
        {
            self.rows = rows;
        }
    }

    /// The fewest rows that a complete sample could have.
    fn floor(&self) -> usize {
        self.witness.len().max(self.rules.kept.len()).max(1)
    }

    /// Searches until the bounds meet, the budget ends, or `gives_up` on the two bounds and the
    /// share of the budget that is used.
    pub fn run(&mut self, meter: &mut BudgetMeter, gives_up: impl Fn(usize, usize, f64) -> bool) {
        let goes_on = |this: &Self, meter: &BudgetMeter| {
            let (size, bound) = (this.rows.height(), this.floor());
            meter.goes_on(&format!("{size} configurations, at least {bound} needed"))
                && size > bound
                && !gives_up(size, bound, meter.used())
        };
        let window = self.rules.thresholds.window(self.targets.features);
        while self.rows.height() > window + self.rules.kept.len() && self.targets.is_pairwise() && goes_on(self, meter)
        {
            self.shrink_window(window, meter);
        }
        let score_bytes = 8.0 * (meter.searches() * self.rows.height() * self.targets.features) as f64;
        if !goes_on(self, meter) || crate::support::memory::ensure_room(score_bytes, "the search").is_err() {
            return;
        }

        // Weights only grow, so the searches restart before they can overflow.
        while goes_on(self, meter)
            && let Some(mut portfolio) =
                Portfolio::new(self.rules, self.targets.clone(), self.rows.clone(), &mut self.random, meter)
        {
            let (mut bound_work, mut bound_due) = (0, 0);
            while goes_on(self, meter) && !portfolio.searches.iter().any(Search::nears_overflow) {
                if let Some(rows) = portfolio.round(self.floor(), &mut self.random, meter) {
                    (self.rows, bound_due) = (rows, 0);
                } else if meter.spent >= bound_due.max(BOUND_SHARE * bound_work) {
                    let (before, start) = (self.witness.len(), meter.spent);
                    self.raise_bound(meter);
                    bound_work += meter.spent - start;
                    if self.witness.len() == before {
                        bound_due = meter.spent + meter.spent / BOUND_PAUSE;
                    }
                }
            }
        }
    }

    /// Searches on some of the rows, with the others as they are.
    fn shrink_window(&mut self, window: usize, meter: &mut BudgetMeter) {
        // The rows that were opened last cover the least, so they always take part.
        let mut order: Vec<usize> = (0..self.rows.height()).collect();
        let first = order.len() - window;
        order[self.rules.kept.len()..first + window * (NEWEST_ROWS_IN_WINDOW - 1) / NEWEST_ROWS_IN_WINDOW]
            .shuffle(&mut self.random);
        order[..first].sort_unstable();
        let mut resting = self.rows.select_rows(order[..first].iter().copied());
        let active = self.rows.select_rows(order[first..].iter().copied());
        let targets = Arc::new(self.targets.beside(&resting));
        let setup = cost::opening_a_window(self.rows.height() * self.targets.features);
        meter.spent += setup;

        let Some(mut portfolio) =
            Portfolio::new(Rules { kept: &[], ..self.rules }, targets, active, &mut self.random, meter)
        else {
            return;
        };
        let floor = self.witness.len().saturating_sub(resting.height()).max(1);
        let (mut best, mut improved_at) = (None, meter.spent);
        while meter.spent < improved_at + setup
            && best.as_ref().is_none_or(|best: &BitMatrix| best.height() > floor)
            && meter.used() < 1.0
        {
            if let Some(rows) = portfolio.round(floor, &mut self.random, meter) {
                (best, improved_at) = (Some(rows), meter.spent);
            }
        }
        if let Some(best) = best {
            best.rows().for_each(|row| resting.push(row));
            self.rows = resting;
        }
    }

    fn raise_bound(&mut self, meter: &mut BudgetMeter) {
        let (propagator, control) = (self.rules.propagator, &meter.control);
        let (fresh, listing) = self.implications.candidates(
            propagator,
            &self.targets,
            &self.rows,
            &self.witness,
            &mut self.random,
            control,
        );
        let in_order = |interaction: &Interaction| interaction.iter().copied().sorted().collect::<Interaction>();
        let candidates: Vec<Interaction> = self.witness.iter().cloned().chain(fresh).unique_by(in_order).collect();
        let work = listing.max(meter.spent / BOUND_STEP).max(meter.portion(SHORTEST_ROUND));
        let (found, searching) =
            find_clique(propagator, &candidates, self.rows.height(), work, &mut self.random, control);
        if found.len() >= self.witness.len() {
            self.witness = found;
        }
        meter.spent += listing + searching;
    }
}

/// Searches that each try to do with one row less. After a round, all take over the best one's state.
struct Portfolio<'a> {
    searches: Vec<Search<'a>>,
    /// Long enough that copying a search is a small part of it.
    round: u64,
}

impl<'a> Portfolio<'a> {
    fn new(
        rules: Rules<'a>,
        targets: Arc<Targets>,
        rows: BitMatrix,
        random: &mut Random,
        meter: &BudgetMeter,
    ) -> Option<Self> {
        let round = meter.portion(SHORTEST_ROUND) + cost::copying_a_search(rows.height() * targets.features);
        let mut first = Search::new(rules, targets, rows, 0, &meter.control).ok()?;
        first.drop_cheapest_row(0);
        let mut searches = vec![first; meter.searches()];
        searches.iter_mut().for_each(|search| search.reseed(random.next_u64()));
        Some(Self { searches, round })
    }

    /// Runs one round, and returns the smallest complete rows that it found, if any.
    fn round(&mut self, floor: usize, random: &mut Random, meter: &mut BudgetMeter) -> Option<BitMatrix> {
        // Rounds grow with the run, so that threads meet seldom, but stay short enough for Ctrl-C.
        let work = (meter.spent / ROUND_SHARE).clamp(self.round, self.round.max(LONGEST_ROUND));
        let descend = |search: &mut Search| {
            let (start, mut best) = (search.work(), None);
            while best.is_none_or(|size| size > floor) && search.close_gaps(start + work) {
                best = Some(search.size());
                search.drop_cheapest_row(0);
            }
            (best, search.work() - start)
        };
        let (sizes, spent): (Vec<Option<usize>>, Vec<u64>) = self.searches.par_iter_mut().map(descend).unzip();
        meter.spent += spent.into_iter().max().unwrap_or(work);
        let (_, leader) = sizes.into_iter().enumerate().filter_map(|(lane, size)| Some((size?, lane))).min()?;
        for lane in 0..self.searches.len() {
            if self.searches[lane].size() > self.searches[leader].size() {
                self.searches[lane] = self.searches[leader].clone();
                self.searches[lane].reseed(random.next_u64());
            }
        }
        Some(self.searches[leader].complete_rows())
    }
}
