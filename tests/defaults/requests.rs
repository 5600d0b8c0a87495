//! What `sample`, `check`, `inspect` and `convert` take a user to ask for.

use serde_json::json;

use crate::support::{Sandbox, in_repository};
use crate::{COFFEE, assert_spared, coffee};

#[test]
fn an_update_in_place_drops_no_rows_for_a_strength_that_nobody_named() {
    let sandbox = Sandbox::new();
    let [old, new] =
        [2, 4].map(|version| std::fs::read(in_repository(&format!("data/body-comfort/v{version}.xml"))).unwrap());
    sandbox
        .write("old.xml", old)
        .write("new.xml", new)
        .succeed(&["sample", "old.xml", "-t", "3", "--effort", "2", "-o", "s.csv"]);
    for model in ["old.xml", "new.xml"] {
        assert_spared(&sandbox, "s.csv", &format!("sample {model} --from s.csv -o s.csv"));
    }
    assert_spared(&sandbox, "s.csv", "sample old.xml --from s.csv -o s.csv --limit 256");
    sandbox.succeed(&["sample", "new.xml", "--from", "s.csv", "-o", "s.csv", "-t", "3"]);
    sandbox.succeed(&["check", "new.xml", "s.csv", "-t", "3"]);
    let triples = sandbox.table("s.csv").len();
    sandbox.succeed(&["sample", "new.xml", "--from", "s.csv", "-o", "s.csv", "-t", "2"]);
    assert!(sandbox.table("s.csv").len() < triples);
}

#[test]
fn the_settings_beside_a_model_hold_unless_they_are_turned_off() {
    let sandbox = Sandbox::new();
    sandbox.write("ci/m.uvl", COFFEE).write("ci/sampline.toml", "constraints = ['!(Milk & Ice)']");
    assert!(sandbox.succeed(&["sample", "ci/m.uvl", "-o", "s.csv"]).stderr.contains("ci/sampline.toml"));
    sandbox.write("ci/m.uvl", COFFEE.replace("      Ice", "      Ice\n      Syrup"));
    sandbox.succeed(&["sample", "ci/m.uvl", "--from", "s.csv", "-o", "s.csv"]);
    assert!(sandbox.table("s.csv").iter().all(|row| row["Milk"] == "0" || row["Ice"] == "0"));
    let code = |more: &[&str]| sandbox.run(&[&["check", "ci/m.uvl", "s.csv"], more].concat()).code;
    sandbox.write("other.toml", "t = 2");
    assert_eq!([code(&[]), code(&["--no-settings"]), code(&["--settings", "other.toml"])], [Some(0), Some(1), Some(1)]);
}

#[test]
#[cfg(unix)]
fn a_link_to_a_model_leads_to_its_settings() {
    let sandbox = Sandbox::new();
    sandbox.write("ci/m.uvl", COFFEE).write("ci/sampline.toml", "forbid = ['Ice']").shell("ln -s ci/m.uvl link.uvl");
    assert_eq!(sandbox.succeed(&["inspect", "link.uvl", "--json"]).json()["dead_features"], json!(["Ice"]));
}

#[test]
fn a_sample_that_fails_replaces_nothing() {
    let sandbox = coffee();
    let before = sandbox.read("s.csv");
    let code = |out| sandbox.run(&["sample", "m.uvl", "--limit", "2", "--min-coverage", "0.99", "-o", out]).code;
    assert_eq!([code("s.csv"), code("new.csv")], [Some(1); 2]);
    assert_eq!((sandbox.read("s.csv"), sandbox.table("new.csv").len()), (before, 2));
}

#[test]
fn flags_that_could_not_be_honoured_are_refused() {
    let sandbox = coffee();
    sandbox.refuse(&["convert", "s.csv", "--forbid", "Ice"], &["--model"]);
    sandbox.refuse(&["man", "-o", "-"], &["folder"]);
}

#[test]
fn the_abstract_features_of_saved_configurations_are_not_taken_for_removed_ones() {
    let sandbox = Sandbox::new();
    let saved = r#"<configuration><feature automatic="selected" name="Root"/><feature manual="selected" name="A"/>
        <feature name="B"/></configuration>"#;
    sandbox.write("m.uvl", "features\n  Root {abstract}\n    optional\n      A\n      B\n").write("saved/a.xml", saved);
    let said = sandbox.succeed(&["sample", "m.uvl", "--from", "saved"]).stderr;
    assert!(said.contains("1 kept") && !said.contains("removed"), "{said}");
}

#[test]
fn a_limit_excuses_no_gap_but_a_named_minimum_does() {
    let sandbox = Sandbox::new();
    sandbox.write("m.dimacs", "p cnf 2 0\n").write("s.csv", "1,2\n1,0\n0,1\n");
    let code =
        |limit, more: &[&str]| sandbox.run(&[&["check", "m.dimacs", "s.csv", "--limit", limit], more].concat()).code;
    assert_eq!(["1", "2", "3"].map(|limit| code(limit, &[])), [Some(1); 3]);
    assert_eq!(["1", "2", "3"].map(|limit| code(limit, &["--min-coverage", "0.5"])), [Some(1), Some(0), Some(0)]);
    assert_eq!(code("2", &["--min-coverage", "0.51"]), Some(1));
}

#[test]
fn features_that_a_pin_leaves_dead_are_named() {
    let sandbox = coffee();
    sandbox.write("m.uvl", format!("{COFFEE}  !Cream\n"));
    let said = |pin: &[&str]| sandbox.succeed(&[&["sample", "m.uvl"], pin].concat()).stderr;
    assert!(said(&["--forbid", "Milk"]).contains("1 feature dead that the model allows: Foam\n"));
    assert!(said(&["--constraint", "Ice => Foam & !Milk"]).contains("1 feature dead that the model allows: Ice\n"));
    assert!(!said(&["--forbid", "Sugar"]).contains("dead"));

    let dead = |more: &[&str]| {
        sandbox.succeed(&[&["inspect", "m.uvl", "--json"], more].concat()).json()["dead_features"].clone()
    };
    assert_eq!(dead(&["--forbid", "Milk"]), json!(["Milk", "Foam", "Cream"]));
    sandbox.write("sampline.toml", "forbid = ['Ice']");
    assert_eq!([dead(&[]), dead(&["--no-settings"])], [json!(["Ice", "Cream"]), json!(["Cream"])]);
}

#[test]
fn invalid_rows_are_not_converted_for_a_model() {
    let sandbox = coffee();
    sandbox.write("bad.csv", "Coffee,Milk,Sugar,Foam,Ice,Cream\n1,1,0,0,0,0\n1,0,0,1,0,0\n");
    let convert = ["convert", "bad.csv", "--model", "m.uvl", "--to", "kconfig", "-o", "out"];
    sandbox.refuse(&convert, &["bad.csv", "configuration 2", "Foam => Milk"]);
    assert!(!sandbox.path("out").exists());
    sandbox.succeed(&[&convert[..], &["--enforce", "none"]].concat());
}
