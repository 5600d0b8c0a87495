//! Random edits to small programs: with real coverage, no test whose result changes may be left out.

use std::collections::BTreeSet;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

use crate::code::selected;
use crate::support::{Sandbox, in_repository};

/// A program's argument is the number of a test.
const TESTS: usize = 10;

/// Those that build, for each program.
const MUTANTS: usize = 150;

/// The lines of context in a diff: none, the usual, and the whole file.
const CONTEXTS: [usize; 3] = [0, 3, 1000];

struct Subject {
    file: &'static str,
    /// Leaves each test's coverage in `runs`.
    record: String,
    /// Fails if the program in `new` is not sound, and else prints a line per test.
    run: String,
    /// Lines to insert, beside those of the program.
    lines: &'static [&'static str],
    /// Words and signs to exchange.
    swaps: &'static [(&'static str, &'static str)],
}

/// A script that runs a command for each `$test`.
fn for_each_test(command: &str) -> String {
    format!("for test in $(seq 0 {}); do {command}; done", TESTS - 1)
}

/// A mutant may loop forever. The limit is on its own time, so that a busy machine changes no result.
fn results_of(program: &str) -> String {
    for_each_test(&format!("(ulimit -t 1; {program} $test || echo failed) 2>/dev/null | head -c 999 | cksum"))
}

fn compiled(file: &'static str, compiler: &str) -> Subject {
    let capture = "lcov -q -c -d . -t t$test -o runs/$test.info";
    let each = for_each_test(&format!("rm -f ./*.gcda; ./covered $test; {capture}"));
    let strict = "-Werror=return-type -Werror=uninitialized -ftrivial-auto-var-init=zero";
    Subject {
        file,
        record: format!("{compiler} --coverage -O0 -o covered {file}; {each}"),
        run: format!("{compiler} {strict} -o mutant new/{file}; {}", results_of("./mutant")),
        lines: &["case 2:", "default:", "break;", "return 1;", "else", "} else {", "int rate = 9;", "#define limit 2"],
        swaps: &[("<", ">"), (">", "<="), ("+", "-"), ("int ", "char "), ("int ", "static int "), (";;", "; 0;")],
    }
}

fn interpreted(file: &'static str) -> Subject {
    Subject {
        file,
        record: for_each_test(&format!("coverage run {file} $test; coverage lcov -q -o runs/t$test.info")),
        // Asking for the interpreter once spares each run the start of a version manager.
        run: format!(
            "[ -e python ] || ln -s \"$(python3 -c 'import sys; print(sys.executable)')\" python
             ./python -S -c 'compile(open(\"new/{file}\").read(), \"\", \"exec\")'; {}",
            results_of(&format!("./python -S new/{file}"))
        ),
        lines: &["return 1", "else:", "rate = 9", "global rate", "yield 1", "pass"],
        swaps: &[("<", ">"), (">", "<="), ("+", "-"), ("elif", "if"), ("extra =", "rate ="), ("cost =", "rate =")],
    }
}

impl Subject {
    fn mutate(&self, lines: &mut Vec<String>, random: &mut Random) {
        let at = random.random_range(0..lines.len() - 1);
        let line = lines[at].clone();
        let margin = &line[..line.len() - line.trim_start().len()];
        let near = lines[random.random_range(at.saturating_sub(6)..lines.len().min(at + 6))].trim().to_owned();
        match random.random_range(0..10) {
            0 => _ = lines.remove(at),
            1 => lines.swap(at, at + 1),
            2 => lines.insert(at, format!("{margin}{near}")),
            3 => lines[at] = format!("{margin}{near}"),
            4 => lines.insert(at, format!("{margin}{}", self.lines.choose(random).unwrap())),
            5 => {
                lines[at] =
                    line.strip_prefix("    ").filter(|_| random.random()).map_or(format!("    {line}"), Into::into)
            }
            6 | 7 => {
                if let Some((old, new)) =
                    self.swaps.iter().filter(|(old, _)| line.contains(old)).collect_vec().choose(random)
                {
                    lines[at] = line.replacen(old, new, 1);
                }
            }
            _ => {
                if let Some(&(digit, _)) = line.match_indices(char::is_numeric).collect_vec().choose(random) {
                    lines[at].replace_range(digit..=digit, &random.random_range(0..10).to_string());
                }
            }
        }
    }

