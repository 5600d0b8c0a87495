//! Experiment files: histories, sweeps, data sets and mistakes.

use std::io::Write;
use std::process::Command;

use itertools::Itertools;

use crate::support::{Sandbox, in_repository, number};
use crate::{HISTORY, RUN, YASA, column, free_model, history, python, ran, tables};

fn tar_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, *content).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn the_example_gives_the_same_tables_on_one_thread_and_two() {
    let sandbox = Sandbox::new();
    sandbox.succeed(&["run", "--jobs", "1", "--out", "one"]);
    sandbox.succeed(&["run", "--jobs", "2", "--out", "two"]);
    assert_eq!(tables(&sandbox, "one"), tables(&sandbox, "two"));
    let pairs = sandbox.table("one/similarity.csv");
    for row in sandbox.table("one/stability.csv") {
        let own = pairs.iter().filter(|pair| pair["history"] == row["history"] && pair["sampler"] == row["sampler"]);
        let similarities = own.map(|pair| number(pair, "similarity")).collect_vec();
        let mean = similarities.iter().sum::<f64>() / similarities.len() as f64;
        assert!((number(&row, "stability") - mean).abs() < 1e-12);
    }
}

#[test]
fn versions_are_found_in_any_archive_and_ordered_naturally() {
    let model = free_model(0..6).into_bytes();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(&tar_of(&[("v2/model.cnf", &model), ("v2/other.cnf", b"junk")])).unwrap();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    zip.start_file("model.cnf", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&model).unwrap();
    let nested = tar_of(&[("v10.zip", zip.finish().unwrap().get_ref()), ("v3_inwork/model.cnf", b"junk")]);

    let sandbox = Sandbox::new();
    sandbox
        .write("h/v1/model.cnf", &model)
        .write("h/v2/model.cnf", &model)
        .write("h/v2.tar.gz", gzip.finish().unwrap());
    sandbox.write("h/deep/later.tar.zst", zstd::encode_all(&nested[..], 1).unwrap());
    sandbox
        .write("e.toml", format!("[[history]]\npath = \"h\"\nfile = \"model.cnf\"\nexclude = [\"*_inwork\"]\n{YASA}"));
    sandbox.succeed(&["run", "e.toml", "--out", "out"]);
    assert_eq!(sandbox.table("out/samples.csv").iter().map(|row| &row["version"]).collect_vec(), ["v1", "v2", "v10"]);
}

#[test]
fn reseed_and_shuffle_decide_whether_an_unchanged_model_keeps_its_sample() {
    let sandbox = Sandbox::new();
    sandbox.write("h/v1.cnf", free_model(0..40)).write("h/v2.cnf", free_model(0..40));
    let sweep = "shuffle = [false, true]\nreseed = [\"version\", \"repetition\"]\n";
    sandbox.write("e.toml", format!("{sweep}[[history]]\npath = \"h\"\n[[sampler]]\nname = [\"yasa\", \"icpl\"]\n"));
    sandbox.succeed(&["run", "e.toml", "--out", "out"]);
    let table = sandbox.table("out/stability.csv");
    assert_eq!(table.len(), 8);
    for row in table {
        let is_kept = row["shuffle"] == "false" && (row["sampler"] == "icpl" || row["reseed"] == "repetition");
        assert_eq!(number(&row, "stability") == 1.0, is_kept, "{row:?}");
    }
}

#[test]
fn a_stray_version_stops_the_run_until_it_is_excluded_or_accepted() {
    let sandbox = Sandbox::new();
    sandbox
        .write("h/v1.cnf", free_model(0..9))
        .write("h/v2.cnf", free_model(50..52))
        .write("h/v3.cnf", free_model(1..9));
    let with = |keys: &str| sandbox.write("e.toml", format!("[[history]]\npath = \"h\"\n{keys}\n{YASA}"));
    with("").refuse(&["run", "e.toml"], &["v1.cnf and h/v2.cnf", "v2.cnf and h/v3.cnf", "`exclude`", "`accept`"]);
    for (keys, pairs) in [("exclude = [\"v2\"]", 1), ("accept = [\"v2\"]", 2)] {
        with(keys).succeed(&["run", "e.toml", "--out", "out"]);
        assert_eq!(sandbox.table("out/similarity.csv").len(), pairs);
    }
}

