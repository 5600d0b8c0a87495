//! Sample files as tools write them and people save them.

mod support;

use std::fs;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use sampline::ErrorKind::{self, BadRequest, Malformed, Mismatch, Partial, UnknownName, Unsupported};
use sampline::model::{FeatureScope, Model};
use sampline::sample::BitMatrix;
use sampline::sample::{Format, PartialSample, Sample};
use support::{Sandbox, in_repository, seeded};

/// The sample that the files in `fuzz/seeds/sample` hold, over the concrete features.
const CARS: &str = "Gear Box,Manual,Auto,Extras,Radio,Cruise\n1,1,0,1,1,0\n1,0,1,1,0,1\n";

fn seed(name: &str) -> String {
    fs::read_to_string(in_repository(&format!("fuzz/seeds/{name}"))).unwrap()
}

fn car(scope: FeatureScope) -> Model {
    Model::parse(&seed("xml/car.xml"), "car.xml", scope).unwrap()
}

fn with_car() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("car.xml", seed("xml/car.xml")).write("cars.csv", CARS);
    sandbox
}

fn names_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).sorted().collect()
}

#[track_caller]
fn assert_refused(text: &str, kind: ErrorKind, line: Option<usize>, culprit: &str) {
    let error = Sample::parse(text).unwrap_err();
    assert_eq!((error.kind(), error.line()), (kind, line), "{error}");
    assert!(error.to_string().contains(culprit), "{error}");
}

#[test]
fn one_sample_reads_the_same_in_every_format_however_it_is_saved() {
    let own = ["plain.csv", "spreadsheet.csv", "sample.json"];
    let foreign = [
        "featureide-old.csv",
        "featureide.csv",
        "featjar.csv",
        "splcat.csv",
        "splcat-transposed.csv",
        "featjar.dimacs",
        "matrix.txt",
    ];
    let sandbox = Sandbox::new();
    for (file, radio) in itertools::iproduct!(own.iter().chain(&foreign), ["Radio", "Télé", "ラジオ"]) {
        let renamed = |text: &str| text.replace("Radio", radio);
        let model = |scope| Model::parse(&renamed(&seed("xml/car.xml")), "car.xml", scope).unwrap();
        let expected = Sample::parse(&renamed(&seed("sample/plain.csv"))).unwrap();
        let text = renamed(&seed(&format!("sample/{file}"))).replace(['\r', '\u{feff}'], "");
        for text in
            [format!("\u{feff}{}", text.replace('\n', "\r\n")), text.replace('\n', "\n\n"), text.trim_end().to_owned()]
        {
            let path = sandbox.write("sample", text).path("sample");
            assert_eq!(Sample::read_as(&path, None, Some(&model(FeatureScope::All))).unwrap(), expected, "{file}");
            if *file != "matrix.txt" {
                assert_eq!(Sample::read(&path).unwrap(), expected, "{file}");
            }
            if foreign.contains(file) {
                let concrete = Sample::read_as(&path, None, Some(&model(FeatureScope::Concrete))).unwrap();
                assert_eq!(concrete, Sample::parse(&renamed(CARS)).unwrap(), "{file}");
            }
        }
    }
}

#[test]
fn a_table_reads_the_same_as_people_type_it() {
    let expected = Sample::parse("A,B c,D\n1,0,1\n0,0,1\n").unwrap();
    for text in [
        "A\tB c\tD\non\toff\ton\noff\toff\ton\n",
        "A, B c, D\n1, 0, 1\n0, 0, 1\n",
        "sep=;\r\n\"A\";\"B c\";\"D\"\r\n\"True\";\"false\";\"YES\"\r\n;;\r\n0;0;1.0\r\n",
        "Plan, May\n\n# made by ACTS, with, many, commas\nA,B c,D,,\n1,0,1,,\n0,0,1\n",
        ",A,B c,D\n0,1,0,1\n1,0,0,1\n",
        "Configuration,A,B c,D\nfirst,1,0,1\nsecond,0,0,1\n",
        "A,B c,D\r1,0,1\r0,0,1\r",
    ] {
        assert_eq!(Sample::parse(text).as_ref(), Ok(&expected), "{text:?}");
    }
}

