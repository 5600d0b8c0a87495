//! The Body Comfort System of TU Braunschweig, on which Lachmann et al. evaluated their techniques.

use itertools::Itertools;
use sampline::Control;
use sampline::regression::prioritize::{Analysis, Job, Technique};
use sampline::regression::product_line::{Architectures, ProductLine};

use crate::support::{Sandbox, in_repository, public_data};

/// What a separate implementation of the same formulas gave: the counts, then APCC in the order of Table 1.
const CROSS_CHECK: &str = "
    P1 36 1 1 10 3 .500 .500 .500 .500 .500 .500 .500 .500 .500
    P2 11 30 30 17 46 .738 .701 .575 .587 .714 .588 .582 .646 .737
    P3 20 19 19 39 49 .622 .443 .633 .644 .706 .612 .612 .692 .701
    P4 0 39 17 39 25 .745 .611 .886 .886 .885 .892 .892 .926 .676
    P5 5 33 23 45 32 .733 .659 .745 .745 .839 .823 .823 .882 .733
    P6 0 44 6 39 12 .693 .333 .970 .970 .970 .970 .970 .970 .758
    P7 0 13 13 70 21 .671 .647 .584 .584 .749 .603 .603 .756 .672
    P8 4 22 19 61 20 .777 .657 .739 .739 .855 .698 .698 .857 .773
    P9 2 63 61 24 69 .791 .610 .688 .688 .774 .689 .687 .798 .823
    P10 1 14 4 75 12 .500 .643 .857 .857 .857 .857 .857 .857 .786
    P11 0 49 39 41 42 .709 .635 .802 .802 .841 .776 .776 .856 .828
    P12 0 34 0 56 0 - - - - - - - - -
    P13 0 27 24 63 41 .647 .626 .776 .776 .809 .773 .773 .810 .778
    P14 0 46 0 44 0 - - - - - - - - -
    P15 0 41 12 49 11 .788 .553 .937 .937 .963 .950 .950 .959 .751
    P16 0 48 26 42 19 .764 .667 .853 .853 .900 .880 .880 .928 .858
    P17 0 12 0 78 0 - - - - - - - - -";

#[test]
#[ignore = "needs the public data"]
fn the_deltas_derive_the_eighteen_published_architectures() {
    let line = ProductLine::read(public_data("bcs")).unwrap();
    assert_eq!((line.products().len(), line.tests().len()), (18, 92));
    for product in line.products() {
        let text = std::fs::read_to_string(public_data(&format!("bcs/products/{}.darx", product.name))).unwrap();
        let published = Architectures::parse(&text).unwrap();
        assert_eq!(line.architecture(product), published.derive(&product.features), "{}", product.name);
        assert!(line.architecture(product).connectors.len() > 20);
    }
}

#[test]
#[ignore = "needs the public data"]
fn every_product_scores_as_the_cross_check_and_the_manual_has_the_means() {
    let ended = Sandbox::new().succeed(&["prioritize", &public_data("bcs"), "--json"]);
    let found = ended.json();
    let shown = |score: &serde_json::Value| score.as_f64().map_or("-".into(), |x| format!("{x:.3}").replace("0.", "."));
    let row = |product: &serde_json::Value| {
        let counts = ["new", "reusable", "retest", "obsolete", "targets"].map(|count| &product["counts"][count]);
        let scores = Technique::PUBLISHED.map(|technique| shown(&product["apcc"][technique.to_string()]));
        format!("{} {} {}", product["product"].as_str().unwrap(), counts.iter().join(" "), scores.join(" "))
    };
    let rows = found["products"].as_array().unwrap()[1..].iter().map(row).collect_vec();
    assert_eq!(rows, CROSS_CHECK.trim().lines().map(str::trim).collect_vec());
    assert_eq!(found["products"][1]["order"]["sb"], serde_json::json!(["p0_MSC6"]));
    assert!(ended.stderr.contains("fit no product: `p10_MSC2`, `p1_MSC6`"), "{}", ended.stderr);

    let means = Technique::PUBLISHED.map(|technique| shown(&found["mean_apcc"][technique.to_string()])).join(" | ");
    let manual = std::fs::read_to_string(in_repository("docs/prioritization.md")).unwrap().replace("**", "");
    assert!(manual.contains(&format!("| {means} | {} |", shown(&found["baseline"]["mean_apcc"]))), "{means}");
}

#[test]
#[ignore = "needs the public data"]
fn components_weigh_what_their_changes_add_up_to() {
    let (line, control) = (ProductLine::read(public_data("bcs")).unwrap(), Control::default());
    let analysis = Analysis::of(&line, &control).unwrap();
    let weight = |name: &str, technique| {
        let explain = |test: &str| analysis.explain(2, test, &Job::new(technique), &control).unwrap().components;
        line.tests().iter().flat_map(|test| explain(&test.name)).find(|it| it.name == name).unwrap().weight
    };
    for (name, old, new) in [("CLS", 3.0 / 8.0, 13.0 / 40.0), ("RCK_Ctrl", 95.0 / 168.0, 25.0 / 42.0)] {
        assert!(
            (weight(name, Technique::OldCb) - old).abs() < 1e-12 && (weight(name, Technique::Cb) - new).abs() < 1e-12
        );
    }
}

#[test]
#[ignore = "needs the public data"]
fn a_pairwise_sample_is_prioritized_under_the_names_of_its_model() {
    let (sandbox, folder) = (Sandbox::new(), public_data("bcs"));
    sandbox.succeed(&["sample", &public_data("bcs/feature-models/bcs_v0.xml"), "-o", "sample.csv"]);
    sandbox.refuse(
        &["prioritize", &folder, "--sample", "sample.csv"],
        &["sample.csv", "`Alarm System`", "table of names"],
    );
    let names = public_data("bcs/products/products.csv");
    let found = sandbox.succeed(&["prioritize", &folder, "--sample", "sample.csv", "--names", &names, "--json"]).json();
    assert_eq!(found["products"].as_array().unwrap().len(), sandbox.table("sample.csv").len());
    assert!(found["mean_apcc"]["sb-db"].as_f64() > found["mean_apcc"]["random"].as_f64());
}
