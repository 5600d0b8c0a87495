//! Faults in the samplers' solver must not get past the check.

use super::{Fault, Request, Samplers, Scrutiny, SettingValues, Verdict};
use crate::model::{FeatureScope, Lit, Model};
use crate::sample::Sample;
use crate::solver::faults::{Fault as Planted, PLANTED};
use crate::support::control::Control;

/// Four features, of which A implies B. With the helper, so does C.
fn model(has_helper: bool) -> Model {
    let rest = if has_helper { "p cnf 5 3\n-1 2 0\n-3 5 0\n-5 2 0\n" } else { "p cnf 4 1\n-1 2 0\n" };
    Model::parse(&format!("c 1 A\nc 2 B\nc 3 C\nc 4 D\n{rest}"), "m", FeatureScope::Concrete).unwrap()
}

/// Does work on a thread whose every propagator has the fault, that of the checker's hints too.
fn with<T: Send>(fault: Option<Planted>, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).start_handler(move |_| PLANTED.set(fault));
    pool.build().unwrap().install(work)
}

fn verdicts(fault: Option<Planted>, has_helper: bool) -> Vec<Verdict> {
    with(fault, || {
        let goal = Request::default().resolve(model(has_helper)).unwrap();
        let verdict = |name| {
            let sampler = Samplers::default().for_goal(name, &SettingValues::new(), &goal).unwrap();
            goal.draw(&*sampler, None, 0, &Control::default()).unwrap().verdict
        };
        ["compact", "stable", "chvatal", "icpl", "incling", "yasa"].map(verdict).into()
    })
}

#[test]
fn a_wrong_learned_clause_fails_the_check() {
    let never_c_and_d = Planted::WrongClause([Lit::new(2, false), Lit::new(3, false)]);
    for (has_helper, valid_pairs) in [(false, 23), (true, 22)] {
        assert!(verdicts(None, has_helper).iter().all(Verdict::passes));
        for verdict in verdicts(Some(never_c_and_d), has_helper) {
            assert_eq!(verdict.faults, [Fault::Incomplete(1)]);
            assert_eq!(verdict.coverage.unwrap().valid_interactions, valid_pairs);
        }
    }
}

#[test]
fn a_dropped_implication_fails_the_check() {
    let a_implies_b = Planted::DroppedImplication([Lit::new(0, false), Lit::new(1, true)]);
    for verdict in [false, true].into_iter().flat_map(|has_helper| verdicts(Some(a_implies_b), has_helper)) {
        assert!(matches!(verdict.faults.first(), Some(Fault::InvalidRows(_))), "{verdict:?}");
    }
}

#[test]
fn a_hint_that_is_no_solution_proves_nothing() {
    // Without this clause, the solver finds a value of the helper for C without B.
    let helper_implies_b = Planted::DroppedImplication([Lit::new(1, true), Lit::new(4, false)]);
    let verdict = with(Some(helper_implies_b), || {
        let (goal, sample) =
            (Request::default().resolve(model(true)).unwrap(), Sample::parse("A,B,C,D\n0,0,1,0\n").unwrap());
        goal.verify(&sample, Scrutiny::Complete, 0, &Control::default()).unwrap()
    });
    assert_eq!(verdict.faults, [Fault::InvalidRows(vec![0]), Fault::Incomplete(22)]);
}