#[test]
fn a_model_settles_letter_case_and_columns_of_remarks() {
    let model = car(FeatureScope::Concrete);
    let typed = "GEAR BOX;manual;Why;Auto;Extras;Radio;Cruise\n1E+00;1;;0;1;1;0\n1;0;new in May;1;1;0;1\n";
    assert_eq!(Sample::parse_as(typed, None, Some(&model)), Sample::parse(CARS));
    assert_refused(typed, Malformed, Some(3), "`Why`");
    let titled = format!("sep=;\nMy plan\n{}", seed("sample/splcat.csv"));
    assert_eq!(Sample::parse_as(&titled, None, Some(&model)), Sample::parse(CARS));

    let twins = Model::parse("c 1 Ab\nc 2 aB\np cnf 2 0\n", "m", FeatureScope::All).unwrap();
    assert_eq!(Sample::parse_as("aB,Ab\n1,0\n", None, Some(&twins)), Sample::parse("Ab,aB\n0,1\n"));
    assert_eq!(Sample::parse_as("AB,Ab\n1,0\n", None, Some(&twins)).unwrap_err().kind(), Mismatch);
}

#[test]
fn features_may_be_named_like_values_labels_and_separators() {
    for names in
        [&["1", "2", "3"][..], &["X", "Y"], &["a;b;c"], &["Configuration", "B"], &["ID", "Group", "A"], &["#1", "B"]]
    {
        let sample = Sample::parse(&format!(
            "{}\n{}\n{}\n",
            names.join(","),
            vec!["0"; names.len()].join(","),
            vec!["1"; names.len()].join(",")
        ));
        assert_eq!(
            sample.map(|sample| (sample.features().to_vec(), sample.size())),
            Ok((names.iter().map(ToString::to_string).collect(), 2))
        );
    }
    let model = Model::parse("c 1 Configuration\nc 2 B\np cnf 2 0\n", "m", FeatureScope::All).unwrap();
    let read = |text| Sample::parse_as(text, None, Some(&model)).unwrap();
    assert_eq!(read("Configuration;B\n0;1\n1;1\n"), read("Configuration;Configuration;B\n0;0;1\n1;1;1\n"));
}

#[test]
fn a_damaged_table_is_refused_at_its_line() {
    assert_refused("A,B\r\n\r\n1,0\r\n1,2\r\n", Malformed, Some(4), "`2`");
    assert_refused("A,B\n1,maybe\n1,0\n", Malformed, Some(2), "`maybe`");
    assert_refused("A,B\n1\n1,0\n", Malformed, Some(2), "the row has 1 cells");
    assert_refused("A,B\n1,0\n1,0,1\n", Malformed, Some(3), "the row has 3 cells");
    assert_refused("A,A\n1,0\n", Malformed, Some(1), "`A`");
    assert_refused("1,0,1\n1,0,0\n", Malformed, Some(1), "the header is missing");
    assert_refused("A,B\n+,0\n1,-\n", Malformed, Some(3), "`1`");
    assert_refused("A,B\n", Malformed, None, "the sample has no configuration");
    assert_refused("1 0 1 \n", BadRequest, None, "`matrix`");
    assert_refused("{\"version\": 2}", Unsupported, None, "the sample has format version 2");
    assert_refused("p cnf 2 2\n1 -1 2 0\n1 2 0\n", Malformed, Some(2), "the configuration both selects and deselects");
}

