//! Ordering tests through the experiment runner, its store and its report.

use crate::support::{Sandbox, in_repository, number};
use crate::{edit, with_example, words};

const EXPERIMENT: &str = r#"[[product_line]]
path = "examples/lighting"
faults = "examples/lighting/faults.csv"

[[prioritizer]]
technique = ["cb", "sb-db"]
gamma = [0.2, 0]

[[published]]
source = "A paper"
table = "apcc"
by = "technique"
where = { gamma = 0.2 }
values = { cb = 0.5 }
"#;

fn lighting() -> Sandbox {
    let sandbox = with_example("lighting");
    sandbox.write("e.toml", EXPERIMENT);
    sandbox
}

#[track_caller]
fn assert_runs(sandbox: &Sandbox, options: &str, summary: &str) {
    let ended = sandbox.succeed(&words(&format!("run e.toml --out out {options}")));
    assert!(ended.stderr.contains(summary) || ended.stdout.contains(summary), "{ended:?}");
}

#[test]
fn a_sweep_scores_as_the_command_does_and_is_reported_without_its_inputs() {
    let sandbox = lighting();
    assert_runs(&sandbox, "", "4 jobs, 4 run now, 0 failed");
    let rows = sandbox.table("out/apcc.csv");
    assert_eq!((rows.len(), sandbox.table("out/orderings.csv").len()), (4, 16));
    for row in &rows {
        let options = format!("--gamma {} --faults examples/lighting/faults.csv --json", row["gamma"]);
        let found = sandbox.succeed(&words(&format!("prioritize examples/lighting {options}"))).json();
        for metric in ["apcc", "apfd"] {
            let expected = found[format!("mean_{metric}")][&row["technique"]].as_f64().unwrap();
            assert!((number(row, metric) - expected).abs() < 1e-12, "{row:?}");
        }
    }
    assert_eq!(sandbox.table("out/published.csv")[0]["ours"], rows[0]["apcc"]);

    std::fs::remove_dir_all(sandbox.path("examples")).unwrap();
    sandbox.succeed(&words("report out --out again"));
    assert_eq!(sandbox.table("again/apcc.csv"), rows);
    assert!(sandbox.read("again/figures/lighting-apcc.svg").contains("sb-db gamma=0.2"));
}

#[test]
fn only_what_changed_runs_again() {
    let sandbox = lighting();
    assert_runs(&sandbox, "--dry-run", "4 jobs: 0 done, 0 failed, 4 to run");
    assert_runs(&sandbox, "--shard 1/2", "2 jobs, 2 run now");
    assert_eq!(sandbox.run(&words("merge out")).code, Some(1));
    assert_runs(&sandbox, "", "4 jobs, 2 run now");
    assert_runs(&sandbox, "--rerun cb", "4 jobs, 2 run now");
    edit(&sandbox, "e.toml", "[0.2, 0]", "[0.2, 0, 1]");
    assert_runs(&sandbox, "", "6 jobs, 2 run now");
    edit(&sandbox, "examples/lighting/tests/button.dmsc", "toggle -> ENV", "toggle -> Lamp");
    assert_runs(&sandbox, "", "6 jobs, 6 run now");

    let sampling = "[[model]]\npath = \"examples/lighting/lighting.uvl\"\n[[sampler]]\nname = \"yasa\"\n";
    sandbox.write("e.toml", sandbox.read("e.toml") + sampling);
    assert_runs(&sandbox, "", "7 jobs, 1 run now");
}

#[test]
fn mistakes_name_their_line() {
    for (old, new, message) in [
        ("gamma = [", "gama = [", "e.toml:7: a [[prioritizer]] has no `gama` (did you mean `gamma`?)"),
        ("\"sb-db\"", "\"best\"", "e.toml:6: unknown variant `best`"),
        ("0.2, 0]", "0.2, -1]", "e.toml:5: the factor `gamma`"),
        ("0.2, 0]", "0.2, 0.2]", "e.toml:5: `cb` stands twice"),
        ("faults =", "names =", "e.toml:1: `names` says what a sample calls"),
    ] {
        let sandbox = lighting();
        edit(&sandbox, "e.toml", old, new);
        sandbox.refuse(&words("run e.toml --out out"), &[message]);
    }
}

#[test]
#[ignore = "needs the public data"]
fn eight_figures_of_table_1_agree_and_that_of_dissimilarity_alone_does_not() {
    let sandbox = Sandbox::new();
    sandbox.succeed(&["run", &in_repository("experiments/lachmann-2016.toml"), "--out", "out"]);
    let rows = sandbox.table("out/published.csv");
    let apart: Vec<_> =
        rows.iter().filter(|row| number(row, "difference").abs() > 0.015).map(|row| &row["of"]).collect();
    assert_eq!((rows.len(), apart), (9, vec![&"db".to_owned()]));
}
