//! Agreement with published figures, and with a checker that we did not write.

mod support;

use std::process::Command;

use itertools::Itertools;
use support::{Sandbox, in_repository, number, public_data, random_three_sat, read_table};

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
        assert!((number(ours, "stability") - stability).abs() <= 0.02, "{ours:?}");
        assert!((number(ours, "mean_size") / size - 1.0).abs() <= 0.1, "{ours:?}");
    }
}

/// One sampler's sizes, in ascending order, and its stability along a history whose versions are shuffled.
fn under_shuffling(sandbox: &Sandbox, history: &str, sampler: &str) -> (Vec<f64>, f64) {
    let file = format!("shuffle = true\nnoise_floor = false\n[[history]]\n{history}\n[[sampler]]\nname = '{sampler}'");
    sandbox.write("e.toml", file).succeed(&["run", "e.toml", "--out", "out"]);
    let sizes = sandbox.table("out/samples.csv").iter().map(|row| number(row, "size")).sorted_by(f64::total_cmp);
    (sizes.collect(), number(&sandbox.table("out/stability.csv")[0], "stability"))
}

/// Writes a history of 25 copies of a formula, in which every variable is a feature, and returns its settings.
fn unchanging_history(sandbox: &Sandbox, name: &str, dimacs: &str) -> String {
    let formula = dimacs.lines().filter(|line| !line.starts_with('c')).join("\n");
    let variables: usize = formula.split_whitespace().nth(2).unwrap().parse().unwrap();
    let names = (1..=variables).map(|variable| format!("c {variable} v{variable}\n")).join("");
    for version in 1..=25 {
        sandbox.write(&format!("{name}/{version}.dimacs"), format!("{names}{formula}\n"));
    }
    format!("name = '{name}'\npath = '{name}'")
}

#[test]
fn yasa_stays_near_the_least_size_without_constraints() {
    let sandbox = Sandbox::new();
    let (sizes, _) = under_shuffling(&sandbox, &unchanging_history(&sandbox, "free", "p cnf 300 0"), "yasa");
    // Twelve rows are the optimum. Going through the pairs feature by feature takes several times as many.
    assert!(sizes[24] <= 2.0 * 12.0, "{sizes:?}");
}

#[test]
fn chvatal_and_icpl_part_ways_where_a_value_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("m.dimacs", random_three_sat(40, 1));
    for sampler in ["chvatal", "icpl"] {
        sandbox.succeed(&["sample", "m.dimacs", "--sampler", sampler, "-o", &format!("{sampler}.csv")]);
    }
    assert_ne!(sandbox.read("chvatal.csv"), sandbox.read("icpl.csv"));
}

/// FeatureIDE 3.7.1's median size and noise floor, as `scripts/bench_featureide.py models` measured them.
/// `chvatal` and `incling` on PPU are left out: docs/reproduction.md shows their gaps in the noise floor.
const FEATUREIDE: &[(&str, &str, f64, f64)] = &[
    ("PPU", "icpl", 15.0, 0.747),
    ("PPU", "yasa", 15.0, 0.746),
    ("dell", "chvatal", 39.0, 0.891),
    ("dell", "icpl", 39.0, 0.885),
    ("dell", "incling", 43.0, 0.885),
    ("dell", "yasa", 38.0, 0.867),
    ("berkeleyDB1", "chvatal", 30.0, 0.822),
    ("berkeleyDB1", "icpl", 30.0, 0.813),
    ("berkeleyDB1", "incling", 33.0, 0.801),
    ("berkeleyDB1", "yasa", 30.0, 0.784),
    ("axTLS", "chvatal", 22.0, 0.682),
    ("axTLS", "icpl", 21.0, 0.698),
    ("axTLS", "incling", 26.0, 0.661),
    ("axTLS", "yasa", 21.0, 0.691),
    ("Violet", "chvatal", 35.0, 0.779),
    ("Violet", "icpl", 35.0, 0.792),
    ("Violet", "incling", 34.0, 0.776),
    ("Violet", "yasa", 30.0, 0.774),
    ("soletta_2015-06-26_18-38-56", "chvatal", 33.0, 0.809),
    ("soletta_2015-06-26_18-38-56", "icpl", 34.0, 0.823),
    ("soletta_2015-06-26_18-38-56", "incling", 47.0, 0.775),
    ("soletta_2015-06-26_18-38-56", "yasa", 35.0, 0.749),
    ("E-Shop", "icpl", 25.0, 0.652),
    ("E-Shop", "incling", 28.0, 0.631),
    ("E-Shop", "yasa", 25.0, 0.602),
    ("fiasco_2020-12-01_14-09-14", "icpl", 224.0, 0.911),
    ("fiasco_2020-12-01_14-09-14", "incling", 371.0, 0.932),
    ("fiasco_2020-12-01_14-09-14", "yasa", 224.0, 0.938),
    ("uclibc_2020-12-24_11-54-53", "yasa", 375.0, 0.824),
    ("toybox_2020-12-06_00-02-46", "icpl", 41.0, 0.707),
    ("toybox_2020-12-06_00-02-46", "incling", 29.0, 0.591),
    ("toybox_2020-12-06_00-02-46", "yasa", 20.0, 0.563),
    ("busybox_2020-12-16_21-53-05", "icpl", 44.5, 0.626),
    ("busybox_2020-12-16_21-53-05", "incling", 75.0, 0.578),
    ("busybox_2020-12-16_21-53-05", "yasa", 40.0, 0.551),
];

