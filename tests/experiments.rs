//! `sampline run` on small histories.

mod support;

use std::io::Write;

use itertools::Itertools;
use support::{Record, Sandbox, number};

const YASA: &str = "[[sampler]]\nname = \"yasa\"\n";

/// A model of free features with the given numbers.
fn free_model(features: std::ops::Range<usize>) -> String {
    let names = features.clone().zip(1..).map(|(name, number)| format!("c {number} F{name}\n")).join("");
    format!("{names}p cnf {} 0\n", features.len())
}

fn tar_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, *content).unwrap();
    }
    archive.into_inner().unwrap()
}

fn without_timings(mut table: Vec<Record>) -> Vec<Record> {
    table.iter_mut().for_each(|row| _ = row.remove("seconds"));
    table
}

#[test]
fn the_example_gives_the_same_tables_on_one_thread_and_two() {
    let sandbox = Sandbox::new();
    sandbox.succeed(&["run", "--jobs", "1", "--out", "one"]);
    sandbox.succeed(&["run", "--jobs", "2", "--out", "two"]);
    for table in ["samples.csv", "similarity.csv", "stability.csv"] {
        let [one, two] = ["one", "two"].map(|run| without_timings(sandbox.table(&format!("{run}/{table}"))));
        assert!(!one.is_empty());
        assert_eq!(one, two);
    }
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
    ] {
        sandbox.write("e.toml", text).refuse(&run, &phrases);
    }
    assert_eq!(sandbox.read("out/samples.csv"), before);

    sandbox.write("theirs/v1/1.config", "F0\n").write("theirs/v2/1.config", "Unknown\n");
    sandbox.write("e.toml", format!("{history}[[sampler]]\nname = \"recorded\"\npath = \"theirs\"\n"));
    let ended = sandbox.run(&run);
    assert!(ended.code == Some(1) && ended.stderr.contains("1.config:1"), "{ended:?}");
    assert_eq!(sandbox.read("out/samples.csv"), before);
}
