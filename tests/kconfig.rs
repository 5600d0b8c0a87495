//! Kconfig's files, written from and read against the models of its extractors.

mod support;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use sampline::ErrorKind;
use sampline::model::{FeatureScope, Model};
use sampline::sample::{BitMatrix, Format, Sample};
use support::{Sandbox, seeded};

/// A model from names between commas, and clauses between commas.
fn dimacs(names: &str, clauses: &str) -> String {
    let comments = (1..).zip(names.split(", ")).map(|(number, name)| format!("c {number} {name}\n")).collect_vec();
    let clauses = clauses.split_terminator(", ").map(|clause| format!("{clause} 0\n")).collect_vec();
    format!("{}p cnf {} {}\n{}", comments.concat(), comments.len(), clauses.len(), clauses.concat())
}

fn with_model(names: &str, clauses: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.dimacs", dimacs(names, clauses));
    sandbox
}

/// The features that a `.config` selects. It has to be valid.
#[track_caller]
fn selected(names: &str, clauses: &str, config: &str) -> String {
    let sandbox = with_model(names, clauses);
    let table = sandbox.write("a.config", config).succeed(&["convert", "a.config", "--model", "m.dimacs"]).stdout;
    Sample::parse(&table).unwrap().selected(0).join(" ")
}

/// Writes a pairwise sample to `out`, which must read back as that sample. Returns the distinct lines.
#[track_caller]
fn written(sandbox: &Sandbox, format: &str) -> Vec<String> {
    sandbox.succeed(&["sample", "m.dimacs", "-o", "s.csv"]);
    sandbox.succeed(&["convert", "s.csv", "--model", "m.dimacs", "--to", format, "-o", "out"]);
    assert_eq!(sandbox.succeed(&["convert", "out", "--model", "m.dimacs"]).stdout, sandbox.read("s.csv"));
    let lines = sandbox.shell("cat out/*.config");
    lines.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).sorted().dedup().collect()
}

const TO_KCONFIG: [&str; 6] = ["sample", "m.dimacs", "--to", "kconfig", "-o", "out"];

#[test]
fn a_project_without_a_prefix_gets_none() {
    for (names, format, lines) in [
        ("USB, DISK", "kconfig", ["CONFIG_DISK=y", "CONFIG_USB=y"]),
        ("USB, DISK", "kconfig-unprefixed", ["DISK=y", "USB=y"]),
        ("BR2_USB, BR2_DISK", "kconfig", ["BR2_DISK=y", "BR2_USB=y"]),
        ("CONFIG_BR2_USB, CONFIG_BR2_DISK", "kconfig", ["BR2_DISK=y", "BR2_USB=y"]),
        ("CONFIG_USB, CONFIG_CONFIG_USB", "kconfig-unprefixed", ["CONFIG_USB=y", "USB=y"]),
        ("USB, CONFIG_USB", "kconfig-unprefixed", ["CONFIG_USB=y", "USB=y"]),
    ] {
        assert_eq!(written(&with_model(names, "-2 1"), format), lines, "{names}");
    }
    with_model("USB, CONFIG_USB", "").refuse(&TO_KCONFIG, &["`USB` and `CONFIG_USB`", "`kconfig-unprefixed`"]);
}

#[test]
fn an_update_in_place_keeps_the_spelling() {
    let sandbox = with_model("USB, DISK", "-2 1");
    written(&sandbox, "kconfig-unprefixed");
    sandbox.succeed(&["sample", "m.dimacs", "--from", "out", "-o", "out"]);
    assert!(!sandbox.shell("cat out/*.config").contains("CONFIG_"));
    sandbox.write("mixed.config", "USB=y\nCONFIG_DISK=y\n");
    sandbox.refuse(&["check", "m.dimacs", "mixed.config"], &["mixed.config:2", "spell them all alike"]);
}

