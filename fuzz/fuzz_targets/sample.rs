//! Every sample format, chosen or told from the text, with and without a model.
#![no_main]

use std::sync::LazyLock;

use sampline::model::{FeatureScope, Model};
use sampline::sample::{Format, PartialSample, Sample};

static MODEL: LazyLock<Model> =
    LazyLock::new(|| Model::parse(include_str!("../seeds/xml/car.xml"), "car.xml", FeatureScope::All).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let chosen = Format::ALL[text.len() % Format::ALL.len()];
    _ = Sample::parse_as(text, Some(chosen), Some(&MODEL));
    if let Ok(rows) = PartialSample::parse_as(text, None, Some(&MODEL)) {
        _ = rows.literals(&MODEL);
    }
    if let Ok(sample) = Sample::parse(text) {
        _ = sample.write_to(&mut std::io::sink(), chosen, Some(&MODEL));
    }
});
