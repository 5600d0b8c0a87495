//! `run --slurm` against a real Slurm on the loopback interface.

use std::process::Command;

use crate::support::{Sandbox, in_repository};
use crate::{HISTORY, RUN, YASA, history, tables, wait_until, wrapped_yasa};

struct Cluster(tempfile::TempDir);

impl Cluster {
    fn start() -> Self {
        let cluster = Self(tempfile::tempdir().unwrap());
        let free = [(); 2].map(|()| std::net::TcpListener::bind("127.0.0.1:0").unwrap());
        let ports = free.map(|listener| listener.local_addr().unwrap().port().to_string());
        assert!(cluster.script("start").args(ports).status().unwrap().success());
        cluster
    }

    fn script(&self, action: &str) -> Command {
        let mut script = Command::new(in_repository("scripts/loopback-slurm.sh"));
        script.arg(action).arg(self.0.path());
        script
    }

    /// Runs a command that talks to this cluster, and returns its output and its messages.
    fn ask(&self, command: &mut Command) -> (String, String) {
        let output = command.env("SLURM_CONF", self.0.path().join("slurm.conf")).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    fn wait(&self) {
        wait_until(|| {
            std::thread::sleep(std::time::Duration::from_millis(200));
            self.ask(Command::new("squeue").arg("--noheader")).0.is_empty()
        });
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        _ = self.script("stop").status();
    }
}

#[test]
#[ignore = "needs Slurm and munge"]
fn a_slurm_run_with_a_killed_task_gives_the_tables_of_a_local_one() {
    let (cluster, sandbox): (_, Sandbox) = (Cluster::start(), history(6));
    let held = sandbox.path("held").display().to_string();
    let hold_once = format!("if [ \"$SLURM_ARRAY_TASK_ID\" = 2 ] && mkdir {held}; then sleep 600; fi; : {{previous}}");
    sandbox.write(
        "it's e.toml",
        format!("repetitions = 3\nshuffle = true\n{HISTORY}{YASA}{}", wrapped_yasa("chained", &hold_once)),
    );
    sandbox.succeed(&["run", "it's e.toml", "--out", "local"]);

    let out = "100% $out";
    let submit = || {
        cluster.ask(&mut sandbox.command(&[
            "run",
            "it's e.toml",
            "--out",
            out,
            "--slurm",
            "--shards",
            "3",
            "--sbatch=--time=10",
        ]))
    };
    let (ids, _) = submit();
    wait_until(|| sandbox.path("held").exists());
    let (array, merge) = ids.trim().split_once(' ').unwrap();
    cluster.ask(Command::new("scancel").arg(format!("{array}_2")));
    cluster.wait();
    assert!(sandbox.read(&format!("{out}/slurm/merge-{merge}.log")).contains("pending"));

    assert!(submit().1.contains("submitted 1 shard as"));
    cluster.wait();
    assert_eq!(tables(&sandbox, out), tables(&sandbox, "local"));
    assert!(submit().1.contains("0 run now"));
}

#[test]
#[ignore = "needs Slurm and munge"]
fn a_task_uses_the_cpus_of_its_node_and_the_array_keeps_its_throttle() {
    let (cluster, sandbox) = (Cluster::start(), history(4));
    sandbox.write("e.toml", format!("{HISTORY}{YASA}"));
    let options = ["--slurm", "--shards", "3", "--throttle", "1", "--sbatch=--exclusive", "--sbatch=--hold"];
    let (ids, _) = cluster.ask(sandbox.command(&[&RUN[..], &options].concat()).env("SBATCH_ARRAY_INX", "1-5"));
    let (array, merge) = ids.trim().split_once(' ').unwrap();
    let show = |job| cluster.ask(Command::new("scontrol").args(["show", "job", job])).0;
    assert!(show(array).contains("ArrayTaskId=1-3%1"), "{}", show(array));
    assert!(!show(merge).contains("ArrayTaskId"));

    cluster.ask(Command::new("scontrol").args(["release", &format!("{array},{merge}")]));
    cluster.wait();
    let provenance: serde_json::Value = serde_json::from_str(&sandbox.read("out/provenance.json")).unwrap();
    let threads: Vec<_> = provenance["runs"].as_array().unwrap().iter().map(|run| &run["threads"]).collect();
    assert_eq!(threads, [2, 2, 2]);
}

#[test]
fn an_array_of_the_user_is_refused_before_anything_is_submitted() {
    for option in ["--array=1-4%2", "--array", "--arr=1", "-a1-4", "-a"] {
        Sandbox::new().refuse(&["run", "absent.toml", "--slurm", &format!("--sbatch={option}")], &["--throttle"]);
    }
}