#[test]
fn a_partial_configuration_is_never_taken_for_a_complete_one() {
    assert_refused("A,B\n1,0\n1,\n", Partial, Some(3), "`B`");
    assert_refused("Configuration;A;B\n0;+;-\n1;+;0\n", Partial, Some(3), "`B`");
    assert_refused("Configuration;A;B\n0;0;0\n", Malformed, None, "all cells are 0");
    assert_refused("Feature\\Product;0;1;\nA;X;-;\nB;X;;\n", Partial, None, "`B`");
    assert_refused("c 1 A\nc 2 B\np cnf 2 1\n-1 0\n", Partial, Some(4), "`B`");
    let old = Sample::parse_as("Configuration;A;B\n0;0;0\n", Some(Format::FeatureideOldCsv), None);
    assert_eq!(old, Sample::parse("A,B\n0,0\n"));

    let model = car(FeatureScope::Concrete);
    let rows = PartialSample::parse_as("Cruise;Car;Manual\n1;;0\n;1;\n", None, Some(&model))
        .unwrap()
        .literals(&model)
        .unwrap();
    assert_eq!(
        rows.iter().map(|row| row.iter().map(|&literal| model.describe(literal)).join(" ")).collect_vec(),
        ["Cruise !Manual", "Car"]
    );
}

#[test]
fn abstract_features_that_a_list_omits_are_derived_or_else_refused() {
    let sandbox = with_car();
    sandbox
        .write("s/10.config", "\"Gear Box\"\r\nAuto\r\nExtras\r\nCruise\r\n")
        .write("s/9.config", seed("sample/one-featureide.config").replace('\n', "\r"));
    let read = |model: &Model| Sample::read_as(sandbox.path("s"), None, Some(model));
    assert_eq!(read(&car(FeatureScope::Concrete)), Sample::parse(CARS));
    assert_eq!(read(&car(FeatureScope::All)), Sample::parse(&seed("sample/plain.csv")));

    let open = Model::parse("features\n\tR\n\t\toptional\n\t\t\tOpen {abstract}\n", "m", FeatureScope::All).unwrap();
    let error = Sample::parse_as("R\n", Some(Format::FeatureideConfig), Some(&open)).unwrap_err();
    assert_eq!(error.kind(), Partial);
    sandbox
        .write("s/11.config", "Auto\nRadoi\n")
        .refuse(&["check", "car.xml", "s"], &["11.config:2", "did you mean `Radio`"]);
}

#[test]
fn kconfig_values_map_to_the_variables_of_each_extractor() {
    let config = "# comment\nCONFIG_A=y\nCONFIG_B=m\n# CONFIG_C is not set\nCONFIG_SIZE=64\nCONFIG_UNKNOWN=\"text\"\n";
    for (names, selected) in [
        ("CONFIG_A CONFIG_B CONFIG_C CONFIG_D CONFIG_SIZE", "CONFIG_A CONFIG_B CONFIG_SIZE"),
        ("A A_MODULE B B_MODULE C SIZE=32 SIZE=64 SIZE=n D=n", "A B_MODULE SIZE=64 D=n"),
        ("A A_m B B_m C C_m", "A A_m B"),
    ] {
        let comments = (1..).zip(names.split(' ')).map(|(number, name)| format!("c {number} {name}\n")).collect_vec();
        let model = Model::parse(&format!("{}p cnf {} 0\n", comments.join(""), comments.len()), "m", FeatureScope::All)
            .unwrap();
        let rows = PartialSample::parse_as(config, None, Some(&model)).unwrap();
        assert_eq!(rows.decided(0).filter(|(_, is_on)| *is_on).map(|(name, _)| name).join(" "), selected);

        let sandbox = Sandbox::new();
        let written = rows.into_complete().unwrap().write_as(sandbox.path("out"), Format::Kconfig, Some(&model));
        if names.ends_with("CONFIG_SIZE") {
            assert_eq!(written.unwrap_err().kind(), sampline::ErrorKind::Unsupported);
        } else {
            assert!(sandbox.read("out/00001.config").contains("CONFIG_A=y\nCONFIG_B=m\n# CONFIG_C is not set\n"));
        }
        assert_eq!(Sample::parse_as("CONFIG_NEW=y\n", None, Some(&model)).unwrap_err().kind(), UnknownName);
    }
}

