//! What experiments measure of their samples.

use itertools::{Itertools, iproduct};

use crate::support::{Sandbox, number};
use crate::{HISTORY, RUN, YASA, column, history, ran, wrapped_yasa};

/// Five features, where A requires B and C excludes D.
const MODEL: &str = "c 1 A\nc 2 B\nc 3 C\nc 4 D\nc 5 E\np cnf 5 2\n-1 2 0\n-3 -4 0\n";

/// With a bit for each feature from A up.
const ROWS: [u32; 4] = [0b00011, 0b10100, 0b01010, 0b10111];

/// An experiment whose only sampler hands in `ROWS`.
fn fixed(measures: &str) -> Sandbox {
    let (sandbox, row) = (Sandbox::new(), |row: &u32| (0..5).map(|at| row >> at & 1).join(","));
    let sampler = "[[sampler]]\nlabel = 'fixed'\ncomplete = false\ncommand = ['cat', 'rows.csv']";
    sandbox.write("m.cnf", MODEL).write("rows.csv", format!("A,B,C,D,E\n{}\n", ROWS.iter().map(row).join("\n")));
    sandbox.write("e.toml", format!("[[model]]\npath = 'm.cnf'\n{sampler}\n{measures}"));
    sandbox
}

fn coverage(rows: &[u32], strength: u32) -> f64 {
    let valid = (0..32).filter(|row| row & 3 != 1 && row & 12 != 12).collect_vec();
    let masks = || (0..32_u32).filter(|mask| mask.count_ones() == strength);
    let count = |rows: &[u32]| iproduct!(masks(), rows).map(|(mask, row)| (mask, row & mask)).unique().count() as f64;
    count(rows) / count(&valid)
}

#[track_caller]
fn assert_measured(sandbox: &Sandbox, name: &str, expected: f64, tolerance: f64) {
    for table in ["samples", "measures"] {
        let found = number(&sandbox.table(&format!("out/{table}.csv"))[0], name);
        assert!((found - expected).abs() <= tolerance, "{name} is {found}, not {expected}");
    }
}

#[test]
fn coverage_and_its_curve_agree_with_brute_force() {
    let sandbox = fixed(
        "[[measure]]\nname = 'coverage'\nt = [1, 3, 4]\n[[measure]]\nname = 'prefix'\n\
         [[measure]]\nname = 'Prefix'\nlabel = 'long'\nt = 3\nrows = 6\n[[measure]]\nname = 'faults'\ncount = 20000",
    );
    sandbox.succeed(&RUN);
    assert_measured(&sandbox, "coverage_t1", 1.0, 0.0);
    assert_measured(&sandbox, "coverage_t3", coverage(&ROWS, 3), 1e-12);
    assert_measured(&sandbox, "coverage_t4_estimate", coverage(&ROWS, 4), 0.01);
    let curve = |strength, rows: usize| (1..=rows).map(|rows| coverage(&ROWS[..rows.min(4)], strength)).collect_vec();
    let curves = sandbox.table("out/curves.csv").iter().map(|row| number(row, "value")).collect_vec();
    assert_eq!(curves, [curve(2, 4), curve(3, 6)].concat());
    assert_measured(&sandbox, "prefix_area", curve(2, 4).iter().sum::<f64>() / 4.0, 1e-12);
    assert_measured(&sandbox, "long_area", curve(3, 6).iter().sum::<f64>() / 6.0, 1e-12);
    assert_measured(&sandbox, "faults_found", coverage(&ROWS, 3), 0.015);
    assert!(sandbox.path("out/figures/m-prefix-curve.pdf").exists());
}

