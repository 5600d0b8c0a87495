//! The methods that `compact` and `stable` use on large inputs, on models that brute force can judge.

use std::collections::BTreeSet;

use itertools::{Itertools, iproduct};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::problem::Problem;
use super::search::Thresholds;
use super::{Budget, Compact, Stable, Task};
use crate::coverage::{Criterion, Judge};
use crate::model::{FeatureScope, Model};
use crate::sample::{Bits, Sample};

/// The features of one part.
const PART: usize = 5;

/// A model of parts that share no feature, each with clauses of three literals. A pair is valid if
/// each part allows its share of it.
#[derive(Clone, Debug)]
struct Parts(Vec<Vec<[(usize, bool); 3]>>);

fn parts(count: std::ops::Range<usize>) -> impl Strategy<Value = Parts> {
    // Four clauses rule out at most half of the assignments, so every part has a solution.
    let features = proptest::sample::subsequence((0..PART).collect_vec(), 3);
    let clause =
        (features, any::<[bool; 3]>()).prop_map(|(features, values)| [0, 1, 2].map(|at| (features[at], values[at])));
    vec(vec(clause, 0..=4), count).prop_map(Parts)
}

impl Parts {
    fn model(&self) -> Model {
        let number = |part: usize, (feature, value): (usize, bool)| {
            format!("{}{}", if value { "" } else { "-" }, PART * part + feature + 1)
        };
        let clauses = self.0.iter().enumerate().flat_map(|(part, clauses)| {
            clauses.iter().map(move |clause| format!("{} 0\n", clause.map(|literal| number(part, literal)).join(" ")))
        });
        let clauses = clauses.collect_vec();
        let text = format!("p cnf {} {}\n{}", PART * self.0.len(), clauses.len(), clauses.concat());
        Model::parse(&text, "parts", FeatureScope::Concrete).unwrap()
    }

    /// The solutions of a part, each with a bit per feature.
    fn solutions(&self, part: usize) -> BTreeSet<u64> {
        let holds =
            |row: u64| self.0[part].iter().all(|clause| clause.iter().any(|&(at, value)| [row].has(at) == value));
        (0..1 << PART).filter(|&row| holds(row)).collect()
    }

    /// Asserts that the rows are valid and have every valid pair, and returns the number of those.
    fn assert_pairwise(&self, sample: &Sample) -> u64 {
        let solutions = (0..self.0.len()).map(|part| self.solutions(part)).collect_vec();
        for (row, part) in iproduct!(sample.rows().rows(), 0..self.0.len()) {
            let own = (0..PART).map(|at| u64::from(row.has(PART * part + at)) << at).sum();
            assert!(solutions[part].contains(&own));
        }
        let allows = |literals: &[(usize, bool)]| {
            solutions[literals[0].0 / PART]
                .iter()
                .any(|&row| literals.iter().all(|&(at, value)| [row].has(at % PART) == value))
        };
        let mut valid = 0;
        for ([a, b], x, y) in iproduct!((0..PART * self.0.len()).array_combinations(), [true, false], [true, false]) {
            let pair = [(a, x), (b, y)];
            let is_valid = if a / PART == b / PART { allows(&pair) } else { allows(&pair[..1]) && allows(&pair[1..]) };
            assert_eq!(sample.rows().rows().any(|row| row.has(a) == x && row.has(b) == y), is_valid, "{pair:?}");
            valid += u64::from(is_valid);
        }
        valid
    }
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

fn with_effort(effort: u32) -> Compact {
    Compact { budget: Budget::Effort(effort), ..Compact::default() }
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn a_search_over_several_blocks_of_features_keeps_every_pair(model in parts(115..125), next in parts(115..125), seed: u64) {
        let (parsed, pairwise) = (model.model(), Criterion::t_wise(2));
        let task = Task { seed, ..Task::new(&parsed, &pairwise) };
        prop_assert!(Problem::new(&task, Thresholds::default()).unwrap().reduction.features > 512);
        let [first, searched] = [0, 2].map(|effort| with_effort(effort).sample_with(&task, Thresholds::default()).unwrap().sample);
        prop_assert!(searched.size() < first.size());
        let valid = model.assert_pairwise(&searched);
        let coverage = Judge::new(parsed.clone()).unwrap().measure(&searched, &pairwise, 0, &task.control).unwrap();
        prop_assert_eq!((coverage.valid_interactions, coverage.covered_interactions), (valid, valid));

        let changed = next.model();
        let step = Task { earlier: Some(&searched), ..Task::new(&changed, &pairwise) };
        next.assert_pairwise(&Stable { effort: 1, ..Stable::default() }.sample_with(&step, Thresholds::default()).unwrap().sample);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_search_through_windows_of_a_tall_table_keeps_every_pair(model in parts(12..20), next in parts(12..20), seed: u64) {
        let (parsed, pairwise) = (model.model(), Criterion::t_wise(2));
        let task = Task { seed, ..Task::new(&parsed, &pairwise) };
        // No pairwise sample of these models has so few rows, so every search is on a window.
        let thresholds = Thresholds { max_cells: 0, least_window: 9, tall: 4, priced_words: 2 };
        let [first, searched] = [0, 30].map(|effort| with_effort(effort).sample_with(&task, thresholds).unwrap().sample);
        prop_assert!((thresholds.least_window + 1..first.size()).contains(&searched.size()));
        model.assert_pairwise(&searched);

        let changed = next.model();
        let step = Task { earlier: Some(&searched), ..Task::new(&changed, &pairwise) };
        for thresholds in [thresholds, Thresholds { max_cells: usize::MAX, ..thresholds }] {
            next.assert_pairwise(&Stable::default().sample_with(&step, thresholds).unwrap().sample);
        }
    }
}
