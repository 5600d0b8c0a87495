//! A price on every flip, so that rows stay near those of an earlier sample.

use super::Search;
use super::tuning::FORBIDDEN;
use crate::support::bits::{BitMatrix, Bits, Row, SetBuf};

/// Where the first rows of a search come from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Anchors {
    /// The earlier value of each feature, row by row.
    pub values: BitMatrix,
    /// For each feature, what leaving the earlier value costs. A new feature has no price.
    pub prices: Vec<i32>,
}

impl Anchors {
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
        let mut differing: SetBuf<Row> =
            self.values[row].iter().zip(values.words()).map(|(old, new)| old ^ new).collect();
        differing.keep_below(self.prices.len());
        differing.ones().filter(|&feature| self.prices[feature] > 0).collect()
    }
}

impl Search<'_> {
    /// Charges for flips from now on.
    pub fn anchor(&mut self, anchors: Anchors) {
        for (feature, row) in itertools::iproduct!(0..self.table.features(), 0..anchors.values.height()) {
            let price = anchors.price(row, self.table.row(row), feature);
            self.scores.charge(row, feature, price);
            self.priced[row] += i64::from(price);
        }
        self.anchors = anchors.into();
    }

    /// Moves rows back towards their anchors for as long as that uncovers nothing.
    pub fn return_to_anchors(&mut self) {
        let anchors = self.anchors.clone();
        let rows: Vec<usize> = self.table.alive().ones().take_while(|&row| row < anchors.values.height()).collect();
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for &row in &rows {
                for feature in anchors.departures(row, self.table.row(row)) {
                    has_moved |= self.try_return(row, feature);
                }
            }
        }
    }

    fn try_return(&mut self, row: usize, feature: usize) -> bool {
        self.expire_tabus(u64::MAX);
        let values = self.table.row(row);
        let cost = |variable| {
            let price = self.anchors.price(row, values, variable);
            i64::from(if self.scores.losses(variable)[row] == price { price } else { FORBIDDEN })
        };
        let is_gain = self.repair.require(self.rules.propagator, &[!self.table.literal(row, feature)])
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
