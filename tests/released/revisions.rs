//! A stored result counts for as long as its sampler has the same revision. So other samples need another.

use std::num::NonZeroUsize;

use sampline::Control;
use sampline::model::history::Generator;
use sampline::model::{FeatureScope, Model};
use sampline::workflow::{Request, Samplers, SettingValues};
use xxhash_rust::xxh3::Xxh3;

use crate::support::random_three_sat;

/// Each revision of each sampler, with the digest of what it draws. Add lines; never change one.
const REVISIONS: &[(&str, u32, u64)] = &[
    ("compact", 3, 0x29e6_609e_803f_864c),
    ("stable", 3, 0x2170_c864_2875_684e),
    ("chvatal", 2, 0x0880_a184_25a5_b4e8),
    ("icpl", 2, 0xfdec_4f2b_0f8b_47e3),
    ("incling", 2, 0x7d28_bf19_dd30_2d64),
    ("yasa", 2, 0x4e4e_5b90_4b13_3aa5),
    ("random", 2, 0x21d1_eed4_b862_ec37),
    ("uniform", 1, 0x3daf_5b6e_3eec_de10),
];

/// The digest of a sampler's samples along two histories and of a hard formula, under each setting that it takes.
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
    // Here the rows carry solutions along.
    let hard = Model::parse(&random_three_sat(60, 1), "hard", FeatureScope::Concrete).unwrap();
    let goal = Request::default().resolve(hard).unwrap();
    let effort = ["compact", "stable"].contains(&name).then(|| ("effort".to_owned(), 1.into()));
    let sampler = samplers.for_goal(name, &effort.into_iter().collect(), &goal).unwrap();
    goal.draw(&*sampler, None, 7, &control).unwrap().outcome.sample.write(&mut digest).unwrap();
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
            Some(_) => complaints.push(format!("`{name}` draws other samples ({digest:#018x}); raise its revision")),
            None => complaints.push(format!("add ({name:?}, {revision}, {digest:#018x}),")),
        }
    }
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}
