//! Counting on the command line and in experiments.

use itertools::Itertools;

use crate::support::{Sandbox, in_repository};

/// The abstract feature may be selected without a child, so it adds a configuration only where it counts.
const CAR: &str =
    "features\n\tCar\n\t\toptional\n\t\t\tAudio {abstract}\n\t\t\t\toptional\n\t\t\t\t\tRadio\n\t\t\t\t\tUsb\n";
const TWO_TO_THE_70: &str = "1180591620717411303424";

fn history() -> Sandbox {
    let sandbox = Sandbox::new();
    let free = |features: usize| format!("p cnf {features} 0\n");
    sandbox.write("h/v1.cnf", free(10)).write("h/v2.cnf", free(70)).write("h/v3.cnf", free(10));
    sandbox
}

#[test]
fn inspect_counts_over_the_counted_features_and_under_pins() {
    let sandbox = Sandbox::new();
    sandbox.write("car.uvl", CAR);
    let inspect = |flags: &[&str]| sandbox.succeed(&[&["inspect", "car.uvl", "--json"], flags].concat()).json();
    assert_eq!(inspect(&[]).get("valid_configurations"), None);
    assert_eq!(inspect(&["--count"])["valid_configurations"], "4");
    assert_eq!(inspect(&["--count", "--features", "all"])["valid_configurations"], "5");
    assert_eq!(inspect(&["--count", "--quick", "--require", "Usb"])["valid_configurations"], "2");
    assert!(sandbox.succeed(&["inspect", "car.uvl", "--count"]).stdout.ends_with("configurations      4\n"));
}

#[test]
fn inspect_counts_each_version_of_a_history() {
    let sandbox = history();
    let found = sandbox.succeed(&["inspect", "h", "--count", "--json"]).json();
    let counts = found["versions"].as_array().unwrap().iter().map(|step| &step["valid_configurations"]).collect_vec();
    assert_eq!(counts, ["1024", TWO_TO_THE_70, "1024"]);
    let table = sandbox.succeed(&["inspect", "h", "--count"]).stdout;
    assert!(["configurations", "1,024", "1.18e21"].iter().all(|cell| table.contains(cell)), "{table}");
    assert!(sandbox.succeed(&["inspect", "h/v2.cnf", "--count"]).stdout.contains(TWO_TO_THE_70));
}

#[test]
fn uniform_obeys_pins_and_draws_the_same_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    sandbox.write("car.uvl", CAR).write("kept.csv", "Usb\n1\n");
    let pinned = sandbox.succeed(&["sample", "car.uvl", "--sampler", "uniform", "--forbid", "Usb"]).stdout;
    assert_eq!(pinned.lines().sorted().collect_vec(), ["1,0,0", "1,1,0", "Car,Radio,Usb"]);
    sandbox.refuse(&["sample", "car.uvl", "--sampler", "uniform", "--keep", "kept.csv"], &["cannot keep rows"]);

    let model = in_repository("data/polars/0.55.2.dimacs");
    let on = |jobs| sandbox.succeed(&["sample", &model, "--sampler", "uniform", "--size", "9", "--jobs", jobs]).stdout;
    assert_eq!((on("1").lines().count(), on("1")), (10, on("4")));
}

#[cfg(feature = "experiments")]
#[test]
fn an_experiment_counts_each_distinct_model_once_and_only_on_request() {
    let sandbox = history();
    let rest = "[[history]]\npath = 'h'\n[[sampler]]\nname = 'uniform'\nsize = 5\n";
    let counts = |folder: &str| {
        let versions = sandbox.table(&format!("{folder}/versions.csv"));
        versions.iter().filter_map(|row| row.get("valid_configurations").cloned()).collect_vec()
    };
    let store_files = || std::fs::read_dir(sandbox.path("out/store")).unwrap().count();
    sandbox.write("e.toml", rest).succeed(&["run", "e.toml", "-o", "out"]);
    assert!(counts("out").is_empty());

    let asked = sandbox.write("e.toml", format!("count = true\n{rest}")).succeed(&["run", "e.toml", "-o", "out"]);
    assert!(asked.stderr.contains(" 0 run now"), "{asked:?}");
    assert_eq!(counts("out"), ["1024", TWO_TO_THE_70, "1024"]);
    // A run that stores anything adds a file.
    let before = store_files();
    sandbox.succeed(&["run", "e.toml", "-o", "out"]);
    assert_eq!(store_files(), before);

    sandbox.succeed(&["run", "e.toml", "-o", "a", "--shard", "1/2"]);
    sandbox.succeed(&["run", "e.toml", "-o", "b", "--shard", "2/2"]);
    sandbox.run(&["report", "b"]);
    assert_eq!(counts("b"), ["", TWO_TO_THE_70, ""]);
    std::fs::remove_dir_all(sandbox.path("h")).unwrap();
    sandbox.succeed(&["merge", "a", "b"]);
    assert_eq!(counts("a"), counts("out"));
}

#[cfg(feature = "experiments")]
#[test]
#[ignore = "uses up the budget twice"]
fn a_version_that_is_too_hard_costs_the_others_nothing() {
    let sandbox = Sandbox::new();
    // Each feature excludes eight others, all around a ring, so that no small set of them splits it.
    let exclusions = itertools::iproduct!(0..200, [1, 14, 37, 71]);
    let clauses = exclusions.map(|(at, step)| format!("-{} -{} 0\n", at + 1, (at + step) % 200 + 1)).join("");
    sandbox.write("h/v1.cnf", format!("p cnf 200 800\n{clauses}")).write("h/v2.cnf", "p cnf 70 0\n");
    let ended = sandbox.run(&["inspect", "h", "--count", "--quick", "--json"]);
    let versions = &ended.json()["versions"];
    assert!(ended.code == Some(1) && versions[0]["error"].as_str().unwrap().contains("budget"), "{ended:?}");
    assert_eq!((&versions[0]["features"], &versions[1]["valid_configurations"]), (&200.into(), &TWO_TO_THE_70.into()));

    sandbox.write("e.toml", "count = true\n[[history]]\npath = 'h'\n[[sampler]]\nname = 'random'\n");
    assert!(sandbox.succeed(&["run", "e.toml", "-o", "out"]).stderr.contains("budget"));
    let counts = sandbox.table("out/versions.csv").iter().map(|row| row["valid_configurations"].clone()).collect_vec();
    assert_eq!(counts, ["", TWO_TO_THE_70]);
}
