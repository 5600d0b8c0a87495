//! The Hungarian method on integers, by shortest augmenting paths.

use crate::bits::vectorized;
use crate::control::Control;
use crate::error::Result;

const FREE: u32 = u32::MAX;

/// Gives each row a column of its own so that the costs sum to the least. `costs` holds the rows
/// one after another, and there are no more of them than `columns`.
pub(crate) fn assign<C: Copy + Into<i32>>(costs: &[C], columns: usize, control: &Control) -> Result<Vec<usize>> {
    let rows = costs.len() / columns.max(1);
    let mut search = Search {
        costs,
        price: vec![0; columns],
        owner: vec![FREE; columns],
        column_of: vec![FREE; rows],
        offset: vec![0; columns],
        reach: vec![0; columns],
        via: vec![0; columns],
        settled: Vec::new(),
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

struct Search<'a, C> {
    costs: &'a [C],
    /// The dual value of each column. Every assigned row has a column of least cost plus price.
    price: Vec<i32>,
    owner: Vec<u32>,
    column_of: Vec<u32>,
    /// Twice the price, plus one if the column is taken: among equally near columns, a free one
    /// comes first and ends the search. Integer costs have many ties, so this saves most of it.
    offset: Vec<i32>,
    /// The distance of each column in the same doubled form, or [`SETTLED`].
    reach: Vec<i32>,
    /// The row from which each column was reached.
    via: Vec<u32>,
    settled: Vec<(usize, i32)>,
}

/// Lower than any distance as a signed number and higher as an unsigned one, so that a settled
/// column is neither improved nor picked again, without a branch.
const SETTLED: i32 = -1;

impl<C: Copy + Into<i32>> Search<'_, C> {
    /// Assigns `start`, moving other rows along the cheapest path to a free column.
    #[inline(always)]
    fn augment(&mut self, start: usize) {
        let columns = self.price.len();
        self.reach.fill(i32::MAX);
        let (mut row, mut base) = (start, 0);
        let (mut column, length) = loop {
            let nearest = self.relax(row, base);
            let column = position_of(&self.reach, nearest);
            let distance = nearest >> 1;
            if self.owner[column] == FREE {
                break (column, distance);
            }
            self.reach[column] = SETTLED;
            self.settled.push((column, distance));
            row = self.owner[column] as usize;
            base = distance - self.costs[row * columns + column].into() - self.price[column];
        };

        self.offset[column] |= 1;
        for (column, distance) in self.settled.drain(..) {
            self.price[column] += length - distance;
            self.offset[column] = 2 * self.price[column] + 1;
        }
        while column != FREE as usize {
            let row = self.via[column];
            self.owner[column] = row;
            column = std::mem::replace(&mut self.column_of[row as usize], column as u32) as usize;
        }
    }

    /// Offers each column the path through `row`, and returns the least unsettled reach.
    #[inline(always)]
    fn relax(&mut self, row: usize, base: i32) -> i32 {
        let costs = &self.costs[row * self.price.len()..][..self.price.len()];
        let mut nearest = u32::MAX;
        for (((reach, via), offset), &cost) in self.reach.iter_mut().zip(&mut self.via).zip(&self.offset).zip(costs) {
            let offer = 2 * (base + cost.into()) + offset;
            *via = std::hint::select_unpredictable(offer < *reach, row as u32, *via);
            *reach = offer.min(*reach);
            nearest = nearest.min(*reach as u32);
        }
        nearest as i32
    }
}

/// Where `wanted` first stands in `values`, found a vector at a time.
#[inline(always)]
fn position_of(values: &[i32], wanted: i32) -> usize {
    let (blocks, _) = values.as_chunks::<64>();
    let lacks = |block: &&[i32; 64]| !block.iter().fold(false, |found, &value| found | (value == wanted));
    let skipped = 64 * blocks.iter().take_while(lacks).count();
    skipped + values[skipped..].iter().take_while(|&&value| value != wanted).count()
}