    /// Checks that no test is missed, and that a diff of the whole file still narrows the selection.
    fn check(&self) {
        let (sandbox, file) = (Sandbox::new(), self.file);
        let source = std::fs::read_to_string(in_repository(&format!("tests/regression/programs/{file}"))).unwrap();
        sandbox.write(file, &source).write(&format!("old/{file}"), &source).write(&format!("new/{file}"), &source);
        sandbox.shell(&format!("mkdir runs; {}", self.record));
        let before = sandbox.shell(&self.run);
        assert_eq!(before.lines().count(), TESTS);

        let (mut random, mut seen) = (Random::seed_from_u64(0), BTreeSet::from([source.clone()]));
        let (mut mutants, mut changed, mut missed) = (0, 0, Vec::new());
        let mut sizes = CONTEXTS.map(|_| Vec::new());
        while mutants < MUTANTS {
            let mut lines = source.lines().map(str::to_owned).collect_vec();
            (0..*[1, 1, 1, 2].choose(&mut random).unwrap()).for_each(|_| self.mutate(&mut lines, &mut random));
            let mutant = lines.join("\n") + "\n";
            if !seen.insert(mutant.clone()) {
                continue;
            }
            sandbox.write(&format!("new/{file}"), mutant).write("run.sh", &self.run);
            let after = sandbox.shell("sh -e run.sh || true");
            if after.is_empty() {
                continue;
            }
            mutants += 1;
            let differing = before.lines().zip_eq(after.lines()).positions(|(old, new)| old != new).collect_vec();
            changed += differing.len();
            for (context, sizes) in CONTEXTS.iter().zip(&mut sizes) {
                sandbox.shell(&format!("diff -rU{context} old new >change.diff || true"));
                let selection = selected(&sandbox, "");
                sizes.push(selection.split_whitespace().count());
                let left_out = differing.iter().filter(|test| !selection.contains(&format!("t{test}")));
                missed.extend(left_out.map(|test| (mutants, *test, sandbox.read("change.diff"))));
            }
        }
        let missed = missed.into_iter().unique_by(|&(mutant, test, _)| (mutant, test)).collect_vec();
        let shares = sizes.each_ref().map(|sizes| sizes.iter().sum::<usize>() as f64 / (mutants * TESTS) as f64);
        println!(
            "{file}: {mutants} mutants, {changed} changed results, {} missed, {shares:.2?} selected",
            missed.len()
        );
        assert!(missed.is_empty(), "{}", missed.iter().map(|(_, test, diff)| format!("t{test}:\n{diff}")).join("\n"));
        assert!(changed > MUTANTS / 2, "the mutants change too little to show anything");
        assert!(shares[2] < 0.7, "the selection hardly narrows");
        assert!(sizes[2].iter().filter(|&&size| size == 1).count() > MUTANTS / 20, "few edits select a single test");
    }
}

#[test]
#[ignore = "needs gcc and lcov"]
fn no_mutant_of_a_c_program_changes_a_test_that_is_left_out() {
    compiled("tariff.c", "gcc").check();
}

#[test]
#[ignore = "needs g++ and lcov"]
fn no_mutant_of_a_cpp_program_changes_a_test_that_is_left_out() {
    compiled("tariff.cpp", "g++").check();
}

#[test]
#[ignore = "needs coverage.py"]
fn no_mutant_of_a_python_program_changes_a_test_that_is_left_out() {
    interpreted("tariff.py").check();
}
