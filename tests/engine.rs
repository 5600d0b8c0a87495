//! Coverage and the paper's samplers against brute force.

mod support;

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use sampline::Control;
use sampline::coverage::{Criterion, Judge};
use sampline::model::{FeatureScope, Model};
use sampline::samplers::{Chvatal, Icpl, IncLing, Random, Sampler, Task, Yasa};
use support::oracle::{rows_of, small_models};

proptest! {
    #![proptest_config(support::seeded(400))]

    #[test]
    fn coverage_counts_what_brute_force_counts(small in small_models(), t in 1..=4_usize, picks in vec(any::<(bool, u64)>(), 1..70)) {
        let valid = small.configurations();
        let pick = |&(is_valid, bits): &(bool, u64)| match is_valid {
            true => *valid.iter().nth(bits as usize % valid.len()).unwrap(),
            false => bits & ((1 << small.features) - 1),
        };
        let rows: Vec<u64> = picks.iter().map(pick).collect();
        let all = small.interactions(&valid, t);
        let covered = small.interactions(&(&BTreeSet::from_iter(rows.clone()) & &valid), t);

        let judge = Judge::new(small.parsed()).unwrap();
        // The second round answers from the count that the first has cached.
        for examples in [usize::MAX, 0] {
            let found = judge.measure(&small.sample(&rows), &Criterion::t_wise(t), examples, &Control::default()).unwrap();
            prop_assert_eq!(found.invalid_rows, rows.iter().positions(|row| !valid.contains(row)).collect_vec());
            prop_assert_eq!((found.valid_interactions, found.covered_interactions), (all.len() as u64, covered.len() as u64));
            let named = found.examples.iter().map(|literals| {
                literals.iter().fold((0, 0), |(mask, values), lit| (mask | 1 << lit.variable(), values | u64::from(lit.is_selected()) << lit.variable()))
            });
            prop_assert_eq!(named.collect::<BTreeSet<_>>(), if examples == 0 { BTreeSet::new() } else { &all - &covered });
        }
    }

    #[test]
    fn t_wise_samplers_are_valid_and_complete(small in small_models(), t in 1..=4_usize, seed: u64, shuffle: bool) {
        let (model, criterion, valid) = (small.parsed(), Criterion::t_wise(t), small.configurations());
        let seen = if shuffle { model.shuffled(seed) } else { model.clone() };
        let samplers: [&dyn Sampler; 5] = [&Chvatal, &Icpl, &IncLing, &Yasa::default(), &Yasa { passes: 3, ..Yasa::default() }];
        for sampler in samplers.into_iter().filter(|sampler| sampler.strengths().contains(&t)) {
            let sample = sampler.sample(&Task { seed, ..Task::new(&seen, &criterion) }).unwrap().sample;
            let rows = rows_of(&sample.aligned_to(&model).unwrap());
            prop_assert!(rows.is_subset(&valid));
            prop_assert_eq!(rows.len(), sample.size(), "no configuration stands twice");
            prop_assert_eq!(small.interactions(&rows, t), small.interactions(&valid, t));
        }
    }

    #[test]
    fn random_draws_distinct_valid_configurations_until_none_is_left(small in small_models(), size in 1..60_usize, seed: u64) {
        let (model, criterion, valid) = (small.parsed(), Criterion::t_wise(2), small.configurations());
        let sample = Random { size }.sample(&Task { seed, ..Task::new(&model, &criterion) }).unwrap().sample;
        prop_assert!(rows_of(&sample).is_subset(&valid));
        prop_assert_eq!([sample.size(), rows_of(&sample).len()], [size.min(valid.len()); 2]);
    }
}

#[test]
fn a_feature_that_only_a_hard_proof_rules_out_is_dead() {
    // Selecting `Crowded` puts eight pigeons into seven holes, which takes thousands of conflicts.
    let mut clauses = support::pigeonhole_clauses(7, 3);
    clauses[..8].iter_mut().for_each(|somewhere| somewhere.insert_str(0, "-1 "));
    let text = format!("c 1 Crowded\nc 2 Free\np cnf 58 {}\n{}", clauses.len(), clauses.concat());
    let model = Model::parse(&text, "pigeons.dimacs", FeatureScope::Concrete).unwrap();
    let sample = Icpl.sample(&Task::new(&model, &Criterion::t_wise(2))).unwrap().sample;
    assert_eq!(rows_of(&sample), BTreeSet::from([0b00, 0b10]));
}

#[test]
fn chvatal_follows_names_rather_than_positions() {
    let model = |order: [usize; 30]| {
        let names = order.iter().zip(1..).map(|(name, number)| format!("c {number} F{name}\n")).join("");
        Model::parse(&format!("{names}p cnf 30 0\n"), "free.dimacs", FeatureScope::Concrete).unwrap()
    };
    let (forward, mixed) = (model(std::array::from_fn(|i| i)), model(std::array::from_fn(|i| i * 7 % 30)));
    let sample =
        |model: &Model| Chvatal.sample(&Task::new(model, &Criterion::t_wise(2))).unwrap().sample.aligned_to(&forward);
    assert_eq!(sample(&forward), sample(&mixed));
    assert_ne!(sample(&forward), sample(&forward.shuffled(1)));
}
