//! The home security example of Cohen, Dwyer and Shi (2006), and the commands of the manual.

use std::fs;

use itertools::Itertools;
use sampline::coverage::enforcing;
use sampline::model::{FeatureScope, Model};
use serde_json::{Value, json};

use crate::reading::configurations;
use crate::support::{Sandbox, in_repository};

const FIGURE_5_GROUP: &str = "--group=entry:3=Intrusion Detection,Door Locks";

fn example() -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in fs::read_dir(in_repository("examples/home-security")).unwrap().map(Result::unwrap) {
        sandbox.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    sandbox
}

/// Whether a sample is valid, and its covered and valid interactions.
fn check(sandbox: &Sandbox, sample: &str, flags: &[&str]) -> Value {
    let found = sandbox.run(&[&["check", "model.ovm", sample, "--json"], flags].concat()).json();
    json!([found["valid"], found["covered_interactions"], found["valid_interactions"]])
}

#[test]
fn the_example_has_sixteen_products_without_constraints() {
    let model = Model::read(in_repository("examples/home-security/model.ovm"), FeatureScope::Concrete).unwrap();
    assert_eq!(configurations(&enforcing(&model, &["none".into()]).unwrap()).len(), 16);
    assert_eq!(configurations(&model).len(), 7);
}

#[test]
fn the_figures_are_complete_under_their_own_criteria() {
    let sandbox = example();
    assert_eq!(check(&sandbox, "figure-4.csv", &["--enforce=none"]), json!([true, 24, 24]));
    assert_eq!(check(&sandbox, "figure-4.csv", &[])[0], false);
    assert_eq!(check(&sandbox, "figure-4.csv", &["--enforce=none", FIGURE_5_GROUP]), json!([true, 29, 32]));
    assert_eq!(check(&sandbox, "figure-5.csv", &["--enforce=none", FIGURE_5_GROUP]), json!([true, 32, 32]));
    assert_eq!(check(&sandbox, "figure-7.csv", &["--enforce=21-22"]), json!([true, 21, 21]));
    let caption = "--enforce=camera surveillance requires fingerprint scanner";
    assert_eq!(check(&sandbox, "figure-8.csv", &[caption]), json!([true, 23, 23]));
    assert_eq!(check(&sandbox, "figure-7.csv", &[caption])[0], false);
}

#[test]
fn a_settings_file_holds_the_same_criteria() {
    let sandbox = example();
    let group = "[[group]]\nname = 'entry'\nt = 3\nfeatures = ['Motion Sensors', 'Intrusion Detection B', 'Keypad']";
    sandbox.write("settings.toml", format!("enforce = ['none']\n{group}"));
    assert_eq!(check(&sandbox, "figure-5.csv", &["--settings=settings.toml"]), json!([true, 32, 32]));
}

#[test]
fn our_samples_are_as_small_as_the_figures() {
    let sandbox = example();
    for (flags, size) in [(&["--enforce=none"][..], 5), (&["--enforce=none", FIGURE_5_GROUP], 8)] {
        sandbox.succeed(&[&["sample", "model.ovm", "-o", "ours.csv"], flags].concat());
        sandbox.succeed(&["convert", "ours.csv", "--model", "model.ovm", "--to", "factors", "-o", "factors.csv"]);
        assert_eq!(sandbox.read("factors.csv").lines().next(), sandbox.read("figure-4.csv").lines().next());
        assert_eq!(sandbox.table("factors.csv").len(), size);
        sandbox.succeed(&[&["check", "model.ovm", "factors.csv"], flags].concat());
    }
}

#[test]
fn kept_products_are_topped_up_with_the_fewest_rows() {
    let sandbox = example();
    for (kept, flags, size) in
        [("figure-7.csv", &["--enforce=none"][..], 5), ("figure-4.csv", &["--enforce=none", FIGURE_5_GROUP], 8)]
    {
        sandbox.succeed(&[&["sample", "model.ovm", "-o", "all.csv", "--keep", kept], flags].concat());
        sandbox.succeed(&[&["check", "model.ovm", "all.csv", "--keep", kept], flags].concat());
        assert_eq!(sandbox.table("all.csv").len(), size);
    }
}

