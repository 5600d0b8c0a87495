//! The statistics of the report. Each is checked against scipy in the tests.

use itertools::Itertools;
use polars::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

use crate::support::average::mean;

/// Up to this many differences, the signed-rank test counts all assignments of signs.
const EXACT_UP_TO: usize = 50;

/// Means of equal fractions can differ in their last bits, which must not break a tie.
fn rounded(value: f64) -> i128 {
    (value * 1e12).round() as i128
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

/// The 95% confidence interval of the mean, from Student's t distribution.
pub fn confidence_interval(values: &[f64]) -> Option<(f64, f64)> {
    let (mean, deviation, count) = (mean(values.iter().copied())?, deviation(values)?, values.len() as f64);
    let reach = StudentsT::new(0.0, 1.0, count - 1.0).ok()?.inverse_cdf(0.975) * deviation / count.sqrt();
    Some((mean - reach, mean + reach))
}

/// The outcome of Wilcoxon's signed-rank test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SignedRank {
    /// The two-sided p-value.
    pub p: f64,
    /// The rank-biserial correlation: 1 if all differences are positive, −1 if all are negative.
    pub effect: f64,
}

/// Tests whether paired differences lie symmetrically about zero. Zeros are dropped, and ties get
/// their mean rank. Beyond 50 differences, it uses the normal approximation.
pub fn signed_rank(differences: &[f64]) -> SignedRank {
    let sorted = differences.iter().map(|&value| rounded(value)).filter(|&value| value != 0);
    let sorted = sorted.sorted_by_key(|value| value.unsigned_abs()).collect_vec();
    // Twice a mean rank is a whole number.
    let mut ranks: Vec<usize> = Vec::new();
    for tied in sorted.chunk_by(|a, b| a.unsigned_abs() == b.unsigned_abs()) {
        ranks.extend(std::iter::repeat_n(2 * ranks.len() + tied.len() + 1, tied.len()));
    }
    let total: usize = ranks.iter().sum();
    let positive: usize = ranks.iter().zip(&sorted).filter(|(_, value)| **value > 0).map(|(rank, _)| rank).sum();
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
    SignedRank { p: (2.0 * tail).min(1.0), effect: (2.0 * positive as f64 - total as f64) / total.max(1) as f64 }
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