#[test]
fn mistakes_name_their_line_and_leave_earlier_tables_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("h/v1.cnf", free_model(0..2)).write("h/v2.cnf", free_model(0..2));
    let history = "[[history]]\npath = \"h\"\n";
    let run = ["run", "e.toml", "--out", "out"];
    sandbox.write("e.toml", format!("{history}{YASA}")).succeed(&run);
    let before = sandbox.read("out/samples.csv");
    for (text, phrases) in [
        (format!("repetitons = 2\n{history}{YASA}"), ["e.toml:1", "`repetitions`"]),
        (format!("{history}{YASA}pases = 2\n"), ["e.toml:5", "`passes`"]),
        (format!("{history}[[sampler]]\nname = \"icp\"\n"), ["e.toml:4", "`icpl`"]),
        (format!("t = 4\n{history}[[sampler]]\nname = \"icpl\"\n"), ["e.toml:4", "from 1 to 3"]),
        (format!("[[history]]\npath = \"nowhere\"\n{YASA}"), ["e.toml:1", "nowhere"]),
        (
            format!("{history}{YASA}t = [1, 2]\npasses = [1, 2, 3]\npaired = [\"t\", \"passes\"]"),
            ["e.toml:7", "equally"],
        ),
        (format!("{history}{YASA}passes = [1, 1]"), ["e.toml:3", "twice"]),
        (format!("{history}{YASA}passes = []"), ["e.toml:5", "one or more"]),
        (format!("memory_limit = 512\n{history}{YASA}"), ["e.toml:1", "unit"]),
        (format!("{history}{YASA}time_limit = \"5\""), ["e.toml:5", "duration"]),
        (format!("repetitions = 99999999999\n{history}{YASA}"), ["e.toml", "limit"]),
        (format!("{history}[[sampler]]\nlabel = \"x\"\ncommand = \"cat it\""), ["e.toml:5", "item of its own"]),
        (format!("{history}[[sampler]]\nlabel = \"x\"\ncommand = [\"cat\", \"{{modle}}\"]"), ["e.toml:5", "`model`"]),
        (
            format!("{history}[[sampler]]\nlabel = \"x\"\ncommand = [\"cat\"]\nfromat = \"csv\""),
            ["e.toml:5", "`format`"],
        ),
        (format!("{history}{YASA}[[group]]\nname = \"g\"\nfeatures = [\"G\"]\nt = 3"), ["e.toml:5", "`G`"]),
        (
            format!("{history}{YASA}[[published]]\nsource = \"s\"\ncolumn = \"meansize\"\nvalues = {{}}"),
            ["e.toml", "`mean_size`"],
        ),
    ] {
        sandbox.write("e.toml", text).refuse(&run, &phrases);
    }
    assert_eq!(sandbox.read("out/samples.csv"), before);

    sandbox.write("theirs/v1/1.config", "F0\n").write("theirs/v2/1.config", "Unknown\n");
    sandbox.write("e.toml", format!("{history}[[sampler]]\nname = \"recorded\"\npath = \"theirs\"\n"));
    let ended = sandbox.run(&run);
    assert!(ended.code == Some(1) && ended.stderr.contains("1.config:1"), "{ended:?}");
}

#[test]
fn lists_are_swept_or_paired_and_become_columns() {
    let sandbox = history(3);
    let random = "[[sampler]]\nname = \"random\"\nt = [1, 2]\nsize = [3, 5]\npaired = [\"t\", \"size\"]\n";
    let top = "seed = [1, 2]\nfeatures = [\"concrete\", \"all\"]\n";
    sandbox.write("e.toml", format!("{top}{HISTORY}{YASA}passes = [1, 3]\n{random}"));
    let listing = sandbox.succeed(&[&RUN[..], &["--dry-run"]].concat()).stdout;
    assert!(
        listing.contains("v3  10 features") && listing.contains("64 jobs: 0 done, 0 failed, 64 to run"),
        "{listing}"
    );
    assert!(!sandbox.path("out").exists());

    assert_eq!(ran(&sandbox, &RUN), 64);
    let table = sandbox.table("out/stability.csv");
    let settings =
        |row: &crate::support::Record| ["sampler", "t", "passes", "requested_size"].map(|key| &row[key][..]).join(",");
    assert_eq!(
        table.iter().map(settings).unique().collect_vec(),
        ["yasa,2,1,", "yasa,2,3,", "random,1,,3", "random,2,,5"]
    );
    assert_eq!(table.iter().map(|row| (settings(row), &row["requested_seed"], &row["features"])).unique().count(), 16);
    assert!(sandbox.succeed(&[&RUN[..], &["--dry-run"]].concat()).stdout.contains("64 done, 0 failed, 0 to run"));
}

