//! What a run says of its inputs, and running it again from its report.

use crate::support::Sandbox;
use crate::{HISTORY, RUN, YASA, column, free_model, history, ran, tables};

#[test]
fn a_dry_run_counts_distinct_versions_as_inspect_does() {
    let sandbox = history(2);
    sandbox.write("h/v3.cnf", free_model(0..9)).write("h/v4.cnf", format!("c a remark\n{}", free_model(0..9)));
    sandbox.write("e.toml", format!("{HISTORY}{YASA}"));
    assert!(sandbox.succeed(&["inspect", "h"]).stdout.starts_with("4 versions, 3 distinct\n"));
    let listed = sandbox.succeed(&["run", "e.toml", "--dry-run"]).stdout;
    assert!(listed.starts_with("h: 4 versions, 3 distinct (2 models once read)\n"), "{listed}");
}

#[test]
fn a_list_of_labels_has_to_be_paired() {
    let sandbox = history(2);
    for (key, list) in [("name", "name = ['yasa', 'incling']"), ("passes", "name = 'yasa'\npasses = [1, 2]")] {
        let table = format!("{HISTORY}[[sampler]]\nlabel = ['a', 'b']\n{list}\n");
        let advice = format!("paired = [\"label\", \"{key}\"]");
        sandbox.write("e.toml", &table).refuse(&RUN, &["e.toml:4", &advice]);
        sandbox.write("e.toml", table + &advice).succeed(&RUN);
        assert_eq!(column(&sandbox, "stability", "sampler"), ["a", "b"]);
    }
}

#[test]
fn a_report_runs_again_from_its_provenance() {
    let sandbox = history(3);
    let jobs = ran(sandbox.write("e.toml", format!("seed = 7\nshuffle = true\n{HISTORY}{YASA}passes = [1, 2]")), &RUN);
    std::fs::remove_file(sandbox.path("e.toml")).unwrap();
    let again = ["run", "out/provenance.json"];
    assert_eq!(ran(&sandbox, &again), jobs);
    assert_eq!(tables(&sandbox, "results/e-again"), tables(&sandbox, "out"));
    assert!(!sandbox.succeed(&again).stderr.contains("warning"));

    let warned = sandbox.write("h/v2.cnf", free_model(1..9)).succeed(&again).stderr;
    assert!(warned.contains("warning: not as the provenance records: `h/v2`\n"), "{warned}");

    let elsewhere = Sandbox::new();
    elsewhere.write("out/provenance.json", sandbox.read("out/provenance.json"));
    elsewhere.refuse(&again, &["h does not exist", "current folder"]);
    elsewhere.write("out/provenance.json", "{}").refuse(&again, &["out/provenance.json", "of a report"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_memory_guard_sees_a_limit_on_the_address_space() {
    let sandbox = Sandbox::new();
    sandbox.write("wide.cnf", free_model(0..4000));
    let limited =
        |command: &str| sandbox.shell(&format!("ulimit -v 1048576; sampline --jobs 1 {command} 2>&1 || true"));
    let refusal = limited("sample wide.cnf --sampler random --size 1000000");
    assert!(refusal.contains("this machine has 1.00 GiB for it"), "{refusal}");
}

/// Slurm and systemd limit a group around the job's own, and leave the root alone.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root, for a private mount namespace"]
fn the_memory_guard_sees_a_limit_on_a_nested_control_group() {
    let sandbox = Sandbox::new();
    sandbox.write("wide.cnf", free_model(0..4000)).write("membership", "0::/job/step\n");
    for (group, limit) in [("job", "805306368"), ("job/step", "max")] {
        let file = |name: &str| format!("groups/{group}/memory.{name}");
        sandbox.write(&file("max"), limit).write(&file("current"), "0").write(&file("stat"), "anon 0\n");
    }
    let inside = "mount --bind groups /sys/fs/cgroup && mount --bind membership /proc/$$/cgroup && exec \"$@\"";
    let command = "sampline sample wide.cnf --sampler random --size 1000000";
    let refusal = sandbox.shell(&format!("unshare --mount sh -c '{inside}' sh {command} 2>&1 || true"));
    assert!(refusal.contains("this machine has 768.00 MiB for it"), "{refusal}");
}
