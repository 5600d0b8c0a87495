//! A Cargo.toml as a model, with Cargo itself as the oracle, and the how-to for CI.
#![cfg(unix)]

mod support;

use std::collections::BTreeSet;

use itertools::Itertools;
use sampline::model::{FeatureScope, Model};
use support::{Sandbox, blocks};

const MANIFEST: &str = r#"[package]
name = "client"
edition = "2024"

[features]
default = ["rustls", "log"]
rustls = ["dep:crypto"]
native-tls = ["plain/extra"]
crypto = []
fast = ["crypto/extra"]
verbose = ["log/extra"]
"c++" = ["log?/extra", "dep:hidden"]
plain = []

[dependencies]
log = { path = "log", optional = true }
crypto = { path = "crypto", optional = true }
plain = { path = "plain" }

[target.'cfg(unix)'.build-dependencies]
hidden = { path = "hidden", optional = true }
tool = { package = "renamed", path = "renamed", optional = true }
"#;

const FEATURES: [&str; 10] =
    ["c++", "crypto", "default", "fast", "log", "native-tls", "plain", "rustls", "tool", "verbose"];

/// A crate whose program prints the features that it was built with.
fn client() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["log", "crypto", "plain", "hidden", "renamed"] {
        let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n[features]\nextra = []\n");
        sandbox.write(&format!("{name}/Cargo.toml"), manifest).write(&format!("{name}/src/lib.rs"), "");
    }
    let prints = FEATURES.map(|name| format!("#[cfg(feature = {name:?})] print!(\"{name} \");")).concat();
    let conflict = "#[cfg(all(feature = \"rustls\", feature = \"native-tls\"))] compile_error!(\"two stacks\");";
    sandbox.write("Cargo.toml", MANIFEST).write("src/main.rs", format!("{conflict} fn main() {{ {prints} }}"));
    sandbox
}

#[test]
fn a_feature_implies_just_what_cargo_turns_on_with_it() {
    let sandbox = client();
    let model = Model::read(sandbox.path("Cargo.toml"), FeatureScope::Concrete).unwrap();
    assert_eq!(model.features()[..], FEATURES);
    let is_valid = |row: &u64| model.cnf().clauses().all(|clause| clause.iter().any(|lit| lit.holds_in([*row])));
    for (at, feature) in FEATURES.iter().enumerate() {
        let always = (0..1 << FEATURES.len()).filter(is_valid).filter(|row| row >> at & 1 == 1).fold(!0, |a, b| a & b);
        let ours: BTreeSet<&str> =
            (0..FEATURES.len()).filter(|at| always >> at & 1 == 1).map(|at| FEATURES[at]).collect();
        let theirs = sandbox.shell(&format!("cargo tree --depth 0 -f {{f}} --no-default-features -F {feature}"));
        assert_eq!(ours, theirs.lines().next().unwrap().split(',').collect(), "{feature}");
    }
}

#[test]
fn the_how_to_works_and_each_row_builds_with_just_its_features() {
    let sandbox = client();
    sandbox.write("sampline.toml", &blocks("docs/ci.md", "toml")[0]);
    let [make, check, build, update, kconfig] = &blocks("docs/ci.md", "sh")[..] else {
        panic!("the page has other blocks")
    };
    [make, check, build].iter().for_each(|block| _ = sandbox.shell(block));
    let kernel = Sandbox::new();
    kernel
        .write("kconfig.dimacs", "c 1 CONFIG_A bool\nc 2 CONFIG_B hidden_bool\np cnf 2 2\n-1 2 0\n1 -2 0\n")
        .shell(kconfig);
    assert!(kernel.read("fragments/00001.config").contains("CONFIG_A"));

    let selected = |row: support::Record| FEATURES.into_iter().filter(|name| row[*name] == "1").collect_vec();
    let rows = sandbox.table("sample.csv").into_iter().map(selected).collect_vec();
    assert!(rows.len() > 4);
    for (row, line) in rows.iter().zip_eq(sandbox.read("build-all.sh").lines()) {
        assert_eq!(sandbox.shell(&format!("{line}; target/debug/client")).split_whitespace().collect_vec(), *row);
    }

    let steps =
        blocks("docs/ci.md", "yaml")[0].lines().filter_map(|line| line.trim().strip_prefix("- run: ")).join("\n");
    sandbox.shell(&format!("FEATURES={}\n{steps}", rows[0].join(",")));
    let matrix: serde_json::Value = serde_json::from_str(&sandbox.read("outputs")["matrix=".len()..]).unwrap();
    let jobs = (1..).zip(&rows).map(|(row, features)| serde_json::json!({ "row": row, "features": features }));
    assert_eq!(matrix, serde_json::json!({ "include": jobs.collect_vec() }));

    sandbox.write("Cargo.toml", MANIFEST.replace("plain = []", "plain = []\nnew = ['fast']"));
    assert_ne!(sandbox.run(&check.split_whitespace().skip(1).collect_vec()).code, Some(0));
    sandbox.shell(&format!("{update}{check}"));
}

#[test]
fn inspect_follows_a_manifest_through_git_and_suggests_renames() {
    let sandbox = Sandbox::new();
    for (tag, feature) in [("v1", "compression"), ("v2", "compressions")] {
        sandbox.write("Cargo.toml", format!("[package]\n[features]\na = []\n{feature} = []\n"));
        sandbox.commit().shell(&format!("git tag {tag}"));
    }
    let shown = sandbox.shell(&blocks("docs/histories.md", "sh")[0]);
    assert!(shown.contains("2 versions") && shown.contains(r#"renamed? "compression" = "compressions""#), "{shown}");
}

#[test]
fn mistakes_are_named() {
    let sandbox = Sandbox::new();
    for (manifest, phrase) in [
        ("[workspace]\nmembers = ['a']", "one of its packages"),
        ("[package]\nname = 'a'", "nothing to sample"),
        ("[package]\n[features]\nfast = []\nall = [\n'fats']", "Cargo.toml:5"),
        ("[package]\n[features]\nall = ['x?/y']", "`x?/y` names no dependency"),
        ("[package]\n[features]\nall = 1", "Cargo.toml:3"),
    ] {
        sandbox.write("Cargo.toml", manifest).refuse(&["sample", "Cargo.toml"], &[phrase]);
    }
    sandbox.write("odd.csv", "a,b c\n1,0\n").refuse(&["convert", "odd.csv", "--to", "cargo"], &["`b c`"]);
    let matrix = ["convert", "many.csv", "--to", "github-matrix"];
    sandbox.write("many.csv", format!("a,b\n{}", "1,0\n".repeat(256))).succeed(&matrix);
    sandbox.write("many.csv", format!("a,b\n{}", "1,0\n".repeat(257))).refuse(&matrix, &["257", "256 jobs"]);

    // Each of these characters is one byte in UTF-8, and two in UTF-16.
    let table = |rows| format!("{},b\n{}", "a".repeat(2000), "1,0\n".repeat(rows));
    assert!(sandbox.write("many.csv", table(240)).succeed(&matrix).stdout.len() > 480_000);
    sandbox.write("many.csv", table(250)).refuse(&matrix, &["UTF-16", "1 MB"]);

    sandbox.write("Cargo.toml", "[features]\na = []\nb = []\n");
    sandbox.refuse(&["sample", "Cargo.toml", "--from", "many.csv", "-o", "many.csv", "--to", "cargo"], &["read back"]);
    sandbox.refuse(&["sample", "Cargo.toml", "-o", "./Cargo.toml"], &["Cargo.toml: this name does not tell"]);
}
