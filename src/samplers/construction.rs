//! The first sample: many partial configurations grow side by side, and the literals that fit the
//! fewest others are placed first.

use std::cmp::Reverse;

use rand::RngExt;
use rustc_hash::FxHashSet;

use crate::coverage::Demand;
use crate::model::{Lit, LiteralSet};
use crate::samplers::open_rows::{OpenRows, as_rows};
use crate::samplers::prefixes::Prefixes;
use crate::samplers::search::Interaction;
use crate::solver::Compatibility;
use crate::support::bits::{BitMatrix, Bits, RowSet, SetBuf, vectorized};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::seed::{self, Random};

/// Rows are compared for a placement until this many words have been read.
const SCORING_WORDS: usize = 4096;

/// Rows of more words than this come from main memory, so that only a few are compared.
const CACHED_WORDS: usize = 1 << 20;
const COMPARED_BEYOND_CACHE: usize = 3;

/// The compared rows lie at most this many candidates apart.
const MAX_STEP: usize = 64;

/// So many invalid interactions are remembered.
const MAX_REFUTED: usize = 1 << 18;

/// Extends `rows`, and opens new ones, until they meet every demand. Returns their completions, with a
/// bit per variable, unless they are more than `max_rows`.
pub(crate) fn construct(
    rows: &mut OpenRows,
    compatibility: &Compatibility,
    demands: &[Demand],
    max_rows: usize,
    seed: u64,
    control: &Control,
) -> Result<Option<BitMatrix>> {
    let mut orders: Vec<_> = demands
        .iter()
        .filter(|demand| demand.strength > 0)
        .map(|demand| (demand.strength, hardest_last(demand, compatibility)))
        .collect();
    orders.sort_by_key(|(strength, _)| std::cmp::Reverse(*strength));
    let mut placer = Placer {
        random: seed::random(seed),
        rows,
        interaction: Interaction::new(),
        refuted: FxHashSet::default(),
        with_prefix: SetBuf::default(),
        fitting: SetBuf::default(),
        candidates: SetBuf::default(),
    };
    loop {
        placer.rows.prepare(seed, |coins| coins);
        for (strength, order) in &orders {
            let mut prefixes = Prefixes::new(compatibility, order, *strength);
            for place in (0..order.len()).rev() {
                control.checkpoint("building a first sample", order.len() - place, order.len())?;
                prefixes.led_from(place, &mut |prefix, lasts| placer.cover(prefix, lasts, &order[place..]));
                if placer.rows.table().height() > max_rows {
                    return Ok(None);
                }
            }
        }
        if placer.rows.table().height() == 0 {
            placer.rows.open(&[]);
        }
        if let Some(solutions) = placer.rows.complete(seed, |coins| coins) {
            return Ok(Some(as_rows(&solutions)));
        }
    }
}

/// A demand's literals, from those that fit the most others to those that fit the fewest.
fn hardest_last(demand: &Demand, compatibility: &Compatibility) -> Vec<Lit> {
    // The two values of a variable stay together, or the harder would take every row from the other.
    let literals = |variable| Lit::both(variable);
    let ease = |literal| if demand.strength > 1 { compatibility.partners(literal).count() } else { 0 };
    let mut ranked: Vec<_> =
        demand.variables.iter().map(|&variable| literals(variable).map(|lit| (ease(lit), lit))).collect();
    ranked.iter_mut().for_each(|both| both.sort_by_key(|&(ease, _)| Reverse(ease)));
    ranked.sort_by_key(|[a, b]| Reverse(a.0.min(b.0)));
    ranked.into_iter().flatten().map(|(_, literal)| literal).collect()
}

struct Placer<'r, 'a> {
    rows: &'r mut OpenRows<'a>,
    random: Random,
    interaction: Interaction,
    /// Invalid interactions, which each further pass would meet again.
    refuted: FxHashSet<Interaction>,
    /// The rows that hold the prefix.
    with_prefix: SetBuf<RowSet>,
    /// The rows that do not contradict the prefix.
    fitting: SetBuf<RowSet>,
    candidates: SetBuf<RowSet>,
}

