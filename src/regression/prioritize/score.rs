//! How early an order reaches its goals: changed connectors for APCC, faults for APFD.

use rustc_hash::FxHashMap;

/// The goals that some tests reach.
pub(super) struct Reach {
    tests: usize,
    /// For each goal, the position of the first test that reaches it, from 1, and how many do.
    goals: Vec<(usize, usize)>,
}

impl Reach {
    /// Takes the goals of each test, in the order of the tests and without repeats within one.
    pub fn of(order: impl ExactSizeIterator<Item = impl IntoIterator<Item = usize>>) -> Self {
        let tests = order.len();
        let mut goals: FxHashMap<usize, (usize, usize)> = FxHashMap::default();
        for (position, reached) in (1..).zip(order) {
            reached.into_iter().for_each(|goal| goals.entry(goal).or_insert((position, 0)).1 += 1);
        }
        let mut goals: Vec<_> = goals.into_values().collect();
        goals.sort_unstable_by_key(|&(_, count)| count);
        Self { tests, goals }
    }

    /// The average percentage of goals reached, between 0 and 1, if there is any goal.
    pub fn score(&self) -> Option<f64> {
        self.score_with(|first, _| first as f64)
    }

    /// The mean [`score`](Self::score) over all orders of the same tests.
    pub fn expected_score(&self) -> Option<f64> {
        self.score_with(|_, count| (self.tests + 1) as f64 / (count + 1) as f64)
    }

    fn score_with(&self, position: impl Fn(usize, usize) -> f64) -> Option<f64> {
        let (tests, goals) = (self.tests as f64, self.goals.len() as f64);
        let positions: f64 = self.goals.iter().map(|&(first, count)| position(first, count)).sum();
        (goals > 0.0).then(|| 1.0 - positions / (tests * goals) + 0.5 / tests)
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn positions_one_one_and_three_among_three_tests_score_eleven_eighteenths() {
        let score = Reach::of([vec![0, 1], vec![1], vec![2]].into_iter()).score().unwrap();
        assert!((score - 11.0 / 18.0).abs() < 1e-12);
    }

    #[test]
    fn the_expected_score_is_the_mean_over_all_orders() {
        let tests = [vec![0, 1], vec![1], vec![2, 1, 0], vec![], vec![3]];
        let scores = tests.iter().cloned().permutations(5).map(|order| Reach::of(order.into_iter()).score().unwrap());
        let mean = scores.sum::<f64>() / 120.0;
        assert!((Reach::of(tests.into_iter()).expected_score().unwrap() - mean).abs() < 1e-12);
    }
}
