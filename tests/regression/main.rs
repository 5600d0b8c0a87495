//! Ordering and selecting tests, through the library and as users call the commands.

mod body_comfort;
mod code;
#[cfg(feature = "experiments")]
mod experiment;
mod mutation;
mod prioritize;
mod retest;
mod retest_properties;
#[path = "../support/mod.rs"]
mod support;

use support::Sandbox;

/// A sandbox with a copy of a folder of examples, under the same path.
fn with_example(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&format!("examples/{name}"));
    sandbox
}

/// Replaces text that must be in a file.
#[track_caller]
fn edit(sandbox: &Sandbox, file: &str, old: &str, new: &str) {
    let text = sandbox.read(file);
    assert!(text.contains(old), "`{old}` is not in {file}");
    sandbox.write(file, text.replacen(old, new, 1));
}

fn words(command: &str) -> Vec<&str> {
    command.split_whitespace().collect()
}
