//! Building and installing Sampline in each way that the manual shows.
#![cfg(unix)]

mod support;

use std::fs;
use std::process::Command;

use itertools::Itertools;
use support::{Sandbox, blocks, in_repository};

/// A repository with the files of the work tree, whose builds are kept from one test run to the next.
fn clone() -> Sandbox {
    let sandbox = Sandbox::new();
    let listed = Command::new("git").args(["-C", &in_repository(""), "ls-files", "-z"]).output().unwrap();
    String::from_utf8(listed.stdout).unwrap().split_terminator('\0').for_each(|file| _ = sandbox.copy(file));
    let builds = concat!(env!("CARGO_TARGET_TMPDIR"), "/install");
    sandbox.shell(&format!("mkdir -p '{builds}'; ln -s '{builds}' target"));
    sandbox.commit();
    sandbox
}

/// Runs a script as a user who lives in the sandbox, and installs into its `bin`. Optimising would only take time.
#[track_caller]
fn as_user(sandbox: &Sandbox, script: &str) -> String {
    let tools = r#"export CARGO_HOME="${CARGO_HOME:-$HOME/.cargo}" RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}""#;
    let builds = r#"export CARGO_TARGET_DIR="$(readlink target)" CARGO_PROFILE_RELEASE_OPT_LEVEL=0"#;
    sandbox.shell(&format!("{tools}; {builds}; export HOME=\"$PWD\" CARGO_INSTALL_ROOT=\"$PWD\"\n{script}"))
}

#[test]
#[ignore = "builds Sampline several times, and needs git and man"]
fn every_way_to_build_gives_a_program_that_works() {
    let sandbox = clone();
    let readme = blocks("README.md", "sh").concat();
    as_user(&sandbox, &readme.lines().filter(|line| line.starts_with("cargo run")).join("\n"));
    assert!(sandbox.read("results/example/report.html").contains("<svg"));

    let printed = as_user(&sandbox, &blocks("docs/library.md", "sh").concat());
    for phrase in ["100% of", "v4: ", "best-of"] {
        assert!(printed.contains(phrase), "`{phrase}` is not in {printed}");
    }

    let [ways @ .., start, completions, man] = &blocks("docs/installation.md", "sh")[..] else {
        panic!("the page has other blocks")
    };
    assert_eq!(ways.len(), 3);
    let elsewhere = Sandbox::new();
    for (number, way) in ways.iter().enumerate() {
        as_user(&sandbox, way);
        let empty = elsewhere.path(&number.to_string());
        fs::create_dir(&empty).unwrap();
        fs::create_dir_all(elsewhere.path("bin")).unwrap();
        fs::rename(sandbox.path("bin/sampline"), elsewhere.path("bin/sampline")).unwrap();
        as_user(&sandbox, "rm -rf .crates* sampline-*");
        elsewhere.shell(&format!("cd {number}; env -u SAMPLINE_DATA sampline run"));
        assert_eq!(elsewhere.table(&format!("{number}/results/example/stability.csv")).len(), 14);
    }

    drop(sandbox);
    elsewhere.shell(&format!("export HOME=\"$PWD\"\n{start}{completions}{man}"));
    let complete = "source .local/share/bash-completion/completions/sampline; COMP_WORDS=(sampline cum) COMP_CWORD=1";
    let completed = elsewhere.shell(&format!("bash -c '{complete}; _sampline sampline cum sampline; echo $COMPREPLY'"));
    assert_eq!(completed, "cumulative\n");
    assert!(elsewhere.shell("man -l .local/share/man/man1/sampline-sample.1").contains("--effort"));
}

#[test]
#[ignore = "needs Cargo's index"]
fn sampling_alone_does_not_build_polars() {
    let tree =
        |flags| Sandbox::new().shell(&format!("cd '{}'; cargo tree --locked -e normal {flags}", in_repository("")));
    assert!(tree("").contains("polars"));
    assert!(!tree("--no-default-features --features regression").contains("polars"));
}
