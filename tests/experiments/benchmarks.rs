//! All standalone models of an experiment as one set.

use itertools::Itertools;

use crate::support::{Record, Sandbox, number};
use crate::{RUN, YASA, column, free_model, wrapped_yasa};

fn random(label: &str, size: usize) -> String {
    format!("[[sampler]]\nname = 'random'\nlabel = '{label}'\nsize = {size}\n")
}

fn models() -> Sandbox {
    let sandbox = Sandbox::new();
    (1..=6).for_each(|at| _ = sandbox.write(&format!("m/m{at}.cnf"), free_model(0..7 + at)));
    sandbox
}

fn of_size(sandbox: &Sandbox, table: &str, columns: &[&str]) -> Vec<String> {
    let cells = |row: &Record| columns.iter().map(|&name| &row[name]).join(" ");
    sandbox.table(&format!("out/{table}.csv")).iter().filter(|row| row["measure"] == "size").map(cells).collect()
}

#[test]
fn entries_and_patterns_make_one_set() {
    let sandbox = models();
    sandbox.write("m/deeper/m7.cnf", free_model(0..20)).write("copy.cnf", free_model(0..8));
    let entries = "[[model]]\npath = 'm/m[1-4].cnf'\n[[model]]\npath = 'm/m5.cnf'\n[[model]]\npath = 'm/m6.cnf'\n[[model]]\npath = 'c*.cnf'\n";
    let printed =
        sandbox.write("e.toml", [entries, &random("few", 10), &random("many", 30)].concat()).succeed(&RUN).stdout;
    assert!(printed.starts_with("sizes of all models\n"), "{printed}");
    // The copy is a row of the table, but no further evidence.
    let columns = ["history", "a", "b", "n", "wins", "ties", "losses", "p"];
    assert_eq!(of_size(&sandbox, "comparisons", &columns), ["all models few many 6 7 0 0 0.03125"]);
    assert_eq!(of_size(&sandbox, "ranking", &["systems", "best", "mean_rank"]), ["7 7 1.0", "7 0 2.0"]);
    assert!(sandbox.read("out/tables/models-size.tex").contains(r"m5 & \textbf{\boldmath 10} & 30 \\"));
    assert!(sandbox.read("out/tables/models-size.md").contains("| ratio | 1.00 | 3.00 |"));
    for figure in ["size-cactus.pdf", "size-profile.svg", "seconds-profile.pdf"] {
        assert!(sandbox.path(&format!("out/figures/models-{figure}")).exists());
    }

    sandbox.write("e.toml", format!("[[model]]\npath = 'm/**/*.cnf'\nexclude = ['m[2-6]']\n{YASA}")).succeed(&RUN);
    assert_eq!(column(&sandbox, "sizes", "version"), ["m1", "m7"]);
    sandbox.write("g/one/model.cnf", free_model(0..8)).write("g/two/model.cnf", free_model(0..9));
    let entries = "[[model]]\npath = 'g/*/model.cnf'\n[[model]]\npath = 'm/m3*'\n";
    sandbox.write("e.toml", [entries, &random("few", 10), &random("many", 30)].concat()).succeed(&RUN);
    assert!(sandbox.read("out/tables/models-size.md").contains("| one | **10** | 30 |\n| two | **10** | 30 |\n| m3 |"));
    sandbox.write("e.toml", format!("[[model]]\npath = 'm/*.uvl'\n{YASA}")).refuse(&RUN, &["*.uvl"]);
}