#[test]
fn listed_faults_are_found_by_the_first_row_that_has_them() {
    let sandbox = fixed("[[measure]]\nname = 'faults'\nfile = 'faults.txt'");
    // Rows 1, 3 and 4 find one each, none finds the fourth, and the model rules out the fifth.
    let faults = "# Known bugs\r\nA & B\r\n\r\ndefined(D) && !defined A\r\n(A || D) && C\r\nD & E\r\nC & D\r\n";
    sandbox.write("faults.txt", faults).succeed(&RUN);
    assert_measured(&sandbox, "faults_found", 0.75, 0.0);
    assert_measured(&sandbox, "faults_apfd", 0.75 - 8.0 / 16.0 + 0.75 / 8.0, 1e-12);
    sandbox.write("faults.txt", "A & B\n(A || D) && C\nD\n").succeed(&RUN);
    assert_measured(&sandbox, "faults_apfd", 1.0 - 8.0 / 12.0 + 1.0 / 8.0, 1e-12);

    sandbox.write("faults.txt", "A\n\nA & Z\n").refuse(&RUN, &["faults.txt:3", "`Z`"]);
    sandbox.write("faults.txt", "A\nA &\n").refuse(&RUN, &["faults.txt:2"]);
    sandbox.write("faults.txt", "# none\n").refuse(&RUN, &["faults.txt", "no fault"]);
}

#[test]
fn a_feature_that_a_version_lacks_is_deselected_in_its_faults() {
    let sandbox = history(2);
    let study = format!("{HISTORY}{YASA}[[measure]]\nname = 'faults'\nfile = 'faults.txt'");
    sandbox.write("e.toml", study).write("faults.txt", "F1 && !F8").succeed(&RUN);
    assert_eq!(column(&sandbox, "samples", "faults_found"), ["1.0", "1.0"]);
    sandbox.write("faults.txt", "F1 && F8").succeed(&RUN);
    assert_eq!(column(&sandbox, "samples", "faults_found"), ["", "1.0"]);
    assert!(sandbox.write("faults.txt", "F1 && !F1").succeed(&RUN).stderr.contains("`faults` has no number"));
}

#[test]
fn an_area_does_not_depend_on_samples_of_another_strength() {
    let sandbox = history(2);
    let area = |strengths: &str| {
        sandbox.write("e.toml", format!("t = {strengths}\n{HISTORY}{YASA}[[measure]]\nname = 'prefix'")).succeed(&RUN);
        column(&sandbox, "measures", "prefix_area").remove(0)
    };
    assert_eq!(area("1"), area("[1, 3]"));
}

#[test]
fn the_numbers_of_commands_become_columns() {
    let sandbox = fixed(
        "[[measure]]\nlabel = 'ones'\ncommand = ['grep', '-c', '^{first}', '{sample}']\nfirst = ['A', '1']\n\
         [[measure]]\nlabel = 'peak'\ncommand = ['sh', '-c', 'echo noise; echo bytes=$(wc -l < $0) > $1', '{model}', '{numbers}']",
    );
    sandbox.succeed(&RUN);
    assert_measured(&sandbox, "ones_firstA", 1.0, 0.0);
    assert_measured(&sandbox, "ones_first1", 2.0, 0.0);
    assert_measured(&sandbox, "measured_peak_bytes", 8.0, 0.0);
}

#[test]
fn a_measure_that_fails_is_named_and_loses_no_sample() {
    let sandbox = fixed("[[measure]]\nlabel = 'build'\ncommand = ['sh', '-c', 'cat \"$FLAG\"']");
    let flag = sandbox.path("flag").display().to_string();
    sandbox.write("e.toml", sandbox.read("e.toml").replace("$FLAG", &flag));
    let ended = sandbox.run(&RUN);
    assert!(ended.code == Some(1) && ended.stderr.contains("crashed: build of fixed on m m: "), "{ended:?}");
    assert!(sandbox.read("out/report.html").contains("No such file"));
    assert_eq!(column(&sandbox, "samples", "status"), ["ok"]);

    let again = [&RUN[..], &["--rerun", "build"]].concat();
    assert!(sandbox.write("flag", "1\nok").run(&again).stderr.contains("its numbers:2: expected `name = number`"));
    assert_eq!(ran(sandbox.write("flag", "5"), &again), 0);
    assert_measured(&sandbox, "build", 5.0, 0.0);
}

