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

pub fn selected(sandbox: &Sandbox, options: &str) -> String {
    let found = sandbox.succeed(&words(&format!("retest code change.diff runs --json {options}"))).json();
    found["selected"].as_array().unwrap().iter().map(|test| test.as_str().unwrap()).join(" ")
}

fn change(hunk: &str) -> String {
    format!("diff --git a/src/f.c b/src/f.c\nindex 1..2 100644\n--- a/src/f.c\n+++ b/src/f.c\n{hunk}\n")
}

const LOW_BRANCH: &str = "@@ -3,2 +3,2 @@\n   if (x < 0) {\n-    y = 1;\n+    y = 2;";
const ALL: &str = "high low other";

#[test]
fn doubt_widens_the_selection_from_lines_to_functions_to_everything() {
    let sandbox = recorded();
    for (diff, expected) in [
        (change(LOW_BRANCH), "low"),
        (change(LOW_BRANCH).replace('\n', "\r\n"), "low"),
        (format!("--- old/src/f.c\t2026\n+++ new/src/f.c\t2027\n{LOW_BRANCH}\n\\ No newline at end of file\n"), "low"),
        (format!("commit 1f\nAuthor: A\n\n    Say why\n\n{}", change(LOW_BRANCH)), "low"),
        (format!("From 1f\nSubject: Say\n\nwhy\n---\n f.c | 2 +-\n\n{}-- \n2.47\n", change(LOW_BRANCH)), "low"),
        (change("@@ -3,2 +3,3 @@\n   if (x < 0) {\n+    g();\n     y = 1;"), "low"),
        (change("@@ -3,2 +3,1 @@\n   if (x < 0)\n-    y = 1;"), "high low"),
        (change("@@ -2,3 +2,3 @@\n int f(int x) {\n   switch (x) {\n-  case 1: y = 1;\n+  case 2: y = 1;"), "high low"),
        (change("@@ -6 +6,2 @@\n     y = 3;\n+  } else if (x) {"), "high low"),
        (change(&LOW_BRANCH.replace("y = 2", "long y = 2")), "high low"),
        (change(&LOW_BRANCH.replace("y = 2", "CASE(2)")), "high low"),
        (change(&LOW_BRANCH.replace("y = 2;", "#define LIMIT 2")), ALL),
        (change(&LOW_BRANCH.replace("y = 2;", "y = 2; /*")), ALL),
        (change(&LOW_BRANCH.replace("y = 2;", "} } int g() { {")), ALL),
        (change("@@ -8 +8,2 @@\n   return y;\n+int g;"), ALL),
        (change("@@ -4 +4 @@\n-    y = 1;\n+    y = 2;"), ALL),
        (change("@@ -1,2 +1,2 @@\n \n-int f(int x) {\n+int f(long x) {"), ALL),
        (format!("Common subdirectories: old/lib and new/lib\n{}", change(LOW_BRANCH)), ALL),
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

/// The tests that a replacement selects in a program of which `a` and `b` ran some lines, and `other` only the last.
fn after_replacing(file: &str, source: &str, functions: &str, ran: [&[usize]; 2], [old, new]: [&str; 2]) -> String {
    let (sandbox, last) = (Sandbox::new(), source.lines().count());
    for (test, own) in [("a", ran[0]), ("b", ran[1]), ("other", &[])] {
        let lines = ran.concat().into_iter().map(|line| format!("DA:{line},{}", u8::from(own.contains(&line))));
        let record = format!("SF:{file}\n{functions}\n{}\nDA:{last},1\nend_of_record\n", lines.format("\n"));
        sandbox.write(&format!("runs/{test}.info"), record);
    }
    sandbox.write(&format!("old/{file}"), source).write(&format!("new/{file}"), source);
    edit(&sandbox, &format!("new/{file}"), old, new);
    sandbox.shell("diff -rU1000 old new >change.diff || true");
    selected(&sandbox, "")
}

#[test]
fn a_lambda_does_not_end_its_function_and_the_compiler_may_run_one() {
    let source = "int price(int kind) {\n  int p = 0;\n  switch (kind) {\n  case 1:\n    p = [] { return 1; }();\n    \
                  p += 1;\n    break;\n  case 2:\n    break;\n  }\n  return p;\n}\nint main() {}\n";
    let ran: [&[usize]; 2] = [&[1, 2, 3, 4, 5, 6, 7, 11], &[1, 2, 3, 11]];
    for functions in [
        "FN:1,_Z5pricei\nFN:5,_ZZ5priceiENKUlvE_clEv\nFN:13,main",
        "FN:1,12,price(int)\nFN:5,5,price(int)::{lambda()#1}::operator()() const\nFN:13,13,main",
        "FNL:0,1,12\nFNA:0,1,_Z5pricei\nFNL:1,5,5\nFNA:1,0,_ZZ5priceiENKUlvE_clEv",
    ] {
        let (label, value) = (["  case 2:", "  case 3:\n  case 2:"], ["p += 1", "p += 2"]);
        assert_eq!(after_replacing("m.cpp", source, functions, ran, label), "a b");
        assert_eq!(after_replacing("m.cpp", source, functions, ran, value), "a");
        assert_eq!(after_replacing("m.cpp", &format!("constexpr {source}"), functions, ran, value), "a b other");
        assert_eq!(after_replacing("m.cpp", &source.replacen("int", "auto", 1), functions, ran, value), "a b other");
        assert_eq!(after_replacing("m.cpp", source, &format!("{functions}\nFN:1,instance"), ran, value), "a b");
        assert_eq!(after_replacing("m.js", source, functions, ran, value), "a b other");
    }
}

#[test]
fn in_python_indentation_and_assigned_names_reach_beyond_their_line() {
    let source = "def total(out, member):\n    if member:\n        out.append(-5)\n        out.append(-1)\n    \
                  return sum(out)\nmain()\n";
    let ran: [&[usize]; 2] = [&[2, 3, 4, 5], &[2, 5]];
    for (old, new, expected) in [
        ("-1", "-2", "a"),
        ("        out.append(-1)", "    out.append(-1)", "a b"),
        ("out.append(-1)", "sum = 1", "a b"),
        ("out.append(-1)", "import sum", "a b"),
        ("out.append(-1)", "yield out", "a b other"),
        ("    return sum(out)", "print(1)", "a b other"),
        ("member):", "member=True):", "a b other"),
    ] {
        assert_eq!(after_replacing("shop.py", source, "FN:2,5,total", ran, [old, new]), expected, "{new}");
    }
    assert_eq!(after_replacing("shop.py", source, "FN:2,total", ran, ["-1", "-2"]), "a b other");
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
        (
            "change.diff",
            "y = 2;\n",
            "y = 2;\nNur in new: rates.txt.\n",
            "change.diff:9: `Nur in new: rates.txt.` is no line",
        ),
        (
            "change.diff",
            "diff --git",
            "Seulement dans new: a\ndiff --git",
            "change.diff:1: `Seulement dans new: a` is no",
        ),
        ("change.diff", "diff --git", "diff --cc", "change.diff:1: this is the diff of a merge"),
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
