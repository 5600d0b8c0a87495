//! What `uniform` draws, and how often.

use std::collections::BTreeMap;

use itertools::Itertools;
use proptest::prelude::*;
use sampline::ErrorKind;
use sampline::coverage::Criterion;
use sampline::model::Model;
use sampline::sample::Sample;
use sampline::samplers::{Random, Sampler, Task, Uniform};

use crate::support::oracle::{SmallModel, rows_of};
use crate::support::seeded;
use crate::{any_models, parsed};

fn draw(sampler: &dyn Sampler, model: &Model, seed: u64) -> sampline::Result<Sample> {
    Ok(sampler.sample(&Task { seed, ..Task::new(model, &Criterion::t_wise(2)) })?.sample)
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_sample_that_is_large_enough_has_each_configuration_once(small in any_models(), seed: u64) {
        let valid = small.configurations();
        match draw(&Uniform { size: usize::MAX }, &small.parsed(), seed) {
            Ok(sample) => prop_assert_eq!((sample.size(), rows_of(&sample)), (valid.len(), valid)),
            Err(error) => prop_assert_eq!((error.kind(), valid.len()), (ErrorKind::Unsatisfiable, 0)),
        }
    }
}

/// The score of Pearson's test. Each cell has an observed and an expected number.
fn chi_square_score(cells: &[(f64, f64)]) -> f64 {
    normal_score(cells.iter().map(pearson_term).sum(), cells.len() as f64 - 1.0)
}

fn pearson_term(&(observed, expected): &(f64, f64)) -> f64 {
    (observed - expected).powi(2) / expected
}

/// A chi-square statistic as a standard normal one, by the approximation of Wilson and Hilferty.
fn normal_score(statistic: f64, freedom: f64) -> f64 {
    let variance = 2.0 / (9.0 * freedom);
    ((statistic / freedom).cbrt() - 1.0 + variance) / variance.sqrt()
}

/// The score that a uniform sampler exceeds with a probability of .001.
const CRITICAL: f64 = 3.09;

#[test]
fn lopsided_models_pass_a_chi_square_test_that_random_fails() {
    let models = [
        // One configuration of 33 lacks the parent.
        (6, 6, (2..=6).map(|child| vec![1, -child]).collect_vec()),
        // In a chain, each feature is rarer than the one before.
        (12, 12, (1..12).map(|at| vec![at, -at - 1]).collect()),
        // The first feature frees four helpers, which must not make it likelier.
        (4, 8, (5..=8).map(|helper| vec![1, -helper]).chain([vec![-1, 2], vec![-1, 3], vec![-1, 4]]).collect()),
        // Two components, whose counts are no powers of two.
        (7, 7, vec![vec![1, -2], vec![1, -3], vec![4, -5], vec![4, -6], vec![6, -7]]),
    ];
    for (features, variables, clauses) in models {
        let small = SmallModel { features, variables, clauses };
        let (model, valid) = (small.parsed(), small.configurations());
        let score = |sampler: &dyn Sampler, row: usize| {
            let seeds = 0..100 * valid.len() as u64;
            let drawn = seeds.map(|seed| draw(sampler, &model, seed).unwrap().rows()[row][0]).counts();
            chi_square_score(&valid.iter().map(|row| (*drawn.get(row).unwrap_or(&0) as f64, 100.0)).collect_vec())
        };
        let scores = [score(&Uniform { size: 3 }, 0), score(&Uniform { size: 3 }, 2), score(&Random { size: 1 }, 0)];
        println!("{} configurations: {scores:.2?}", valid.len());
        assert!(scores[0] < CRITICAL && scores[1] < CRITICAL && scores[2] > CRITICAL, "{small:?}: {scores:?}");
    }
}

#[test]
fn ranks_of_many_words_are_uniform_too() {
    // Of three alternatives with 100, 102 and 105 optional children, each has 2^children configurations.
    let children = |name: &str, count| (0..count).map(|number| format!("\t\t\t\t\t{name}{number}\n")).join("");
    let subtree = |(name, count)| format!("\t\t\t{name}\n\t\t\t\toptional\n{}", children(name, count));
    let subtrees = [("A", 100), ("B", 102), ("C", 105)].map(subtree).concat();
    let model = parsed(&format!("features\n\tR\n\t\talternative\n{subtrees}"));
    let sample = draw(&Uniform { size: 7400 }, &model, 0).unwrap();
    let mut drawn = BTreeMap::new();
    (0..sample.size()).flat_map(|row| sample.selected(row)).for_each(|name| *drawn.entry(name).or_insert(0.0) += 1.0);
    assert!(chi_square_score(&[(drawn["A"], 200.0), (drawn["B"], 800.0), (drawn["C"], 6400.0)]) < CRITICAL);
    // Each child of C is a fair coin of its own, with two equal terms and one degree of freedom.
    let coins = (0..105).map(|number| 2.0 * pearson_term(&(drawn[&*format!("C{number}")], drawn["C"] / 2.0)));
    assert!(normal_score(coins.sum(), 105.0) < CRITICAL);
}

#[test]
fn a_larger_sample_extends_a_smaller_one_of_the_same_seed() {
    let model = parsed("p cnf 9 1\n1 2 3 0\n");
    let rows =
        |size, seed| draw(&Uniform { size }, &model, seed).unwrap().rows().rows().map(|row| row[0]).collect_vec();
    assert_eq!(rows(10, 1), rows(300, 1)[..10]);
    assert_ne!(rows(10, 1), rows(10, 2));
    assert_eq!(draw(&Uniform { size: 0 }, &model, 0).unwrap_err().kind(), ErrorKind::BadRequest);
}