#[test]
fn factors_survive_dimacs_and_untidy_tables() {
    let sandbox = example();
    let untidy = sandbox
        .read("figure-4.csv")
        .to_uppercase()
        .replace(' ', "\u{a0}")
        .replace(',', " ; ")
        .replace('\n', ";remark\r\n\r\n");
    sandbox.write("untidy.csv", format!("Door Locks\r\n{untidy};;;\r\n"));
    assert_eq!(check(&sandbox, "untidy.csv", &["--enforce=none"]), json!([true, 24, 24]));
    let expected = check(&sandbox, "figure-8.csv", &[]);
    sandbox.write("model.ovm", sandbox.succeed(&["convert", "model.ovm"]).stdout);
    assert_eq!(check(&sandbox, "figure-8.csv", &[]), expected);
}

#[test]
fn interchangeable_factors_are_read_in_any_order() {
    let sandbox = Sandbox::new();
    sandbox.write("m.ovm", "ovm = 1\n[[point]]\nname = 'P'\nchoice = [{ variants = ['A', 'B', '=C'], max = 2 }]\n");
    sandbox.write("factors.csv", "P 1,P 2\nB,A\nNone,=C\n").write("variants.csv", "A,B,'=C\n1,1,0\n0,0,1\n");
    for sample in ["factors.csv", "variants.csv"] {
        let shown = sandbox.succeed(&["convert", sample, "--model", "m.ovm", "--to", "factors"]);
        assert_eq!(shown.stdout, "P 1,P 2\nA,B\n'=C,None\n");
    }
}

#[test]
fn faults_name_their_place_and_cause() {
    let sandbox = example();
    let (model, table) = (sandbox.read("model.ovm"), sandbox.read("figure-4.csv"));
    for (from, to, phrase) in [
        ("ovm = 1", "ovm = 2", "bad.ovm:3: this Sampline reads only"),
        ("ovm = 1", "", "must start with `ovm = 1`"),
        ("optional =", "optionl =", "bad.ovm:8: unknown field"),
        ("if = \"Basic\"", "if = \"Basik\"", "bad.ovm:20: the model declares no feature `Basik` (did you mean"),
        ("\"Advanced\"]", "\"Advanced\"], min = 3", "bad.ovm:12: no product can take"),
        ("\"Advanced\"]", "\"Keypad\"]", "bad.ovm:16: two features are named `Keypad`"),
    ] {
        sandbox.write("bad.ovm", model.replace(from, to)).refuse(&["inspect", "bad.ovm"], &[phrase]);
    }
    for (from, to, phrase) in [
        ("\nMotion Sensors,None", "\n\nMotion Sensor,None", "bad.csv:6: `Motion Sensor` is no value"),
        ("None,Basic", ",Basic", "bad.csv:5: product 4 leaves `Intrusion Detection B` undecided"),
        ("Door Locks", "Locks", "bad.csv:1: `Locks` is no factor"),
    ] {
        sandbox.write("bad.csv", table.replace(from, to)).refuse(&["check", "model.ovm", "bad.csv"], &[phrase]);
    }
    sandbox.refuse(&["sample", "model.ovm", "--enforce", "5"], &["no constraint on line `5`"]);
    sandbox.refuse(&["sample", "model.ovm", "--group", "Keypad"], &["expected a name, a strength"]);
    sandbox.refuse(&["cumulative", "model.ovm", "figure-4.csv", "--group", "g:3=Keypd"], &["did you mean `Keypad`"]);
    sandbox.refuse(&["cumulative", "model.ovm", "figure-4.csv", "--next", "figure-5.csv"], &["takes one product"]);
}

