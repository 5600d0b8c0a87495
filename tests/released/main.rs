//! What released versions wrote must open, and what is stored must be redone when a sampler changes.
//!
//! Each folder here holds the output of one release, as it wrote it.

mod revisions;
#[path = "../support/mod.rs"]
mod support;

use support::{Sandbox, in_repository};

fn release() -> Sandbox {
    let sandbox = Sandbox::new();
    let root = in_repository("tests/released/0.1.0");
    let paths = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    for path in paths.filter(|path| path.is_file()) {
        sandbox.write(path.strip_prefix(&root).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    sandbox
}

#[test]
fn samples_and_witnesses_open_whole() {
    let sandbox = release();
    for sample in ["sample.csv", "sample.json", "folder", "fragments"] {
        assert_eq!(
            sandbox.succeed(&["convert", sample, "--model", "models/v1.uvl"]).stdout,
            sandbox.read("sample.csv")
        );
        let found = sandbox.succeed(&["check", "models/v1.uvl", sample, "--witness", "witness.json", "--json"]).json();
        assert_eq!((&found["configurations"], &found["lower_bound"]), (&5.into(), &5.into()));
    }
    assert_eq!(
        sandbox.succeed(&["convert", "alarm-factors.csv", "--model", "alarm.ovm"]).stdout,
        sandbox.read("alarm.csv")
    );
    sandbox.succeed(&["check", "alarm.ovm", "alarm-factors.csv"]);
}

#[test]
fn each_output_can_be_written_again() {
    let sandbox = release();
    for sample in ["sample.csv", "sample.json"] {
        sandbox.succeed(&["sample", "models/v2.uvl", "--from", sample, "-o", sample]);
        sandbox.succeed(&["check", "models/v2.uvl", sample]);
    }
    sandbox.succeed(&[
        "sample",
        "models/v2.uvl",
        "--to",
        "featureide-config",
        "-o",
        "folder",
        "--witness",
        "witness.json",
    ]);
    sandbox.succeed(&["check", "models/v2.uvl", "folder", "--witness", "witness.json"]);
    sandbox.succeed(&["convert", "alarm.csv", "--model", "alarm.ovm", "--to", "factors", "-o", "alarm-factors.csv"]);
}

#[cfg(feature = "experiments")]
#[test]
fn a_result_store_opens_whole_and_its_report_is_replaced() {
    let sandbox = release();
    let tables = || {
        ["samples", "similarity", "stability", "noise", "times", "versions"]
            .map(|name| sandbox.table(&format!("study/{name}.csv")))
    };
    let stored = tables();
    sandbox.succeed(&["report", "study"]);
    for (table, stored) in tables().iter().zip(&stored) {
        assert_eq!(table.len(), stored.len());
        for (row, stored) in table.iter().zip(stored) {
            // Tables have gained columns, and intervals rest on other units.
            let mut kept = stored.iter().filter(|(name, _)| !name.starts_with("ci_"));
            assert!(kept.all(|(name, value)| row[name] == *value), "{row:?} was {stored:?}");
        }
    }
    // The store has the name of its machine, which a report no longer publishes unasked.
    assert!(
        !sandbox.read("study/report.html").contains("build-host")
            && !sandbox.read("study/provenance.json").contains("build-host")
    );
    sandbox.succeed(&["samples", "study"]);
    assert_eq!(sandbox.read("study/samples/models/yasa/1/v2.csv"), sandbox.read("stored-yasa-v2.csv"));

    // Only the seeds of `size = 40` have changed, since that spells out a default.
    sandbox.succeed(&["run", "study.toml", "-o", "study"]);
    let seeds = |samples: &[support::Record]| -> Vec<String> {
        samples.iter().filter(|row| row["requested_size"] != "40").map(|row| row["seed"].clone()).collect()
    };
    assert_eq!(seeds(&tables()[0]), seeds(&stored[0]));
}
