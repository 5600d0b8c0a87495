//! Agreement with published figures, and with a checker that we did not write.

mod support;

use std::process::Command;

use support::{Sandbox, in_repository, number, public_data, read_table};

#[test]
#[ignore = "needs the public data"]
fn the_recorded_samples_give_the_expected_similarities() {
    let sandbox = Sandbox::new();
    sandbox.succeed(&["run", &in_repository("experiments/pett-2021-recorded.toml"), "--out", "out"]);
    let ours = sandbox.table("out/similarity.csv");
    let expected = read_table(public_data("busybox-monthly/expected-similarity.csv").as_ref());
    assert_eq!((ours.len(), expected.len()), (180, 180));
    for row in expected {
        let found = ours.iter().find(|our| ["sampler", "from", "to"].iter().all(|&key| our[key] == row[key])).unwrap();
        assert!((number(found, "similarity") - number(&row, "similarity")).abs() < 1e-9, "{row:?}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn our_samplers_behave_like_the_papers() {
    let sandbox = Sandbox::new();
    sandbox.succeed(&["run", &in_repository("experiments/pett-2021-monthly.toml"), "--out", "out"]);
    let table = sandbox.table("out/stability.csv");
    let authors = [
        ("chvatal", 0.7788, 36.5),
        ("icpl", 0.7740, 37.1),
        ("yasa", 0.6365, 44.3),
        ("incling", 0.5811, 69.5),
        ("random", 0.5898, 40.0),
    ];
    for (sampler, stability, size) in authors {
        let ours = table.iter().find(|row| row["sampler"] == sampler).unwrap();
        assert!((number(ours, "stability") - stability).abs() <= 0.04, "{ours:?}");
        assert!((number(ours, "mean_size") / size - 1.0).abs() <= 0.15, "{ours:?}");
    }
}

#[test]
#[ignore = "needs the public data and an independent checker"]
fn benchmark_samples_have_the_published_pairs_and_pass_an_independent_checker() {
    let checker = std::env::var("SAMPLINE_CHECKER").expect("SAMPLINE_CHECKER names the checker");
    let sandbox = Sandbox::new();
    for row in read_table(public_data("benchmark/published.csv").as_ref()) {
        let model = public_data(&format!("benchmark/{}.dimacs", row["model"]));
        let is_small = number(&row, "features") <= 1400.0;
        let samplers: &[&str] = if is_small { &["compact", "chvatal", "icpl", "incling", "yasa"] } else { &[] };
        for sampler in samplers {
            let effort: &[&str] = if *sampler == "compact" { &["--effort", "2"] } else { &[] };
            sandbox.succeed(&[&["sample", &model, "--sampler", sampler, "-o", "sample.csv"][..], effort].concat());
            let check = sandbox.succeed(&["check", &model, "sample.csv", "--json"]).json();
            assert_eq!(check["valid_interactions"].to_string(), row["valid_pairs"], "{model}");
            let verdict =
                Command::new("python3").args([&checker, &model]).arg(sandbox.path("sample.csv")).output().unwrap();
            assert!(verdict.status.success(), "{sampler} on {model}: {verdict:?}");
        }
    }
}
