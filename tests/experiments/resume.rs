//! The store: what reruns, and what survives.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use itertools::Itertools;
use rand::{RngExt, SeedableRng};

use crate::support::Sandbox;
use crate::{HISTORY, RUN, YASA, column, free_model, history, ran, tables, wait_until, wrapped_yasa};

fn segments(sandbox: &Sandbox, folder: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(sandbox.path(&format!("{folder}/store"))).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "v1")).collect()
}

fn stored_bytes(sandbox: &Sandbox, folder: &str) -> u64 {
    segments(sandbox, folder).iter().map(|path| path.metadata().unwrap().len()).sum()
}

/// An experiment with a sampler of each kind, and its undisturbed results in `clean`.
fn finished(versions: usize, repetitions: usize) -> (Sandbox, usize) {
    let sandbox = history(versions);
    let limited = "[[sampler]]\nname = \"incling\"\ntime_limit = \"5min\"\n";
    let chained = wrapped_yasa("chained", ": {previous}");
    sandbox.write("e.toml", format!("repetitions = {repetitions}\nshuffle = true\n{HISTORY}{YASA}{limited}{chained}"));
    let jobs = ran(&sandbox, &["run", "e.toml", "--out", "clean"]);
    assert_eq!(jobs, (versions + 1) * repetitions * 3);
    assert!(sandbox.table("clean/samples.csv").iter().all(|row| row["status"] == "ok"));
    (sandbox, jobs)
}

#[test]
fn only_what_is_new_runs() {
    let sandbox = history(4);
    let run = |text: String| ran(sandbox.write("e.toml", text), &RUN);
    assert_eq!(run(format!("repetitions = 2\n{HISTORY}{YASA}")), 10);
    assert_eq!(run(format!("# Reworded.\nt = [2]\nrepetitions=2\n{YASA}label = \"YASA!\"\n{HISTORY}")), 0);
    assert_eq!(column(&sandbox, "stability", "sampler"), ["YASA!"]);
    assert_eq!(run(format!("repetitions = 3\ntime_limit = \"1h\"\n{HISTORY}{YASA}")), 5);
    let two = format!("repetitions = 3\n{HISTORY}[[sampler]]\nname = \"icpl\"\n{YASA}");
    assert_eq!(run(two.clone()), 15);
    sandbox.write("h/v3.cnf", free_model(0..10).replace('\n', "\r\n") + "c a remark\r\n");
    assert_eq!(run(two.clone()), 0);
    sandbox.write("h/v3.cnf", free_model(1..10));
    assert_eq!(run(two), 6);
    assert_eq!(ran(&sandbox, &[&RUN[..], &["--rerun", "icpl"]].concat()), 15);
    sandbox.refuse(&[&RUN[..], &["--rerun", "icp"]].concat(), &["`icpl`"]);

    sandbox.succeed(&["run", "e.toml", "--out", "fresh"]);
    assert_eq!(tables(&sandbox, "out"), tables(&sandbox, "fresh"));
    assert_eq!(segments(&sandbox, "fresh").len(), 1);
}

#[test]
fn twenty_kills_change_nothing() {
    let (sandbox, jobs) = finished(20, 4);
    let (size, mut random) = (stored_bytes(&sandbox, "clean"), rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0));
    // Moments are drawn on the scale of progress, so that they spread over the run on any machine.
    let mut killed = 0;
    for moment in (0..20).map(|_| random.random_range(0..size)).sorted() {
        let mut run = sandbox
            .command(&RUN)
            .env("TMPDIR", sandbox.path(""))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let before = segments(&sandbox, "out").len();
        let has_come = || stored_bytes(&sandbox, "out") >= moment && segments(&sandbox, "out").len() > before;
        wait_until(|| has_come() || run.try_wait().unwrap().is_some());
        run.kill().unwrap();
        killed += usize::from(run.wait().unwrap().code().is_none());
    }
    assert!(killed >= 10, "only {killed} runs were killed before their end");
    assert!(ran(&sandbox, &RUN) < jobs / 2);
    assert_eq!(tables(&sandbox, "out"), tables(&sandbox, "clean"));
}

