//! Library calls refuse what they cannot do.

use sampline::ErrorKind::{BadRequest, Internal, Unsupported};
use sampline::coverage::Criterion;
use sampline::model::{FeatureScope, Lit, Model};
use sampline::sample::Sample;
use sampline::samplers::{Compact, Outcome, Random, Sampler, Stable, Task, Yasa};
use sampline::workflow::{Fault, Request, Samplers, SettingValues};
use sampline::{Control, Result};

use crate::COFFEE;

fn coffee() -> Model {
    Model::parse(COFFEE, "m.uvl", FeatureScope::Concrete).unwrap()
}

#[test]
fn no_sampler_ignores_kept_rows() {
    let (model, pairwise, samplers) = (coffee(), Criterion::t_wise(2), Samplers::default());
    let kept = [["Sugar", "Foam", "Ice"].map(|name| Lit::new(model.variable(name).unwrap(), true)).to_vec()];
    for sampler in samplers.names().map(|name| samplers.named(name, &SettingValues::new()).unwrap()) {
        match sampler.sample(&Task { kept: &kept, ..Task::new(&model, &pairwise) }) {
            Ok(outcome) => assert!(kept[0].iter().all(|literal| literal.holds_in(&outcome.sample.rows()[0]))),
            Err(error) => assert_eq!((error.kind(), sampler.keeps_rows()), (Unsupported, false)),
        }
    }
}

#[test]
fn settings_that_make_no_sample_are_refused() {
    let (model, pairwise) = (coffee(), Criterion::t_wise(2));
    let samplers: [&dyn Sampler; 5] = [
        &Yasa { passes: 0, ..Yasa::default() },
        &Random { size: 0 },
        &Compact { limit: Some(0), ..Compact::default() },
        &Stable { limit: Some(0), ..Stable::default() },
        &Stable { slack: f64::NAN, ..Stable::default() },
    ];
    for sampler in samplers {
        assert_eq!(sampler.sample(&Task::new(&model, &pairwise)).unwrap_err().kind(), BadRequest);
    }
}

/// Answers every task with the same rows, and says whether it keeps rows.
struct Stubborn(&'static str, bool);

impl Sampler for Stubborn {
    fn sample(&self, _: &Task) -> Result<Outcome> {
        assert!(!self.0.is_empty(), "an invariant is broken");
        Ok(Sample::parse(&format!("Coffee,Milk,Sugar,Foam,Ice,Cream\n{}", self.0))?.into())
    }

    fn keeps_rows(&self) -> bool {
        self.1
    }
}

#[test]
fn a_users_own_sampler_is_held_to_the_goal() {
    let mut goal = Request::default().resolve(coffee()).unwrap();
    goal.terms.kept = vec![vec![Lit::new(goal.model().variable("Ice").unwrap(), true)]];
    let faults = |sampler| {
        goal.draw(&sampler, None, 0, &Control::default()).map(|drawn| drawn.verdict.faults).map_err(|it| it.kind())
    };
    // Of the 49 valid pairs, one row has 15.
    assert_eq!(faults(Stubborn("1,0,0,0,1,0", true)), Ok(vec![Fault::Incomplete(34)]));
    assert_eq!(
        faults(Stubborn("1,0,0,1,0,0", true)),
        Ok(vec![Fault::InvalidRows(vec![0]), Fault::LostRow(0), Fault::Incomplete(49)])
    );
    assert_eq!(faults(Stubborn("1,0,0,0,1,0", false)), Err(Unsupported));
    assert_eq!(faults(Stubborn("", true)), Err(Internal));
}
