//! What a command may replace, and what a failed write leaves.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use itertools::Itertools;

use crate::support::Sandbox;
use crate::{assert_spared, coffee};

/// The files below a folder, without the hidden ones unless asked for.
fn files(sandbox: &Sandbox, folder: &str, with_hidden: bool) -> BTreeMap<String, Vec<u8>> {
    let root = sandbox.path(folder);
    let is_shown = |entry: &walkdir::DirEntry| {
        with_hidden || entry.depth() == 0 || !entry.file_name().to_str().unwrap().starts_with('.')
    };
    let paths = walkdir::WalkDir::new(&root).into_iter().filter_entry(is_shown).map(|entry| entry.unwrap().into_path());
    paths
        .map(|path| (path.strip_prefix(&root).unwrap().display().to_string(), fs::read(&path).unwrap_or_default()))
        .collect()
}

#[test]
fn no_input_is_replaced_however_it_was_reached() {
    let sandbox = coffee();
    assert_spared(&sandbox, "s.csv", "sample m.uvl --explore --from s.csv -o s.csv");
    assert_spared(&sandbox, "s.csv", "sample m.uvl --keep s.csv --from s.csv -o s.csv");
    std::os::unix::fs::symlink("s.csv", sandbox.path("link-to-s.csv")).unwrap();
    assert_spared(&sandbox, "s.csv", "convert s.csv --to json -o link-to-s.csv");

    sandbox.write("car.uvl", "imports\n m\nfeatures\n Car\n  optional\n   m.Coffee\n");
    sandbox.refuse(&["convert", "car.uvl", "--to", "dimacs", "-o", "m.uvl"], &["m.uvl", "this input"]);
    sandbox.succeed(&["convert", "s.csv", "--to", "featureide-xml", "-o", "dir"]);
    sandbox.refuse(&["convert", "dir", "--to", "csv", "-o", "dir/00002.xml"], &["00002.xml", "this input"]);
    sandbox.refuse(&["convert", "dir", "--to", "featureide-config", "-o", "dir"], &["this input"]);
    sandbox.succeed(&["sample", "m.uvl", "--from", "dir", "-o", "dir", "--forbid", "Ice", "-t", "2"]);
    sandbox.succeed(&["check", "m.uvl", "dir", "--forbid", "Ice"]);
}