#[test]
fn a_group_counts_with_the_features_that_each_version_has() {
    let sandbox = Sandbox::new();
    sandbox.write("h/v1.cnf", free_model(0..3)).write("h/v2.cnf", free_model(0..4));
    let group = "[[group]]\nname = \"g\"\nfeatures = [\"F1\", \"F2\", \"F3\"]\nt = 2\n";
    sandbox.write("e.toml", format!("t = 1\n{HISTORY}{group}[[sampler]]\nname = \"random\"\nsize = 1\n")).succeed(&RUN);
    // One row has half of the literals and a quarter of the group's pairs.
    let coverage = sandbox.table("out/samples.csv").iter().map(|row| number(row, "coverage")).collect_vec();
    assert_eq!(coverage, [(3.0 + 1.0) / (6.0 + 4.0), (4.0 + 3.0) / (8.0 + 12.0)]);
}

#[test]
fn a_bad_model_is_a_row_and_a_gap() {
    for limit in ["", "time_limit = \"1min\"\n"] {
        let sandbox = history(6);
        sandbox.write("h/v3.cnf", "p cnf 1 1\n1 x 0\n").write("h/v6.cnf", "c 1 F1\nc 2 F2\np cnf 2 2\n1 0\n-1 0\n");
        let ended = sandbox.write("e.toml", format!("{limit}{HISTORY}{YASA}")).run(&RUN);
        assert!(
            ended.code == Some(1) && ended.stderr.contains("v3.cnf:2") && ended.stderr.contains("v6.cnf"),
            "{ended:?}"
        );
        assert_eq!(column(&sandbox, "samples", "status"), ["ok", "ok", "bad_model", "ok", "ok", "bad_model"]);
        assert_eq!(column(&sandbox, "similarity", "to"), ["v2", "v5"]);
        assert_eq!(["pairs", "missing_pairs"].map(|name| column(&sandbox, "stability", name).concat()), ["2", "3"]);
    }
}

#[test]
fn a_data_set_is_fetched_once_at_its_commit_and_credited() {
    let sandbox = Sandbox::new();
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]).args(arguments);
        let output = git.current_dir(sandbox.path("origin")).env_remove("GIT_DIR").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };
    let commit = |version: &str| {
        sandbox.write(&format!("origin/models/{version}.cnf"), free_model(0..5));
        for arguments in [&["init"][..], &["add", "."], &["commit", "-m", version]] {
            git(arguments);
        }
        git(&["rev-parse", "HEAD"])
    };
    let [_, pinned, _] = ["v1", "v2", "v3"].map(commit);
    let origin = sandbox.path("origin").display().to_string();
    let dataset = format!("name = \"mine\"\ngit = \"file://{origin}\"\ncommit = \"{pinned}\"\nfolder = \"models\"");
    sandbox.write(
        "e.toml",
        format!("[[dataset]]\n{dataset}\ncredit = \"Its makers\"\n[[history]]\ndataset = \"mine\"\n{YASA}"),
    );
    let run = |cache: &str, data: &str| {
        let output = sandbox.command(&RUN).env("SAMPLINE_CACHE", cache).env("SAMPLINE_DATA", data).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert_eq!(run("cache", "").0, Some(0));
    assert_eq!(column(&sandbox, "versions", "version"), ["v1", "v2"]);
    assert!(sandbox.read("out/report.html").contains(&format!("Its makers. From file://{origin} at {pinned}")));

    std::fs::remove_dir_all(&origin).unwrap();
    assert_eq!(run("cache", "").0, Some(0));
    let (code, message) = run("empty", "");
    assert!(code == Some(2) && message.contains("cannot fetch `mine`"), "{message}");
    assert_eq!(std::fs::read_dir(sandbox.path("empty")).unwrap().count(), 0);
    sandbox.write("data/mine/a.cnf", free_model(0..5)).write("data/mine/b.cnf", free_model(0..5));
    assert_eq!(run("cache", "data").0, Some(0));
    assert_eq!(column(&sandbox, "versions", "version"), ["a", "b"]);
}

#[test]
#[ignore = "needs Python with jsonschema"]
fn the_schema_takes_our_experiments_and_refuses_mistakes() {
    let sandbox = Sandbox::new();
    sandbox.write("schema.json", sandbox.succeed(&["schema"]).stdout);
    let pages = ["experiments", "outside-samplers"].map(|page| in_repository(&format!("docs/{page}.md")));
    python(&sandbox, "schema.py", &["schema.json", &in_repository("experiments"), &pages[0], &pages[1]]);
}
