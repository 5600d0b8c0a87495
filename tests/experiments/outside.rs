//! Outside samplers, and limits.

use std::process::Stdio;

use itertools::Itertools;

use crate::support::{Sandbox, in_repository, number};
use crate::{HISTORY, RUN, YASA, column, free_model, history, ran, wait_until, wrapped_yasa};

const ONE_MODEL: &str = "[[model]]\npath = \"h/v1.cnf\"\n";

fn shell(label: &str, script: &str) -> String {
    format!("[[sampler]]\nlabel = \"{label}\"\ncommand = [\"sh\", \"-c\", '''{script}''']\n")
}

/// Whether the process whose id a file holds is running.
fn is_running(sandbox: &Sandbox, file: &str) -> bool {
    let id = sysinfo::Pid::from_u32(sandbox.read(file).trim().parse().unwrap());
    let mut system = sysinfo::System::new();
    system.refresh_processes(sysinfo::ProcessesToUpdate::Some(&[id]), true);
    system.process(id).is_some_and(|process| process.status() != sysinfo::ProcessStatus::Zombie)
}

/// Shell that starts a process outside its own group and family, and waits until `file` has its id.
fn daemon(sandbox: &Sandbox, file: &str) -> String {
    let file = sandbox.path(file).display().to_string();
    format!(
        "(setsid sh -c 'echo $$ > {file}.new; mv {file}.new {file}; exec sleep 600' &); until [ -e {file} ]; do sleep 0.01; done"
    )
}

#[test]
fn each_kind_of_failure_is_a_row_and_the_run_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.write("h/v1.cnf", "c 1 A\nc 2 B\np cnf 2 1\n1 2 0\n");
    let samplers = [
        shell("stdout", "printf 'B,A\\n0,1\\n1,0\\n1,1\\n'"),
        shell("matrix", "printf '0 1\\n1 0\\n1 1\\n' > {out}") + "format = \"matrix\"\n",
        shell("partial", "printf 'A,B\\n1,1\\n'") + "complete = false\n",
        shell("incomplete", "printf 'A,B\\n1,1\\n'"),
        shell("invalid", "printf 'A,B\\n0,0\\n'"),
        shell("garbage", "printf 'A,B\\n1,7\\n'"),
        shell("silent", ": {out}"),
        shell("exits", "echo first >&2; echo no luck with {model} >&2; exit 3"),
        shell("faults", "ulimit -c 0; kill -SEGV $$"),
        shell("killed", "kill -KILL $$"),
    ];
    assert_eq!(sandbox.write("e.toml", format!("{ONE_MODEL}{}", samplers.concat())).run(&RUN).code, Some(1));
    let statuses = ["ok", "ok", "ok", "incomplete", "invalid", "error", "error", "crashed", "crashed", "killed"];
    assert_eq!(column(&sandbox, "samples", "status"), statuses);
    assert_eq!(
        column(&sandbox, "samples", "reason")[7],
        "ended with exit status: 3; it said: no luck with model.dimacs"
    );
    assert!(
        sandbox
            .table("out/samples.csv")
            .iter()
            .all(|row| number(row, "seconds") > 0.0 && number(row, "peak_bytes") > 0.0)
    );
    assert_eq!(ran(&sandbox, &RUN), 1, "only the job that was killed is tried again");

    sandbox.succeed(&["samples", "out"]);
    assert_eq!(sandbox.read("out/samples/v1/exits/1/v1.stderr.txt"), "first\nno luck with model.dimacs\n");
    assert_eq!(sandbox.read("out/samples/v1/invalid/1/v1.invalid.csv"), "A,B\n0,0\n");
}