#[test]
fn a_file_is_replaced_only_by_one_of_its_kind() {
    let sandbox = coffee();
    sandbox.write("Cargo.toml", "[package]\nname = 'a'\n").write("people.csv", "name,age\nAda,36\n");
    sandbox
        .write("package.json", r#"{"name": "a"}"#)
        .write("partial.csv", "Milk,Ice\n1,\n")
        .write("other.dimacs", "p cnf 2 1\n1 0\n");
    sandbox.write("tree.xml", "<featureModel><struct><feature name='A'/></struct></featureModel>");
    sandbox.write("build.sh", "set -e\ncargo build --no-default-features\n").write("copy.csv", sandbox.read("s.csv"));
    for (file, command) in [
        ("Cargo.toml", "convert s.csv --to cargo -o"),
        ("build.sh", "convert s.csv --to cargo -o"),
        ("copy.csv", "convert s.csv --to cargo -o"),
        ("package.json", "convert s.csv --to github-matrix -o"),
        ("package.json", "sample m.uvl -o"),
        ("package.json", "sample m.uvl --witness"),
        ("people.csv", "sample m.uvl -o"),
        ("partial.csv", "sample m.uvl -o"),
        ("other.dimacs", "convert s.csv --to featjar-dimacs -o"),
        ("copy.csv", "convert m.uvl --to dimacs -o"),
        ("tree.xml", "convert m.uvl -o"),
    ] {
        assert_spared(&sandbox, file, &format!("{command} {file}"));
    }
    let formats = sampline::sample::Format::ALL
        .iter()
        .map(|format| format!("convert s.csv --model m.uvl --to {format} -o {format}"));
    for command in
        formats.chain(["convert m.uvl -o flat.xml", "convert m.uvl -o m.cnf", "man -o man"].map(String::from))
    {
        sandbox.shell(&format!("sampline {command} && sampline {command}"));
    }
    assert_eq!(sandbox.succeed(&["convert", "s.csv", "-o", "-"]).stdout, sandbox.read("s.csv"));
}

#[cfg(feature = "regression")]
#[test]
fn derived_cases_replace_no_component_and_nobodys_work() {
    let sandbox = Sandbox::new();
    sandbox.copy("examples/elevator").shell("mv examples/elevator/* .");
    assert_spared(&sandbox, "one-car/bus.aut", "retest cases one-car -o one-car/bus.aut");
    assert_spared(&sandbox, "two-cars/bus.aut", "retest cases one-car -o two-cars/bus.aut");
    assert_spared(&sandbox, "cases.toml", "retest cases one-car -o cases.toml");

    sandbox.succeed(&["retest", "cases", "one-car", "-o", "derived.toml"]);
    sandbox.succeed(&["retest", "cases", "two-cars", "-o", "derived.toml"]);
    sandbox.write("derived.toml", sandbox.read("derived.toml").replace("case-1", "lobby"));
    assert_spared(&sandbox, "derived.toml", "retest cases two-cars -o derived.toml");

    let compare =
        "retest architecture one-car two-cars --observe *.addCall --observe *.callAttended --cases cases.toml -o";
    assert_spared(&sandbox, "cases.toml", &format!("{compare} cases.toml"));
    sandbox.shell(&format!("sampline {compare} next.toml && sampline {compare} next.toml"));
    assert_spared(&sandbox, "next.toml", "retest cases two-cars -o next.toml");
}

/// A sandbox with the samples `a.csv` and `b.csv`, whose folders are `a` and `b`. Only the last row of `b` is long.
fn two_samples(rows: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let header = (0..120).map(|feature| format!("A_feature_with_a_long_name_{feature}")).join(",");
    let row = |selected: std::ops::Range<usize>| {
        (0..120).map(|feature| u8::from(selected.contains(&feature))).join(",") + "\n"
    };
    sandbox.write("a.csv", format!("{header}\n{}", row(0..1).repeat(rows + 5)));
    sandbox.write("b.csv", format!("{header}\n{}{}", row(1..2).repeat(rows), row(0..120)));
    sandbox.write(
        "m.dimacs",
        header.split(',').zip(1..).map(|(name, at)| format!("c {at} {name}\n")).join("") + "p cnf 120 0\n",
    );
    ["a", "b"].into_iter().for_each(|name| _ = sandbox.shell(&to_folder(name, name)));
    sandbox
}

fn to_folder(sample: &str, folder: &str) -> String {
    format!("sampline convert {sample}.csv --to featureide-config -o {folder}")
}

#[test]
fn a_full_disk_leaves_the_old_output_and_no_draft_and_is_blamed_on_the_output() {
    let sandbox = two_samples(5);
    sandbox.shell(&format!("{}; cp a.csv out.csv; cp -r a mixed; touch mixed/notes", to_folder("a", "out")));
    let before = files(&sandbox, "", true);
    for (command, blamed) in [
        (to_folder("b", "out"), "out/00006.config"),
        (to_folder("b", "mixed"), "mixed/00006.config"),
        ("sampline convert b.csv -o out.csv".to_owned(), "out.csv"),
        ("sampline convert b.csv > /dev/full".to_owned(), "standard output"),
    ] {
        // No file may grow past a block or two.
        let said = sandbox.shell(&format!("trap '' XFSZ; ulimit -f 2; {{ ! {command}; }} 2>&1"));
        assert!(said.starts_with(&format!("error: {blamed}: ")), "{said}");
        assert_eq!(files(&sandbox, "", true), before);
    }
}

#[test]
fn a_killed_writer_leaves_the_old_folder_or_the_new_one() {
    let sandbox = two_samples(1500);
    let whole = ["a", "b"].map(|folder| files(&sandbox, folder, false));
    let mut killed = 0;
    for (has_other_files, moment) in
        itertools::iproduct!([false, true], ["00001.config", "01400.config", ".sampline.json"])
    {
        sandbox.shell(&to_folder("a", "out"));
        assert_eq!(files(&sandbox, "out", true).len(), whole[0].len() + 1, "a draft is left");
        has_other_files.then(|| sandbox.write("out/notes", ""));
        let mut writer = sandbox
            .command(&to_folder("b", "out").split(' ').skip(1).collect_vec())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let drafts = || fs::read_dir(sandbox.path("out")).into_iter().flatten().flatten().map(|entry| entry.path());
        let has_come =
            || drafts().any(|draft| draft.extension().is_none_or(|end| end == "ready") && draft.join(moment).exists());
        while !has_come() && writer.try_wait().unwrap().is_none() {}
        writer.kill().unwrap();
        killed += usize::from(writer.wait().unwrap().code().is_none());

        // Beside other files, the folder cannot be exchanged, and the next reader finishes the move.
        if has_other_files {
            sandbox.succeed(&["convert", "out", "--model", "m.dimacs"]);
            fs::remove_file(sandbox.path("out/notes")).unwrap();
        }
        assert!(whole.contains(&files(&sandbox, "out", false)));
    }
    assert!(killed > 0);
}

#[test]
fn a_move_that_was_cut_short_is_finished_by_the_next_reader() {
    let sandbox = two_samples(5);
    sandbox.shell("cp -r b a/.sampline.json.ready; mv a/.sampline.json.ready/0000[12].config a; rm a/00009.config");
    assert_eq!(sandbox.succeed(&["convert", "a", "--model", "m.dimacs"]).stdout, sandbox.read("b.csv"));
    assert_eq!(files(&sandbox, "a", true), files(&sandbox, "b", true));
}

#[test]
fn the_drafts_of_dead_writers_are_removed_and_those_of_living_ones_stay() {
    let sandbox = coffee();
    sandbox
        .write(".sampline-draftDead", "")
        .write(".sampline-draftGone/00001.xml", "")
        .write(".sampline-draftLive", "");
    let living = fs::File::open(sandbox.path(".sampline-draftLive")).unwrap();
    living.lock().unwrap();
    sandbox.succeed(&["sample", "m.uvl", "-o", "s.csv"]);
    assert_eq!(files(&sandbox, "", true).into_keys().collect_vec(), ["", ".sampline-draftLive", "m.uvl", "s.csv"]);
}
