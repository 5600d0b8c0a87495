//! Cumulative coverage and targeted testing against brute force.

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use sampline::Control;
use sampline::coverage::{Basis, Criterion, Cumulative, Judge};
use sampline::model::{FeatureScope, Lit, Model};
use sampline::sample::BitMatrix;
use sampline::sample::Sample;

use crate::support::oracle::{Interaction, SmallModel, small_models};
use crate::support::seeded;

/// The interactions of exactly `strength` features that some rows have.
fn had(model: &SmallModel, rows: &[u64], strength: usize) -> BTreeSet<Interaction> {
    model.interactions(&rows.iter().copied().collect(), strength)
}

/// Mostly valid rows.
fn rows(model: &SmallModel, picks: &[u64]) -> Vec<u64> {
    let valid = Vec::from_iter(model.configurations());
    let row =
        |&pick: &u64| if pick % 5 == 0 { pick % (1 << model.features) } else { valid[pick as usize % valid.len()] };
    picks.iter().map(row).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_curve_counts_what_is_still_valid(versions in vec((small_models(), vec(any::<u64>(), 0..5)), 1..=3)) {
        prop_assume!(versions.iter().all(|(model, _)| model.features >= 3) && !versions[0].1.is_empty());
        let mut life = Cumulative::new(Criterion::t_wise(3));
        let mut tested = [(); 3].map(|()| BTreeSet::new());
        let mut expected = Vec::new();
        for (number, (model, picks)) in versions.iter().enumerate() {
            let (rows, all) = (rows(model, picks), model.configurations());
            // Another order of the features shows that they are followed by name.
            let judge = Judge::new(model.parsed().shuffled(number as u64)).unwrap();
            life.add("v", &judge, &[("s".into(), model.sample(&rows))], &Control::default()).unwrap();
            let valid = [1, 2, 3].map(|strength| model.interactions(&all, strength));
            for row in (number > 0).then_some(None).into_iter().chain(rows.into_iter().map(Some)) {
                for (at, (valid, tested)) in valid.iter().zip(&mut tested).enumerate() {
                    let before = valid.intersection(tested).count() as u64;
                    tested.extend(had(model, row.filter(|row| all.contains(row)).as_slice(), at + 1));
                    let covered_interactions = valid.intersection(tested).count() as u64;
                    let (valid_interactions, new_interactions) = (valid.len() as u64, covered_interactions - before);
                    expected.push(Basis::Exact { valid_interactions, covered_interactions, new_interactions });
                }
            }
        }
        prop_assert_eq!(life.steps().iter().flat_map(|step| &step.levels).map(|level| level.basis).collect_vec(), expected);
    }

    #[test]
    fn the_new_interactions_are_those_that_no_earlier_product_had(
        (old, new) in (small_models(), small_models()),
        picks in vec(any::<u64>(), 0..5),
        strength in 1..=4_usize,
    ) {
        prop_assume!(old.features.min(new.features) >= strength);
        let (earlier, product) = (rows(&old, &picks), *new.configurations().last().unwrap());
        let mut listed = Vec::new();
        let list = |interaction: &[Lit]| {
            let mask: u64 = interaction.iter().map(|literal| 1 << literal.variable()).sum();
            listed.push((mask, interaction.iter().map(|it| u64::from(it.is_selected()) << it.variable()).sum::<u64>()));
            Ok(true)
        };
        let (judge, criterion) = (Judge::new(new.parsed()).unwrap(), Criterion::t_wise(strength));
        let novelty = judge.novelty(&[old.sample(&earlier)], [product], &criterion, &Control::default(), list).unwrap();
        let own = had(&new, &[product], strength);
        let expected = Vec::from_iter(&own - &had(&old, &earlier, strength));
        prop_assert_eq!((novelty.interactions, novelty.new_interactions), (own.len() as u64, expected.len() as u64));
        prop_assert_eq!(listed.into_iter().sorted().collect_vec(), expected);
    }
}

#[test]
fn estimates_agree_with_the_exact_count() {
    // Each odd feature needs the next one, so that some interactions are invalid.
    let clauses = (1..78).step_by(2).map(|feature| format!("-{feature} {} 0\n", feature + 1)).join("");
    let model = Model::parse(&format!("p cnf 78 39\n{clauses}"), "pairs.dimacs", FeatureScope::Concrete).unwrap();
    let word = |seed: u64| xxhash_rust::xxh3::xxh3_64(&seed.to_le_bytes());
    let mended = |word: u64| word | (word & 0x5555_5555_5555_5555) << 1;
    let rows = BitMatrix::from_rows(78, (0..40).map(|row| [0, 1].map(|at| mended(word(2 * row + at)))));
    let samples = [("s".to_owned(), Sample::new(model.features().clone(), rows))];
    let judge = Judge::new(model).unwrap();
    let [estimated, exact] = [false, true].map(|is_exact| {
        let mut life = Cumulative::new(Criterion::t_wise(4)).exact(is_exact);
        life.add("v", &judge, &samples, &Control::default()).unwrap();
        assert_eq!(life.is_estimated(), !is_exact);
        life.steps().iter().map(|step| step.levels[3].clone()).collect_vec()
    });
    for (estimate, exact) in estimated.iter().zip(exact) {
        let Basis::Estimated { low, high, .. } = estimate.basis else { panic!("{estimate:?}") };
        assert!(high - low < 0.01 && (estimate.coverage - exact.coverage).abs() < high - low, "{estimate:?} {exact:?}");
        assert!(estimate.to_string().starts_with('~'));
    }
}