#[test]
fn a_tool_gets_its_placeholders_in_a_private_folder() {
    let sandbox = history(3);
    let tell =
        "echo $(ls) t={t} seed={seed} k={k} {{k}} >&2; grep -o 'F[0-9]' \"$1\" | xargs >&2; touch litter; : {previous}";
    let sampler = wrapped_yasa("tool", tell) + "k = [5]\nmodel_format = [\"xml\", \"dimacs\"]\n";
    sandbox.write("e.toml", format!("shuffle = true\n{HISTORY}{sampler}")).succeed(&RUN);
    sandbox.succeed(&["samples", "out"]);
    let seeds = column(&sandbox, "samples", "seed");
    for (version, seed, files) in [(1, &seeds[0], "model.xml"), (2, &seeds[1], "model.xml previous.csv")] {
        let log = sandbox.read(&format!("out/samples/h/tool-model_format-xml/1/v{version}.stderr.txt"));
        let (first, features) = log.lines().next_tuple().unwrap();
        assert_eq!(first, format!("{files} t=2 seed={seed} k=5 {{k}}"));
        assert!(seed.parse::<i32>().is_ok());
        assert!(
            features.split_whitespace().count() == 7 + version && !features.split_whitespace().is_sorted(),
            "{log}"
        );
    }
    assert_eq!(column(&sandbox, "stability", "k"), ["5", "5"]);
}

#[test]
fn a_changed_tool_or_file_reruns_but_a_moved_one_does_not() {
    let sandbox = Sandbox::new();
    let install = |folder: &str, tool: &str, jar: &str| {
        let command = "[\"./tool\", \"--path=a.jar:lib/*\", [\"--from\", \"{previous}\"]]";
        sandbox
            .write(&format!("{folder}/e.toml"), format!("{ONE_MODEL}[[sampler]]\nlabel = \"x\"\ncommand = {command}\n"))
            .write(&format!("{folder}/h/v1.cnf"), free_model(0..1))
            .write(&format!("{folder}/a.jar"), "")
            .write(&format!("{folder}/lib/b.jar"), jar)
            .write(&format!("{folder}/tool"), format!("#!/bin/sh\n# {tool}\n[ $# = 1 ] && cat ${{1#*:}}"));
        let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
        std::fs::set_permissions(sandbox.path(&format!("{folder}/tool")), executable).unwrap();
        let count = ran(&sandbox, &["run", &format!("{folder}/e.toml"), "--out", "out"]);
        (count, column(&sandbox, "samples", "status").concat())
    };
    assert_eq!(install("a", "one", "F0\n0\n1\n"), (1, "ok".into()));
    assert_eq!(install("b", "one", "F0\n0\n1\n"), (0, "ok".into()));
    assert_eq!(install("b", "two", "F0\n0\n1\n"), (1, "ok".into()));
    assert_eq!(install("b", "two", "F0\n1\n0\n"), (1, "ok".into()));
}

#[test]
fn a_raised_limit_retries_what_reached_it() {
    let sandbox = history(1);
    let samplers = wrapped_yasa("slow", "sleep 3") + &shell("crashes", "exit 1");
    let run =
        |limit: &str| ran(sandbox.write("e.toml", format!("time_limit = \"{limit}\"\n{ONE_MODEL}{samplers}")), &RUN);
    assert_eq!(run("2s"), 2);
    assert_eq!(column(&sandbox, "samples", "status"), ["timeout", "crashed"]);
    assert_eq!([run("2s"), run("1s"), run("2min")], [0, 0, 1]);
    assert_eq!(column(&sandbox, "samples", "status"), ["ok", "crashed"]);
}

