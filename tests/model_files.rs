//! Model files as tools write them and people save them.

mod reading;
mod support;

use std::collections::BTreeSet;

use itertools::Itertools;
use reading::configurations;
use sampline::ErrorKind::{self, Malformed, TooLarge, UnknownName, Unsupported};
use sampline::model::{FeatureScope, Model, SymbolType};
use support::{Sandbox, in_repository};

const CARS: [&str; 6] = [
    "dimacs/car.dimacs",
    "xml/car.xml",
    "xml/car-extended.xml",
    "xml/car.sxfm",
    "uvl/car.uvl",
    "uvl/car-attributes.uvl",
];

fn seed(name: &str) -> String {
    std::fs::read_to_string(in_repository(&format!("fuzz/seeds/{name}"))).unwrap()
}

fn parse(text: &str) -> Model {
    Model::parse(text, "model", FeatureScope::Concrete).unwrap()
}

/// The valid configurations, each as its selected features joined by `+`.
fn listed(model: &Model) -> Vec<String> {
    configurations(model).iter().map(|selected| selected.iter().join("+")).collect()
}

#[track_caller]
fn assert_refused(text: &str, kind: ErrorKind, line: Option<usize>, culprit: &str) {
    let error = Model::parse(text, "m", FeatureScope::Concrete).unwrap_err();
    assert_eq!((error.kind(), error.line()), (kind, line), "{error}");
    assert!(error.to_string().contains(culprit), "{error}");
}

fn xml(tree: &str, rules: &str) -> String {
    format!("<featureModel>\n<struct>\n{tree}\n</struct>\n<constraints>\n{rules}\n</constraints>\n</featureModel>")
}

#[test]
fn one_model_reads_the_same_in_every_format_however_it_is_saved() {
    let sandbox = Sandbox::new();
    let expected = ["Auto", "Auto+Cruise+Extras", "Auto+Extras+Radio", "Extras+Manual+Radio", "Manual"];
    let expected_with = |radio: &str| -> BTreeSet<BTreeSet<String>> {
        let names =
            |row: &str| row.split('+').chain(["Car", "Gear Box"]).map(|name| name.replace("Radio", radio)).collect();
        expected.into_iter().map(names).collect()
    };
    for (file, radio) in itertools::iproduct!(CARS, ["Radio", "Télé_Größe", "ラジオ", "Радио"]) {
        let text = seed(file).replace("Radio", radio);
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let padded = format!("\n \n{}\n\n", text.replace('\n', " \n\n"));
        for bytes in [
            text.trim_end().into(),
            text.replace('\n', "\r").into_bytes(),
            windows.into_bytes(),
            utf16,
            padded.into_bytes(),
        ] {
            let model = Model::read(sandbox.write("car", bytes).path("car"), FeatureScope::All).unwrap();
            assert_eq!(configurations(&model), expected_with(radio), "{file}");
        }
    }
}

#[test]
fn accents_match_however_they_are_encoded() {
    let sandbox = Sandbox::new();
    sandbox.write("m.uvl", "features\n\tR {abstract}\n\t\toptional\n\t\t\tCafe\u{301}\nconstraints\n\tCafé\n");
    sandbox.write("composed.csv", "Café\n1\n").succeed(&["check", "m.uvl", "composed.csv"]);
    sandbox.succeed(&["sample", "m.uvl", "-o", "ours.csv"]);
    assert_eq!(sandbox.read("ours.csv"), "Cafe\u{301}\n1\n");
    assert_eq!(sandbox.succeed(&["compare", "ours.csv", "composed.csv", "--json"]).json()["similarity"], 1.0);
}

#[test]
#[cfg(feature = "experiments")]
fn experiment_files_read_the_same_however_they_are_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("modèles 車/v1.uvl", seed("uvl/car.uvl")).write("modèles 車/v2.xml", seed("xml/car.xml"));
    let text = "[[history]]\nname = \"Größe 車\"\npath = \"modèles 車\"\n\n[[sampler]]\nname = \"yasa\"\n";
    sandbox.write("clean.toml", text).write("windows.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    let [clean, windows] = ["clean", "windows"].map(|name| {
        sandbox.succeed(&["run", &format!("{name}.toml"), "--out", name]);
        let rows = sandbox.table(&format!("{name}/similarity.csv"));
        ["history", "from", "to", "size_from", "size_to", "similarity"].map(|column| rows[0][column].clone())
    });
    assert_eq!((&clean, clean[0].as_str()), (&windows, "Größe 車"));
}

