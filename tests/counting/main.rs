//! Exact counts, and the sampler `uniform`.

mod commands;
mod counts;
#[path = "../support/mod.rs"]
mod support;
mod uniform;

use proptest::collection::vec;
use proptest::prelude::*;
use sampline::Control;
use sampline::counting::{Space, UBig};
use sampline::model::{FeatureScope, Model};
use support::oracle::SmallModel;

fn parsed(text: &str) -> Model {
    Model::parse(text, "model", FeatureScope::Concrete).unwrap()
}

fn count(model: &Model) -> UBig {
    Space::of(model, &Control::default()).unwrap().count().clone()
}

/// Models from free to unsatisfiable. Some have so many clauses per helper that it is not eliminated.
fn any_models() -> impl Strategy<Value = SmallModel> {
    (1..=8_usize, 0..=6_usize, 1..=4_usize).prop_flat_map(|(features, helpers, shortest)| {
        let variables = features + helpers;
        let literal =
            (1..=variables as i32, any::<bool>()).prop_map(|(number, sign)| if sign { number } else { -number });
        let clauses = vec(vec(literal, shortest..=shortest + 2), 0..=variables << (shortest - 1));
        clauses.prop_map(move |clauses| SmallModel { features, variables, clauses })
    })
}