#[test]
#[cfg(target_os = "linux")]
fn limits_cover_a_tools_children_and_none_outlives_its_job() {
    let sandbox = history(1);
    // `sort` holds its one long line for as long as its input is open.
    let hog = "{ head -c 60000000 /dev/zero; sleep 600; } | sort";
    let samplers = [
        shell("hangs", &format!("echo stuck >&2; {}; sleep 600", daemon(&sandbox, "a"))) + "time_limit = \"3s\"\n",
        shell("grows", &format!("{hog} & {hog} & {hog} & wait")) + "memory_limit = \"150 MB\"\ntime_limit = \"2min\"\n",
        wrapped_yasa("litters", &daemon(&sandbox, "b")),
    ];
    sandbox.write("e.toml", format!("{ONE_MODEL}{}", samplers.concat())).run(&RUN);
    assert_eq!(column(&sandbox, "samples", "status"), ["timeout", "out_of_memory", "ok"]);
    assert!(!is_running(&sandbox, "a") && !is_running(&sandbox, "b"));
    sandbox.succeed(&["samples", "out"]);
    assert_eq!(sandbox.read("out/samples/v1/hangs/1/v1.stderr.txt"), "stuck\n");

    sandbox.write("e.toml", format!("{ONE_MODEL}{}", shell("hangs", &format!("{}; sleep 600", daemon(&sandbox, "c")))));
    std::fs::create_dir(sandbox.path("tmp")).unwrap();
    let has_job_folder =
        || std::fs::read_dir(sandbox.path("tmp")).unwrap().flatten().any(|entry| entry.path().join("job").exists());
    let mut run = sandbox.command(&RUN).env("TMPDIR", sandbox.path("tmp")).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| sandbox.path("c").exists() && has_job_folder());
    run.kill().and_then(|()| run.wait()).unwrap();
    wait_until(|| !is_running(&sandbox, "c") && !has_job_folder());
}

#[test]
fn limits_hold_inside_the_solver_and_our_own_samplers() {
    let sandbox = Sandbox::new();
    sandbox.write("h/hard.cnf", crate::support::endless_formula());
    sandbox.write("h/small.cnf", free_model(0..40));
    let greedy = "[[sampler]]\nname = \"random\"\nsize = 10000000\nmemory_limit = \"80 MB\"\ntime_limit = \"1min\"\n";
    sandbox.write("e.toml", format!("time_limit = \"2s\"\n[[model]]\npath = \"h\"\n{YASA}")).run(&RUN);
    assert_eq!(column(&sandbox, "samples", "status"), ["timeout", "ok"]);
    sandbox.write("e.toml", format!("[[model]]\npath = \"h/small.cnf\"\n{greedy}")).run(&RUN);
    assert_eq!(column(&sandbox, "samples", "status"), ["out_of_memory"]);
}

#[test]
fn a_worker_draws_the_same_samples_as_a_thread() {
    let sandbox = Sandbox::new();
    let samplers = sampline::workflow::Samplers::default();
    let all: Vec<&str> = samplers.names().collect();
    let (searching, names) = all.split_at(2);
    let rest = format!(
        "shuffle = [false, true]\n[[history]]\npath = {:?}\n[[sampler]]\nname = {names:?}\n\
         [[sampler]]\nname = {searching:?}\neffort = [1, 0]\npaired = [\"name\", \"effort\"]",
        in_repository("data/body-comfort")
    );
    sandbox.write("e.toml", &rest).succeed(&RUN);
    sandbox
        .write("e.toml", format!("memory_limit = \"2 GiB\"\n{rest}"))
        .succeed(&["run", "e.toml", "--out", "limited"]);
    assert_eq!(crate::tables(&sandbox, "out"), crate::tables(&sandbox, "limited"));
}

#[test]
fn jobs_that_would_exceed_the_memory_budget_take_turns() {
    let sandbox = history(1);
    let busy = sandbox.path("busy").display().to_string();
    let alone = wrapped_yasa("alone", &format!("mkdir {busy} || exit 1; sleep 0.2; rmdir {busy}"));
    let limits = "memory_limit = \"1 GiB\"\nmemory_budget = \"1.5 GiB\"\n";
    sandbox
        .write("e.toml", format!("repetitions = 4\n{limits}{ONE_MODEL}{alone}"))
        .succeed(&[&RUN[..], &["-j4"]].concat());
}
