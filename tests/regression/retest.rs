//! `sampline retest` on the elevator of Muccini et al., and on input that it must refuse.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::{edit, with_example, words};

pub const CALLS: &str = "--observe *.addCall --observe *.callAttended";
const BOTH: &str = "examples/elevator/one-car examples/elevator/two-cars";

fn retest(sandbox: &Sandbox, arguments: &str) -> Value {
    sandbox.succeed(&words(&format!("retest {arguments} --json"))).json()
}

fn statuses(found: &Value) -> Vec<&str> {
    found["cases"].as_array().unwrap().iter().map(|case| case["status"].as_str().unwrap()).collect()
}

/// The text of an `.aut` file, from transitions such as `0 a 1; 1 b 0`.
fn aut(transitions: &str) -> String {
    let lines = transitions.split(';').map(|step| format!("({})\n", words(step).join(","))).collect_vec();
    format!("des (0,{},100)\n{}", lines.len(), lines.concat())
}

#[test]
fn the_error_state_of_ltsa_ends_the_whole_system() {
    let sandbox = Sandbox::new();
    sandbox.write("system/clock.aut", aut("0 tick 0"));
    for states in [2, 100, u32::MAX] {
        sandbox.write("system/lock.aut", format!("des(0,2,{states})\n(0,acquire,1)\n(1,acquire,-1)\n"));
        let cases = sandbox.succeed(&words("retest cases system/lock.aut")).stdout;
        assert_eq!(cases.matches("acquire").count(), 2, "{cases}");
        sandbox.write("run.trace", "acquire\ntick\nacquire\ntick\n");
        let ended = sandbox.run(&words("retest traces system run.trace"));
        assert!(ended.code == Some(1) && ended.stdout.contains("step 4 is tick"), "{ended:?}");
    }
    for transitions in ["0 a -2", "-1 a 0"] {
        sandbox.write("bad.aut", aut(transitions)).refuse(&words("retest cases bad.aut"), &["bad.aut:2: expected"]);
    }
}

#[test]
fn the_building_panel_is_retested_and_the_cabin_panel_is_not() {
    let sandbox = with_example("elevator");
    for inputs in ["", "--input building.addCall --input cabin*"] {
        let found =
            retest(&sandbox, &format!("architecture {BOTH} {CALLS} {inputs} --cases examples/elevator/cases.toml"));
        assert_eq!(statuses(&found), ["retest", "reusable", "new", "new"]);
        assert_eq!(found["cases"][3]["actions"], json!(["cabin2.addCall", "car2.addCall", "car2.callAttended"]));
        assert_eq!(found["tests_to_run"], json!(["building_high", "building_low", "cabin_two"]));
        assert_eq!(found["structure"]["components"]["added"], json!(["cabin2", "car2", "scheduler"]));
        assert_eq!(found["structure"]["modified"], json!(["bus"]));
    }
}

#[test]
fn the_written_cases_serve_the_next_change_which_makes_some_obsolete() {
    let sandbox = with_example("elevator");
    retest(&sandbox, &format!("architecture {BOTH} {CALLS} --cases examples/elevator/cases.toml -o next.toml"));
    let found = retest(
        &sandbox,
        &format!("architecture examples/elevator/two-cars examples/elevator/one-car {CALLS} --cases next.toml"),
    );
    assert_eq!(statuses(&found), ["retest", "reusable", "obsolete", "obsolete"]);
    assert_eq!(found["tests_to_revise"], json!(["building_high", "cabin_two"]));
}

#[test]
fn the_trace_that_the_wrong_car_answers_fails() {
    let sandbox = with_example("elevator");
    let ended = sandbox
        .run(&words(&format!("retest traces examples/elevator/two-cars examples/elevator/traces {CALLS} --json")));
    let traces = &ended.json()["traces"];
    assert_eq!((ended.code, &traces[0]["conforms"]), (Some(1), &json!(true)));
    assert_eq!(
        traces[1]["violation"],
        json!({"step": 3, "line": 5, "found": "car2.callAttended", "expected": ["car1.callAttended"]})
    );

    let check = |trace: &str, options: &str| {
        sandbox
            .write("run.log", trace)
            .run(&words(&format!("retest traces examples/elevator/two-cars run.log {CALLS} {options}")))
    };
    assert!(check("building.addCall\ncar3.addCall\n", "").stdout.contains("run.log:2: step 2 is car3.addCall"));
    assert!(check("car1.move\n", "").stdout.contains("step 1 is missing"));
    assert_eq!(check("building.addCall\n", "").code, Some(0));
    assert!(
        check("building.addCall\n", "--input building.addCall --input cabin*").stdout.contains("step 2 is missing")
    );
}