#[test]
fn values_are_written_and_helpers_are_not() {
    for (names, clauses, lines) in [
        ("BAUD=9600, BAUD=0x10, BAUD=n", "1 2 3, -1 -2, -1 -3, -2 -3", &["CONFIG_BAUD=0x10", "CONFIG_BAUD=9600"][..]),
        ("TTY=usb 0, TTY=\"7\"", "1 2, -1 -2", &["CONFIG_TTY=\"7\"", "CONFIG_TTY=\"usb 0\""]),
        ("U, U==y, U==m", "-1 2 3, -2 1, -3 1, -2 -3", &["CONFIG_U=m", "CONFIG_U=y"]),
        ("U, V, _aux_7", "-3 1, -3 2, 3 -1 -2", &["CONFIG_U=y", "CONFIG_V=y"]),
        ("U, V, U==V", "-3 -1 2, -3 1 -2, 3 1 2, 3 -1 -2", &["CONFIG_U=y", "CONFIG_V=y"]),
        ("CHOICE_2, U, V", "1, -1 2 3, -2 -3", &["CONFIG_U=y", "CONFIG_V=y"]),
        ("U, U_m, _X3, _X3_m", "1 -2, 3, -3 4", &["CONFIG_U=m", "CONFIG_U=y"]),
        ("CHOICE_2 bool, U bool, U_m bool", "", &["CONFIG_CHOICE_2=y", "CONFIG_U=y", "CONFIG_U_m=y"]),
    ] {
        assert_eq!(written(&with_model(names, clauses), "kconfig"), lines, "{names}");
    }
}

#[test]
fn rows_without_a_config_are_refused_by_number() {
    let convert = ["convert", "s.csv", "--model", "m.dimacs", "--to", "kconfig", "-o", "out"];
    for (names, header, rows, culprit) in [
        ("U, U_m", "U,U_m", "1,1\n0,1\n0,0\n", "1 configuration (2): no setting of the symbols gives `U`"),
        ("N=1, N=2", "N=1,N=2", "1,1\n0,1\n1,1\n", "2 configurations (1, 3): no setting of the symbols gives `N=2`"),
        ("U, _aux_1", "U,_aux_1", "1,1\n", "`_aux_1`"),
        ("U bool, H hidden_bool", "U,H", "1,0\n", "`H`"),
        ("N_n, N_8", "N_n,N_8", "0,1\n", "whether `N_8` is a symbol or a value of `N`"),
    ] {
        let sandbox = with_model(names, "");
        sandbox.write("s.csv", format!("{header}\n{rows}")).refuse(&convert, &[culprit]);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn a_model_without_types_gets_a_warning() {
    assert!(with_model("U, V", "2").succeed(&TO_KCONFIG).stderr.contains("warning: without a model that has types"));
    assert!(!with_model("U bool, SIZE nonbool", "2").succeed(&TO_KCONFIG).stderr.contains("warning"));
}

#[test]
fn a_real_config_gives_the_helpers_and_values_of_each_extractor() {
    assert_eq!(selected("U, U_m, _X1, _X1_m", "1 -2, 3, -3 4", "CONFIG_U=y\n"), "U U_m _X1 _X1_m");
    assert_eq!(selected("U, V, _aux_1", "-3 1, -3 2, 3 -1 -2", "CONFIG_U=y\nCONFIG_V=y\n"), "U V _aux_1");
    assert_eq!(selected("CHOICE_1, U, V", "1, -1 2 3", "CONFIG_V=y\n"), "CHOICE_1 V");
    assert_eq!(selected("U, U==y, U==m", "-1 2 3", "CONFIG_U=m\n"), "U U==m");
    assert_eq!(selected("DIR, DIR_m", "-1 2, 1 -2", "CONFIG_DIR=\"/tmp\"\n"), "DIR DIR_m");
    let torte = |config| selected("U, N_8, N_64, N_n, S__tmp", "2 3 4, -2 -3", config);
    assert_eq!(torte("CONFIG_N=64\nCONFIG_S=\"/tmp\"\n"), "N_64 S__tmp");
    assert_eq!(torte("CONFIG_U=y\n"), "U N_n");
    assert_eq!(selected("HZ, HZ_100", "", "CONFIG_HZ=100\n"), "HZ");
}

#[test]
fn a_blank_value_is_on_only_where_its_symbol_is_active() {
    let blanks = "CONFIG_DIR=\"\"\nCONFIG_DELAY=0\n";
    for names in ["U, DIR, DELAY", "U bool, DIR nonbool \"/\", DELAY nonbool 5"] {
        let read = |config: &str| selected(names, "-1 2, 1 -2, -1 3, 1 -3", config);
        assert_eq!(read(&format!("# CONFIG_U is not set\n{blanks}")), "");
        assert_eq!(read(&format!("CONFIG_U=y\n{blanks}")), "U DIR DELAY");
    }
    assert_eq!(selected("DIR, DELAY", "", blanks), "DELAY");
    let sandbox = with_model("U, DIR", "1 -2");
    let ended = sandbox.write("a.config", "CONFIG_DIR=\"/\"\n").run(&["check", "m.dimacs", "a.config", "--json"]);
    assert_eq!(ended.json()["valid"], false);
}

const NAMES: [&str; 12] =
    ["A", "A_m", "A_MODULE", "A_m_m", "CONFIG_A", "A=1", "A==y", "A=n", "B", "B=0", "B_0", "_aux_1"];

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn whatever_is_written_reads_back(
        names in proptest::sample::subsequence(&NAMES[..], 1..5),
        rows in vec(any::<[u64; 1]>(), 1..3),
        format in proptest::sample::select(&[Format::Kconfig, Format::KconfigUnprefixed][..]),
    ) {
        let model = Model::parse(&dimacs(&names.join(", "), ""), "m", FeatureScope::All).unwrap();
        let sample = Sample::new(model.features().clone(), BitMatrix::from_rows(names.len(), &rows));
        let sandbox = Sandbox::new();
        match sample.write_as(sandbox.path("out"), format, Some(&model)) {
            Ok(()) => prop_assert_eq!(Sample::read_as(sandbox.path("out"), None, Some(&model)), Ok(sample)),
            Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Unsupported),
        }
    }
}

