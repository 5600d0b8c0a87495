//! The interactions that Chvatal and ICPL have yet to cover, in the order of SPLCAT's hash table.
//!
//! While they are many, a walk lists only a stretch at a time of those that its row can still use.
//! Once they are few, all are kept in a list.

use std::ops::ControlFlow;

use super::hash_order::HashOrder;
use super::incidence::Incidence;
use super::prefixes::Prefixes;
use crate::model::{Lit, LiteralSet};
use crate::solver::Compatibility;
use crate::support::bits::{Bits, Matrix, SetBuf, vectorized};
use crate::support::control::Control;
use crate::support::error::Result;

/// A walk's first stretch holds this many interactions per feature.
const FIRST_STRETCH: usize = 8;

/// Each further stretch is this many times longer.
const STRETCH_GROWTH: usize = 4;

/// Sorting an interaction costs about as much as hashing so many. So all are listed once one in so many is left.
const SORTING_COST: u64 = 16;

/// No stretch is longer, and no list, which bounds the memory.
const MAX_LISTED: usize = 1 << 24;

/// What goes through the pending interactions to fill a row.
pub(super) trait Walker {
    /// It skips the interactions that lie within these literals.
    fn taken(&self) -> &LiteralSet;

    /// It skips the interactions that have one of these literals.
    fn barred(&self) -> &LiteralSet;

    /// Whether it has adopted nothing yet, so that what it refuses is invalid.
    fn is_empty(&self) -> bool;

    /// Tries an interaction, and breaks once the row is full.
    fn visit(&mut self, interaction: &[Lit]) -> ControlFlow<()>;

    #[inline(always)]
    fn skips(&self, interaction: &[Lit]) -> bool {
        // Without branches, since neither test can be predicted.
        let test = |(taken, barred), &lit| (taken & self.taken().has(lit), barred | self.barred().has(lit));
        let (taken, barred) = interaction.iter().fold((true, false), test);
        taken | barred
    }
}

pub(super) struct Pending<'a, const T: usize> {
    compatibility: &'a Compatibility,
    control: &'a Control,
    order: HashOrder,
    literals: Vec<Lit>,
    rows: Incidence,
    /// The uncovered interactions without an incompatible pair.
    count: u64,
    /// The other interactions in SPLCAT's table, until it purges them.
    invalid: Option<f64>,
    /// The count from which on they are listed.
    few: u64,
    list: Option<Vec<[Lit; T]>>,
}

impl<'a, const T: usize> Pending<'a, T> {
    /// All interactions of the features, for a table that starts with so many `entries`.
    pub fn new(
        compatibility: &'a Compatibility,
        order: HashOrder,
        features: usize,
        entries: f64,
        control: &'a Control,
    ) -> Result<Self> {
        let literals = (0..2 * features).map(Lit::from_index).collect();
        let rows = Incidence::new(Matrix::new(0, 2 * features));
        let all = Self { compatibility, control, order, literals, rows, count: 0, invalid: None, few: 0, list: None };
        let count = all.count_within(&all.literals)?;
        let few = (count / SORTING_COST).min(MAX_LISTED as u64);
        Ok(Self { count, few, invalid: Some(entries - count as f64), ..all })
    }

    pub fn rows(&self) -> &Matrix<LiteralSet> {
        self.rows.rows()
    }

    /// Adds a row. SPLCAT builds its table anew for each, so the table shrinks and the order changes.
    pub fn cover(&mut self, row: &LiteralSet) -> Result<()> {
        let features = self.literals.len() / 2;
        let before = self.count;
        self.count = match &mut self.list {
            Some(list) => {
                list.retain(|interaction| !interaction.iter().fold(true, |all, &lit| all & row.has(lit)));
                list.len() as u64
            }
            None => before - self.count_within(&row.ones().take(features).collect::<Vec<_>>())?,
        };
        self.rows.push(row);

        // It purges when a row's gain first has no more digits than the number of features.
        let is_gain_small = (before - self.count).checked_ilog10() <= features.checked_ilog10();
        let is_purged_now = self.invalid.take_if(|_| is_gain_small).is_some();
        let entries = if is_purged_now { self.count as f64 } else { before as f64 + self.invalid.unwrap_or(0.0) };
        let is_reordered = self.order.resize(entries);
        if self.list.is_none() && self.count <= self.few {
            let nothing = LiteralSet::empty(self.literals.len());
            self.list = Some(self.stretch(0, usize::MAX / 2, &nothing, &nothing)?.0);
        } else if let Some(list) = self.list.as_mut().filter(|_| is_reordered) {
            list.sort_by_cached_key(|interaction| self.order.place(interaction));
        }
        Ok(())
    }