#[test]
fn a_hidden_deadlock_or_refusal_is_a_change_though_the_traces_are_the_same() {
    let sandbox = Sandbox::new();
    sandbox.write("old.aut", aut("0 ask 1; 1 answer 0; 0 quit 2"));
    for (new, inputs, expected) in [
        ("0 ask 1; 1 tau 3; 3 i 1; 3 answer 0; 0 quit 2", "", ["reusable", "reusable"]),
        ("0 ask 1; 1 answer 0; 0 quit 2; 1 tau 3", "", ["reusable", "retest"]),
        ("0 ask 1; 1 answer 0; 0 quit 2; 0 tau 3; 3 ask 1", "--input ask --input quit", ["retest", "reusable"]),
        ("0 ask 1; 1 answer 0; 0 quit 2; 0 alarm 0", "--input ask --input quit", ["retest", "retest"]),
    ] {
        let found = retest(sandbox.write("new.aut", aut(new)), &format!("architecture old.aut new.aut {inputs}"));
        assert_eq!(statuses(&found)[..2], expected, "{new}");
    }
}

#[test]
fn labels_keep_their_commas_and_brackets_and_state_numbers_do_not_matter() {
    let sandbox = Sandbox::new();
    sandbox.write("old/a.aut", "des (0,2,2)\n(0,\"call(1, \"up\")\",1)\n(1,\"at[1]\",0)\n");
    sandbox.write(
        "new/a.aut",
        "\r\nDES(7, 2, 4000000000)\r\n( 3999999999 , at[1] , 7 )\r\n\r\n(7, call(1, \"up\"), 3999999999)",
    );
    sandbox.succeed(&words("retest cases old --observe call(* --observe at[1] -o cases.toml"));
    let found = retest(&sandbox, "architecture old new --cases cases.toml");
    assert_eq!((&found["structure"]["modified"], &found["difference_count"]), (&json!([]), &json!(0)));
    assert_eq!(found["cases"][0]["actions"], json!(["call(1, \"up\")", "at[1]"]));
}

#[test]
fn state_explosion_is_refused() {
    let sandbox = Sandbox::new();
    for n in 0..70 {
        sandbox.write(&format!("many/c{n}.aut"), aut(&format!("0 on{n} 1; 1 off{n} 0")));
    }
    sandbox.refuse(
        &words("retest cases many --max-states 1000"),
        &["many: state explosion: the composed", "--max-states"],
    );
    // Telling whether the 40th action from the end was an `a` takes 2^40 states.
    let chain = (1..40).map(|n| format!("{n} a {0}; {n} b {0}", n + 1)).join(";");
    sandbox.write("guess.aut", aut(&format!("0 a 0; 0 b 0; 0 a 1; {chain}")));
    sandbox.refuse(&words("retest cases guess.aut --max-states 1000"), &["state explosion: the abstract system"]);
}

#[test]
fn malformed_input_names_its_file_and_line() {
    let command = format!("retest architecture {BOTH} {CALLS} --cases examples/elevator/cases.toml");
    for (file, old, new, message) in [
        ("one-car/car1.aut", "des", "dez", "car1.aut:1: expected `des"),
        ("one-car/car1.aut", "0, 4, 3", "0, 5, 3", "car1.aut:1: the header announces 5 transitions"),
        ("two-cars/car2.aut", "stop\", 2", "stop\", 3", "car2.aut:4: there is no state 3"),
        ("two-cars/car2.aut", "move\"", "move", "car2.aut:3: expected `(state"),
        ("cases.toml", "cabin1.addCall", "cabin1.addcall", "cases.toml:8: `cabin1.addcall` is no observed action (did"),
        ("cases.toml", "cabin1.addCall", "cabin2.addCall", "cases.toml:8: `cabin-panel` is no path"),
        ("cases.toml", "cabin-panel", "building-panel", "cases.toml:8: there are two cases"),
        ("cases.toml", "tests", "test", "cases.toml:6: unknown field `test`"),
        ("cases.toml", "version = 1", "version = 2", "cases.toml:1: this Sampline reads version 1"),
    ] {
        let sandbox = with_example("elevator");
        edit(&sandbox, &format!("examples/elevator/{file}"), old, new);
        sandbox.refuse(&words(&command), &[message]);
    }
    with_example("elevator")
        .refuse(&words(&format!("{command} --hide car1.moves")), &["matches no action (did you mean"]);
}
