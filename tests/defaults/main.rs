//! Under default settings, nothing is lost and nothing wrong passes.

mod library;
#[cfg(unix)]
mod outputs;
mod requests;
#[path = "../support/mod.rs"]
mod support;

use support::Sandbox;

const COFFEE: &str = "features\n  Coffee\n    optional\n      Milk\n      Sugar\n      Foam\n      Ice\n      Cream\nconstraints\n  Foam => Milk\n";

/// A sandbox with the model `m.uvl`, and a pairwise sample of it in `s.csv`.
fn coffee() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.uvl", COFFEE).succeed(&["sample", "m.uvl", "-o", "s.csv"]);
    sandbox
}

/// Asserts that a command is refused, and leaves a file as it is.
#[track_caller]
fn assert_spared(sandbox: &Sandbox, file: &str, command: &str) {
    let before = sandbox.read(file);
    sandbox.refuse(&command.split(' ').collect::<Vec<_>>(), &[file]);
    assert_eq!(sandbox.read(file), before);
}