#[test]
fn kconfig_fragments_leave_out_what_users_cannot_set() {
    let sandbox = Sandbox::new();
    let names =
        "c 1 CONFIG_A bool\nc 2 CONFIG_HIDDEN hidden_bool\nc 3 CONFIG_SIZE nonbool 4\nc 4 CONFIG_B choice_bool\n";
    sandbox
        .write("tied.dimacs", format!("{names}p cnf 4 2\n-1 2 0\n-1 3 0\n"))
        .write("free.dimacs", format!("{names}p cnf 4 0\n"));
    sandbox.write("s.csv", "CONFIG_A,CONFIG_HIDDEN,CONFIG_SIZE,CONFIG_B\n1,1,1,0\n");
    sandbox.succeed(&["convert", "s.csv", "--model", "tied.dimacs", "--to", "kconfig", "-o", "out"]);
    assert_eq!(sandbox.read("out/00001.config").lines().skip(1).collect_vec(), ["CONFIG_A=y", "# CONFIG_B is not set"]);
    assert_eq!(sandbox.succeed(&["convert", "out", "--model", "tied.dimacs"]).stdout, sandbox.read("s.csv"));
    sandbox.write("board_defconfig", "CONFIG_A=y\n");
    sandbox.refuse(&["convert", "board_defconfig", "--model", "tied.dimacs"], &["`CONFIG_B` undecided"]);
    sandbox.refuse(
        &["convert", "out", "--model", "free.dimacs"],
        &["00001.config", "`CONFIG_HIDDEN`, `CONFIG_SIZE` undecided"],
    );
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_format_reads_back_what_was_written(width in 1..140_usize, rows in vec(any::<[u64; 3]>(), 1..5)) {
        let name = |feature: usize| format!("{}{feature}", ["F", "Größe_", "a b,\"c\" <&> ../"][feature % 3]);
        let sandbox = Sandbox::new();
        let formats = Format::ALL.iter().filter(|format| format.is_readable());
        for &format in formats.clone() {
            let name = |feature| match format {
                Format::Kconfig | Format::KconfigUnprefixed => format!("CONFIG_F{feature}"),
                _ => name(feature),
            };
            let comments = (0..width).map(|feature| format!("c {} {}\n", feature + 2, name(feature))).join("");
            let model = Model::parse(&format!("{comments}p cnf {} 1\n1 2 0\n", width + 1), "m", FeatureScope::All).unwrap();
            let sample = Sample::new(model.features().clone(), BitMatrix::from_rows(width, &rows));
            let path = sandbox.path(&format.to_string());
            sample.write_as(&path, format, Some(&model)).unwrap();
            prop_assert_eq!(Sample::read_as(&path, Some(format), Some(&model)), Ok(sample.clone()), "{}", format);
            if sample.rows().rows().any(|row| row[0] != 0) {
                prop_assert_eq!(Sample::read_as(&path, None, Some(&model)), Ok(sample), "{}", format);
            }
        }
        prop_assert_eq!(names_in(&sandbox, "").len(), formats.count());
    }
}

#[test]
fn a_name_that_is_a_formula_stays_text_in_a_spreadsheet() {
    let names = ["=1+1", "@SUM(A1)", "'=quoted", "-O2"].map(str::to_owned);
    let sample = Sample::new(names.into(), BitMatrix::new(1, 4));
    let mut text = Vec::new();
    sample.write(&mut text).unwrap();
    assert_eq!(text, b"'=1+1,'@SUM(A1),''=quoted,-O2\n0,0,0,0\n");
    assert_eq!(Sample::parse(str::from_utf8(&text).unwrap()), Ok(sample));
}

