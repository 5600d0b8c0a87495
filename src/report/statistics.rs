//! The statistics of the report. Each is checked against scipy in the tests.

use itertools::Itertools;
use polars::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF, Normal, StudentsT};

/// Up to this many differences, the signed-rank test counts all assignments of signs.
const EXACT_UP_TO: usize = 50;

/// Up to this many values in both groups together, the rank-sum test counts all ways to split them.
const EXACT_SPLITS_UP_TO: usize = 50;

/// Means of equal fractions can differ in their last bits, which must not break a tie. This keeps about ten
/// digits, and the order of all values, even of the infinite ones that stand for failures.
fn rounded(value: f64) -> i64 {
    const DROPPED_BITS: u32 = 18;
    let magnitude = ((value.abs().to_bits() + (1 << (DROPPED_BITS - 1))) >> DROPPED_BITS) as i64;
    if value < 0.0 { -magnitude } else { magnitude }
}

/// Compares two values as all tests do.
pub fn order(a: f64, b: f64) -> std::cmp::Ordering {
    rounded(a).cmp(&rounded(b))
}

/// Twice the rank of each value, counted from 1. Ties get their mean rank, twice which is a whole number.
fn doubled_ranks<T: Ord>(values: &[T]) -> Vec<usize> {
    let sorted = values.iter().sorted_unstable().collect_vec();
    let rank = |value| sorted.partition_point(|&it| it < value) + sorted.partition_point(|&it| it <= value) + 1;
    values.iter().map(rank).collect()
}

/// The rank of each value, from 1 for the least. Ties get their mean rank.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    doubled_ranks(&values.iter().map(|&value| rounded(value)).collect_vec())
        .into_iter()
        .map(|it| it as f64 / 2.0)
        .collect()
}

/// The sum of the squares of ranks about their mean.
fn spread(ranks: &[f64]) -> f64 {
    ranks.iter().map(|rank| (rank - (ranks.len() + 1) as f64 / 2.0).powi(2)).sum()
}

fn column(values: &[f64]) -> Float64Chunked {
    Float64Chunked::from_slice(PlSmallStr::EMPTY, values)
}

/// The sample standard deviation of two or more values.
pub fn deviation(values: &[f64]) -> Option<f64> {
    (values.len() > 1).then(|| column(values).std(1)).flatten()
}

/// The least value, the three quartiles (interpolated linearly) and the greatest.
pub fn quartiles(values: &[f64]) -> Option<[f64; 5]> {
    let sorted = column(values).sort(false);
    let quantiles =
        (0..5).map_while(|quarter| sorted.quantile(f64::from(quarter) / 4.0, QuantileMethod::Linear).ok()?);
    quantiles.collect_array()
}

/// How far the 95% confidence interval of the mean reaches to either side, from Student's t distribution.
pub fn margin_of_error(values: &[f64]) -> Option<f64> {
    let (deviation, count) = (deviation(values)?, values.len() as f64);
    Some(StudentsT::new(0.0, 1.0, count - 1.0).ok()?.inverse_cdf(0.975) * deviation / count.sqrt())
}

/// The outcome of a test of two groups by ranks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RankTest {
    /// The two-sided p-value.
    pub p: f64,
    /// The rank-biserial correlation: 1 if the first group is always the larger, and −1 if the second is.
    pub effect: f64,
}

/// Tests whether paired differences lie symmetrically about zero. Zeros are dropped, and ties get
/// their mean rank. Beyond 50 differences, it uses the normal approximation.
pub fn signed_rank(differences: &[f64]) -> RankTest {
    let differences = differences.iter().map(|&value| rounded(value)).filter(|&value| value != 0).collect_vec();
    let ranks = doubled_ranks(&differences.iter().map(|value| value.unsigned_abs()).collect_vec());
    let total: usize = ranks.iter().sum();
    let positive: usize = ranks.iter().zip(&differences).filter(|(_, value)| **value > 0).map(|(rank, _)| rank).sum();
    let smaller = positive.min(total - positive);
    let tail = if ranks.len() <= EXACT_UP_TO {
        // The number of sign assignments for each sum of ranks.
        let mut ways = vec![0_u64; smaller + 1];
        ways[0] = 1;
        ranks.iter().for_each(|&rank| (rank..=smaller).rev().for_each(|sum| ways[sum] += ways[sum - rank]));
        ways.iter().sum::<u64>() as f64 / (1_u64 << ranks.len()) as f64
    } else {
        let variance: f64 = ranks.iter().map(|&rank| (rank as f64).powi(2) / 4.0).sum();
        Normal::standard().cdf((smaller as f64 - total as f64 / 2.0) / variance.sqrt())
    };
    RankTest { p: (2.0 * tail).min(1.0), effect: (2.0 * positive as f64 - total as f64) / total.max(1) as f64 }
}