#[test]
fn a_history_carries_over_what_is_still_valid() {
    let sandbox = Sandbox::new();
    sandbox.write("models/v2.dimacs", "c 1 A\nc 2 B\np cnf 2 0\n").write("v2.csv", "A,B\n1,1\n1,0\n");
    sandbox.write("models/v10.dimacs", "c 1 C\nc 2 A\nc 3 Bee\np cnf 3 1\n-2 3 0\n");
    sandbox.write("later.csv", "A,Bee,C\n0,0,0\n1,0,0\n").write("next.csv", "A,Bee,C\n1,1,0\n");
    let ended = sandbox.run(&[
        "cumulative",
        "models",
        "v10=later.csv",
        "v2.csv",
        "--rename=B=Bee",
        "--next=next.csv",
        "--json",
    ]);
    assert_eq!(ended.code, Some(1), "the last product is invalid: {ended:?}");
    let pairs =
        |step: &Value| json!([step["levels"][1]["covered_interactions"], step["levels"][1]["valid_interactions"]]);
    let steps = ended.json()["steps"].as_array().unwrap().iter().map(pairs).collect_vec();
    assert_eq!(json!(steps), json!([[1, 4], [2, 4], [1, 11], [4, 11], [4, 11]]));
    assert_eq!(ended.json()["next"][1]["listed"], json!([["!C", "A"], ["!C", "Bee"]]));
    sandbox.refuse(&["cumulative", "models", "later.csv"], &["names no version", "v2=later.csv"]);
}

#[cfg(all(unix, feature = "experiments"))]
#[test]
fn the_manual_runs_as_printed() {
    use crate::support::blocks;

    let (sandbox, page) = (example(), "docs/coverage.md");
    let printed = sandbox.shell(&blocks(page, "sh").concat().replace("cd examples/home-security\n", ""));
    for block in blocks(page, "text") {
        assert!(printed.contains(&block), "{block} is not in {printed}");
    }
    sandbox.write("alarm.ovm", &blocks(page, "toml")[0]);
    sandbox.succeed(&["sample", "alarm.ovm", "-o", "alarm.csv"]);
    let factors = sandbox.succeed(&["convert", "alarm.csv", "--model", "alarm.ovm", "--to", "factors"]).stdout;
    assert!(factors.starts_with("Channel 1,Channel 2,Alarm B,Backup\n"), "{factors}");
    let pairs = sandbox.table("life/cumulative.csv").into_iter().filter(|row| row["t"] == "2");
    assert_eq!(pairs.map(|row| row["covered_interactions"].clone()).collect_vec(), ["6", "11", "15", "21"]);
    assert!(sandbox.read("life/cumulative.html").contains(&sandbox.read("life/cumulative.svg")));
    sandbox.write("life/cumulative.csv", sandbox.read("figure-4.csv"));
    sandbox.refuse(&["cumulative", "model.ovm", "life/cumulative.csv", "--out", "life"], &["would replace this input"]);
}

#[test]
fn tables_of_factors_are_samples_wherever_the_model_is_known() {
    let sandbox = example();
    sandbox.succeed(&["sample", "model.ovm", "-o", "variants.csv"]);
    sandbox.succeed(&["convert", "variants.csv", "--model", "model.ovm", "--to", "factors", "-o", "factors.csv"]);
    let compared = sandbox.succeed(&["compare", "factors.csv", "variants.csv", "--model", "model.ovm", "--json"]);
    assert_eq!(compared.json()["similarity"], 1.0);
    assert_eq!(sandbox.succeed(&["sample", "model.ovm", "--from", "factors.csv"]).stdout, sandbox.read("variants.csv"));
}

#[cfg(feature = "experiments")]
#[test]
fn a_group_of_an_experiment_may_name_variation_points() {
    let sandbox = example();
    let group = "[[group]]\nname = 'entry'\nfeatures = ['Intrusion Detection', 'Door Locks']\nt = 3";
    sandbox.write("study.toml", format!("[[model]]\npath = 'model.ovm'\n[[sampler]]\nname = 'compact'\n{group}"));
    sandbox.succeed(&["run", "study.toml", "-o", "out"]);
    let size = sandbox.succeed(&["sample", "model.ovm", FIGURE_5_GROUP]).stdout.lines().count() - 1;
    assert!(size > sandbox.succeed(&["sample", "model.ovm"]).stdout.lines().count() - 1);
    assert_eq!(sandbox.table("out/samples.csv")[0]["size"], size.to_string());
}
