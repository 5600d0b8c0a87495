//! What an experiment demands of its samples, and what its results give away.

use itertools::Itertools;

use crate::support::{Sandbox, number};
use crate::{HISTORY, RUN, YASA, column, free_model, history, ran, wrapped_yasa};

#[test]
fn pins_and_kept_rows_hold_in_the_versions_that_have_their_features() {
    for conditions in ["", "time_limit = '1min'\nshuffle = true\n"] {
        let sandbox = history(2);
        let pins = "require = ['F0']\nforbid = ['F8']\nconstraints = ['F1 => F2']\nkeep = 'kept.csv'\n";
        sandbox.write(
            "e.toml",
            format!("{conditions}{pins}{HISTORY}[[sampler]]\nname = ['compact', 'stable']\neffort = 1\n"),
        );
        assert_eq!(ran(sandbox.write("kept.csv", "F3,F4,F5,F8\n1,1,0,0\n"), &RUN), 6);
        sandbox.succeed(&["samples", "out"]);
        for (sampler, version) in itertools::iproduct!(["compact", "stable"], ["v1", "v2"]) {
            let rows = sandbox.table(&format!("out/samples/h/{sampler}/1/{version}.csv"));
            assert_eq!(["F3", "F4", "F5"].map(|name| &rows[0][name]), ["1", "1", "0"]);
            assert!(
                rows.iter()
                    .all(|row| row["F0"] == "1" && row["F1"] <= row["F2"] && row.get("F8").is_none_or(|it| it == "0"))
            );
        }
        assert_eq!(ran(sandbox.write("kept.csv", "F3,F4,F5,F8\n1,1,1,0\n"), &RUN), 6);
        sandbox.write("e.toml", format!("{pins}{HISTORY}{YASA}")).refuse(&RUN, &["`yasa` cannot keep rows"]);
        sandbox.write("e.toml", format!("forbid = ['F99']\n{HISTORY}{YASA}")).refuse(&RUN, &["`F99`"]);
    }
}

#[test]
fn a_named_minimum_holds_for_every_sampler() {
    let sandbox = history(2);
    let random = "[[sampler]]\nname = 'random'\nsize = [1, 60]\n";
    assert_eq!(sandbox.write("e.toml", format!("min_coverage = 0.9\n{HISTORY}{random}")).run(&RUN).code, Some(1));
    assert_eq!(column(&sandbox, "samples", "status"), ["incomplete", "incomplete", "ok", "ok"]);
}

#[test]
fn an_estimate_of_coverage_has_the_count_in_its_interval() {
    for limit in ["", "time_limit = '1min'\n"] {
        let (sandbox, samplers) = (history(2), format!("[[sampler]]\nname = 'random'\nsize = 4\n{YASA}"));
        sandbox.write("e.toml", format!("{HISTORY}{samplers}")).succeed(&RUN);
        let counted = sandbox.table("out/samples.csv");
        sandbox.write("e.toml", format!("estimate_coverage = true\n{limit}{HISTORY}{samplers}")).succeed(&RUN);
        for (count, estimate) in counted.iter().zip_eq(sandbox.table("out/samples.csv")) {
            if count["sampler"] == "yasa" {
                assert_eq!((number(&estimate, "coverage"), &*estimate["coverage_low"]), (1.0, ""));
            } else {
                let interval = number(&estimate, "coverage_low")..number(&estimate, "coverage_high");
                assert!(interval.contains(&number(count, "coverage")) && interval.end - interval.start < 0.01);
            }
        }
    }
}

#[test]
fn the_table_of_sizes_tells_an_estimate_from_a_count() {
    let sandbox = Sandbox::new();
    let file = "estimate_coverage = true\n[[model]]\npath = 'm.cnf'\n[[sampler]]\nname = ['random', 'yasa']\n";
    sandbox.write("m.cnf", free_model(0..9)).write("e.toml", file).succeed(&RUN);
    assert_eq!(column(&sandbox, "sizes", "coverage_is"), ["estimated", "counted"]);
}

