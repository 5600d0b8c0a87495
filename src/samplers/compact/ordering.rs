//! Ordering rows so that each adds as many interactions as any that is left.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rand::RngExt;
use rand::seq::index;

use super::tuning::{LEAST_ORDERING_PREFIXES, MAX_ORDERING_TABLE_WORDS};
use crate::coverage::Demand;
use crate::model::{Lit, LiteralSet, row_to_literals};
use crate::support::bits::{self, BitMatrix, Bits, Matrix, RowSet, vectorized};
use crate::support::seed;

/// The first `kept` rows, then the others in greedy order.
///
/// Interactions are counted a prefix at a time. If one count for all rows
/// would read more than `words`, only as many random prefixes as that allows stand for the rest.
pub(super) fn by_new_interactions(rows: &BitMatrix, kept: usize, demand: &Demand, words: usize) -> BitMatrix {
    let literals =
        Matrix::<LiteralSet>::from_rows(2 * rows.width(), rows.rows().map(|row| row_to_literals(row, rows.width())));
    let stride = bits::words_for(literals.width());
    let prefixes = prefixes(
        demand,
        (words / (rows.height() * stride)).clamp(LEAST_ORDERING_PREFIXES, MAX_ORDERING_TABLE_WORDS / stride),
    );

    // Each interaction counts for the prefix of its highest variables.
    let ends: Vec<usize> =
        prefixes.iter().map(|prefix| prefix.first().map_or(literals.width(), |low| 2 * low.variable())).collect();
    let mut uncovered =
        Matrix::<LiteralSet>::from_rows(literals.width(), ends.iter().map(|&end| LiteralSet::full(end)));
    let (columns, mut holders) = (literals.columns(), Matrix::<RowSet>::new(prefixes.len(), rows.height()));
    let everyone = RowSet::full(rows.height());
    for (index, prefix) in prefixes.iter().enumerate() {
        holders[index].unite(&everyone);
        prefix.iter().for_each(|literal| holders[index].intersect(&columns[literal.index()]));
        // What no row has would keep a prefix open for ever.
        let mut absent = uncovered[index].to_owned();
        holders[index].ones().all(|row| absent.subtract(&literals[row]));
        uncovered[index].subtract(&absent);
    }
    let mut held = Matrix::<[u64]>::from_columns(&holders);
    let mut open = bits::full(prefixes.len());

    // Gains only fall, so a row whose fresh gain still tops the old gains of the others is the best.
    let mut queue: BinaryHeap<_> = (0..rows.height()).map(|row| (usize::MAX, Reverse(row))).collect();
    let mut order = Vec::new();
    vectorized(
        #[inline(always)]
        || {
            while let Some((_, Reverse(row))) = queue.pop() {
                held[row].intersect(&open);
                let mut gain = 0;
                for prefix in held[row].ones() {
                    gain += uncovered[prefix][..bits::words_for(ends[prefix])].count_common(&literals[row]);
                }
                if row >= kept && queue.peek().is_some_and(|&(other, _)| other > gain) {
                    queue.push((gain, Reverse(row)));
                    continue;
                }
                order.push(row);
                for prefix in held[row].ones() {
                    if !uncovered[prefix].subtract(&literals[row]) {
                        open.discard(prefix);
                    }
                }
            }
        },
    );
    rows.select_rows(order)
}

/// All sets of `strength − 1` literals, each in ascending order, or `most` random ones.
fn prefixes(demand: &Demand, most: usize) -> Vec<Vec<Lit>> {
    let length = demand.strength - 1;
    if demand.tuples_of(length) <= most as f64 {
        let with_values = |variables: Vec<usize>| {
            (0..1_u64 << length).map(move |values| {
                variables.iter().enumerate().map(|(at, &variable)| Lit::new(variable, [values].has(at))).collect()
            })
        };
        return demand.variables.iter().copied().combinations(length).flat_map(with_values).collect();
    }
    let mut random = seed::random(0);
    let draw = |_| {
        let places = index::sample(&mut random, demand.variables.len(), length).into_iter().sorted();
        places.map(|place| Lit::new(demand.variables[place], random.random())).collect()
    };
    (0..most).map(draw).collect()
}
