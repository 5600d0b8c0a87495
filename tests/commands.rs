//! `sample`, `check` and `compare` as users call them.

mod support;

use itertools::Itertools;
use support::{Sandbox, in_repository};

const RADIO: &str = "c 1 Radio\nc 2 Navigation, \"GPS\"\np cnf 2 1\n-2 1 0\n";

#[test]
fn a_sample_passes_its_check_and_equals_itself() {
    let sandbox = Sandbox::new();
    let model = in_repository("data/body-comfort/v4.xml");
    sandbox.succeed(&["sample", &model, "-t", "3", "--effort", "2", "-o", "sample.csv"]);
    assert_eq!(sandbox.succeed(&["sample", &model, "-t", "3", "--effort", "2"]).stdout, sandbox.read("sample.csv"));
    let check = sandbox.succeed(&["check", &model, "sample.csv", "-t", "3", "--json"]).json();
    assert_eq!(check["valid_interactions"], check["covered_interactions"]);
    assert_eq!(sandbox.succeed(&["compare", "sample.csv", "sample.csv", "--json"]).json()["similarity"], 1.0);
}

#[test]
fn check_fails_on_an_invalid_or_incomplete_sample() {
    let sandbox = Sandbox::new();
    sandbox.write("radio.dimacs", RADIO).write("sample.csv", "\"Navigation, \"\"GPS\"\"\",Radio\n1,1\n1,0\n0,0\n");
    let ended = sandbox.run(&["check", "radio.dimacs", "sample.csv", "--json"]);
    let found = ended.json();
    assert_eq!((ended.code, &found["valid"], &found["configurations"]), (Some(1), &false.into(), &3.into()));
    assert_eq!((&found["valid_interactions"], &found["covered_interactions"]), (&3.into(), &2.into()));
    assert_eq!(found["uncovered_examples"], serde_json::json!([["Radio", "!Navigation, \"GPS\""]]));
}

#[test]
fn the_running_example_of_the_paper_scores_as_its_formula_says() {
    let features =
        "BCS Wiper Budget Premium Door Window Mirrors Security CLS RCK Info Bluetooth USB Driving Cruise ACC";
    let sample = |features: &str, rows: &[&str]| {
        let is_on = |row: &str, name| ["BCS", "Wiper", "Door"].contains(&name) || row.split(' ').contains(&name);
        let line = |row: &&str| features.split(' ').map(|name| u8::from(is_on(row, name))).join(",");
        format!("{}\n{}\n", features.replace(' ', ","), rows.iter().map(line).join("\n"))
    };
    let [one, two, three, four] = [
        "Budget Window Driving Cruise",
        "Budget Mirrors Driving Cruise ACC",
        "Budget Window Mirrors Driving Cruise",
        "Premium Mirrors Driving Cruise ACC",
    ];
    let later = [
        "Budget Window Info Bluetooth",
        "Premium Window Info USB",
        "Budget Window Mirrors Info Bluetooth Voice Driving Cruise",
        "Premium Window Info Bluetooth Voice Driving Cruise ACC",
    ];
    let sandbox = Sandbox::new();
    sandbox
        .write("s.csv", sample(features, &[one, two, three, four]))
        .write("s1.csv", sample(features, &[one, three, four]));
    sandbox.write("s2.csv", sample(&format!("{features} Voice"), &later));
    let similarity =
        |old, new| sandbox.succeed(&["compare", old, new, "--json"]).json()["similarity"].as_f64().unwrap();
    assert_eq!(similarity("s.csv", "s1.csv"), 0.75);
    assert!((similarity("s1.csv", "s2.csv") - 19.0 / 34.0).abs() < 1e-15);
}

#[test]
fn wrong_calls_name_the_remedy_and_leave_the_output_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("radio.dimacs", RADIO).write("kept.csv", "precious");
    sandbox.write("never.dimacs", "p cnf 2 3\n1 0\n-1 2 0\n-2 0\n").write("bad.dimacs", "p cnf 2 1\n1 x 0\n");
    sandbox.write("empty.dimacs", "").write("none.dimacs", "p cnf 0 0\n");
    let refuse =
        |arguments: &[&str], phrases| sandbox.refuse(&[&["sample", "-o", "kept.csv"], arguments].concat(), phrases);
    refuse(&["never.dimacs"], &["never.dimacs", "no valid configuration"]);
    refuse(&["bad.dimacs"], &["bad.dimacs:2", "`x`"]);
    refuse(&["empty.dimacs"], &["empty.dimacs", "is empty"]);
    refuse(&["none.dimacs"], &["none.dimacs", "no features"]);
    refuse(&["radio.dimacs", "--sampler", "yassa"], &["did you mean `yasa`"]);
    refuse(&["radio.dimacs", "--sampler", "incling", "-t", "3"], &["`incling`", "choose t = 2"]);
    refuse(&["radio.dimacs", "--sampler", "icpl", "--passes", "2"], &["no setting `passes`"]);
    assert_eq!(sandbox.read("kept.csv"), "precious");
}

const COFFEE: &str = "features\n  Coffee\n    optional\n      Milk\n      Sugar\n      Foam\n";

#[test]
fn sampling_replaces_nothing_that_it_cannot_give_back() {
    let sandbox = Sandbox::new();
    sandbox.write("m.uvl", COFFEE).write("next.uvl", COFFEE).write("settings", "t = 2").write("keep.csv", "Milk\n1\n");
    sandbox.refuse(&["sample", "m.uvl", "-o", "next.uvl"], &["does not tell the format"]);
    sandbox.refuse(&["sample", "m.uvl", "--settings", "settings", "-o", "settings"], &["would replace this input"]);
    sandbox.refuse(&["sample", "m.uvl", "--keep", "keep.csv", "-o", "keep.csv"], &["would replace this input"]);
    sandbox.write("noted.csv", "Coffee,Milk,Sugar,Foam,Notes\n1,0,0,0,black\n");
    sandbox.refuse(&["sample", "m.uvl", "--from", "noted.csv", "-o", "noted.csv"], &["remarks"]);

    let complete = sandbox.succeed(&["sample", "m.uvl"]).stdout;
    let update = |least| {
        let flags = ["--from", "s.csv", "-o", "s.csv", "--limit", "2", "--min-coverage", least];
        let ended = sandbox.write("s.csv", &complete).run(&[&["sample", "m.uvl"][..], &flags].concat());
        (ended.code, sandbox.read("s.csv") == complete)
    };
    assert_eq!([update("0.99"), update("0.1")], [(Some(1), true), (Some(0), false)]);
}

#[test]
fn a_newcomers_slips_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("m.uvl", COFFEE).succeed(&["sample", "m.uvl", "-o", "s.csv"]);
    sandbox.refuse(&["check", "s.csv", "m.uvl"], &["s.csv:", "expected a feature model"]);
    sandbox.refuse(&["compare", "m.uvl", "s.csv"], &["m.uvl: this is a model"]);
    sandbox.refuse(&["sample", "m.uvl", "--constraint", "Foam -> Milk"], &["`=>`"]);
    sandbox.refuse(&["inspect", ".", "--from-version", "v10", "--to-version", "v1"], &["comes after"]);
    sandbox.write("s.toml", "require = 'Milk'").refuse(&["sample", "m.uvl", "--settings", "s.toml"], &["a list in"]);
    sandbox.write("m.uvl", format!("{COFFEE}      Ice\n")).refuse(&["check", "m.uvl", "s.csv"], &["`Ice`", "--from"]);
    assert!(sandbox.succeed(&["help", "sample"]).stdout.contains("--effort"));
}