#[test]
fn a_full_disk_and_a_damaged_record_lose_no_other_job() {
    let sandbox = history(4);
    sandbox.write("e.toml", format!("repetitions = 20\n{HISTORY}[[sampler]]\nname = [\"yasa\", \"random\"]\n"));
    let jobs = ran(&sandbox, &["run", "e.toml", "--out", "clean"]);
    // No file may grow past 16 KiB.
    let mut cramped = Command::new("bash");
    cramped.args(["-c", "trap '' XFSZ; ulimit -f 16; exec \"$@\"", "bash", env!("CARGO_BIN_EXE_sampline"), "-j1"]);
    cramped.args(RUN).current_dir(sandbox.path(""));
    let output = cramped.output().unwrap();
    assert!(
        output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains("make room"),
        "{output:?}"
    );
    let written = std::fs::read(&segments(&sandbox, "out")[0]).unwrap();
    let begun = written.windows(6).filter(|bytes| bytes == b"status").count();
    assert!(begun > 20 && [begun, begun - 1].contains(&(jobs - ran(&sandbox, &RUN))));
    assert_eq!(tables(&sandbox, "out"), tables(&sandbox, "clean"));

    // Nor does a report that does not fit harm the one before.
    let (page, experiment) = (sandbox.read("out/report.html"), sandbox.read("e.toml"));
    sandbox.write("e.toml", experiment.replace("repetitions = 20", "repetitions = 19"));
    assert_eq!(cramped.output().unwrap().status.code(), Some(2));
    sandbox.write("e.toml", experiment);
    assert_eq!((sandbox.read("out/report.html"), tables(&sandbox, "out")), (page, tables(&sandbox, "clean")));

    let segment = segments(&sandbox, "out").into_iter().max().unwrap();
    let mut bytes = std::fs::read(&segment).unwrap();
    let at = bytes.windows(6).position(|bytes| bytes == b"status").unwrap();
    bytes[at] ^= 1;
    std::fs::write(&segment, bytes).unwrap();
    let ended = sandbox.succeed(&RUN);
    assert!(ended.stderr.contains("damaged in 1 place") && ended.stderr.contains(", 1 run now"), "{ended:?}");
    assert_eq!(tables(&sandbox, "out"), tables(&sandbox, "clean"));

    std::fs::rename(&segment, segment.with_extension("v2")).unwrap();
    sandbox.refuse(&RUN, &["format 2", "upgrade"]);
}

#[test]
fn runs_and_shards_may_share_a_folder() {
    let (sandbox, _) = finished(5, 2);
    let start =
        |more: &[&str]| sandbox.command(&[&RUN, more].concat()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let runs = [&[][..], &[], &["--shard", "1/2"], &["--shard", "2/2"]].map(|more| start(more).unwrap());
    assert!(runs.map(|mut run| run.wait().unwrap().success()).iter().all(|&succeeded| succeeded));
    assert_eq!(tables(&sandbox, "out"), tables(&sandbox, "clean"));
    assert_eq!(ran(&sandbox, &RUN), 0);
}

#[test]
fn shards_do_each_job_once_and_merge_into_the_whole() {
    let (sandbox, jobs) = finished(5, 2);
    let counts =
        ["1", "2", "3"].map(|at| ran(&sandbox, &["run", "e.toml", "--out", at, "--shard", &format!("{at}/3")]));
    assert!(counts.iter().sum::<usize>() == jobs && counts.iter().all(|&count| count > 0), "{counts:?}");
    let partial = sandbox.run(&["merge", "out", "1", "2"]);
    assert!(partial.code == Some(1) && partial.stderr.contains(&format!("pending: {} jobs", counts[2])), "{partial:?}");
    sandbox.succeed(&["merge", "out", "3"]);
    assert_eq!(tables(&sandbox, "out"), tables(&sandbox, "clean"));

    sandbox.succeed(&["run", "--out", "other"]);
    sandbox.refuse(&["merge", "out", "1", "other"], &["different experiments"]);
    sandbox.refuse(&["merge", "out", "other"], &["different experiments"]);
    sandbox.refuse(&["run", "e.toml", "--shard", "0/3"], &["from 1 to N"]);
    sandbox.refuse(&["report", "h"], &["no experiment has run here"]);
}

#[test]
fn report_and_samples_need_only_the_store() {
    let (sandbox, _) = finished(2, 1);
    std::fs::create_dir(sandbox.path("out")).unwrap();
    for (from, to) in [("clean/store", "out/store"), ("h", "moved"), ("e.toml", "moved.toml")] {
        std::fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    }
    sandbox.succeed(&["report", "out"]);
    for file in [
        "samples.csv",
        "stability.parquet",
        "tables/stability.tex",
        "figures/h-timeline.svg",
        "report.html",
        "provenance.json",
    ] {
        let [ours, theirs] =
            ["out", "clean"].map(|folder| std::fs::read(sandbox.path(&format!("{folder}/{file}"))).unwrap());
        assert!(ours == theirs, "{file}");
    }

    sandbox.succeed(&["samples", "out", "--sampler", "yasa"]);
    let [old, new] = ["v1", "v2"].map(|version| format!("out/samples/h/yasa/1/{version}.csv"));
    sandbox.succeed(&["check", "moved/v2.cnf", &new]);
    let similarity = sandbox.succeed(&["compare", &old, &new, "--json"]).json()["similarity"].as_f64().unwrap();
    assert!((similarity - column(&sandbox, "similarity", "similarity")[0].parse::<f64>().unwrap()).abs() < 1e-12);
    assert!(!sandbox.path("out/samples/h/incling").exists());
}
