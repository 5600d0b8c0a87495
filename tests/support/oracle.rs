//! Small random models, and brute force over all their assignments.

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use sampline::model::{FeatureScope, Lit, Model};
use sampline::sample::BitMatrix;
use sampline::sample::Sample;

/// Clauses in DIMACS numbers. The first `features` variables are named, and the others auxiliary.
#[derive(Clone, Debug)]
pub struct SmallModel {
    pub features: usize,
    pub variables: usize,
    pub clauses: Vec<Vec<i32>>,
}

/// An interaction as the mask of its features and their values.
pub type Interaction = (u64, u64);

impl SmallModel {
    pub fn dimacs(&self) -> String {
        let names = (1..=self.features).map(|number| format!("c {number} F{number}\n")).join("");
        let clauses = self.clauses.iter().map(|clause| format!("{} 0\n", clause.iter().join(" "))).join("");
        format!("{names}p cnf {} {}\n{clauses}", self.variables, self.clauses.len())
    }

    pub fn parsed(&self) -> Model {
        Model::parse(&self.dimacs(), "small.dimacs", FeatureScope::Concrete).unwrap()
    }

    /// The valid configurations, with a bit per feature.
    pub fn configurations(&self) -> BTreeSet<u64> {
        let holds = |solution: u64, literal: i32| (solution >> (literal.abs() - 1) & 1 == 1) == (literal > 0);
        let is_solution =
            |&solution: &u64| self.clauses.iter().all(|clause| clause.iter().any(|&literal| holds(solution, literal)));
        (0..1 << self.variables).filter(is_solution).map(|solution| solution & ((1 << self.features) - 1)).collect()
    }

    /// The interactions of `strength` features that some of `rows` has.
    pub fn interactions(&self, rows: &BTreeSet<u64>, strength: usize) -> BTreeSet<Interaction> {
        let masks =
            (0..1_u64 << self.features).filter(|mask| mask.count_ones() as usize == strength.min(self.features));
        masks.flat_map(|mask| rows.iter().map(move |row| (mask, row & mask))).collect()
    }

    /// The features in `mask` of one of the valid configurations.
    pub fn partial_row(&self, pick: usize, mask: u64) -> Vec<Lit> {
        let valid = self.configurations();
        let row = valid.iter().nth(pick % valid.len()).unwrap();
        (0..self.features)
            .filter(|feature| mask >> feature & 1 == 1)
            .map(|feature| Lit::new(feature, row >> feature & 1 == 1))
            .collect()
    }

    pub fn sample(&self, rows: &[u64]) -> Sample {
        Sample::new(
            self.parsed().features().clone(),
            BitMatrix::from_rows(self.features, rows.iter().map(|&row| [row])),
        )
    }
}

/// The distinct rows of a sample of a small model.
pub fn rows_of(sample: &Sample) -> BTreeSet<u64> {
    sample.rows().rows().map(|row| row[0]).collect()
}

/// Satisfiable models, from free to so tight that propagation alone misleads.
pub fn small_models() -> impl Strategy<Value = SmallModel> {
    let sizes = (1..=8_usize, 0..=3_usize, 2..=3_usize);
    let models = sizes.prop_flat_map(|(features, helpers, shortest)| {
        let variables = features + helpers;
        let literal = (1..=variables as i32, any::<bool>())
            .prop_map(|(number, selected)| if selected { number } else { -number });
        vec(vec(literal, shortest..=4), 0..variables * (4 * shortest - 5)).prop_map(move |clauses| SmallModel {
            features,
            variables,
            clauses,
        })
    });
    models.prop_filter("satisfiable", |model| !model.configurations().is_empty())
}
