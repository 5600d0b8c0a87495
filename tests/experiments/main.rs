//! Experiments, from their files to their reports.

mod advice;
#[cfg(unix)]
mod benchmarks;
mod changes;
mod defaults;
mod files;
mod histories;
mod library;
#[cfg(unix)]
mod measures;
#[cfg(unix)]
mod outside;
mod print;
mod report;
#[cfg(unix)]
mod resume;
#[cfg(unix)]
mod slurm;
mod statistics;
#[path = "../support/mod.rs"]
mod support;

use std::process::Command;
use std::time::{Duration, Instant};

use itertools::Itertools;
use support::{Record, Sandbox, in_repository};

const HISTORY: &str = "[[history]]\npath = \"h\"\n";
const YASA: &str = "[[sampler]]\nname = \"yasa\"\n";
const RUN: [&str; 4] = ["run", "e.toml", "--out", "out"];

/// A model of free features with the given numbers.
fn free_model(features: std::ops::Range<usize>) -> String {
    let names = features.clone().zip(1..).map(|(name, number)| format!("c {number} F{name}\n")).join("");
    format!("{names}p cnf {} 0\n", features.len())
}

/// A sandbox with the history `h`, whose versions `v1`, `v2` and so on each add a feature.
fn history(versions: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    (1..=versions).for_each(|version| _ = sandbox.write(&format!("h/v{version}.cnf"), free_model(0..7 + version)));
    sandbox
}

/// An outside sampler that runs a line of shell, and then our own YASA.
fn wrapped_yasa(label: &str, prelude: &str) -> String {
    let script =
        format!("{prelude}\nexec \"$SAMPLINE\" sample \"$1\" --sampler yasa -t {{t}} --seed {{seed}} -o \"$2\"");
    let script = script.replace("$SAMPLINE", env!("CARGO_BIN_EXE_sampline"));
    format!(
        "[[sampler]]\nlabel = \"{label}\"\ncommand = [\"sh\", \"-c\", '''{script}''', \"sh\", \"{{model}}\", \"{{out}}\"]\n"
    )
}

/// Runs an experiment, and returns how many jobs it did.
#[track_caller]
fn ran(sandbox: &Sandbox, arguments: &[&str]) -> usize {
    let ended = sandbox.run(arguments);
    let count = ended.stderr.split_once(" run now").and_then(|(before, _)| before.rsplit(' ').next()?.parse().ok());
    count.unwrap_or_else(|| panic!("{ended:?}"))
}

/// A column of a table in `out`.
fn column(sandbox: &Sandbox, table: &str, name: &str) -> Vec<String> {
    sandbox.table(&format!("out/{table}.csv")).iter().map(|row| row[name].clone()).collect()
}

/// The tables of a result folder, without what was timed or measured.
fn tables(sandbox: &Sandbox, folder: &str) -> Vec<Record> {
    let names = ["samples", "similarity", "stability", "noise", "comparisons", "versions"];
    let mut rows = names.iter().flat_map(|name| sandbox.table(&format!("{folder}/{name}.csv"))).collect_vec();
    rows.retain(|row| row.get("measure").is_none_or(|name| name != "seconds" && name != "peak_bytes"));
    rows.iter_mut().for_each(|row| row.retain(|name, _| name != "seconds" && name != "peak_bytes"));
    rows
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(180), "waited in vain");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Runs one of the checks that are written in Python.
#[track_caller]
fn python(sandbox: &Sandbox, script: &str, arguments: &[&str]) {
    let script = in_repository(&format!("tests/experiments/oracles/{script}"));
    let output =
        Command::new("python3").arg("-P").arg(script).args(arguments).current_dir(sandbox.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
