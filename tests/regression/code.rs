//! Selecting tests by their coverage.

use std::collections::BTreeSet;
use std::process::Command;

use itertools::Itertools;

use crate::retest::CALLS;
use crate::support::Sandbox;
use crate::{edit, with_example, words};

/// `low` runs line 4, `high` line 6, and `other` no part of this function.
fn recorded() -> Sandbox {
    let sandbox = Sandbox::new();
    for (test, [entered, low, high]) in [("low", [1, 1, 0]), ("high", [1, 0, 1]), ("other", [0, 0, 0])] {
        let lines = format!("DA:2,{entered}\nDA:3,{entered}\nDA:4,{low}\nDA:6,{high}\nDA:8,{entered}\nDA:10,1");
        sandbox.write(
            &format!("runs/{test}.info"),
            format!("TN:\nSF:/build/src/f.c\nFN:2,f\nFN:10,main\n{lines}\nend_of_record\n"),
        );
    }
    sandbox
}

fn selected(sandbox: &Sandbox, options: &str) -> String {
    let found = sandbox.succeed(&words(&format!("retest code change.diff runs --json {options}"))).json();
    found["selected"].as_array().unwrap().iter().map(|test| test.as_str().unwrap()).join(" ")
}

fn change(hunk: &str) -> String {
    format!("diff --git a/src/f.c b/src/f.c\nindex 1..2 100644\n--- a/src/f.c\n+++ b/src/f.c\n{hunk}\n")
}

const LOW_BRANCH: &str = "@@ -3,2 +3,2 @@\n if (x < 0) {\n-y = 1;\n+y = 2;";
const ALL: &str = "high low other";

#[test]
fn doubt_widens_the_selection_from_lines_to_functions_to_everything() {
    let sandbox = recorded();
    for (diff, expected) in [
        (change(LOW_BRANCH), "low"),
        (change(LOW_BRANCH).replace('\n', "\r\n"), "low"),
        (format!("--- old/src/f.c\t2026\n+++ new/src/f.c\t2027\n{LOW_BRANCH}\n\\ No newline at end of file\n"), "low"),
        (change("@@ -4 +4 @@\n-y = 1;\n+y = 2;"), "high low"),
        (change("@@ -3,2 +3,1 @@\n if (x < 0)\n-y = 1;"), "high low"),
        (change("@@ -3,2 +3,2 @@\n switch (x) {\n-case 1: y = 1;\n+case 2: y = 1;"), "high low"),
        (change("@@ -6,0 +7 @@\n+} else if (x) {"), "high low"),
        (change("@@ -3,2 +3,2 @@\n if (x < 0) {\n-y = 1;\n+#define LIMIT 2"), ALL),
        (change("@@ -1 +1 @@\n-int limit = 1;\n+int limit = 2;"), ALL),
        (change("@@ -9,0 +10 @@\n+int limit = 2;"), ALL),
        (change(LOW_BRANCH).replace("src/", "lib/"), ALL),
        (change(LOW_BRANCH).repeat(2), ALL),
        ("diff --git a/f.c b/g.c\nrename from f.c\nrename to g.c\n".into(), ALL),
        ("Binary files a/table.bin and b/table.bin differ\n".into(), ALL),
        (format!("Only in new/src: g.c\n{}", change(LOW_BRANCH)), ALL),
        (String::new(), ""),
    ] {
        assert_eq!(selected(sandbox.write("change.diff", &diff), ""), expected, "{diff}");
    }
}

#[test]
fn ignored_files_roots_and_missing_coverage_are_heeded() {
    let sandbox = recorded();
    sandbox.write("change.diff", change(LOW_BRANCH) + &change(LOW_BRANCH).replace("f.c", "notes.md"));
    assert_eq!(selected(&sandbox, ""), ALL);
    assert_eq!(selected(&sandbox, "--ignore *.md --root /build"), "low");
    assert_eq!(selected(&sandbox, "--ignore *.md --root /elsewhere"), ALL);
    sandbox.write("runs/crashed.info", "");
    edit(&sandbox, "runs/other.info", "end_of_record", "");
    assert_eq!(selected(&sandbox, "--ignore *.md"), "crashed low other");
}

#[test]
fn malformed_input_names_its_file_and_line() {
    for (file, old, new, message) in [
        ("change.diff", "@@ -3,2", "@@ -x,2", "change.diff:5: expected `@@ -line"),
        ("change.diff", "-3,2 +3,2", "-3,9 +3,9", "change.diff:5: the diff ends inside"),
        ("change.diff", "-3,2 +3,2", "-3,1 +3,1", "change.diff:7: this change is outside any hunk"),
        ("change.diff", "+++", "", "change.diff:5: this hunk belongs to no file"),
        ("runs/low.info", "DA:4,1", "DA:4", "low.info:7: `DA:4` is no line"),
        ("runs/low.info", "TN:", "<coverage>", "low.info:1: expected LCOV's"),
    ] {
        let sandbox = recorded();
        edit(sandbox.write("change.diff", change(LOW_BRANCH)), file, old, new);
        sandbox.refuse(&words("retest code change.diff runs"), &[message]);
    }
}

fn run(sandbox: &Sandbox, command: &str) -> std::process::Output {
    Command::new("bash").args(["-c", command]).current_dir(sandbox.path("")).output().unwrap()
}

#[test]
#[ignore = "needs gcc and lcov"]
fn with_real_coverage_every_test_whose_trace_changes_is_selected() {
    let sandbox = with_example("elevator");
    let source = sandbox.read("examples/elevator/code/elevator.c");
    sandbox.write("elevator.c", &source).write("old/elevator.c", &source);
    let recording = run(&sandbox, "bash examples/elevator/code/record.sh");
    assert!(recording.status.success(), "{recording:?}");
    sandbox.succeed(&words(&format!("retest traces examples/elevator/two-cars runs {CALLS}")));

    let tests =
        [("building_high", "building 8"), ("building_low", "building 2"), ("cabin_one", "1 5"), ("cabin_two", "2 5")];
    let (building, all) = ("building_high building_low", "building_high building_low cabin_one cabin_two");
    for (old, new, expected) in [
        ("attend(2, floor);", "attend(1, floor);", "building_high"),
        ("<= abs", "> abs", building),
        ("        attend(2, floor);", "        attend(2, 1);\n        attend(2, floor);", "building_high"),
        ("    } else {\n        printf", "    }\n    {\n        printf", building),
        ("    attend(car, floor);\n", "", "cabin_one cabin_two"),
        ("{0, 1, 9}", "{0, 9, 1}", all),
        ("callAttended\\n\", car)", "callAttended\\n\", 3 - car)", all),
    ] {
        edit(sandbox.write("new/elevator.c", &source), "new/elevator.c", old, new);
        assert!(run(&sandbox, "diff -ru old new >change.diff; gcc -o changed new/elevator.c").status.success());
        let chosen = selected(&sandbox, "");
        assert_eq!(chosen, expected, "{new}");
        let differs = |(test, call): &(&str, &str)| {
            !run(&sandbox, &format!("./changed {call} | tee {test}.trace | cmp - runs/{test}.trace")).status.success()
        };
        let differing: BTreeSet<_> = tests.into_iter().filter(differs).map(|(test, _)| test).collect();
        assert!(!differing.is_empty() && differing.is_subset(&chosen.split(' ').collect()), "{new}: {differing:?}");
    }
    let ended = sandbox.run(&words(&format!("retest traces examples/elevator/two-cars building_low.trace {CALLS}")));
    assert!(ended.code == Some(1) && ended.stdout.contains("step 3 is car2.callAttended"), "{ended:?}");
}
