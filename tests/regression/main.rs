//! Ordering and selecting tests, through the library and as users call the commands.

mod body_comfort;
mod code;
#[cfg(feature = "experiments")]
mod experiment;
mod prioritize;
mod retest;
mod retest_properties;
#[path = "../support/mod.rs"]
mod support;

use support::{Sandbox, in_repository};

/// A sandbox with a copy of a folder of examples, under the same path.
fn with_example(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in walkdir::WalkDir::new(in_repository(&format!("examples/{name}"))) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            sandbox
                .write(path.strip_prefix(in_repository("")).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        }
    }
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

/// Runs the commands in the `console` blocks of a page, which must print just what it shows.
fn replay(page: &str, sandbox: &Sandbox) {
    let page = std::fs::read_to_string(in_repository(page)).unwrap();
    let blocks = page.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let sessions: Vec<&str> = blocks.flat_map(|block| block.split("$ sampline ").skip(1)).collect();
    assert!(!sessions.is_empty());
    for (command, shown) in sessions.iter().map(|session| session.split_once('\n').unwrap()) {
        let ended = sandbox.run(&words(&command.replace('\'', "")));
        assert!(matches!(ended.code, Some(0 | 1)), "{command}: {ended:?}");
        assert_eq!(ended.stdout, shown, "{command}");
    }
}
