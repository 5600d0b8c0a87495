//! `stable`, the pins, and `--explore`.

mod support;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use sampline::coverage::Criterion;
use sampline::samplers::{Sampler, Stable, Task};
use support::oracle::{rows_of, small_models};
use support::{Sandbox, in_repository};

fn version(number: usize) -> String {
    in_repository(&format!("data/body-comfort/v{number}.xml"))
}

/// A sandbox with a sample of a version in `s.csv`.
fn sampled(number: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.succeed(&["sample", &version(number), "--effort", "2", "-o", "s.csv"]);
    sandbox
}

proptest! {
    #![proptest_config(support::seeded(120))]

    #[test]
    fn a_step_from_any_rows_is_complete_and_final(
        (before, after) in (small_models(), small_models()),
        old in vec(any::<u64>(), 1..30),
        pins in vec(any::<(usize, u64)>(), 0..3),
        t in 1..=3_usize,
        slack in prop_oneof![Just(0.0), Just(2.0)],
    ) {
        let (model, criterion, valid) = (after.parsed(), Criterion::t_wise(t), after.configurations());
        let kept = pins.iter().map(|&(pick, mask)| after.partial_row(pick, mask)).collect_vec();
        let step = |earlier, seed| {
            let task = Task { earlier: Some(earlier), kept: &kept, seed, ..Task::new(&model, &criterion) };
            Stable { slack, effort: 1, limit: None }.sample(&task).unwrap().sample
        };
        let old = before.sample(&old);
        let new = step(&old, 1);
        prop_assert!(rows_of(&new).is_subset(&valid));
        prop_assert_eq!(after.interactions(&rows_of(&new), t), after.interactions(&valid, t));
        prop_assert!(kept.iter().zip(new.rows().rows()).all(|(pinned, row)| pinned.iter().all(|lit| lit.holds_in(row))));
        prop_assert_eq!(&step(&new, 2), &new);
    }
}

#[test]
fn a_new_constraint_changes_only_the_cells_that_it_must() {
    let sandbox = Sandbox::new();
    let rows = |rows: &[&str]| format!("A,B,C\n{}\n", rows.join("\n"));
    sandbox.write("m.dimacs", "c 1 A\nc 2 B\nc 3 C\np cnf 3 2\n-1 2 0\n-2 3 0\n");
    sandbox.write("s.csv", rows(&["0,0,1", "1,0,0", "1,1,1", "0,1,1", "0,0,0"]));
    let ended = sandbox.succeed(&["sample", "m.dimacs", "--from", "s.csv", "-o", "s.csv"]);
    assert_eq!(sandbox.read("s.csv"), rows(&["0,0,1", "0,0,0", "1,1,1", "0,1,1", "0,0,0"]));
    assert!(ended.stderr.contains("4 kept, 1 edited (1 cell), 0 added, 0 dropped"), "{}", ended.stderr);
}

#[test]
fn the_order_of_columns_does_not_matter_and_a_foreign_sample_is_refused() {
    let sandbox = sampled(2);
    let step = |file| sandbox.succeed(&["sample", &version(4), "--from", file]);
    sandbox.write("reversed.csv", sandbox.read("s.csv").lines().map(|line| line.rsplit(',').join(",") + "\n").join(""));
    assert_eq!(step("s.csv").stdout, step("reversed.csv").stdout);
    assert!(step("s.csv").stderr.contains("1 feature added: Voice_Control"));
    assert!(sandbox.succeed(&["sample", &version(1), "--from", "s.csv"]).stderr.contains("3 features removed"));

    sandbox.write("other.csv", "X,Y\n0,1\n");
    sandbox.refuse(&["sample", &version(4), "--from", "other.csv", "-o", "other.csv"], &["other.csv", "another model"]);
    assert_eq!(sandbox.read("other.csv"), "X,Y\n0,1\n");
}

#[test]
fn a_rename_is_suggested_and_carries_the_column_over() {
    let sandbox = sampled(4);
    sandbox.write("old.csv", sandbox.read("s.csv").replace("Bluetooth", "Blue_Tooth"));
    let (model, rename) = (version(4), "Blue_Tooth=Bluetooth");
    assert!(sandbox.succeed(&["sample", &model, "--from", "old.csv"]).stderr.contains(rename));
    assert_eq!(
        sandbox.succeed(&["sample", &model, "--from", "old.csv", "--rename", rename]).stdout,
        sandbox.read("s.csv")
    );
    assert_eq!(
        sandbox.succeed(&["compare", "old.csv", "s.csv", "--rename", rename, "--json"]).json()["similarity"],
        1.0
    );
    sandbox.refuse(&["compare", "old.csv", "s.csv", "--rename", "Blue_Toth=Bluetooth"], &["did you mean `Blue_Tooth`"]);
}

#[test]
fn compare_names_the_matching_and_what_differs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", "A,B,C\n1,1,1\n0,0,0\n").write("b.csv", "A,B,C\n0,0,0\n1,0,1\n");
    let text = sandbox.succeed(&["compare", "a.csv", "b.csv"]).stdout;
    assert!(text.contains("1 -> 2: -B\n  2 -> 1: same"), "{text}");
    let first = &sandbox.succeed(&["compare", "a.csv", "b.csv", "--json"]).json()["matching"][0];
    assert_eq!(*first, serde_json::json!({ "old": 1, "new": 2, "distance": 1, "differences": { "B": false } }));
}

