//! The Hungarian method on integers, by shortest augmenting paths.
//!
//! A path nearly always leaves a row by one of its few cheapest columns. So each row keeps a
//! shortlist of those, and its other columns are read only when a search gets as far as they could be.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::support::bits::vectorized;
use crate::support::control::Control;
use crate::support::error::Result;

const FREE: u32 = u32::MAX;

/// A shortlist has about two thirds of so many columns.
const LANES: usize = 64;

/// Gives each row a column of its own so that the costs sum to the least. `costs` holds the rows
/// one after another, and there are no more of them than `columns`.
pub(crate) fn assign<C: Copy + Into<i32>>(costs: &[C], columns: usize, control: &Control) -> Result<Vec<usize>> {
    let rows = costs.len() / columns.max(1);
    let mut search = Search {
        costs,
        price: vec![0; columns],
        owner: vec![FREE; columns],
        column_of: vec![FREE; rows],
        shortlists: vec![Shortlist::default(); rows],
        reach: vec![i32::MAX; columns],
        via: vec![0; columns],
        reached: Vec::new(),
        queue: BinaryHeap::new(),
        bound: 0,
        values: vec![i32::MAX; columns.next_multiple_of(LANES)],
    };
    for row in 0..rows {
        control.checkpoint("matching configurations", row, rows)?;
        vectorized(
            #[inline(always)]
            || search.augment(row),
        );
    }
    Ok(search.column_of.into_iter().map(|column| column as usize).collect())
}

#[derive(Clone, Default)]
struct Shortlist {
    /// Columns with their costs.
    columns: Vec<(u32, i32)>,
    /// No other column has a lower cost plus price. That stays so, since prices only rise.
    threshold: i32,
}

/// What a search does on getting to some distance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// It reads all columns of a row, which adds this much to their cost and price.
    Read(u32, i32),
    /// It goes on to the owner of a column.
    Pass(u32),
}

struct Search<'a, C> {
    costs: &'a [C],
    /// The dual value of each column. Every assigned row has a column of least cost plus price.
    price: Vec<i32>,
    owner: Vec<u32>,
    column_of: Vec<u32>,
    shortlists: Vec<Shortlist>,
    /// The distance of each column, and the row from which it was reached.
    reach: Vec<i32>,
    via: Vec<u32>,
    /// The columns that have a distance.
    reached: Vec<u32>,
    queue: BinaryHeap<Reverse<(i32, Event)>>,
    /// The distance of the nearest free column so far.
    bound: i32,
    /// Cost plus price along the row that is being read.
    values: Vec<i32>,
}