#[test]
#[ignore = "needs the public data"]
fn on_reshuffled_models_our_samplers_behave_like_featureides() {
    for &(model, sampler, size, noise_floor) in FEATUREIDE {
        let sandbox = Sandbox::new();
        let dimacs = std::fs::read_to_string(public_data(&format!("benchmark/{model}.dimacs"))).unwrap();
        let (sizes, stability) = under_shuffling(&sandbox, &unchanging_history(&sandbox, model, &dimacs), sampler);
        let (median, largest) = (sizes[12], sizes[24]);
        assert!((median - size).abs() <= 0.1 * size, "{sampler} on {model}: {sizes:?}");
        assert!((stability - noise_floor).abs() <= 0.03, "{sampler} on {model}: {stability}");
        assert!(sampler != "yasa" || largest <= 1.5 * median, "{model}: {sizes:?}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn on_the_full_history_chvatal_and_icpl_are_as_stable_as_featureides() {
    // As `scripts/bench_featureide.py history` measured FeatureIDE 3.7.1.
    for (sampler, last, theirs) in [("chvatal", "2007-05-20_22-22-18", 0.706), ("icpl", "2007-05-23_00-32-25", 0.689)] {
        let stretch = format!("name = 'busybox'\ndataset = 'busybox-commits'\nfile = 'model.xml'\nto = '{last}'");
        let (_, ours) = under_shuffling(&Sandbox::new(), &stretch, sampler);
        assert!((ours - theirs).abs() <= 0.03, "{sampler}: {ours}");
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

#[test]
#[ignore = "needs the public data"]
fn the_default_effort_proves_the_published_minima_of_large_models() {
    for (model, size) in [("linux_2_6_33_3", "483"), ("EMBToolkit", "1,872")] {
        let said =
            Sandbox::new().succeed(&["sample", &public_data(&format!("benchmark/{model}.dimacs")), "-o", "s.csv"]);
        assert!(said.stderr.ends_with(&format!("{size} configurations, proven minimal\n")), "{said:?}");
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_benchmark_of_sammy_runs_beside_its_published_sizes() {
    let (sandbox, file) = (Sandbox::new(), in_repository("experiments/keldenich-2025.toml"));
    let small = "dataset = \"sammy\"\nexclude = [\"[!PdV]*\"]";
    sandbox.write("e.toml", std::fs::read_to_string(&file).unwrap().replace("dataset = \"sammy\"", small));
    sandbox.succeed(&["run", "e.toml", "--out", "out"]);
    let table = sandbox.table("out/published.csv");
    let best = table.iter().filter(|row| row["source"].contains("best") && !row["ours"].is_empty());
    assert_eq!(best.map(|row| number(row, "difference")).collect::<Vec<_>>(), [0.0; 3]);
    assert!(sandbox.succeed(&["run", &file, "--dry-run"]).stdout.contains("sammy: 26 models"));
}

#[test]
#[ignore = "needs the public data"]
fn the_studies_of_stable_find_their_histories() {
    for (study, jobs) in [("stable-histories", "246 jobs"), ("stable-commits", "3,713 jobs")] {
        let file = in_repository(&format!("experiments/{study}.toml"));
        let listing = Sandbox::new().succeed(&["run", &file, "--dry-run"]).stdout;
        assert!(listing.contains(jobs), "{}", listing.lines().last().unwrap());
    }
}