#[test]
fn one_settings_file_serves_sample_and_check() {
    let (sandbox, model) = (sampled(4), version(4));
    sandbox.write("ci/known-good.csv", "Premium,USB,RCK\n1,1,\n0,,1\n");
    let pins = "require = [\"Infotainment\"]\nforbid = [\"ACC\"]\nkeep = \"known-good.csv\"\n";
    let run = |arguments: &[&str]| sandbox.run(&[arguments, &["--settings", "ci/sampline.toml"]].concat());
    let (sample, check) = (["sample", &model, "--effort", "2", "-o", "s.csv"], ["check", &model, "s.csv"]);

    sandbox.write("ci/sampline.toml", pins);
    assert_eq!([run(&check).code, run(&sample).code, run(&check).code], [Some(1), Some(0), Some(0)]);
    let rows = sandbox.table("s.csv");
    assert!(rows.iter().all(|row| row["Infotainment"] == "1" && row["ACC"] == "0"));
    assert_eq!([&rows[0]["Premium"], &rows[0]["USB"], &rows[1]["Premium"], &rows[1]["RCK"]], ["1", "1", "0", "1"]);

    for (minimum, code) in [(0.7, 0), (0.999, 1)] {
        sandbox.write("ci/sampline.toml", format!("{pins}limit = 4\nmin_coverage = {minimum}\n"));
        assert_eq!([run(&sample).code, run(&check).code], [Some(code); 2]);
        assert_eq!(sandbox.table("s.csv").len(), 4);
    }
    sandbox.refuse(&["sample", &model, "--require", "UBS"], &["--require", "did you mean `USB`"]);
    sandbox.refuse(
        &["sample", &model, "--keep", "ci/known-good.csv", "--forbid", "CLS"],
        &["known-good.csv:3", "kept row 2", "RCK"],
    );
}

#[test]
fn exploring_gains_more_triples_than_another_seed() {
    let sandbox = Sandbox::new();
    sandbox.write("m.dimacs", "p cnf 40 0\n");
    let sample = |more: &[&str]| sandbox.succeed(&[&["sample", "m.dimacs", "--effort", "10"], more].concat()).stdout;
    let first = sample(&[]);
    sandbox.write("first.csv", &first);
    let triples_with = |second: String| {
        sandbox.write("second.csv", &second).succeed(&["check", "m.dimacs", "second.csv"]);
        sandbox.write("both.csv", first.clone() + second.split_once('\n').unwrap().1);
        sandbox.run(&["check", "m.dimacs", "both.csv", "-t", "3", "--json"]).json()["covered_interactions"].as_u64()
    };
    assert!(triples_with(sample(&["--explore", "--from", "first.csv"])) > triples_with(sample(&["--seed", "1"])));
}

#[test]
fn under_a_limit_the_old_rows_stay_and_new_ones_cover_what_they_can() {
    let sandbox = Sandbox::new();
    sandbox.write("m.dimacs", "p cnf 4 0\n").write("s.csv", "1,2,3,4\n1,0,1,0\n");
    let step = || sandbox.succeed(&["sample", "m.dimacs", "--from", "s.csv", "--limit", "2", "-o", "s.csv"]);
    // Two rows have at most 12 of the 24 pairs.
    assert!(step().stderr.contains("50% covered"));
    let first = sandbox.read("s.csv");
    assert!(first.starts_with("1,2,3,4\n1,0,1,0\n"));
    step();
    assert_eq!(sandbox.read("s.csv"), first);
}

#[test]
fn doubtful_calls_are_refused_before_anything_is_written() {
    let (sandbox, model) = (sampled(2), version(4));
    let before = sandbox.read("s.csv");
    let refuse =
        |more: &[&str], phrase| sandbox.refuse(&[&["sample", &model, "-o", "s.csv"], more].concat(), &[phrase]);
    sandbox.write("k.csv", "Budget,USB,RCK\n0,-,0\n");
    refuse(&["--keep", "k.csv"], "mix `0` and `-`");
    refuse(&["--from", "s.csv", "--witness", "w.json"], "--witness needs `compact`");
    refuse(&["--witness", "s.csv"], "this is the sample");
    refuse(&["--from", "s.csv", "--rename", "Typo=RCK"], "cannot rename `Typo`");
    assert_eq!(sandbox.read("s.csv"), before);
}

#[test]
fn an_update_in_place_keeps_the_format() {
    let sandbox = Sandbox::new();
    sandbox.succeed(&["sample", &version(2), "--effort", "0", "--to", "featureide-csv", "-o", "s.csv"]);
    sandbox.succeed(&["sample", &version(4), "--from", "s.csv", "-o", "s.csv"]);
    assert!(sandbox.read("s.csv").starts_with("Configuration;"));
}

#[test]
fn far_too_many_old_rows_shrink_to_what_the_model_needs() {
    let (sandbox, model) = (sampled(4), version(4));
    sandbox.succeed(&["sample", &model, "--sampler", "random", "--size", "2000", "-o", "many.csv"]);
    sandbox.succeed(&["sample", &model, "--from", "many.csv", "-o", "few.csv"]);
    let [fresh, many, few] = ["s.csv", "many.csv", "few.csv"].map(|name| sandbox.table(name).len());
    assert!(many > 50 * fresh && few <= 2 * fresh, "{few} of {many} rows, where {fresh} do");
}
