//! Combining test values, by sampling a model in which each parameter is a group of alternatives.

use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::coverage::Criterion;
use crate::model::{FeatureScope, ModelBuilder, Role};
use crate::samplers::{Budget, Compact, Sampler, Task};
use crate::support::bits::{Bits, Row};
use crate::support::error::{Result, bail};

/// A Java class cannot hold many more methods.
pub(super) const MAX_CASES: usize = 10_000;

/// A design may need many of these samples, so their search is short.
const EFFORT: u32 = 10;

/// Which combinations of test values become test cases.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    strum::VariantArray,
    strum::EnumMessage,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
pub enum Combination {
    /// Every combination
    All,
    /// Every value at least once
    EachChoice,
    /// Every pair of values at least once
    #[default]
    Pairwise,
}

/// For each test case, the value that each parameter takes.
type Rows = Vec<Vec<usize>>;

impl Combination {
    /// The test cases for parameters with so many values each.
    pub fn rows(self, sizes: &[usize]) -> Result<Vec<Vec<usize>>> {
        let strength = match self {
            Self::All => sizes.len(),
            Self::EachChoice => 1,
            Self::Pairwise => 2,
        };
        let largest = sizes.iter().sorted().rev().take(strength);
        if largest.fold(1, |product: usize, &size| product.saturating_mul(size)) > MAX_CASES {
            bail!(
                TooLarge,
                "the test values make more than {MAX_CASES} test cases; use fewer, or a weaker combination"
            );
        }
        if sizes.contains(&0) || sizes.iter().filter(|&&size| size > 1).count() <= strength {
            return Ok(sizes.iter().map(|&size| 0..size).multi_cartesian_product().collect());
        }

        let mut builder = ModelBuilder::default();
        let root = builder.declare("values", Role::Abstract)?;
        builder.root(root);
        for (parameter, &size) in sizes.iter().enumerate() {
            let values = (0..size).map(|value| builder.declare(&format!("{parameter}={value}"), Role::Concrete));
            let values: Vec<_> = values.try_collect()?;
            builder.group(root, &values, 1..=1)?;
        }
        let model = builder.finish("test values", FeatureScope::Concrete)?;
        let sampler = Compact { budget: Budget::Effort(EFFORT), ..Compact::default() };
        let sample = sampler.sample(&Task::new(&model, &Criterion::t_wise(strength)))?.sample;
        let value_of_feature = sizes.iter().flat_map(|&size| 0..size).collect_vec();
        let values = |row: &Row| row.ones().map(|feature| value_of_feature[feature]).collect_vec();
        Ok(sample.rows().rows().map(values).sorted().collect())
    }
}

/// Combines once for all scenarios whose parameters have the same numbers of values.
pub(super) struct Combiner {
    combination: Combination,
    known: Mutex<FxHashMap<Vec<usize>, Arc<Rows>>>,
}

impl Combiner {
    pub fn new(combination: Combination) -> Self {
        Self { combination, known: Mutex::default() }
    }

    /// The test cases that `options`, a list of values for each parameter, make.
    pub fn combine<T: Copy>(&self, options: &[Vec<T>]) -> Result<Vec<Vec<T>>> {
        let varying = (0..options.len()).filter(|&parameter| options[parameter].len() > 1);
        let columns = varying.sorted_by_key(|&parameter| options[parameter].len()).collect_vec();
        let sizes = columns.iter().map(|&parameter| options[parameter].len()).collect_vec();
        // The lock is not held while sampling, because that runs other work of the thread pool.
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let found = known().get(&sizes).cloned();
        let rows = match found {
            Some(rows) => rows,
            None => {
                let rows = Arc::new(self.combination.rows(&sizes)?);
                known().insert(sizes, rows.clone());
                rows
            }
        };
        let case = |row: &Vec<usize>| {
            let mut case = options.iter().map(|values| values[0]).collect_vec();
            columns.iter().zip(row).for_each(|(&parameter, &value)| case[parameter] = options[parameter][value]);
            case
        };
        Ok(rows.iter().map(case).collect())
    }
}
