//! The published models that exist in several formats.

mod support;

use std::collections::BTreeSet;

use itertools::Itertools;
use sampline::Control;
use sampline::coverage::{Criterion, Judge};
use sampline::model::{FeatureScope, Model};
use sampline::sample::Sample;
use sampline::samplers::{Sampler, Task, Yasa};
use support::public_data;

fn read(name: &str) -> Model {
    Model::read(public_data(&format!("formats/{name}")), FeatureScope::All).unwrap()
}

fn pairwise_sample(model: &Model) -> Sample {
    Yasa::default().sample(&Task::new(model, &Criterion::t_wise(2))).unwrap().sample
}

/// A sample that is valid and complete under both models has exactly the valid pairs of each.
fn assert_same_pairs(sample: &Sample, model: Model, expected: u64) {
    let source = model.source().to_owned();
    let coverage = Judge::new(model).unwrap().measure(sample, &Criterion::t_wise(2), 0, &Control::default()).unwrap();
    assert!(coverage.is_valid() && coverage.is_complete(), "{source}");
    assert_eq!(coverage.valid_interactions, expected, "{source}");
}

#[test]
#[ignore = "needs the public data"]
fn each_model_has_the_same_valid_pairs_in_all_its_formats() {
    let all = &["dimacs", "xml", "uvl"][..];
    for (name, extensions, pairs) in [
        ("bank", all, 54_489),
        ("berkeleydb", all, 14_138),
        ("ecos", all, 2_912_682),
        ("automotive01", all, 11_082_088),
        ("pc-richmond", &all[..2], 269_923),
    ] {
        let sample = pairwise_sample(&read(&format!("{name}.dimacs")));
        for extension in extensions {
            assert_same_pairs(&sample, read(&format!("{name}.{extension}")), pairs);
        }
    }
}

#[test]
#[ignore = "needs the public data"]
fn the_uvl_of_pc_richmond_lacks_thirteen_features_of_its_other_formats() {
    let (xml, uvl) = (read("pc-richmond.xml"), read("pc-richmond.uvl"));
    // Its writer turned dots into commas.
    let in_uvl = |feature: usize| uvl.find(&xml.features()[feature].replace('.', ","));
    let (shared, lacking): (Vec<usize>, Vec<usize>) = (0..xml.features().len()).partition(|&f| in_uvl(f).is_some());
    assert_eq!((shared.len(), lacking.len()), (uvl.features().len(), 13));
    let lacking: BTreeSet<&str> = lacking.iter().map(|&feature| xml.features()[feature].as_str()).collect();
    assert!(
        lacking
            .iter()
            .all(|name| name.starts_with("M.2 SSD Plug-In") || name.contains(" GB ") || name.contains(" TB "))
    );

    let sample = pairwise_sample(&xml);
    let names = shared.iter().map(|&feature| uvl.features()[in_uvl(feature).unwrap()].clone()).collect();
    assert_same_pairs(&Sample::new(names, sample.rows().select_columns(shared)), uvl, 251_008);
}

#[test]
#[ignore = "needs the public data"]
fn kconfig_models_count_their_symbols_and_not_their_helpers() {
    for name in ["toybox-kclause.dimacs", "axtls-berger.dimacs", "uclibc-auxiliary.dimacs"] {
        let text = std::fs::read_to_string(public_data(&format!("formats/{name}"))).unwrap();
        let comments = text.lines().filter_map(|line| line.strip_prefix("c ")?.split(' ').next_tuple());
        let expected: BTreeSet<&str> =
            comments.filter(|(number, _)| !number.ends_with('$')).map(|(_, name)| name).collect();
        assert_eq!(read(name).features().iter().map(String::as_str).collect::<BTreeSet<_>>(), expected, "{name}");
    }
}