#[test]
fn a_new_measure_reruns_no_sampler_and_no_other_measure() {
    let sandbox = history(4);
    let calls = sandbox.path("calls").display().to_string();
    let counter = format!("[[measure]]\nlabel = 'calls'\ncommand = ['sh', '-c', 'echo >> \"{calls}\"; echo 1']\n");
    let study = format!("repetitions = 2\n{HISTORY}{YASA}[[sampler]]\nname = 'icpl'\n");
    assert_eq!(ran(sandbox.write("e.toml", &study), &RUN), 20);
    sandbox.write("e.toml", study.clone() + &counter);
    assert!(sandbox.succeed(&[&RUN[..], &["--dry-run"]].concat()).stdout.contains("lack 12 readings"));
    assert_eq!(ran(&sandbox, &RUN), 0);
    assert_eq!(ran(sandbox.write("e.toml", study + "[[measure]]\nname = 'faults'\n" + &counter), &RUN), 0);
    // ICPL's repetitions are the same samples.
    assert_eq!(sandbox.read("calls").len(), 12);
    assert_eq!(
        column(&sandbox, "comparisons", "measure"),
        ["similarity", "size", "faults_apfd", "faults_found", "calls"]
    );

    let whole = sandbox.read("out/measures.csv");
    for shard in ["1/2", "2/2"] {
        sandbox.succeed(&["run", "e.toml", "--out", "parts", "--shard", shard]);
    }
    sandbox.succeed(&["merge", "parts"]);
    assert_eq!(sandbox.read("parts/measures.csv"), whole);
}

#[test]
fn outside_samplers_report_numbers_of_their_own() {
    let sandbox = history(3);
    let reporting = |label, value: u32| wrapped_yasa(label, &format!("echo 'restarts: {value}' > {{numbers}}"));
    let study = format!("[[model]]\npath = 'h'\n{}{}{YASA}", reporting("few", 2), reporting("many", 8));
    sandbox.write("e.toml", &study).succeed(&RUN);
    assert_eq!(column(&sandbox, "measures", "reported_restarts")[..3], ["2.0", "8.0", ""]);
    let table = || sandbox.read("out/tables/models-reported_restarts.md");
    assert!(table().contains("| v1 | **2** | 8 |") && table().contains("Not known for yasa."));
    assert_eq!(ran(sandbox.write("e.toml", study + "[report]\nhigher_is_better = ['reported_restarts']"), &RUN), 0);
    assert!(table().contains("| v1 | 2 | **8** |"));
    sandbox.write("e.toml", sandbox.read("e.toml").replace("['reported_restarts']", "['reported']"));
    assert!(sandbox.succeed(&RUN).stderr.contains("warning: [report] names `reported`"));
}

#[test]
fn faulty_measures_are_refused_before_any_job() {
    for (table, phrase) in [
        ("name = 'coverag'", "did you mean `coverage`"),
        ("name = 'coverage'", "needs a strength"),
        ("name = 'coverage'\nt = 9", "9"),
        ("name = 'prefix'\ncount = 3", "`prefix` has no `count`"),
        ("name = 'faults'\nfile = 'rows.csv'\nt = 2", "leave them or `file` out"),
        ("name = 'faults'\n[[measure]]\nname = 'faults'\nseed = 1", "two measures are called `faults`"),
        ("command = ['true']", "needs a `label`"),
        ("label = 'x'\ncommand = ['cat', '{out}']", "no placeholder {out}"),
    ] {
        let sandbox = fixed(&format!("[[measure]]\n{table}"));
        sandbox.refuse(&RUN, &["e.toml:", phrase]);
        assert!(!sandbox.path("out").exists());
    }
}