/// Mann and Whitney's test of whether two groups come from one distribution. Beyond 50 values in all,
/// it uses the normal approximation.
pub fn rank_sum(a: &[f64], b: &[f64]) -> RankTest {
    let ranks = ranks(&[a, b].concat());
    let (count, own) = (ranks.len() as f64, ranks[..a.len()].iter().sum::<f64>());
    let tail = if ranks.len() <= EXACT_SPLITS_UP_TO {
        // The number of ways to choose so many ranks with each doubled sum.
        let mut ways = vec![vec![0.0; ranks.len() * (ranks.len() + 1) + 1]; a.len() + 1];
        ways[0][0] = 1.0;
        for rank in ranks.iter().map(|rank| (2.0 * rank) as usize) {
            for chosen in (1..=a.len()).rev() {
                (rank..ways[0].len()).for_each(|sum| ways[chosen][sum] += ways[chosen - 1][sum - rank]);
            }
        }
        let (ways, own) = (&ways[a.len()], (2.0 * own) as usize);
        f64::min(ways[..=own].iter().sum(), ways[own..].iter().sum()) / ways.iter().sum::<f64>()
    } else {
        let variance = (a.len() * b.len()) as f64 * spread(&ranks) / (count * (count - 1.0));
        let excess = own - a.len() as f64 * (count + 1.0) / 2.0;
        if variance > 0.0 { Normal::standard().cdf(-excess.abs() / variance.sqrt()) } else { 1.0 }
    };
    RankTest { p: (2.0 * tail).min(1.0), effect: 2.0 * superiority(a, b) - 1.0 }
}

/// The p-value of Friedman's test of whether the columns of some rows rank alike, with the correction for ties.
pub fn friedman(rows: &[Vec<f64>]) -> Option<f64> {
    let ranked = rows.iter().map(|row| ranks(row)).collect_vec();
    let columns = ranked.first().filter(|_| rows.len() > 1)?.len();
    let excess = |column: usize| ranked.iter().map(|row| row[column] - (columns + 1) as f64 / 2.0).sum::<f64>();
    let between: f64 = (0..columns).map(|column| excess(column).powi(2)).sum();
    let (within, freedom) = (ranked.iter().map(|row| spread(row)).sum::<f64>(), columns as f64 - 1.0);
    Some(if within > 0.0 { ChiSquared::new(freedom).ok()?.sf(freedom * between / within) } else { 1.0 })
}

/// Spearman's rank correlation of some pairs, unless one side never varies.
pub fn spearman(pairs: &[(f64, f64)]) -> Option<f64> {
    let (x, y): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    let (x, y, middle) = (ranks(&x), ranks(&y), (pairs.len() + 1) as f64 / 2.0);
    let joint: f64 = x.iter().zip(&y).map(|(x, y)| (x - middle) * (y - middle)).sum();
    Some(joint / (spread(&x) * spread(&y)).sqrt()).filter(|correlation| correlation.is_finite())
}

/// The two-sided p-value of that correlation, from Student's t distribution.
pub fn spearman_p(pairs: &[(f64, f64)]) -> Option<f64> {
    let (correlation, freedom) = (spearman(pairs)?.abs().min(1.0), pairs.len() as f64 - 2.0);
    let t = correlation * (freedom / (1.0 - correlation.powi(2))).sqrt();
    Some(2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf(t))
}

/// Vargha and Delaney's A: the chance that a value of `a` exceeds one of `b`, with ties as half.
pub fn superiority(a: &[f64], b: &[f64]) -> f64 {
    let b = b.iter().map(|&value| rounded(value)).sorted_unstable().collect_vec();
    let halves = |value| b.partition_point(|&other| other < value) + b.partition_point(|&other| other <= value);
    a.iter().map(|&value| halves(rounded(value))).sum::<usize>() as f64 / (2 * a.len() * b.len()) as f64
}

/// Holm's correction of a family of p-values.
pub fn holm(p: &[f64]) -> Vec<f64> {
    let (mut adjusted, mut highest) = (vec![0.0; p.len()], 0.0_f64);
    for (rank, at) in (0..p.len()).sorted_by(|&a, &b| p[a].total_cmp(&p[b])).enumerate() {
        highest = highest.max(p[at] * (p.len() - rank) as f64).min(1.0);
        adjusted[at] = highest;
    }
    adjusted
}