#[test]
fn writing_a_folder_replaces_our_files_and_no_others() {
    let sandbox = with_car();
    let convert = |input| ["convert", input, "--to", "featureide-xml", "-o", "out"];
    sandbox.write("out/notes.txt", "mine").succeed(&convert("cars.csv"));
    assert_eq!(names_in(&sandbox, "out"), [".sampline.json", "00001.xml", "00002.xml", "notes.txt"]);
    sandbox.write("one.csv", "A\n1\n").succeed(&convert("one.csv"));
    assert_eq!(names_in(&sandbox, "out"), [".sampline.json", "00001.xml", "notes.txt"]);

    for name in ["00002.xml", "00001.xml"] {
        let path = format!("out/{name}");
        sandbox.write(&path, "edited").refuse(&convert("cars.csv"), &[name, "not written by Sampline"]);
        assert_eq!(sandbox.read(&path), "edited");
        fs::remove_file(sandbox.path(&path)).unwrap();
    }
    sandbox.refuse(&["convert", "car.xml", "-o", "./car.xml"], &["would replace this input"]);
    sandbox.refuse(&["convert", "cars.csv", "--to", "featureide-xml", "-o", "one.csv"], &["name a folder"]);
    sandbox.refuse(&["convert", "car.xml", "-o", "car.csv"], &["this is a model"]);
    sandbox.refuse(&["convert", "car.xml", "-o", "car.uvl"], &["choose one with `--to`"]);
}

#[test]
fn compare_reads_folders_by_their_models() {
    let sandbox = with_car();
    sandbox.succeed(&["convert", "cars.csv", "--to", "featureide-config", "-o", "runs/a"]);
    sandbox.refuse(&["compare", "runs/a", "cars.csv"], &["runs/a", "`--model`"]);
    for option in ["--model", "--old-model"] {
        assert_eq!(
            sandbox.succeed(&["compare", "runs/a", "cars.csv", option, "car.xml", "--json"]).json()["similarity"],
            1.0
        );
    }
    sandbox.succeed(&["convert", "cars.csv", "--to", "featureide-config", "-o", "runs/b"]);
    sandbox.refuse(&["check", "car.xml", "runs"], &["several samples", "`a`, `b`"]);
}

#[test]
fn check_shows_the_constraint_that_a_configuration_breaks() {
    let sandbox = with_car();
    sandbox.write("cars.csv", format!("{CARS}1,0,1,1,1,1\n0,0,0,0,0,0\n"));
    let ended = sandbox.run(&["check", "car.xml", "cars.csv"]);
    let expected = [
        "4 configurations, 2 invalid",
        "  configuration 3 has Radio & Cruise, which breaks this constraint:",
        "    car.xml:16: Cruise => (Auto & !Radio)",
        "  configuration 4 has !Gear Box, which breaks these constraints together:",
        "    car.xml:5: Car => \"Gear Box\"",
        "    car.xml:4: Car",
    ];
    assert_eq!((ended.code, ended.stdout.lines().take(6).collect_vec()), (Some(1), expected.to_vec()));
    let found = sandbox.run(&["check", "car.xml", "cars.csv", "--json"]).json();
    assert_eq!(found["violations"][0]["constraints"][0]["line"], 16);
}

#[test]
fn plain_rows_keep_their_line_numbers_beside_others() {
    let sandbox = Sandbox::new();
    for end in ["\n", "\r\n"] {
        let rows = ["A,B,C", "1,0,1", "", "yes,0,\"1\"", "0,0,0", "0,1,1"].join(end);
        sandbox.write("mixed.csv", &rows);
        assert_eq!(
            sandbox.succeed(&["convert", "mixed.csv", "--to", "csv"]).stdout,
            "A,B,C\n1,0,1\n1,0,1\n0,0,0\n0,1,1\n"
        );
        for bad in ["0,2,1", "0,1", "0,1,1,1", "0;1;1"] {
            sandbox.write("bad.csv", [&rows, bad, "1,1,1"].join(end));
            sandbox.refuse(&["convert", "bad.csv", "--to", "csv"], &["bad.csv:7"]);
        }
    }
}
