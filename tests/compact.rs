//! `compact` against brute force and known optima.

mod support;

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use sampline::Control;
use sampline::coverage::{Criterion, Group, Judge, Witness};
use sampline::model::{FeatureScope, Lit, Model};
use sampline::samplers::{Budget, Compact, Sampler, Task};
use support::oracle::{SmallModel, rows_of, small_models};
use support::{Sandbox, in_repository, number, public_data, read_table};

fn with_effort(effort: u32) -> Compact {
    Compact { budget: Budget::Effort(effort), ..Compact::default() }
}

fn free_model(features: usize) -> Model {
    Model::parse(&format!("p cnf {features} 0\n"), "free.dimacs", FeatureScope::Concrete).unwrap()
}

proptest! {
    #![proptest_config(support::seeded(200))]

    #[test]
    fn samples_are_complete_greedily_ordered_and_soundly_bounded(small in small_models(), t in 1..=6_usize, effort in 0..=1_u32, seed: u64) {
        let (model, criterion, valid) = (small.parsed(), Criterion::t_wise(t), small.configurations());
        let outcome = with_effort(effort).sample(&Task { seed, ..Task::new(&model, &criterion) }).unwrap();
        let rows = outcome.sample.rows().rows().map(|row| row[0]).collect_vec();
        prop_assert!(rows_of(&outcome.sample).is_subset(&valid));
        prop_assert_eq!(small.interactions(&rows_of(&outcome.sample), t), small.interactions(&valid, t));

        let mut covered = BTreeSet::new();
        for (place, &row) in rows.iter().enumerate().take(6) {
            let gain = |row: u64| (&small.interactions(&[row].into(), t) - &covered).len();
            prop_assert!(rows[place..].iter().all(|&later| gain(later) <= gain(row)));
            covered.extend(small.interactions(&[row].into(), t));
        }

        if let Some(witness) = outcome.witness {
            let has = |row: u64, interaction: &Vec<Lit>| interaction.iter().all(|literal| literal.holds_in([row]));
            prop_assert!(witness.0.iter().all(|interaction| valid.iter().any(|&row| has(row, interaction))));
            prop_assert!(valid.iter().all(|&row| witness.0.iter().filter(|interaction| has(row, interaction)).count() <= 1));
            prop_assert_eq!(Judge::new(model).unwrap().refute(&witness, &criterion, &Control::default()), Ok(None));
        }
    }

    #[test]
    fn a_witness_is_refuted_exactly_when_it_is_wrong(small in small_models(), picks in vec(vec(0..16_usize, 1..=2), 1..4)) {
        let literal = |index: &usize| Lit::new(index / 2 % small.features, index % 2 == 1);
        let witness = Witness(picks.iter().map(|pick| pick.iter().map(literal).unique().collect()).collect());
        let members = |row: u64| witness.0.iter().positions(move |interaction| interaction.iter().all(|lit| lit.holds_in([row])));
        let valid = small.configurations();
        let is_sound = valid.iter().all(|&row| members(row).count() <= 1) && valid.iter().flat_map(|&row| members(row)).unique().count() == witness.bound();
        let flaw = Judge::new(small.parsed()).unwrap().refute(&witness, &Criterion::t_wise(2), &Control::default()).unwrap();
        prop_assert_eq!(flaw.is_none(), is_sound);
    }

    #[test]
    fn groups_and_kept_rows_are_honoured(small in small_models(), members in 1..256_u64, pins in vec(any::<(usize, u64)>(), 0..3)) {
        let (model, valid) = (small.parsed(), small.configurations());
        let members = members & ((1 << small.features) - 1) | 1;
        let names = (0..small.features).filter(|feature| members >> feature & 1 == 1).map(|feature| model.features()[feature].clone());
        let criterion = Criterion { strength: 2, groups: vec![Group { name: "core".into(), features: names.collect(), strength: 3 }] };
        let kept = pins.iter().map(|&(pick, mask)| small.partial_row(pick, mask)).collect_vec();
        let sample = with_effort(1).sample(&Task { kept: &kept, ..Task::new(&model, &criterion) }).unwrap().sample;

        let rows = rows_of(&sample);
        prop_assert!(rows.is_subset(&valid));
        prop_assert!(kept.iter().zip(sample.rows().rows()).all(|(pinned, row)| pinned.iter().all(|lit| lit.holds_in(row))));
        prop_assert_eq!(small.interactions(&rows, 2), small.interactions(&valid, 2));
        let of_group = |rows| small.interactions(rows, 3.min(members.count_ones() as usize)).into_iter().filter(|(mask, _)| mask & !members == 0).collect_vec();
        prop_assert_eq!(of_group(&rows), of_group(&valid));
    }
}

