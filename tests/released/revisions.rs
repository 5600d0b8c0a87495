//! A stored result counts for as long as its sampler has the same revision. So other samples need another.

use std::num::NonZeroUsize;

use sampline::Control;
use sampline::model::FeatureScope;
use sampline::model::history::Generator;
use sampline::workflow::{Request, Samplers, SettingValues};
use xxhash_rust::xxh3::Xxh3;

/// Each revision of each sampler, with the digest of what it draws. Add lines; never change one.
const REVISIONS: &[(&str, u32, u64)] = &[
    ("compact", 2, 0xe745_b79a_16d6_e213),
    ("stable", 2, 0xc3a6_8c5a_9545_1636),
    ("chvatal", 1, 0x065f_a222_e305_a3d3),
    ("icpl", 1, 0xe462_9432_322b_5234),
    ("incling", 1, 0xa14f_7a47_efb1_d6ed),
    ("yasa", 1, 0x9327_7e2b_287a_9dc3),
    ("random", 1, 0xc947_c23d_4978_7d55),
];

/// The digest of a sampler's samples along two histories, under each setting that it takes.
fn digest(samplers: &Samplers, name: &str) -> u64 {
    let (mut digest, control) = (Xxh3::new(), Control::default());
    let variations = ["{}", r#"{"passes": 3}"#, r#"{"explore": true, "effort": 2}"#];
    let cases = [(30, 3, None), (30, 2, NonZeroUsize::new(6)), (30, 2, None), (150, 2, None), (150, 1, None)];
    for ((initial_features, strength, limit), settings) in itertools::iproduct!(cases, variations) {
        let generator = Generator { model_seed: 1, initial_features, versions: 2, rate: 0.1, ..Generator::default() };
        let (history, mut earlier) = (generator.history(&control).unwrap(), None);
        let mut settings: SettingValues = serde_json::from_str(settings).unwrap();
        if name == "compact" {
            settings.insert("effort".to_owned(), 3.into());
        }
        for version in history.versions() {
            let request = Request { strength: Some(strength), limit, ..Request::default() };
            let goal = request.resolve(history.model(version, FeatureScope::Concrete).unwrap()).unwrap();
            let Ok(sampler) = samplers.for_goal(name, &settings, &goal) else { break };
            let drawn =
                goal.draw(&*sampler, earlier.as_ref().filter(|_| sampler.follows_history()), 7, &control).unwrap();
            assert!(drawn.verdict.passes());
            drawn.outcome.sample.write(&mut digest).unwrap();
            earlier = Some(drawn.outcome.sample);
        }
    }
    digest.digest()
}

#[test]
fn a_sampler_that_draws_other_samples_has_another_revision() {
    let samplers = Samplers::default();
    let mut complaints = Vec::new();
    for name in samplers.names() {
        let (revision, digest) =
            (samplers.named(name, &SettingValues::new()).unwrap().revision(), digest(&samplers, name));
        match REVISIONS.iter().find(|known| (known.0, known.1) == (name, revision)) {
            Some(&(.., known)) if known == digest => {}
            Some(_) => complaints.push(format!("`{name}` draws other samples; raise its revision")),
            None => complaints.push(format!("add ({name:?}, {revision}, {digest:#018x}),")),
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}
