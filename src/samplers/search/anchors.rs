//! A price on every flip, so that rows stay near those of an earlier sample.

use super::Search;
use super::tuning::FORBIDDEN;
use crate::support::bits::{BitMatrix, Bits, Row};

/// Where the first rows of a search come from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Anchors {
    /// The earlier value of each feature, row by row.
    pub values: BitMatrix,
    /// For each feature, what leaving the earlier value costs. A new feature has no price.
    pub prices: Vec<i32>,
}

impl Anchors {
    /// The anchors of the first rows.
    pub fn first(&self, rows: usize) -> Self {
        Self { values: self.values.select_rows(0..rows), prices: self.prices.clone() }
    }

    /// What flipping a variable of `row`, which now has `values`, costs. Going back is a gain.
    #[inline(always)]
    pub(super) fn price(&self, row: usize, values: &Row, variable: usize) -> i32 {
        match self.prices.get(variable) {
            Some(&price) if row < self.values.height() => {
                if self.values[row].has(variable) == values.has(variable) {
                    price
                } else {
                    -price
                }
            }
            _ => 0,
        }
    }

    /// The features with a price on which `values` differ from the anchor of `row`.
    pub fn departures(&self, row: usize, values: &Row) -> Vec<usize> {
        let mut differing = self.values[row].differing(values);
        differing.keep_below(self.prices.len());
        differing.ones().filter(|&feature| self.prices[feature] > 0).collect()
    }
}

impl Search<'_> {
    /// Keeps rows near their anchors from now on. A tall table always has a row that needs few flips,
    /// so it goes without prices, which would make the search take several times the steps.
    pub fn stay_near(&mut self, anchors: &Anchors) {
        if self.is_tall() { self.prefers_few_flips = true } else { self.charge_for_flips(anchors) }
    }

    fn charge_for_flips(&mut self, anchors: &Anchors) {
        for (feature, row) in itertools::iproduct!(0..self.table.features(), 0..anchors.values.height()) {
            let price = anchors.price(row, self.table.row(row), feature);
            self.scores.charge(row, feature, price);
            self.priced[row] += i64::from(price);
        }
        self.anchors = anchors.clone().into();
    }

    /// Moves rows back towards their anchors for as long as that uncovers nothing.
    pub fn return_to(&mut self, anchors: &Anchors) {
        if self.prefers_few_flips {
            self.charge_for_flips(anchors);
        }
        let rows: Vec<usize> = self.table.alive().ones().take_while(|&row| row < anchors.values.height()).collect();
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for &row in &rows {
                for feature in anchors.departures(row, self.table.row(row)) {
                    has_moved |= self.try_return(row, feature);
                }
            }
        }
        self.checkpoint.update(&self.table);
    }

    fn try_return(&mut self, row: usize, feature: usize) -> bool {
        self.expire_tabus(u64::MAX);
        let values = self.table.row(row);
        let cost = |variable| {
            let price = self.anchors.price(row, values, variable);
            i64::from(if self.scores.losses(variable)[row] == price { price } else { FORBIDDEN })
        };
        let is_gain = cost(feature) < 0
            && self.repair.require(self.rules.propagator, &[!self.table.literal(row, feature)])
            && self
                .repair
                .find_flips(self.rules.propagator, values, cost, i64::from(FORBIDDEN / 2), &mut self.random)
                .is_some_and(|cost| cost < 0);
        if is_gain {
            self.chosen = self.repair.flips.iter().map(|literal| literal.variable()).collect();
            self.apply(row);
        }
        is_gain
    }
}
