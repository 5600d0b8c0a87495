//! The commands in the manual, as they are written.
#![cfg(unix)]

mod support;

use std::fs;

use itertools::Itertools;
use support::{Sandbox, blocks, in_repository};

/// The pages whose commands other tests run: tests/cargo.rs, tests/install.rs, and the ignored one below.
const RUN_ELSEWHERE: [&str; 5] = ["ci.md", "histories.md", "installation.md", "library.md", "reproduction.md"];

fn names_in(folder: &str) -> impl Iterator<Item = String> {
    fs::read_dir(in_repository(folder)).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap())
}

fn pages() -> Vec<String> {
    let names = names_in("docs").filter(|name| name.ends_with(".md"));
    names.map(|name| format!("docs/{name}")).chain(["README.md".to_owned()]).sorted().collect()
}

fn checkout() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("data").copy("examples").copy("experiments");
    // tests/experiments/slurm.rs has a real cluster.
    sandbox.write("bin/sbatch", "#!/bin/sh\necho 1\n").shell("chmod +x bin/sbatch");
    sandbox
}

#[test]
fn every_command_succeeds() {
    for page in pages().iter().filter(|page| !RUN_ELSEWHERE.iter().any(|name| page.ends_with(name))) {
        let script = blocks(page, "sh").concat();
        // tests/install.rs runs the README's builds.
        checkout().shell(&script.lines().filter(|line| page != "README.md" || !line.starts_with("cargo ")).join("\n"));
    }
}

#[test]
fn every_session_prints_what_it_shows() {
    let (sandbox, sessions) = (checkout(), pages().iter().flat_map(|page| blocks(page, "console")).join(""));
    assert!(sessions.starts_with("$ "));
    for (command, shown) in sessions.split("$ ").skip(1).map(|session| session.split_once('\n').unwrap()) {
        assert_eq!(sandbox.shell(&format!("{command} || test $? = 1")), shown, "{command}");
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = fs::read_to_string(in_repository("README.md")).unwrap();
    for page in pages().iter().filter(|page| *page != "README.md") {
        assert!(readme.contains(&format!("]({page})")), "{page}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_studies_run() {
    let (sandbox, full) = (checkout(), "experiments/pett-2021-full.toml");
    // All of its versions take minutes.
    sandbox.write(full, sandbox.read(full).replace("[[history]]", "[[history]]\nevery = 500"));
    sandbox.shell(&blocks("docs/reproduction.md", "sh").concat());
    assert_eq!(sandbox.table("experiments/results/pett-2021-full/stability.csv").len(), 5);

    let drawn = sandbox.read("experiments/results/stable-busybox/figures/busybox-monthly-tradeoff.svg");
    assert!(drawn == fs::read_to_string(in_repository("docs/stability.svg")).unwrap(), "the README's figure is stale");
}

#[test]
fn init_writes_an_experiment_that_runs_and_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.succeed(&["init", "study"]);
    let edited = sandbox.read("study/experiment.toml").replace("repetitions = 3", "repetitions = 1");
    sandbox.write("study/experiment.toml", &edited).succeed(&["run", "study/experiment.toml", "-o", "out"]);
    assert_eq!(sandbox.table("out/samples.csv").len(), 7 * (4 + 12));
    sandbox.refuse(&["init", "study"], &["experiment.toml"]);
    assert_eq!(sandbox.read("study/experiment.toml"), edited);
}

fn benchmark_scripts() -> Vec<String> {
    let names = names_in("scripts").filter(|name| name.starts_with("bench_"));
    names.map(|name| format!("scripts/{name}")).sorted().collect()
}

#[test]
fn the_page_on_performance_names_exactly_the_benchmarks_that_exist() {
    let page = fs::read_to_string(in_repository("docs/performance.md")).unwrap();
    let named = page.split(['`', ' ', '\n']).filter(|word| word.starts_with("scripts/bench_"));
    assert_eq!(named.unique().sorted().collect_vec(), benchmark_scripts());
}

/// The benchmarks take an hour, so this runs one on tiny models, and only starts the others.
#[test]
#[ignore = "needs Python with numpy and scipy"]
fn the_benchmarks_start() {
    let sandbox = Sandbox::new();
    for script in benchmark_scripts() {
        assert!(sandbox.shell(&format!("'{}' --help", in_repository(&script))).contains("--binary"));
    }
    let (script, binary) = (in_repository("scripts/bench_commands.py"), env!("CARGO_BIN_EXE_sampline"));
    let printed = sandbox.shell(&format!("'{script}' models --features 10 20 --binary '{binary}'"));
    assert!(printed.contains("| `samples "), "{printed}");
}