impl Placer<'_, '_> {
    /// Covers the interactions of a prefix with each of `lasts`, from the end of `order` on.
    fn cover(&mut self, prefix: &[Lit], lasts: &mut LiteralSet, order: &[Lit]) {
        vectorized(
            #[inline(always)]
            || {
                self.rows.table().rows_with(prefix, &mut self.with_prefix);
                if !self.rows.table().strike(&self.with_prefix, lasts) {
                    return;
                }
                self.rows.not_contradicting(prefix, &mut self.fitting);
                for &last in order.iter().rev() {
                    if !lasts.has(last) {
                        continue;
                    }
                    self.interaction.clear();
                    self.interaction.extend(prefix.iter().copied().chain([last]));
                    if let Some(row) = self.place(last, lasts) {
                        for rows in [&mut self.with_prefix, &mut self.fitting] {
                            rows.grow(self.rows.table().height());
                            rows.add(row);
                        }
                        if !lasts.subtract(&self.rows.table().rows()[row]) {
                            return;
                        }
                    }
                }
            },
        );
    }

    /// Puts the interaction into a row and returns that row, or `None` if it is invalid.
    #[inline(always)]
    fn place(&mut self, last: Lit, wanted: &LiteralSet) -> Option<usize> {
        if !self.refuted.is_empty() && self.refuted.contains(&self.interaction) {
            return None;
        }
        let compared = if self.rows.table().height() * wanted.len() > CACHED_WORDS {
            COMPARED_BEYOND_CACHE
        } else {
            SCORING_WORDS.div_ceil(wanted.len())
        };
        let mut is_allowed = false;
        for holding in [Holding::Last, Holding::Prefix, Holding::Neither] {
            self.find_candidates(holding, last);
            while let Some(row) = self.best_candidate(wanted, if holding == Holding::Prefix { 1 } else { compared }) {
                if self.rows.extend(row, &self.interaction).is_some() {
                    return Some(row);
                }
                // Failures come in thousands unless their cause is remembered.
                is_allowed = is_allowed || self.rows.allows(&self.interaction);
                if !is_allowed {
                    if self.refuted.len() < MAX_REFUTED {
                        self.refuted.insert(self.interaction.clone());
                    }
                    return None;
                }
                self.candidates.discard(row);
                if holding == Holding::Last
                    && let [alone, _] = self.interaction[..]
                {
                    self.rows.refuse(row, alone);
                    self.fitting.discard(row);
                } else if holding == Holding::Prefix {
                    self.rows.refuse(row, last);
                }
            }
        }
        self.rows.open(&self.interaction)
    }

    #[inline(always)]
    fn find_candidates(&mut self, holding: Holding, last: Lit) {
        let table = self.rows.table();
        self.candidates.assign(if holding == Holding::Prefix { &self.with_prefix } else { &self.fitting });
        if holding == Holding::Last {
            self.candidates.intersect(table.column(last));
        } else {
            self.candidates.subtract(table.column(!last));
        }
        if holding == Holding::Neither {
            self.candidates.subtract(table.column(last));
            self.candidates.subtract(&self.with_prefix);
        }
    }

    /// Among `compared` of the candidates, the row that has the most of `wanted`.
    #[inline(always)]
    fn best_candidate(&mut self, wanted: &LiteralSet, compared: usize) -> Option<usize> {
        let mut best = None;
        // Always taking the first few would tie the values of all large groups to each other.
        let step = (self.candidates.count() / compared).clamp(1, MAX_STEP);
        for row in self.candidates.ones().skip(self.random.random_range(0..step)).step_by(step).take(compared) {
            best = best.max(Some((wanted.count_common(&self.rows.table().rows()[row]), Reverse(row))));
        }
        best.map(|(_, Reverse(row))| row)
    }
}

/// What a row holds of an interaction. With the last literal there, the prefix meets much else
/// that it needs, so that is tried first.
#[derive(Clone, Copy, PartialEq)]
enum Holding {
    Last,
    Prefix,
    Neither,
}