#[test]
fn spelling_out_a_default_changes_no_seed_and_reruns_nothing() {
    let sandbox = history(2);
    let defaults = [
        ("yasa", "passes = 1\ncompletion = 'saved'"),
        ("random", "size = 40"),
        ("stable", "slack = 2\neffort = 3"),
        ("compact", "effort = 100\nexplore = false"),
    ];
    let file = |spelt: bool| {
        let samplers = defaults
            .map(|(name, settings)| format!("[[sampler]]\nname = '{name}'\n{}\n", if spelt { settings } else { "" }));
        let top =
            if spelt { "seed = 0\nt = 2\nshuffle = false\nreseed = 'version'\nfeatures = 'concrete'\n" } else { "" };
        format!("{top}{HISTORY}{}", samplers.concat())
    };
    assert_eq!(ran(sandbox.write("e.toml", file(false)), &RUN), 12);
    let seeds = column(&sandbox, "samples", "seed");
    assert_eq!(ran(sandbox.write("e.toml", file(true)), &RUN), 0);
    assert_eq!(column(&sandbox, "samples", "seed"), seeds);
    assert_eq!(ran(sandbox.write("e.toml", file(true).replace("passes = 1", "passes = 2")), &RUN), 3);
}

#[test]
fn a_job_that_would_not_fit_the_machine_is_tried_again() {
    for limit in ["", "memory_limit = '8 GiB'\n"] {
        let sandbox = Sandbox::new();
        let huge = "[[sampler]]\nname = 'random'\nsize = 1_000_000_000_000_000\n";
        sandbox.write("m.cnf", free_model(0..8)).write("e.toml", format!("{limit}[[model]]\npath = 'm.cnf'\n{huge}"));
        assert_eq!([ran(&sandbox, &RUN), ran(&sandbox, &RUN)], [1, 1]);
        assert_eq!(column(&sandbox, "samples", "status"), ["out_of_memory"]);
    }
}

#[test]
fn a_leftover_draft_does_not_turn_off_the_reports_protection() {
    let sandbox = history(2);
    sandbox.write("out/.sampline-draftAbc/0", "").write("out/samples.csv", "mine");
    sandbox.write("e.toml", format!("{HISTORY}{YASA}")).refuse(&RUN, &["samples.csv"]);
    assert_eq!(sandbox.read("out/samples.csv"), "mine");
    std::fs::remove_file(sandbox.path("out/samples.csv")).unwrap();
    sandbox.succeed(&RUN);
    assert!(!sandbox.path("out/.sampline-draftAbc").exists());

    sandbox.write("out/tables/stability.tex", "edited for the paper").refuse(&RUN, &["stability.tex"]);
    assert_eq!(sandbox.read("out/tables/stability.tex"), "edited for the paper");
}

#[cfg(unix)]
#[test]
fn only_a_worse_run_of_the_same_experiment_goes_aside() {
    let sandbox = history(2);
    let fragile = wrapped_yasa("fragile", &format!("test ! -e '{}' || exit 3", sandbox.path("broken").display()));
    let statuses = |folder: &str| {
        sandbox.table(&format!("{folder}/samples.csv")).iter().map(|row| row["status"].clone()).unique().join(" ")
    };
    sandbox.write("e.toml", format!("{HISTORY}{fragile}")).succeed(&RUN);
    sandbox.write("broken", "").run(&[&RUN[..], &["--rerun", "fragile"]].concat());
    assert_eq!([statuses("out"), statuses("out/failed")], ["ok", "crashed"]);

    sandbox.write("e.toml", format!("t = 1\n{HISTORY}{YASA}{fragile}")).run(&RUN);
    assert_eq!(statuses("out"), "ok crashed");
    assert!(
        sandbox.table("out/samples.csv").iter().all(|row| number(row, "t") == 1.0)
            && !sandbox.path("out/failed").exists()
    );
}

#[test]
fn results_give_away_no_token_and_no_host_name() {
    let sandbox = history(2);
    let dataset = format!(
        "name = 'h'\ngit = 'https://me:s3cret@example.org/m.git?t=s3cret'\ncommit = '{}'\ncredit = 'Us'",
        "a".repeat(40)
    );
    let run = |top: &str| {
        sandbox.write("e.toml", format!("{top}[[dataset]]\n{dataset}\n[[history]]\ndataset = 'h'\n{YASA}"));
        // The data set is found locally, so nothing is fetched.
        let ended =
            sandbox.command(&[&RUN[..], &["--rerun", "yasa"]].concat()).env("SAMPLINE_DATA", ".").output().unwrap();
        assert!(ended.status.success(), "{ended:?}");
        serde_json::from_str::<serde_json::Value>(&sandbox.read("out/provenance.json")).unwrap()["runs"][0]["host"]
            .clone()
    };
    assert_eq!(run(""), "");
    assert!(sandbox.read("out/report.html").contains("From https://example.org/m.git at"));
    for entry in walkdir::WalkDir::new(sandbox.path("out")).into_iter().map(Result::unwrap) {
        let content = std::fs::read(entry.path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&content).contains("s3cret"), "{entry:?}");
    }
    assert_eq!(run("publish_host = true\n"), sysinfo::System::host_name().unwrap());
}