#[test]
fn a_root_named_as_featureide_names_its_own_is_a_feature_like_any_other() {
    assert_eq!(listed(&parse("c 1 __Root__\nc 2 A\np cnf 2 1\n1 0\n")), ["A+__Root__", "__Root__"]);
    assert_eq!(listed(&parse("features\n\t__Root__\n\t\toptional\n\t\t\tA\n")), ["A+__Root__", "__Root__"]);
    assert_eq!(listed(&parse("features\n\t\"__Root__\" {abstract true}\n\t\toptional\n\t\t\tA\n")), ["", "A"]);
    assert_eq!(
        listed(&parse(&xml(r#"<and name="__Root__" abstract="true"><feature name="A"/></and>"#, ""))),
        ["", "A"]
    );
}

#[test]
fn the_clauses_count_and_not_what_the_header_says_of_them() {
    for announced in [0, 1, 2, 99] {
        assert_eq!(listed(&parse(&format!("p cnf 2 {announced}\n1 2 0\n-1 -2 0\n"))), ["1", "2"]);
    }
    assert_eq!(listed(&parse("p cnf 2 2\n1 2 0\n-1 -2")), ["1", "2"]);
    assert_refused("p cnf 2 9\n1 2 0\n-1", Malformed, None, "the file ends inside clause 2 of 9");
}

#[test]
fn a_repeated_operand_of_an_equivalence_over_alternatives_keeps_its_meaning() {
    let tree = "features\n\tR {abstract}\n\t\talternative\n\t\t\tA\n\t\t\tB\n\t\t\tD\n\t\toptional\n\t\t\tC\n";
    assert_eq!(listed(&parse(&format!("{tree}constraints\n\t(A | B) & (A | B) <=> C\n"))), ["A+C", "B+C", "D"]);
    let tree = r#"<and name="R" abstract="true"><alt name="G" abstract="true" mandatory="true">
        <feature name="A"/><feature name="B"/><feature name="D"/></alt><feature name="C"/></and>"#;
    let either = "<disj><var>A</var><var>B</var></disj>";
    let rule = format!("<rule><eq><conj>{either}{either}</conj><var>C</var></eq></rule>");
    assert_eq!(listed(&parse(&xml(tree, &rule))), ["A+C", "B+C", "D"]);
}

#[test]
fn mandatory_means_nothing_below_an_or_group() {
    let tree =
        r#"<or name="R" abstract="true"><feature name="A" mandatory="true"/><feature name="B" mandatory="true"/></or>"#;
    assert_eq!(listed(&parse(&xml(tree, ""))), ["A", "A+B", "B"]);
}

#[test]
fn names_keep_their_spaces_commas_and_quotes() {
    let names = ["Car Radio", "a, b", "5\" \"disk\"", "a;b", "Use bool or int"];
    let comments = (1..).zip(names).map(|(number, name)| format!("c {number} {name}\n")).join("");
    assert_eq!(parse(&format!("{comments}p cnf 5 0\n")).features()[..], names);
    let features = names.map(|name| format!("<feature name=\"{}\"/>", name.replace('"', "&quot;"))).join("");
    let sandbox = Sandbox::new();
    sandbox.write("m.xml", xml(&format!("<and name=\"R\" abstract=\"true\">{features}</and>"), ""));
    sandbox.succeed(&["sample", "m.xml", "-o", "s.csv"]);
    assert_eq!(csv::Reader::from_path(sandbox.path("s.csv")).unwrap().headers().unwrap(), &names[..]);
    sandbox.succeed(&["check", "m.xml", "s.csv"]);
}

#[test]
fn a_projection_chooses_the_features_with_or_without_its_final_zero() {
    for projection in ["c p show 1 3 0", "c p show  1  3", "c ind 1 0\nc ind 3 0"] {
        assert_eq!(listed(&parse(&format!("{projection}\np cnf 3 2\n-1 2 0\n-2 3 0\n"))), ["", "1+3", "3"]);
        assert_eq!(parse(&format!("c 1 A\nc 2 B\nc 3 C\np cnf 3 0\n{projection}")).features()[..], ["A", "C"]);
    }
    assert_refused("c p show 4\np cnf 3 0\n", Malformed, Some(1), "the header announces 3 variables");
}

#[test]
fn helper_variables_do_not_count_and_types_are_no_part_of_a_name() {
    let helpers =
        ["2$ _X1", "3 $old", "4 k!17", "5 __VISIBILITY__CONFIG_X", "6 True", "7 <unsupported>", "8 PREDICATE_Compare"];
    let text = format!(
        "c 10 X=64\nc 1 A nonbool \"64 kB\"\nc {}\nc 11 B hidden_bool\nc 2024 by a tool\np cnf 11 0\n",
        helpers.join("\nc ")
    );
    let model = parse(&text);
    assert_eq!(model.features()[..], ["A", "X=64", "B"]);
    let mut written = Vec::new();
    model.write_dimacs(&mut written).unwrap();
    for model in [model, parse(str::from_utf8(&written).unwrap())] {
        assert_eq!(
            [0, 1, 2].map(|v| model.symbol_type(v)),
            [Some(SymbolType::NonBool), None, Some(SymbolType::HiddenBool)]
        );
    }
    assert_eq!(listed(&parse("p cnf 1 1\n1 0\n%\n0\n")), ["1"]);
}

#[test]
fn a_feature_with_a_helpers_name_survives_conversion() {
    let sandbox = Sandbox::new();
    sandbox.write("m.uvl", "features\n\tR\n\t\talternative\n\t\t\tTrue\n\t\t\tFalse\n");
    assert_eq!(listed(&parse(&sandbox.succeed(&["convert", "m.uvl"]).stdout)), ["False+R", "R+True"]);
}

#[test]
fn blank_lines_comments_and_double_quoted_attributes_change_nothing_in_uvl() {
    let tree = "features\n\tR {abstract, note \"v1.2 // {no}, abstract\"}\n\t\toptional\n\t\t\tA {url \"a.b\"}\n\t\t\tB\n\t\t\tInteger\n";
    let rules = "constraints\n\n\tA => B // first\n// margin\n\t \n\t/* !A\n\t*/\n\n\tB => /* inline */ Integer\n";
    assert_eq!(listed(&parse(&format!("{tree}{rules}"))), ["", "A+B+Integer", "B+Integer", "Integer"]);
}

#[test]
fn tiny_models_get_all_the_configurations_that_they_have() {
    let sandbox = Sandbox::new();
    sandbox.write("three.dimacs", "p cnf 2 1\n1 2 0\n").write("one.uvl", "features\n\tR\n\t\tmandatory\n\t\t\tA\n");
    let rows = |arguments: &[&str]| {
        let sample = sandbox.succeed(&[&["sample"], arguments].concat()).stdout;
        sample.lines().skip(1).sorted().join(" ")
    };
    assert_eq!(rows(&["three.dimacs", "--sampler", "random", "--size", "50"]), "0,1 1,0 1,1");
    assert_eq!(rows(&["three.dimacs", "-t", "4"]), "0,1 1,0 1,1");
    for sampler in sampline::workflow::Samplers::default().names().filter(|&name| name != "random") {
        assert_eq!(rows(&["one.uvl", "--sampler", sampler]), "1,1", "{sampler}");
    }
}

#[test]
fn two_variables_with_one_name_are_refused_unless_ids_tell_them_apart() {
    assert_refused("c 1 A\nc 2 A\np cnf 2 0\n", Malformed, Some(2), "`A`");
    assert_refused("c 1 A\nc 1 B\np cnf 2 0\n", Malformed, Some(2), "`B`");
    assert_refused("features\n\tA\n\t\toptional\n\t\t\tA\n", Malformed, Some(4), "`A`");
    assert_refused(&xml("<and name=\"A\">\n<feature name=\"A\"/></and>", ""), Malformed, Some(4), "`A`");
    let sxfm = "<feature_model><feature_tree>\n:r R\n\t:o A (a1)\n\t:o A (a2)\n</feature_tree></feature_model>";
    assert_eq!(parse(sxfm).features()[..], ["R", "A (a1)", "A (a2)"]);
}

#[test]
fn uvl_beyond_the_boolean_level_is_refused_by_name() {
    let with =
        |feature: &str, rule: &str| format!("features\n\tR\n\t\toptional\n\t\t\t{feature}\nconstraints\n\t{rule}\n");
    for word in ["Integer", "Real", "String"] {
        assert_refused(&with(&format!("{word} A"), "R"), Unsupported, Some(4), &format!("`{word}`"));
    }
    assert_refused(&with("A cardinality [1..3]", "R"), Unsupported, Some(4), "`cardinality`");
    assert_refused(&with("A {price 3}", "A.price > 2"), Unsupported, Some(6), "`>`");
    assert_refused(&with("A {constraint A.price + 1 == 2}", "R"), Unsupported, Some(4), "`+`");
    assert_refused(&with("A", "sum(price) < 2"), Unsupported, Some(6), "`sum`");
}

#[test]
fn errors_point_at_their_line() {
    let tree = "features\n\tRadio\n\t\toptional\n\t\t\tA\n";
    let sxfm = |tree: &str, rule: &str| {
        format!(
            "<feature_model>\n<feature_tree>\n{tree}\n</feature_tree>\n<constraints>\n{rule}\n</constraints></feature_model>"
        )
    };
    for (text, kind, line, culprit) in [
        ("p cnf 2 1\n\n1 3 0\n".to_owned(), Malformed, Some(3), "the header announces 2 variables"),
        ("p cnf 2 1\n1 2x 0\n".to_owned(), Malformed, Some(2), "`2x`"),
        ("c 1 A\nc 2 B\np cnf 1 0\n".to_owned(), Malformed, Some(2), "`B`"),
        (format!("{tree}constraints\n\n\tRadoi\n"), UnknownName, Some(7), "`Radio`"),
        (format!("{tree}constraints\n\t(A &\n\tRadio\n"), Malformed, Some(6), "`(`"),
        (format!("{tree}constraints\n\tA =>\n"), Malformed, Some(6), "expected a name"),
        (format!("{tree}\t\t\tGear Box\n"), Malformed, Some(5), "`{`"),
        (format!("{tree}\t\tB\n"), Malformed, Some(5), "`mandatory`"),
        (format!("{tree}\t\t  B\n"), Malformed, Some(5), "the indentation matches no line above"),
        (format!("{tree}\t\tor\n"), Malformed, Some(5), "the group has no features"),
        (format!("{tree}\tB\n"), Malformed, Some(5), "a model has one root"),
        (format!("\n\n{}", xml("<feature name=\"A\"/>", "<rule><var>B</var></rule>")), UnknownName, Some(8), "`B`"),
        (xml("<feature name=\"A\">", ""), Malformed, Some(4), "malformed XML"),
        ("<html/>".to_owned(), Malformed, Some(1), "expected FeatureIDE's <featureModel> or SXFM's"),
        (sxfm(":r R\n\t:g [1]\n\t\t: A", ""), Malformed, Some(4), "a group must end with its bounds"),
        (sxfm(":r R", "c1: R or ~B"), UnknownName, Some(6), "`B`"),
    ] {
        assert_refused(&text, kind, line, culprit);
    }
}

#[test]
fn imports_are_attached_with_their_constraints() {
    let sandbox = Sandbox::new();
    let car = "imports\n\tparts.Engine as e\nfeatures\n\tCar {abstract}\n\t\toptional\n\t\t\te.Engine\n\t\t\tSport\nconstraints\n\tSport <=> e.t.Big\n";
    let engine =
        "imports\n\tTurbo as t\nfeatures\n\tEngine\n\t\toptional\n\t\t\tt.Turbo {abstract}\nconstraints\n\t!t.Small\n";
    let turbo = "features\n\tTurbo\n\t\talternative\n\t\t\tBig\n\t\t\tSmall\n";
    for version in ["h/v1", "h/v2"] {
        sandbox.write(&format!("{version}/car.uvl"), car).write(&format!("{version}/parts/Engine.uvl"), engine);
        sandbox.write(&format!("{version}/parts/Turbo.uvl"), turbo);
    }
    let model = Model::read(sandbox.path("h/v1/car.uvl"), FeatureScope::Concrete).unwrap();
    assert_eq!(listed(&model), ["", "Sport+e.Engine+e.t.Big", "e.Engine"]);

    sandbox.write("h/v2/parts/Turbo.uvl", format!("{turbo}\t\t\tTwin\n"));
    let history = sandbox.succeed(&["inspect", "h", "--file", "car.uvl", "--json"]).json();
    assert_eq!(history["versions"][1]["added_features"], serde_json::json!(["e.t.Twin"]));

    let inspect = ["inspect", "h/v1/car.uvl"];
    sandbox
        .write("h/v1/parts/Turbo.uvl", format!("{turbo}constraints\n\tHuge\n"))
        .refuse(&inspect, &["Turbo.uvl:7", "`e.t.Huge`"]);
    sandbox.write("h/v1/parts/Turbo.uvl", "imports\n\tEngine\nfeatures\n\tTurbo\n\t\tor\n\t\t\tEngine.Engine\n");
    sandbox.refuse(&inspect, &["Turbo.uvl:6", "imports itself"]);
    sandbox
        .write("h/v1/car.uvl", car.replace("parts.", "\"..\".v2.parts."))
        .refuse(&inspect, &["car.uvl:2", "no plain name"]);
    sandbox.write("h/v1/car.uvl", car.replace("parts.", "gone.")).refuse(&inspect, &["car.uvl:6", "cannot import `e`"]);
}

#[test]
fn an_unsatisfiable_model_shows_just_the_constraints_that_conflict() {
    let sandbox = Sandbox::new();
    sandbox.write("car.uvl", seed("uvl/car.uvl") + "    Radio | !Radio\n    Cruise\n    Extras => Manual\n");
    let ended = sandbox.run(&["sample", "car.uvl"]);
    let expected = [
        "car.uvl:14: Cruise => Extras",
        "car.uvl:17: Cruise => Auto & !Radio",
        "car.uvl:19: Cruise",
        "car.uvl:20: Extras => Manual",
        "car.uvl:7: \"Gear Box\" takes exactly 1 of Manual, Auto",
    ];
    assert_eq!(
        (ended.code, ended.stderr.lines().skip(1).map(str::trim).sorted().collect_vec()),
        (Some(2), expected.to_vec())
    );
}

#[test]
fn input_past_the_limits_is_refused() {
    assert_refused("p cnf 4000000000 1\n", TooLarge, Some(1), "4000000000 variables are more than the limit");
    assert_refused("p cnf 2000000 1\n", TooLarge, None, "2000000 features are more than the limit");
    let nested = |open: &str, inner: &str, close: &str, depth: usize| {
        format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
    };
    let in_uvl = |rule: String| format!("features\n\tA\nconstraints\n\t{rule}\n");
    let in_xml = |rule: String| xml("<feature name=\"A\"/>", &format!("<rule>{rule}</rule>"));
    let texts = |depth: usize| {
        let tree = (0..depth).map(|level| format!("<and name=\"F{level}\">")).join("") + &"</and>".repeat(depth);
        [
            in_uvl(nested("(", "A", ")", depth)),
            in_uvl(nested("!", "A", "", depth)),
            in_uvl(nested("A => ", "A", "", depth)),
            in_uvl(nested("A <=> (", "A", ")", depth)),
            format!("features\n\tA {{a {}}}", nested("[", "1", "]", depth)),
            in_xml(nested("<not>", "<var>A</var>", "</not>", depth)),
            in_xml(nested("<eq><var>A</var>", "<var>A</var>", "</eq>", depth)),
            xml(&tree, ""),
        ]
    };
    for (within, beyond) in texts(498).iter().zip(texts(100_000)) {
        parse(within);
        assert_eq!(Model::parse(&beyond, "m", FeatureScope::All).unwrap_err().kind(), TooLarge);
    }
    // A long clause is no deep formula, however it is written.
    parse(&in_uvl(nested("A | ", "A", "", 100_000)));
    parse(&in_xml(nested("<disj><var>A</var>", "", "</disj>", 100_000)));

    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("huge.dimacs")).unwrap().set_len((1 << 30) + 1).unwrap();
    sandbox.refuse(&["inspect", "huge.dimacs"], &["huge.dimacs", "limit of 1 GiB"]);
}

/// A tar archive whose member has any name and announces any size.
fn archive(name: &str, size: u64, kind: tar::EntryType, content: &[u8]) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_size(size);
    header.set_entry_type(kind);
    header.set_cksum();
    let mut archive = tar::Builder::new(Vec::new());
    archive.append(&header, content).unwrap();
    archive.into_inner().unwrap()
}

#[test]
fn archives_are_read_within_limits_and_write_nothing() {
    let (sandbox, file) = (Sandbox::new(), tar::EntryType::Regular);
    sandbox.write("in/up.tar", archive("../../v1.dimacs", 10, file, b"p cnf 1 0\n"));
    assert_eq!(sandbox.succeed(&["inspect", "in/up.tar", "--json"]).json()["versions"][0]["version"], "v1");
    assert_eq!(walkdir::WalkDir::new(sandbox.path("")).into_iter().count(), 3);

    sandbox.write("bomb.tar", archive("skipped.bin", 65 << 30, file, b""));
    sandbox.refuse(&["inspect", "bomb.tar"], &["bomb.tar", "limit of 64 GiB"]);
    sandbox.write("name.tar", archive("long", 2 << 20, tar::EntryType::GNULongName, &vec![b'a'; 2 << 20]));
    sandbox.refuse(&["inspect", "name.tar"], &["name.tar", "limit of 1 MiB"]);

    // Only the folders below the given path count towards the depth.
    let deep = "d/".repeat(70);
    sandbox.write(&format!("{deep}v1.dimacs"), "p cnf 1 0\n").succeed(&["inspect", &deep]);
    sandbox.refuse(&["inspect", "d"], &["more than 64 folders"]);
}

#[test]
#[cfg(unix)]
fn links_that_loop_or_lead_nowhere_do_not_disturb_a_history() {
    let sandbox = Sandbox::new();
    sandbox.write("h/v1.dimacs", "p cnf 1 0\n");
    for (link, target) in [("h/a", "."), ("h/b", "../h"), ("h/latest", "gone")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    assert!(sandbox.succeed(&["inspect", "h"]).stdout.starts_with("1 version,"));
}

#[test]
fn inspect_describes_a_model_and_the_changes_of_a_history() {
    let sandbox = Sandbox::new();
    sandbox.write("h/v1.dimacs", "c 1 A\nc 2 B\nc 3 C\np cnf 3 2\n1 0\n-2 3 0\n");
    sandbox.write("h/v2.dimacs", "c 3 A\nc 2 B\nc 1 C\np cnf 3 2\n1 -2 0\n3 0\n").write("h/v3.dimacs", "");
    sandbox.write("h/v10.dimacs", "c 1 A\nc 2 B\nc 3 D\np cnf 3 2\n1 0\n-1 -2 0\n");
    let expected = serde_json::json!({
        "features": 3, "variables": 3, "constraints": 2, "clauses": 2,
        "core_features": ["A"], "dead_features": ["B"], "t": 2, "valid_interactions": 5,
    });
    assert_eq!(sandbox.succeed(&["inspect", "h/v10.dimacs", "--json"]).json(), expected);

    let ended = sandbox.run(&["inspect", "h"]);
    assert!(ended.code == Some(1) && ended.stderr.contains("v3.dimacs: the file is empty"), "{ended:?}");
    let rows = ended.stdout.lines().skip(3).map(|line| line.split_whitespace().join(" ")).collect_vec();
    assert_eq!(
        rows,
        [
            "v1 3 2 1 0 7",
            "v3 unreadable",
            "v10 3 2 1 1 5 arbitrary",
            "constraints +1 -1",
            "added D",
            "removed C",
            "now dead B"
        ]
    );
}
