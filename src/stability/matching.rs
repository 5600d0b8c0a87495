//! The one-to-one matching of two sets of rows with the fewest differing bits.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::assignment::assign;
use crate::support::bits::{BitMatrix, Bits, Row, vectorized};
use crate::support::control::Control;
use crate::support::error::Result;

/// The most memory that the table of distances may take: 40,000 rows against 40,000.
pub const MAX_TABLE_BYTES: usize = 3_200_000_000;

/// Rows are compared in tiles of this many against all others, to stay in the cache.
const TILE: usize = 32;

/// So many of them are compared in one pass.
const BAND: usize = 4;

/// Pairs of row numbers, one for each row of the smaller side.
pub(super) struct Matching {
    pub pairs: Vec<(usize, usize)>,
    /// How much lower the summed distance of the best matching could be. Zero if this is the best.
    pub slack: usize,
}

pub(super) fn match_rows(a: &BitMatrix, b: &BitMatrix, table_bytes: usize, control: &Control) -> Result<Matching> {
    if a.height() > b.height() {
        let mut matching = match_rows(b, a, table_bytes, control)?;
        matching.pairs.iter_mut().for_each(|pair| *pair = (pair.1, pair.0));
        return Ok(matching);
    }

    // By the triangle inequality, some best matching pairs all equal rows.
    let mut twins: FxHashMap<&Row, Vec<usize>> = FxHashMap::default();
    (0..b.height()).rev().for_each(|row| twins.entry(&b[row]).or_default().push(row));
    let (mut pairs, mut rest_a) = (Vec::new(), Vec::new());
    for row in 0..a.height() {
        match twins.get_mut(&a[row]).and_then(Vec::pop) {
            Some(twin) => pairs.push((row, twin)),
            None => rest_a.push(row),
        }
    }
    let mut rest_b: Vec<usize> = twins.into_values().flatten().collect();
    rest_b.sort_unstable();

    let (a, b) = (a.select_rows(rest_a.iter().copied()), b.select_rows(rest_b.iter().copied()));
    let is_narrow = a.width() <= usize::from(u16::MAX);
    let (partners, slack) = if a.height() * b.height() * if is_narrow { 2 } else { 4 } > table_bytes {
        nearest_free(&a, &b, control)?
    } else if is_narrow {
        (assign(&distances(&a, &b, |distance| distance as u16, control)?, b.height(), control)?, 0)
    } else {
        (assign(&distances(&a, &b, |distance| distance as i32, control)?, b.height(), control)?, 0)
    };
    pairs.extend(rest_a.into_iter().zip(partners.into_iter().map(|partner| rest_b[partner])));
    Ok(Matching { pairs, slack })
}

/// The distance from each row of `a` to each row of `b`.
fn distances<C: Copy + Default + Send>(
    a: &BitMatrix,
    b: &BitMatrix,
    cell: impl Fn(usize) -> C + Sync,
    control: &Control,
) -> Result<Vec<C>> {
    let columns = b.height();
    let mut table = vec![C::default(); a.height() * columns];
    let tiles = table.par_chunks_mut((TILE * columns).max(1)).enumerate().with_min_len(4);
    let progress = control.counter("comparing configurations", a.height().div_ceil(TILE));
    tiles.try_for_each(|(tile, cells)| {
        let rows: Vec<&[u64]> = (TILE * tile..a.height()).take(TILE).map(|row| a[row].words()).collect();
        vectorized(
            #[inline(always)]
            || {
                for (column, other) in b.rows().enumerate() {
                    for (band, rows) in rows.chunks(BAND).enumerate() {
                        let found = band_distances(std::array::from_fn(|at| rows[at % rows.len()]), other);
                        for (at, distance) in found.into_iter().enumerate().take(rows.len()) {
                            cells[(BAND * band + at) * columns + column] = cell(distance as usize);
                        }
                    }
                }
            },
        );
        progress.step()
    })?;
    Ok(table)
}

/// The distances of several rows to one, which is read only once.
#[inline(always)]
fn band_distances(rows: [&[u64]; BAND], other: &[u64]) -> [u64; BAND] {
    let (rows, mut sums) = (rows.map(|row| &row[..other.len()]), [0; BAND]);
    for (at, word) in other.iter().enumerate() {
        for (sum, row) in sums.iter_mut().zip(rows) {
            *sum += u64::from((row[at] ^ word).count_ones());
        }
    }
    sums
}

/// Gives each row of `a` in turn the nearest free row of `b`. No matching can do better than
/// giving each its nearest row of all, and the gap to that is the slack.
fn nearest_free(a: &BitMatrix, b: &BitMatrix, control: &Control) -> Result<(Vec<usize>, usize)> {
    let mut free: Vec<usize> = (0..b.height()).collect();
    let (mut partners, mut slack) = (Vec::new(), 0);
    for first in (0..a.height()).step_by(16 * TILE) {
        control.checkpoint("matching configurations", first, a.height())?;
        let band = a.select_rows((first..a.height()).take(16 * TILE));
        for distances in distances(&band, b, |distance| distance as u32, &control.silenced())?.chunks(b.height()) {
            let place = (0..free.len()).min_by_key(|&place| distances[free[place]]).unwrap_or_default();
            let partner = free.swap_remove(place);
            slack += distances.iter().min().map_or(0, |least| distances[partner] - least) as usize;
            partners.push(partner);
        }
    }
    Ok((partners, slack))
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use rand::RngExt;

    use super::*;
    use crate::support::bits::Bits;

    #[test]
    fn the_matching_is_the_best_or_bounds_it() {
        let mut random = crate::support::seed::random(0);
        for _ in 0..500 {
            let width = random.random_range(1..12);
            let [a, b] = [(); 2].map(|()| {
                let height = random.random_range(1..7);
                BitMatrix::from_rows(width, (0..height).map(|_| [random.random::<u64>()]))
            });
            let (few, many) = if a.height() <= b.height() { (&a, &b) } else { (&b, &a) };
            let orders = many.rows().permutations(few.height());
            let cost = |order: Vec<&Row>| few.rows().zip(order).map(|(x, y)| x.distance(y)).sum::<usize>();
            let best = orders.map(cost).min().unwrap();

            for table_bytes in [MAX_TABLE_BYTES, 0] {
                let Matching { pairs, slack } = match_rows(&a, &b, table_bytes, &Control::default()).unwrap();
                let found: usize = pairs.iter().map(|&(x, y)| a[x].distance(&b[y])).sum();
                assert_eq!(pairs.len(), few.height());
                assert!(pairs.iter().map(|pair| pair.0).all_unique() && pairs.iter().map(|pair| pair.1).all_unique());
                assert!((found - slack..=found).contains(&best));
                assert!(table_bytes == 0 || slack == 0);
            }
        }
    }
}
