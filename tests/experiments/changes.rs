//! Stability against the changes of a history, and against swept settings.

use itertools::Itertools;

use crate::support::{Sandbox, number};
use crate::{HISTORY, RUN, YASA, column, free_model};

#[test]
fn each_step_has_the_class_of_its_edit() {
    let sandbox = Sandbox::new();
    let with =
        |clauses: &[&str]| free_model(0..8).replace(" 8 0", &format!(" 8 {}", clauses.len())) + &clauses.join("\n");
    let renamed = with(&["1 3 0"]).replace("F7", "G7");
    let versions =
        [with(&[]), with(&["1 2 0"]), with(&["1 2 0", "1 2 3 0"]), with(&["1 3 0"]), with(&["1 3 0"]), renamed];
    versions.iter().enumerate().for_each(|(at, text)| _ = sandbox.write(&format!("h/v{at}.cnf"), text));
    let classes = ["specialisation", "refactoring", "arbitrary", "none", "refactoring"];
    sandbox.write("e.toml", format!("{HISTORY}rename = {{ F7 = 'G7' }}\n{YASA}")).succeed(&RUN);
    assert_eq!(column(&sandbox, "versions", "edit_class")[1..], classes);
    assert_eq!(column(&sandbox, "similarity", "edit_class"), classes);
    let (steps, edits) = (sandbox.table("out/similarity.csv"), sandbox.table("out/edits.csv"));
    assert_eq!(column(&sandbox, "edits", "steps"), ["1", "2", "1", "1"]);
    assert_eq!(
        number(&edits[1], "similarity"),
        (number(&steps[1], "similarity") + number(&steps[4], "similarity")) / 2.0
    );

    let inspected = sandbox.succeed(&["inspect", "h", "--json"]).json();
    let inspected = inspected["versions"].as_array().unwrap().iter().filter_map(|it| it["edit_class"].as_str());
    assert_eq!(inspected.collect_vec(), [&classes[..4], &["arbitrary"]].concat());
    assert!(sandbox.succeed(&["inspect", "h"]).stdout.contains("specialisation"));
}

#[test]
fn stability_is_shown_against_each_swept_setting() {
    let sandbox = Sandbox::new();
    let histories = "[[generated]]\ninitial_features = 40\nversions = 4\nrate = [0.3, 0.02, 0.1]\nedit = ['arbitrary', 'refactoring']";
    let samplers = "[[sampler]]\nname = 'stable'\neffort = 0\n[[sampler]]\nname = 'random'\nsize = [2, 50]";
    sandbox.write("e.toml", format!("{histories}\n{samplers}")).succeed(&RUN);
    let (factors, cells) = (sandbox.table("out/factors.csv"), sandbox.table("out/stability.csv"));
    assert_eq!(factors.len(), 3 * 2 + 3 * 3 + 2);
    for row in &factors {
        let factor = if row["factor"] == "size" { "requested_size" } else { &row["factor"] };
        let own = cells.iter().filter(|cell| cell[factor] == row["value"] && cell["sampler_key"] == row["sampler_key"]);
        let mean = own.map(|cell| number(cell, "stability")).sum::<f64>() / number(row, "histories");
        assert!((number(row, "stability") - mean).abs() < 1e-12, "{row:?}");
    }
    let of_stable = factors.iter().filter(|row| row["factor"] == "rate" && row["sampler"] == "stable").collect_vec();
    assert_eq!(of_stable.iter().map(|row| &row["value"]).join(" "), "0.02 0.1 0.3");
    assert!(number(of_stable[0], "spearman") < 0.0);
    assert!(
        ["rate", "edit", "size"].iter().all(|name| sandbox.path(&format!("out/figures/factor-{name}.pdf")).exists())
    );
}

#[test]
fn exported_histories_give_the_same_samples() {
    let sandbox = Sandbox::new();
    sandbox.write("e.toml", format!("[[generated]]\nversions = 3\nrate = [0.1, 0.2]\n{YASA}")).succeed(&RUN);
    sandbox.succeed(&["histories", "e.toml", "-o", "models"]);
    let generated = column(&sandbox, "versions", "file_hash");
    sandbox.write("e.toml", format!("[[history]]\nname = 'generated'\npath = 'models/generated-rate-0.2'\n{YASA}"));
    assert_eq!(crate::ran(&sandbox, &RUN), 0);
    assert_eq!(column(&sandbox, "versions", "file_hash"), generated[3..]);
    sandbox.refuse(&["histories", "e.toml", "-o", "models"], &["no [[generated]]"]);
}
