//! Models as other tools, and their older versions, write them.

mod reading;

use itertools::Itertools;
use sampline::ErrorKind;
use sampline::model::{FeatureScope, Model, SymbolType};

fn parse(text: &str) -> sampline::Result<Model> {
    Model::parse(text, "model", FeatureScope::default())
}

fn sxfm(tree: &str, rules: &str) -> sampline::Result<Model> {
    parse(&format!(
        "<feature_model>\n<feature_tree>\n{tree}\n</feature_tree>\n<constraints>\n{rules}\n</constraints></feature_model>"
    ))
}

const CAR: &str = ":r Car\n\t:m Door\n\t\t:g [1,1]\n\t\t\t: Red\n\t\t\t: Blue\n\t:o Roof\n\t\t:m Red";

#[test]
fn sxfm_features_without_ids_that_share_a_name_go_by_their_parent() {
    let model = sxfm(CAR, "c1: ~Roof or Blue").unwrap();
    let products = reading::configurations(&model).into_iter().map(|product| product.iter().join(", "));
    assert_eq!(
        products.collect_vec(),
        ["Blue, Car, Door", "Blue, Car, Door, Red (Roof), Roof", "Car, Door, Red (Door)"]
    );
    for (tree, names) in [
        (":r R\n\t:o A\n\t:o A\n\t:o A (a)", "R; A (R); A (R, 2); A (a)"),
        (":r R\n\t:o A\n\t:o A (a)", "R; A; A (a)"),
        (":r R\n\t:o R\n\t\t:o R", "R; R (R); R (R (R))"),
        (":r R\n\t:o A\n\t:o A\n\t:o A (R)", "R; A (R, 2); A (R, 3); A (R)"),
    ] {
        assert_eq!(sxfm(tree, "").unwrap().features().join("; "), names);
    }
}

#[test]
fn an_sxfm_constraint_must_say_which_feature_it_means() {
    let error = sxfm(CAR, "c1: ~Roof or Red").unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::Malformed, Some(12)));
    assert!(error.to_string().contains("several features without an id are named `Red`"), "{error}");
    assert!(sxfm(":r R\n\t:o A (a)\n\t:o B (a)", "").unwrap_err().to_string().contains("two features have the id `a`"));
}

#[test]
fn older_kmax_files_keep_their_names_and_types() {
    use SymbolType::{Bool, ChoiceBool, HiddenBool, NonBool};
    let lines =
        ["NET bool", "FAST choice_bool", "DMA hidden_bool", "HZ int 100", "HOST string \"a b\"", "G ghost_bool HZ 100"];
    let comments = lines.iter().zip(1..).map(|(line, number)| format!("c kconfig_variable {number} {line}\n")).join("");
    let model = parse(&format!("c format kmax_kconfig_v2\n{comments}p cnf 6 1\n-2 1 0\n")).unwrap();
    assert_eq!(model.features()[..], ["NET", "FAST", "DMA", "HZ", "HOST", "G"]);
    let types = (0..6).map(|variable| model.symbol_type(variable).unwrap()).collect_vec();
    assert_eq!(types, [Bool, ChoiceBool, HiddenBool, NonBool, NonBool, HiddenBool]);

    // Elsewhere these words may end an ordinary name.
    assert_eq!(parse("c 1 Unsigned int\np cnf 1 0\n").unwrap().features()[..], ["Unsigned int"]);
    for line in ["c kconfig_variable NET bool", "c kconfig_variable 1"] {
        assert_eq!(parse(&format!("p cnf 1 0\n{line}\n")).unwrap_err().line(), Some(2));
    }
}

#[test]
fn doubled_operators_get_a_hint() {
    let tree = "features\n R\n  optional\n   A\n   B\n";
    for (rule, hint) in [("A && B", "UVL writes `&&` as `&`"), ("!A || B", "UVL writes `||` as `|`")] {
        let in_model = parse(&format!("{tree}constraints\n {rule}\n")).unwrap_err();
        let added = parse(tree).unwrap().constrained(rule, "rules").unwrap_err();
        assert_eq!((in_model.kind(), in_model.line()), (ErrorKind::Malformed, Some(7)));
        assert!(in_model.to_string().contains(hint) && added.to_string().contains(hint), "{in_model}; {added}");
    }
}