#[test]
fn free_features_get_their_known_optimum() {
    // Kleitman and Spencer: n rows cover the pairs of C(n − 1, ⌈n / 2⌉) features. 12 rows cover 11 at t = 3.
    for (features, t, optimum) in [(4, 2, 5), (10, 2, 6), (15, 2, 7), (30, 2, 8), (11, 3, 12)] {
        let outcome = with_effort(10).sample(&Task::new(&free_model(features), &Criterion::t_wise(t))).unwrap();
        assert_eq!(outcome.sample.size(), optimum, "{features} features");
    }
}

#[test]
fn a_limit_gets_the_best_coverage_that_so_many_rows_can_have() {
    let small = SmallModel { features: 5, variables: 5, clauses: vec![vec![-1, 2], vec![-2, 1], vec![-3, 4]] };
    let covered = |rows: BTreeSet<u64>| small.interactions(&rows, 2).len();
    for limit in 1..=4 {
        let best = small
            .configurations()
            .into_iter()
            .combinations(limit)
            .map(|rows| covered(rows.into_iter().collect()))
            .max();
        let sample = Compact { limit: Some(limit), ..with_effort(4) }
            .sample(&Task::new(&small.parsed(), &Criterion::t_wise(2)))
            .unwrap()
            .sample;
        assert_eq!((sample.size(), Some(covered(rows_of(&sample)))), (limit, best));
    }
}

#[test]
fn the_command_is_reproducible_and_says_what_it_proved_or_left_out() {
    let sandbox = Sandbox::new();
    sandbox.write("free.dimacs", "p cnf 200 0\n");
    let [one, three] =
        ["1", "3"].map(|jobs| sandbox.succeed(&["sample", "free.dimacs", "--effort", "5", "--jobs", jobs]));
    assert_eq!(one.stdout, three.stdout);
    assert!(one.stderr.contains("at least 4 needed"), "{}", one.stderr);

    sandbox.write("pair.dimacs", "p cnf 2 0\n");
    let ended = sandbox.succeed(&["sample", "pair.dimacs", "--time", "1h", "--witness", "w.json", "-o", "s.csv"]);
    assert!(ended.stderr.contains("4 configurations, proven minimal"));
    assert_eq!(
        sandbox.succeed(&["check", "pair.dimacs", "s.csv", "--witness", "w.json", "--json"]).json()["lower_bound"],
        4
    );
    sandbox.write("w.json", r#"[{"1": true}, {"2": true}]"#);
    assert_eq!(sandbox.run(&["check", "pair.dimacs", "s.csv", "--witness", "w.json"]).code, Some(1));

    let ended = sandbox.succeed(&["sample", "pair.dimacs", "--limit", "3", "--effort", "1"]);
    assert!(ended.stderr.contains("75% covered; 1 of 4 valid interactions left uncovered"), "{}", ended.stderr);
    sandbox.write("wide.dimacs", "p cnf 1000000 0\n").refuse(&["sample", "wide.dimacs"], &["needs about", "of memory"]);
    sandbox.write("deep.dimacs", "p cnf 2000 0\n").refuse(&["sample", "deep.dimacs", "-t", "6"], &["lower t"]);
}

#[test]
fn a_stop_signal_returns_the_best_sample_so_far() {
    let model = Model::read(in_repository("data/body-comfort/v4.xml"), FeatureScope::Concrete).unwrap();
    let (criterion, (sender, receiver)) = (Criterion::t_wise(3), std::sync::mpsc::channel());
    let control = Control::observed_by(move |progress| _ = sender.send(progress.activity.contains("needed")));
    let signal = control.silenced();
    std::thread::spawn(move || receiver.iter().find(|&is_searching| is_searching).map(|_| signal.stop()));
    let sample = with_effort(u32::MAX).sample(&Task { control, ..Task::new(&model, &criterion) }).unwrap().sample;
    let coverage = Judge::new(model).unwrap().measure(&sample, &criterion, 0, &Control::default()).unwrap();
    assert!(coverage.is_valid() && coverage.is_complete());
}

#[test]
#[ignore = "needs the public data"]
fn no_bound_passes_a_published_size_and_no_size_a_published_bound() {
    let sandbox = Sandbox::new();
    for row in read_table(public_data("benchmark/published.csv").as_ref())
        .iter()
        .filter(|row| number(row, "features") < 6000.0)
    {
        let model = public_data(&format!("benchmark/{}.dimacs", row["model"]));
        sandbox.succeed(&["sample", &model, "--effort", "3", "-o", "s.csv", "--witness", "w.json"]);
        let check = sandbox.succeed(&["check", &model, "s.csv", "--witness", "w.json", "--json"]).json();
        assert_eq!(check["valid_interactions"].to_string(), row["valid_pairs"], "{model}");
        assert!(check["lower_bound"].as_f64().unwrap() <= number(row, "sammy_best_size"), "{model}");
        assert!(check["configurations"].as_f64().unwrap() >= number(row, "lower_bound"), "{model}");
    }
}