const KCONFIG: &str = r#"
config MODULES
	def_bool y
	option modules
config BUS
	bool "bus"
config DISK
	tristate "disk"
	depends on BUS
	select QUEUE
config QUEUE
	bool
config DEPTH
	int "depth"
	depends on BUS
	default 4
config BAUD
	int "baud"
	default 300
config TTY
	string "tty"
choice
	prompt "libc"
config SMALL
	bool "small"
config FULL
	bool "full"
endchoice
"#;

#[test]
#[ignore = "needs kconfiglib"]
fn kconfig_completes_each_fragment_to_its_row() {
    let typed = "MODULES hidden_bool, BUS bool, DISK, DISK_MODULE, QUEUE hidden_bool, DEPTH nonbool 4";
    let untyped = "MODULES, BUS, DISK, DISK_MODULE, QUEUE, DEPTH";
    let others = "BAUD=9600, BAUD=19200, TTY=usb 0, TTY=\"7\", CHOICE_1, SMALL, FULL";
    let clauses = "1, -3 -4, -3 2, -4 2, -3 5, -4 5, -5 3 4, -2 6, 2 -6, 7 8, -7 -8, 9 10, -9 -10, 11, 12 13, -12 -13";
    for (names, (format, prefix)) in
        itertools::iproduct!([typed, untyped], [("kconfig", "CONFIG_"), ("kconfig-unprefixed", "")])
    {
        let sandbox = with_model(&format!("{names}, {others}"), clauses);
        written(sandbox.write("Kconfig", KCONFIG), format);
        sandbox.shell(&format!(
            "mkdir built; for file in out/*.config; do \
             CONFIG_={prefix} KCONFIG_CONFIG=built/${{file#out/}} python3 -m defconfig $file; done"
        ));
        assert!(sandbox.read("built/00001.config").contains(&format!("{prefix}MODULES=y")));
        assert_eq!(sandbox.succeed(&["convert", "built", "--model", "m.dimacs"]).stdout, sandbox.read("s.csv"));
    }
}

#[test]
fn a_name_that_suggests_a_number_needs_types() {
    let sandbox = with_model("CONFIG_LOGIN, CONFIG_PASSWORD_MINLEN", "-2 1");
    sandbox.refuse(&TO_KCONFIG, &["`CONFIG_PASSWORD_MINLEN`", "do not tell", "nonbool"]);
    assert!(!sandbox.path("out").exists());
    with_model("A bool, BUF_SIZE", "").refuse(&TO_KCONFIG, &["`BUF_SIZE`"]);
    with_model("A_SIZE, A_SIZE_MODULE", "-1 -2").succeed(&TO_KCONFIG);
    let typed = with_model("CONFIG_LOGIN bool, CONFIG_PASSWORD_MINLEN nonbool 6", "-2 1, -1 2");
    assert_eq!(written(&typed, "kconfig"), ["CONFIG_LOGIN=y"]);
}