    /// Offers a walker the interactions in order, until it breaks.
    pub fn offer(&mut self, walker: &mut impl Walker) -> Result<()> {
        if let Some(list) = &mut self.list {
            let mut invalid = 0;
            _ = offer_each(list, walker, &mut invalid);
            list.drain(..invalid);
            return Ok(());
        }
        let (mut start, mut length) = (0, FIRST_STRETCH * self.literals.len() / 2);
        while start < self.order.buckets() {
            let (stretch, end) = self.stretch(start, length, walker.taken(), walker.barred())?;
            if offer_each(&stretch, walker, &mut 0).is_break() {
                break;
            }
            (start, length) = (end, (length * STRETCH_GROWTH).min(MAX_LISTED / 2));
        }
        Ok(())
    }

    /// The interactions of the buckets from `start` on that a walker would not skip, in order. It stops
    /// at the end of the bucket where they are `length`, and returns the next bucket too.
    fn stretch(
        &self,
        start: u32,
        length: usize,
        taken: &LiteralSet,
        barred: &LiteralSet,
    ) -> Result<(Vec<[Lit; T]>, u32)> {
        let allowed: Vec<Lit> = self.literals.iter().copied().filter(|&literal| !barred.has(literal)).collect();
        let mut found: Vec<(u64, [Lit; T])> = Vec::new();
        let (mut end, mut room) = (self.order.buckets(), 2 * length);
        self.for_each_within(
            &allowed,
            #[inline(always)]
            |prefix, lasts| {
                if prefix.iter().all(|&literal| taken.has(literal)) {
                    lasts.subtract(taken);
                }
                let mut interaction = [Lit::default(); T];
                interaction[..T - 1].copy_from_slice(prefix);
                self.order.keep_within(start..end, self.order.hash(prefix), lasts);
                for last in lasts.ones() {
                    interaction[T - 1] = last;
                    found.push((self.order.place(&interaction), interaction));
                }
                // Hashes may crowd into few buckets, so the end cannot be worked out beforehand.
                if found.len() > room {
                    let (_, &mut (place, _), _) = found.select_nth_unstable_by_key(length, |&(place, _)| place);
                    end = HashOrder::bucket_at(place) + 1;
                    found.retain(|&(place, _)| HashOrder::bucket_at(place) < end);
                    room = 2 * found.len();
                }
            },
        )?;
        found.sort_unstable();
        Ok((found.into_iter().map(|(_, interaction)| interaction).collect(), end))
    }

    fn count_within(&self, literals: &[Lit]) -> Result<u64> {
        let mut count = 0;
        self.for_each_within(
            literals,
            #[inline(always)]
            |_, lasts| count += lasts.count() as u64,
        )?;
        Ok(count)
    }

    /// Visits the uncovered interactions of some literals, a prefix at a time.
    fn for_each_within(&self, literals: &[Lit], mut visit: impl FnMut(&[Lit], &mut LiteralSet)) -> Result<()> {
        let mut prefixes = Prefixes::new(self.compatibility, literals, T);
        let mut within = SetBuf::default();
        for place in 0..literals.len() {
            self.control.checkpoint("sampling", self.rows.height(), 0)?;
            prefixes.led_from(place, &mut |prefix, lasts| {
                vectorized(
                    #[inline(always)]
                    || {
                        self.rows.rows_with(prefix, &mut within);
                        if self.rows.strike(&within, lasts) {
                            visit(prefix, lasts);
                        }
                    },
                );
            });
        }
        Ok(())
    }
}

/// Offers a walker interactions, and sets `invalid` to how many of the first it refused with an empty row.
fn offer_each<const T: usize>(
    interactions: &[[Lit; T]],
    walker: &mut impl Walker,
    invalid: &mut usize,
) -> ControlFlow<()> {
    let mut next = 0;
    while let Some(skipped) = interactions[next..].iter().position(|interaction| !walker.skips(interaction)) {
        next += skipped + 1;
        walker.visit(&interactions[next - 1])?;
        if walker.is_empty() {
            *invalid = next;
        }
    }
    ControlFlow::Continue(())
}