impl<C: Copy + Into<i32>> Search<'_, C> {
    /// Assigns `start`, moving other rows along the cheapest path to a free column.
    #[inline(always)]
    fn augment(&mut self, start: usize) {
        self.bound = i32::MAX;
        self.queue.push(Reverse((0, Event::Read(start as u32, 0))));
        while let Some(Reverse((distance, event))) = self.queue.pop()
            && distance < self.bound
        {
            match event {
                Event::Read(row, base) => self.read(row, base),
                Event::Pass(column) if distance == self.reach[column as usize] => self.pass(column as usize),
                Event::Pass(_) => {}
            }
        }
        self.queue.clear();

        let mut end = FREE;
        for column in self.reached.drain(..) {
            let distance = std::mem::replace(&mut self.reach[column as usize], i32::MAX);
            self.price[column as usize] += (self.bound - distance).max(0);
            if distance == self.bound && self.owner[column as usize] == FREE {
                end = column;
            }
        }
        while end != FREE {
            let row = self.via[end as usize];
            self.owner[end as usize] = row;
            end = std::mem::replace(&mut self.column_of[row as usize], end);
        }
    }

    /// Offers the paths through the owner of a column to those on its shortlist.
    #[inline(always)]
    fn pass(&mut self, column: usize) {
        let row = self.owner[column];
        let base =
            self.reach[column] - self.costs[row as usize * self.price.len() + column].into() - self.price[column];
        let shortlist = std::mem::take(&mut self.shortlists[row as usize]);
        for &(column, cost) in &shortlist.columns {
            self.offer(column as usize, base + cost + self.price[column as usize], row);
        }
        if base.saturating_add(shortlist.threshold) < self.bound {
            self.queue.push(Reverse((base + shortlist.threshold, Event::Read(row, base))));
        }
        self.shortlists[row as usize] = shortlist;
    }

    /// Offers the paths through a row to all columns, and renews its shortlist.
    #[inline(always)]
    fn read(&mut self, row: u32, base: i32) {
        let costs = &self.costs[row as usize * self.price.len()..][..self.price.len()];
        let mut least_free = i32::MAX;
        for ((value, &cost), (price, &owner)) in
            self.values.iter_mut().zip(costs).zip(self.price.iter().zip(&self.owner))
        {
            *value = cost.into() + price;
            least_free = least_free.min(if owner == FREE { *value } else { i32::MAX });
        }
        let mut lowest = [i32::MAX; LANES];
        for block in self.values.as_chunks::<LANES>().0 {
            lowest.iter_mut().zip(block).for_each(|(lowest, &value)| *lowest = value.min(*lowest));
        }
        let threshold = *lowest.select_nth_unstable(LANES / 2).1;
        let wanted = (least_free + 1).min(self.bound.saturating_sub(base));
        let mut columns = std::mem::take(&mut self.shortlists[row as usize].columns);
        columns.clear();
        for first in (0..costs.len()).step_by(LANES) {
            let mut chosen = 0;
            let reach = &self.reach[first..costs.len().min(first + LANES)];
            for (lane, (&value, &reach)) in self.values[first..].iter().zip(reach).enumerate() {
                chosen |= u64::from((value < threshold) | (value < wanted) & (base + value < reach)) << lane;
            }
            for column in crate::support::bits::ones_in(chosen).map(|lane| first + lane) {
                if self.values[column] < threshold {
                    columns.push((column as u32, costs[column].into()));
                }
                self.offer(column, base + self.values[column], row);
            }
        }
        self.shortlists[row as usize] = Shortlist { columns, threshold };
    }

    #[inline(always)]
    fn offer(&mut self, column: usize, distance: i32, row: u32) {
        if distance < self.bound.min(self.reach[column]) {
            if std::mem::replace(&mut self.reach[column], distance) == i32::MAX {
                self.reached.push(column as u32);
            }
            self.via[column] = row;
            match self.owner[column] {
                FREE => self.bound = distance,
                _ => self.queue.push(Reverse((distance, Event::Pass(column as u32)))),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::{Itertools, iproduct};
    use rand::RngExt;

    use super::*;

    /// An assignment is the best if no ring of exchanges lowers its cost, which Floyd and Warshall find.
    #[test]
    fn no_ring_of_exchanges_improves_an_assignment_that_outgrows_the_shortlists() {
        let mut random = crate::support::seed::random(0);
        for (spare, spread, bias) in iproduct!([0, 1, 30], [2, 20, 5000], [0, 1, 40]) {
            let (rows, columns) = (130, 130 + spare);
            // With a bias, all rows want the same columns.
            let mut cost =
                |(row, column): (usize, usize)| random.random_range(0..spread) + (bias * column * (1 + row % 3)) as i32;
            let costs = iproduct!(0..rows, 0..columns).map(&mut cost).collect_vec();
            let chosen = assign(&costs, columns, &Control::default()).unwrap();
            assert!(chosen.len() == rows && chosen.iter().all_unique());

            let mut change = vec![vec![0; columns]; columns];
            for ((row, &from), to) in iproduct!(chosen.iter().enumerate(), 0..columns) {
                change[from][to] = i64::from(costs[row * columns + to] - costs[row * columns + from]);
            }
            for via in 0..columns {
                for (from, to) in iproduct!(0..columns, 0..columns) {
                    change[from][to] = change[from][to].min(change[from][via] + change[via][to]);
                }
                assert!((0..columns).all(|column| change[column][column] == 0), "{spare} {spread} {bias}");
            }
        }
    }
}
