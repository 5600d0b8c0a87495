//! Formulas on which propagation misses most conflicts.

mod support;

use std::process::{Command, Stdio};

use itertools::Itertools;
use support::{Sandbox, endless_formula, public_data, random_three_sat};

#[test]
fn every_sampler_covers_random_three_sat() {
    let sandbox = Sandbox::new();
    for (variables, seed) in [(50, 1), (50, 2), (90, 3)] {
        sandbox.write("m.dimacs", random_three_sat(variables, seed));
        let valid = sandbox.succeed(&["inspect", "m.dimacs", "--json"]).json()["valid_interactions"].clone();
        for sampler in ["compact", "stable", "chvatal", "icpl", "incling", "yasa"] {
            let effort: &[&str] = if ["compact", "stable"].contains(&sampler) { &["--effort", "1"] } else { &[] };
            sandbox.succeed(&[&["sample", "m.dimacs", "--sampler", sampler, "-o", "s.csv"], effort].concat());
            let check = sandbox.succeed(&["check", "m.dimacs", "s.csv", "--json"]).json();
            assert_eq!(check["covered_interactions"], valid, "{sampler} on {variables} variables");
        }
    }
}

#[test]
fn a_sample_follows_a_hard_formula() {
    let sandbox = Sandbox::new();
    let text = random_three_sat(60, 4);
    sandbox.write("old.dimacs", &text).write("new.dimacs", format!("{text}1 2 3 0\n-4 5 -6 0\n"));
    sandbox.succeed(&["sample", "old.dimacs", "--effort", "5", "-o", "old.csv"]);
    sandbox.succeed(&["sample", "new.dimacs", "--from", "old.csv", "-o", "new.csv"]);
    sandbox.succeed(&["check", "new.dimacs", "new.csv"]);
    let similarity = sandbox.succeed(&["compare", "old.csv", "new.csv", "--json"]).json()["similarity"].as_f64();
    assert!(similarity.unwrap() > 0.8, "{similarity:?}");
}

#[test]
#[cfg(unix)]
fn ctrl_c_ends_a_solver_that_would_not() {
    let sandbox = Sandbox::new();
    sandbox.write("m.dimacs", endless_formula());
    sandbox.write("sampline.toml", "t = 2");

    let mut child = sandbox.command(&["sample", "m.dimacs", "-o", "s.csv"]).stderr(Stdio::piped()).spawn().unwrap();
    // It names the settings file once it listens for the signal.
    std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0]).unwrap();
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(130));
    assert!(!sandbox.path("s.csv").exists());
}

#[test]
fn time_ends_a_solver_that_would_not() {
    let sandbox = Sandbox::new();
    sandbox.write("m.dimacs", endless_formula());
    sandbox.refuse(&["sample", "m.dimacs", "--time", "1s", "-o", "s.csv"], &["no complete sample yet after 2s"]);
    assert!(!sandbox.path("s.csv").exists());
}

#[test]
fn a_large_alternative_is_proven_minimal() {
    let members = (0..300).map(|member| format!("\t\t\tA{member}\n")).join("");
    let sandbox = Sandbox::new();
    sandbox.write("m.uvl", format!("features\n\tR {{abstract}}\n\t\talternative\n{members}"));
    let said = sandbox.succeed(&["sample", "m.uvl", "-o", "s.csv", "--witness", "w.json"]).stderr;
    assert_eq!(said, "300 configurations, proven minimal\n");
    sandbox.succeed(&["check", "m.uvl", "s.csv", "--witness", "w.json"]);
}

#[test]
fn two_or_three_of_a_large_group_come_near_a_triple_system() {
    let members = (0..120).map(|member| format!("\t\t\tA{member}\n")).join("");
    let sandbox = Sandbox::new();
    sandbox.write("m.uvl", format!("features\n\tR {{abstract}}\n\t\t[2..3]\n{members}"));
    sandbox.succeed(&["sample", "m.uvl", "--effort", "1", "-o", "s.csv"]);
    // A row has three of the pairs of members.
    let (rows, least) = (sandbox.table("s.csv").len(), 120 * 119 / 2 / 3);
    assert!((least..least * 104 / 100).contains(&rows), "{rows}");
}

#[test]
#[ignore = "needs the public data and the independent checker"]
fn the_independent_checker_accepts_samples_of_hard_formulas_and_of_linux() {
    let checker = std::env::var("SAMPLINE_CHECKER").expect("SAMPLINE_CHECKER names the checker");
    let sandbox = Sandbox::new();
    let mut archive = zip::ZipArchive::new(
        std::fs::File::open(public_data("linux/Pett2019-2013-11-06T06_39_45+01_00.dimacs.zip")).unwrap(),
    )
    .unwrap();
    sandbox.write("linux.dimacs", std::io::read_to_string(archive.by_index(0).unwrap()).unwrap());
    sandbox.write("random.dimacs", random_three_sat(120, 5));
    for model in ["random.dimacs", "linux.dimacs"] {
        sandbox.succeed(&["sample", model, "--effort", "0", "-o", "s.csv"]);
        let verdict = sandbox.shell(&format!("python3 {checker:?} {model} s.csv"));
        let rows = verdict.split_whitespace().nth(1).and_then(|rows| rows.parse::<usize>().ok());
        assert!(verdict.starts_with("ok") && rows.unwrap() <= 1200, "{verdict}");
    }
    sandbox.succeed(&["check", "linux.dimacs", "s.csv"]);
}