#[test]
fn a_failed_job_is_a_loss_and_is_marked_everywhere() {
    let sandbox = models();
    let fragile = wrapped_yasa("fragile", "grep -q F11 \"$1\" && exit 3");
    sandbox.write("e.toml", format!("[[model]]\npath = 'm'\n{fragile}{}", random("many", 50))).run(&RUN);
    assert_eq!(of_size(&sandbox, "comparisons", &["n", "wins", "ties", "losses"]), ["6 4 0 2"]);
    assert_eq!(of_size(&sandbox, "ranking", &["failed", "best", "common"]), ["2 4 4", "0 2 4"]);
    assert!((number(&sandbox.table("out/ranking.csv")[0], "mean_rank") - 8.0 / 6.0).abs() < 1e-12);
    let table = sandbox.read("out/tables/models-size.md");
    assert!(table.contains("| m6 | failed | **50** |") && table.contains("the 4 of 6 models"), "{table}");
    for figure in ["size-cactus", "size-profile", "seconds-cactus"] {
        assert!(sandbox.read(&format!("out/figures/models-{figure}.svg")).contains("fragile (2 failed)"));
    }
    // Only the outside sampler has its memory measured.
    assert!(!column(&sandbox, "ranking", "measure").contains(&"peak_bytes".to_owned()));
}

#[test]
fn one_key_names_a_sampler_in_all_tables_and_paths() {
    let sandbox = models();
    let sampler = "[[sampler]]\nname = 'random'\nlabel = 'R/x'\nsize = [3, 4]";
    sandbox
        .write("e.toml", format!("t = [1, 2]\nmemory_limit = '1 GiB'\n[[model]]\npath = 'm'\n{sampler}"))
        .succeed(&RUN);
    let keys = ["R-x-size-3-t-1", "R-x-size-3-t-2", "R-x-size-4-t-1", "R-x-size-4-t-2"];
    for table in ["samples", "sizes", "times", "ranking", "benchmark"] {
        assert_eq!(column(&sandbox, table, "sampler_key").into_iter().sorted().dedup().collect_vec(), keys);
    }
    assert_eq!(
        of_size(&sandbox, "comparisons", &["a", "b"]),
        [0, 1].map(|at| format!("{} {}", keys[at], keys[at + 2]))
    );
    assert!(sandbox.path("out/tables/models-t-2-peak_bytes.tex").exists());
    sandbox.succeed(&["samples", "out", "--sampler", keys[1]]);
    let exported = std::fs::read_dir(sandbox.path("out/samples/m")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(exported.collect_vec(), [keys[1]]);
}

#[test]
fn a_search_hands_in_its_best_sample_at_the_time_limit() {
    let sandbox = Sandbox::new();
    let endless =
        "[[sampler]]\nname = 'compact'\neffort = 1000000000\n[[sampler]]\nname = 'stable'\neffort = 10000000\n";
    let anytime = |label: &str, script: &str| {
        let script = script.replace("$SAMPLINE", env!("CARGO_BIN_EXE_sampline"));
        format!(
            "[[sampler]]\nlabel = '{label}'\nanytime = true\ncommand = ['sh', '-c', '{script}; sleep 99', '{{model}}', '{{out}}']\n"
        )
    };
    let tools = anytime("done", "\"$SAMPLINE\" sample $0 --effort 0 -o $1")
        + &anytime("half", "\"$SAMPLINE\" sample $0 --sampler random --size 2 -o $1");
    let run = |limit: &str| {
        sandbox.write("e.toml", format!("time_limit = '{limit}'\n[[model]]\npath = 'm.cnf'\n{endless}{tools}"));
        sandbox.run(&RUN).stderr
    };
    sandbox.write("m.cnf", free_model(0..100));
    assert!(run("2s").contains("the time limit ended the search of 3 jobs"));
    assert_eq!(column(&sandbox, "samples", "status"), ["ok", "ok", "ok", "timeout"]);
    assert_eq!(column(&sandbox, "samples", "reason")[0], "the time limit ended the search");
    assert!(run("2s").contains(" 0 run now"));
    sandbox.write("e.toml", sandbox.read("e.toml").replace("'2s'", "'3s'"));
    assert!(sandbox.succeed(&[&RUN[..], &["--dry-run"]].concat()).stdout.ends_with("4 to run\n"));
}
