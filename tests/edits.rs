//! The classification of edits.

mod support;

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;
use sampline::Control;
use sampline::model::history::{EditKind, Generator};
use sampline::model::{FeatureScope, Model};
use sampline::stability::{EditClass, Renames, classify};
use support::oracle::{SmallModel, small_models};

fn by_brute_force<T: Ord>(old: &BTreeSet<T>, new: &BTreeSet<T>) -> EditClass {
    match (old.is_subset(new), new.is_subset(old)) {
        (true, true) => EditClass::Refactoring,
        (true, false) => EditClass::Generalisation,
        (false, true) => EditClass::Specialisation,
        (false, false) => EditClass::Arbitrary,
    }
}

fn class(old: &Model, new: &Model) -> EditClass {
    match classify(old, new, &Renames::default()).unwrap() {
        EditClass::None => EditClass::Refactoring,
        class => class,
    }
}

proptest! {
    #![proptest_config(support::seeded(300))]

    /// The models may differ in their features and helpers, and a feature may become a helper.
    #[test]
    fn classes_agree_with_brute_force(old in small_models(), other in small_models(), dropped in 0..4_usize, seed: u64) {
        let fewer_clauses = SmallModel { clauses: old.clauses.iter().skip(dropped).cloned().collect(), ..old.clone() };
        let fewer_features = SmallModel { features: old.features.div_ceil(2), ..old.clone() };
        for new in [other, fewer_clauses, fewer_features] {
            for (old, new) in [(&old, &new), (&new, &old)] {
                let expected = by_brute_force(&old.configurations(), &new.configurations());
                prop_assert_eq!(class(&old.parsed(), &new.parsed().shuffled(seed)), expected);
            }
        }
    }
}

#[test]
fn classes_agree_with_the_kinds_of_the_generator() {
    for (edit, intended) in [
        (EditKind::Refactoring, EditClass::Refactoring),
        (EditKind::Generalisation, EditClass::Generalisation),
        (EditKind::Specialisation, EditClass::Specialisation),
        (EditKind::Arbitrary, EditClass::Arbitrary),
    ] {
        let classes = (0..20).flat_map(|model_seed| {
            let history = Generator { model_seed, edit, versions: 6, ..Generator::default() }
                .history(&Control::default())
                .unwrap();
            let models = history.versions().iter().map(|version| history.model(version, FeatureScope::All).unwrap());
            models.tuple_windows().map(|(old, new)| class(&old, &new)).collect_vec()
        });
        let mut counts = classes.counts();
        println!("{edit:?}: {counts:?}");
        assert!(counts.remove(&intended) >= Some(90), "{edit:?}: {counts:?}");
        // An edit of a dead feature does nothing, so a step may do less than its kind allows, but never more.
        let does_less =
            |&class| class == EditClass::Refactoring || (edit == EditKind::Arbitrary && class != EditClass::Undecided);
        assert!(counts.keys().all(does_less), "{edit:?}: {counts:?}");
    }
}

#[test]
fn abstract_features_and_helpers_do_not_count() {
    let parse = |text: &str| Model::parse(text, "m.uvl", FeatureScope::Concrete).unwrap();
    let members = |indent: &str, names: std::ops::Range<usize>| names.map(|name| format!("{indent}F{name}\n")).join("");
    // So large a group has helper variables.
    let flat = parse(&format!("features\n R {{abstract}}\n  alternative\n{}", members("   ", 0..400)));
    let half = |name, names| format!("   {name} {{abstract}}\n    alternative\n{}", members("     ", names));
    let nested =
        |end| parse(&format!("features\n R {{abstract}}\n  alternative\n{}{}", half("A", 0..100), half("B", 100..end)));
    assert_eq!(class(&flat, &nested(400)), EditClass::Refactoring);
    assert_eq!(class(&flat, &nested(399)), EditClass::Specialisation);
}

#[test]
fn a_step_that_is_too_hard_is_undecided() {
    let pigeons = support::pigeonhole_clauses(13, 2).into_iter().map(|clause| format!("-1 {clause}")).collect_vec();
    let parse = |clauses: &[String]| {
        let text = format!("c 1 Pigeons\nc 184 Free\np cnf 184 {}\n{}\n", clauses.len(), clauses.join("\n"));
        Model::parse(&text, "m.dimacs", FeatureScope::Concrete).unwrap()
    };
    assert_eq!(class(&parse(&pigeons), &parse(&["-1 0".to_owned()])), EditClass::Undecided);
}
