//! Histories from git, with renamed features, and from a seed.

use std::collections::BTreeSet;

use itertools::Itertools;
use sampline::Control;
use sampline::model::history::{EditKind, Generator};
use sampline::model::{FeatureScope, Model};

use crate::support::{Sandbox, in_repository, number};
use crate::{HISTORY, RUN, YASA, column, free_model, history, ran};

/// Runs git in the sandbox at a fixed time.
fn git(sandbox: &Sandbox, date: &str, arguments: &str) -> String {
    let mut git = std::process::Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@localhost"]).args(arguments.split(' '));
    git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env("GIT_COMMITTER_DATE", format!("{date}:00:00Z"));
    let output = git.current_dir(sandbox.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn git_gives_a_version_per_commit_tag_day_or_month() {
    let (sandbox, now) = (Sandbox::new(), "2025-01-01T00");
    git(&sandbox, now, "init");
    for (date, features, tag) in [
        ("2023-12-01T10", 0, "before"),
        ("2024-01-05T10", 4, "v9"),
        ("2024-01-05T11", 5, ""),
        ("2024-01-20T10", 6, "release/2"),
        ("2024-02-01T10", 6, ""),
        ("2024-03-01T10", 7, "a"),
    ] {
        sandbox.write(if features > 0 { "my models/m.cnf" } else { "other" }, free_model(0..features));
        git(&sandbox, date, "add .");
        git(&sandbox, date, "commit --allow-empty -m change");
        (!tag.is_empty()).then(|| git(&sandbox, date, &format!("tag -am tag {tag}")));
    }
    sandbox.write("my models/m.cnf", "work in progress");
    let with = |keys: &str| sandbox.write("e.toml", format!("[[history]]\ngit = \"my models\"\n{keys}\n{YASA}"));
    for (keys, names, features) in [
        ("", "2024-01-05_10-00-00 2024-01-05_11-00-00 2024-01-20_10-00-00 2024-03-01_10-00-00", "4567"),
        ("revisions = 'v9..release/2'", "2024-01-05_11-00-00 2024-01-20_10-00-00", "56"),
        ("per = 'tag'", "v9 release/2 a", "467"),
        ("per = 'day'", "2024-01-05 2024-01-20 2024-02-01 2024-03-01", "5667"),
        ("per = 'month'", "2024-01 2024-02 2024-03", "667"),
        ("per = 'month'\nexclude = ['*-02']", "2024-01 2024-03", "67"),
    ] {
        with(&format!("file = './m.cnf'\n{keys}")).succeed(&RUN);
        assert_eq!(
            column(&sandbox, "versions", "version").iter().map(|name| &name[..name.len().min(19)]).join(" "),
            names
        );
        assert_eq!(column(&sandbox, "versions", "feature_count").concat(), features);
    }
    assert_eq!(sandbox.read("my models/m.cnf"), "work in progress");
    with("").refuse(&RUN, &["my models", "`file`"]);
    with("file = 'n.cnf'").refuse(&RUN, &["no chosen commit has the file my models/n.cnf"]);
    with("file = 'm.cnf'\nrevisions = 'v8..'").refuse(&RUN, &["v8.."]);
    sandbox.write("e.toml", format!("{HISTORY}per = 'tag'\n{YASA}")).refuse(&RUN, &["`git`"]);

    git(&sandbox, now, "clone --no-local --depth=3 . shallow");
    sandbox.write("e.toml", format!("[[history]]\ngit = 'shallow'\nfile = 'my models/m.cnf'\n{YASA}"));
    sandbox.refuse(&RUN, &["--unshallow"]);
}

#[test]
fn imports_come_from_the_same_commit() {
    let (sandbox, now) = (Sandbox::new(), "2025-01-01T00");
    git(&sandbox, now, "init");
    sandbox.write("car.uvl", "imports\n radio\nfeatures\n Car\n  optional\n   radio.Radio\n");
    for (tag, bands) in [("v1", "   FM\n"), ("v2", "   FM\n   DAB\n")] {
        sandbox.write("radio.uvl", format!("features\n Radio\n  optional\n{bands}"));
        ["add .", "commit -m change", &format!("tag {tag}")].iter().for_each(|step| _ = git(&sandbox, now, step));
    }
    sandbox.write("e.toml", format!("[[history]]\ngit = '.'\nfile = 'car.uvl'\nper = 'tag'\n{YASA}")).succeed(&RUN);
    assert_eq!(column(&sandbox, "versions", "feature_count"), ["3", "4"]);
}

#[test]
fn a_commit_makes_a_version_if_it_changes_what_the_model_imports() {
    let sandbox = Sandbox::new();
    let model = |import: &str, root: &str, children: &str| {
        let import = if import.is_empty() { String::new() } else { format!("imports\n {import} as i\n") };
        format!("{import}features\n {root}\n  optional\n   {}\n", children.replace(' ', "\n   "))
    };
    git(&sandbox, "2024-01-01T00", "init");
    sandbox.write("m/Teile/Tür.uvl", model("Schloß", "Door", "i.Lock"));
    for (day, (file, text)) in (1..).zip([
        ("m/Teile/Schloß.uvl", model("", "Lock", "Key")),
        ("m/car.uvl", model("Teile.Tür", "Car", "i.Door")),
        ("m/Teile/Tür.uvl", model("Schloß", "Door", "i.Lock Window")),
        ("m/bike.uvl", model("", "Bike", "Bell")),
        ("m/Teile/Schloß.uvl", model("", "Lock", "Key Code")),
        ("m/car.uvl", model("", "Car", "Roof")),
        ("m/Teile/Tür.uvl", model("", "Door", "Handle")),
    ]) {
        sandbox.write(file, text);
        ["add .", "commit -m change"].iter().for_each(|step| _ = git(&sandbox, &format!("2024-01-0{day}T00"), step));
    }
    for (option, days, features) in
        [("--per=commit", "2356", "4562"), ("--revisions=HEAD~4..", "56", "62"), ("--per=day", "234567", "455622")]
    {
        let found = sandbox.succeed(&["inspect", ".", "--git", "--file", "m/car.uvl", "--json", option]).json();
        let versions = found["versions"].as_array().unwrap();
        assert_eq!(versions.iter().map(|it| &it["version"].as_str().unwrap()[9..10]).join(""), days);
        assert_eq!(versions.iter().map(|it| &it["features"]).join(""), features);
    }
}

#[test]
fn a_pattern_that_matches_no_version_is_warned_of() {
    let sandbox = history(3);
    sandbox.succeed(&["sample", "h/v1.cnf", "-o", "v1.csv"]);
    sandbox.write("e.toml", format!("{HISTORY}include = ['v*', 'v3', 'w*']\nexclude = ['v2', 'v9']\n{YASA}"));
    let patterns = "--include v* --include v3 --include w* --exclude v2 --exclude v9";
    for command in [RUN.join(" "), format!("inspect h {patterns}"), format!("cumulative h v1.csv {patterns}")] {
        let said = sandbox.run(&command.split(' ').collect_vec()).stderr;
        let warnings = said.lines().filter(|line| line.starts_with("warning: ")).filter_map(|it| it.split_once("the "));
        assert_eq!(
            warnings.map(|(_, warning)| warning).collect_vec(),
            ["`include` pattern `w*` matches no version", "`exclude` pattern `v9` matches no version"],
            "{command}: {said}"
        );
    }
    assert_eq!(column(&sandbox, "versions", "version"), ["v1", "v3"]);
    let said = sandbox.commit().succeed(&["inspect", ".", "--git", "--file", "h/v1.cnf", "--exclude", "1999*"]).stderr;
    assert!(said.contains("warning: the `exclude` pattern `1999*` matches no version"), "{said}");
}

#[test]
fn a_rename_carries_chains_and_comparisons_over() {
    let sandbox = Sandbox::new();
    let old = free_model(0..8).replace(" 8 0\n", " 8 1\n-1 2 0\n");
    let new = old.replace("F0", "Network");
    sandbox.write("h/v1.cnf", &old).write("h/v2.cnf", &new).write("h/v3.cnf", &new);
    let with = |rename: &str| {
        sandbox.write("e.toml", format!("{HISTORY}{rename}\n[[sampler]]\nname = 'stable'\neffort = 0\n"))
    };
    let similarities = || sandbox.table("out/similarity.csv").iter().map(|row| number(row, "similarity")).collect_vec();
    assert_eq!(ran(with(""), &RUN), 4);
    assert!(similarities()[0] <= 7.0 / 9.0);
    assert_eq!(ran(with("rename = { F0 = 'Network' }"), &RUN), 2);
    assert_eq!(similarities(), [1.0, 1.0]);
    for change in ["features_added", "features_removed", "clauses_changed"] {
        assert_eq!(column(&sandbox, "versions", change), ["", "0", "0"]);
    }
    assert_eq!(ran(with("rename = { F0 = 'Net', Net = 'Network' }"), &RUN), 0);
    with("rename = { F0 = 'Netwrok' }").refuse(&RUN, &["drops `F0`", "did you mean `Network`"]);

    let prefixed = |prefix: &str| format!("c 1 {prefix}NETWORKING_STACK\nc 2 {prefix}FILESYSTEM_CACHE\np cnf 2 0\n");
    sandbox.write("h/v1.cnf", prefixed("")).write("h/v2.cnf", prefixed("X_"));
    with("").refuse(&RUN, &["renamed? \"NETWORKING_STACK\" = \"X_NETWORKING_STACK\""]);
}

/// All valid configurations, each as its selected features.
fn products(model: &Model) -> BTreeSet<Vec<String>> {
    let variables = model.cnf().variables();
    let is_valid = |row: &u64| model.cnf().clauses().all(|clause| clause.iter().any(|lit| lit.holds_in([*row])));
    let selected =
        |row: u64| (0..variables).filter(move |at| row >> at & 1 == 1).map(|at| model.features()[at].clone());
    (0..1 << variables).filter(is_valid).map(|row| selected(row).sorted().collect()).collect()
}

#[test]
fn generated_edits_are_of_their_kind() {
    use EditKind::*;
    for (edit, expected) in [
        (Refactoring, (false, false)),
        (Generalisation, (true, false)),
        (Specialisation, (false, true)),
        (Arbitrary, (true, true)),
    ] {
        let (mut gains, mut loses) = (false, false);
        for model_seed in 0..30 {
            let generator =
                Generator { model_seed, initial_features: 10, versions: 4, edit, rate: 0.2, mandatory: 0.3 };
            let history = generator.history(&Control::default()).unwrap();
            let text = |version: usize| history.text(&history.versions()[version]).unwrap();
            assert!(edit != Refactoring || text(0) != text(3));
            let all =
                history.versions().iter().map(|version| products(&history.model(version, FeatureScope::All).unwrap()));
            for (old, new) in all.tuple_windows() {
                assert!(!new.is_empty());
                (gains, loses) = (gains || !new.is_subset(&old), loses || !old.is_subset(&new));
            }
        }
        assert_eq!((gains, loses), expected, "{edit:?}");
    }
}

#[test]
fn the_lists_of_a_generated_history_become_columns() {
    let sandbox = Sandbox::new();
    let with = |keys: &str| {
        sandbox.write("e.toml", format!("[[generated]]\nversions = 3\n{keys}\n[[sampler]]\nname = 'icpl'\n"))
    };
    assert_eq!(ran(with("initial_features = 20\nrate = [0.0, 0.5]\nmandatory = [0.2, 1.0]"), &RUN), 16);
    for row in sandbox.table("out/stability.csv") {
        assert_eq!(number(&row, "stability") == 1.0, number(&row, "rate") == 0.0, "{row:?}");
        let is_fixed = number(&row, "mandatory") == 1.0 && number(&row, "rate") == 0.0;
        assert_eq!(number(&row, "mean_size") == 1.0, is_fixed, "{row:?}");
    }
    assert_eq!(ran(&sandbox, &RUN), 0);
    with("rate = 5").refuse(&RUN, &["e.toml:1", "from 0 to 1"]);
    let listing = sandbox.succeed(&["run", &in_repository("experiments/generated.toml"), "--dry-run"]).stdout;
    assert_eq!(listing.matches(": 10 versions").count(), 24);
}
