//! The similarity of two samples, after Pett et al. (2021), section 4.
//!
//! Two configurations agree on a feature that both have and both set alike. Their similarity is
//! their agreements over the union of their features. Two samples score the sum over the best
//! one-to-one matching, divided by the larger size. Stability is the mean along a history.

mod assignment;
mod edit;
mod matching;
mod renaming;

pub use edit::{EditClass, classify};
pub(crate) use matching::MAX_TABLE_BYTES;
use matching::Matching;
pub use renaming::{FeatureChanges, Renames};

use crate::sample::{Sample, positions};
use crate::support::bits::{BitMatrix, Bits};
use crate::support::control::Control;
use crate::support::error::Result;

/// Two configurations that the matching pairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    /// The position in the old sample.
    pub old: usize,
    /// The position in the new sample.
    pub new: usize,
    /// The number of shared features on which they differ.
    pub distance: usize,
}

/// How two samples relate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comparison {
    /// One pair for each configuration of the smaller sample, in the old sample's order.
    pub pairs: Vec<Pair>,
    /// The number of features that both samples have.
    pub shared_features: usize,
    /// The number of features that either sample has.
    pub all_features: usize,
    larger_size: usize,
    slack: usize,
}

impl Comparison {
    /// The agreements, summed over the pairs.
    pub fn agreements(&self) -> usize {
        self.pairs.iter().map(|pair| self.shared_features - pair.distance).sum()
    }

    /// The similarity, from 0 to 1. It is a lower bound if there is an [upper one](Self::upper_bound).
    pub fn similarity(&self) -> f64 {
        self.score(self.agreements())
    }

    /// If the samples were too large to match exactly (over 40,000 unequal rows each), the most that
    /// their similarity can be.
    pub fn upper_bound(&self) -> Option<f64> {
        (self.slack > 0).then(|| self.score(self.agreements() + self.slack))
    }

    /// The most that any two samples over these features could score.
    pub fn ceiling(&self) -> f64 {
        self.score(self.shared_features * self.larger_size)
    }

    fn score(&self, agreements: usize) -> f64 {
        agreements as f64 / (self.all_features * self.larger_size).max(1) as f64
    }
}

/// For two samples, a function from a matched pair to the shared features on which it differs, each
/// with its new value.
pub fn differences<'a>(old: &'a Sample, new: &'a Sample) -> impl Fn(&Pair) -> Vec<(&'a str, bool)> {
    let in_old = positions(new.features(), old.features());
    move |pair| {
        let (before, after) = (&old.rows()[pair.old], &new.rows()[pair.new]);
        let differs = |&column: &usize| in_old[column].is_some_and(|other| before.has(other) != after.has(column));
        (0..in_old.len()).filter(differs).map(|column| (new.features()[column].as_str(), after.has(column))).collect()
    }
}

/// Matches the configurations of two samples, whose features may differ.
///
/// ```
/// use sampline::{Control, sample::Sample, stability::compare};
///
/// let old = Sample::parse("A,B\n1,0\n0,1\n")?;
/// let new = Sample::parse("B,A\n1,0\n1,1\n")?;
/// assert_eq!(compare(&old, &new, &Control::default())?.similarity(), 0.75);
/// # Ok::<(), sampline::Error>(())
/// ```
pub fn compare(old: &Sample, new: &Sample, control: &Control) -> Result<Comparison> {
    compare_by(old, new, |old, new| matching::match_rows(old, new, MAX_TABLE_BYTES, control))
}

/// Pairs the configurations in equal positions. That is at once, and a lower bound on the similarity.
pub(crate) fn compare_in_place(old: &Sample, new: &Sample) -> Result<Comparison> {
    let pairs = (0..old.size().min(new.size())).map(|row| (row, row)).collect();
    compare_by(old, new, |_, _| Ok(Matching { pairs, slack: 0 }))
}

/// `match_rows` gets the rows of both samples over their shared features.
fn compare_by(
    old: &Sample,
    new: &Sample,
    match_rows: impl FnOnce(&BitMatrix, &BitMatrix) -> Result<Matching>,
) -> Result<Comparison> {
    let in_new = positions(old.features(), new.features());
    let old_rows = old.rows().select_columns((0..in_new.len()).filter(|&column| in_new[column].is_some()));
    let new_rows = new.rows().select_columns(in_new.into_iter().flatten());
    let matching = match_rows(&old_rows, &new_rows)?;
    let pair = |(old, new): (usize, usize)| Pair { old, new, distance: old_rows[old].distance(&new_rows[new]) };
    let mut pairs: Vec<Pair> = matching.pairs.into_iter().map(pair).collect();
    pairs.sort_unstable();
    Ok(Comparison {
        pairs,
        shared_features: old_rows.width(),
        all_features: old.features().len() + new.features().len() - old_rows.width(),
        larger_size: old.size().max(new.size()),
        slack: matching.slack,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comparison_in_place_is_exact_until_rows_move() {
        let [old, edited, moved] =
            ["A,B\n1,0\n0,1\n", "B,A\n0,1\n1,1\n1,1\n", "A,B\n0,1\n1,0\n"].map(|text| Sample::parse(text).unwrap());
        assert_eq!(compare_in_place(&old, &edited).unwrap().similarity(), 0.5);
        assert_eq!(compare(&old, &edited, &Control::default()).unwrap().similarity(), 0.5);
        assert_eq!(compare_in_place(&old, &moved).unwrap().similarity(), 0.0);
    }
}
