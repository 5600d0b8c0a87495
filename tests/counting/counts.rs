//! Counts against enumeration, closed forms and another counter, and the limits of counting.

use std::process::Command;

use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use sampline::counting::{Budget, Space, UBig};
use sampline::model::{FeatureScope, Model};
use sampline::workflow::{Pin, Request};
use sampline::{Control, ErrorKind};

use crate::support::oracle::SmallModel;
use crate::support::{in_repository, public_data, random_three_sat, seeded};
use crate::{any_models, count, parsed};

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn counts_equal_enumeration(small in any_models(), seed: u64) {
        let (model, expected) = (small.parsed(), UBig::from(small.configurations().len()));
        prop_assert_eq!(&count(&model), &expected);
        prop_assert_eq!(&count(&model.shuffled(seed)), &expected);
    }

    #[test]
    fn helpers_that_the_features_define_add_nothing(
        mut small in any_models(),
        inputs in vec(any::<[usize; 3]>(), 6),
    ) {
        // Each helper becomes the parity of three earlier variables, which resolution seldom removes.
        for (helper, inputs) in (small.features..small.variables).zip(inputs) {
            let numbers = [inputs[0] % helper, inputs[1] % helper, inputs[2] % helper, helper].map(|at| at as i32 + 1);
            for signs in (0..16_u32).filter(|signs| signs.count_ones() % 2 == 1) {
                small.clauses.push((0..4).map(|at| if signs >> at & 1 == 1 { -numbers[at] } else { numbers[at] }).collect());
            }
        }
        prop_assert_eq!(count(&small.parsed()), small.configurations().len().into());
    }

    #[test]
    fn pins_narrow_the_count(small in any_models(), picks: [usize; 4]) {
        let [required, forbidden, a, b] = picks.map(|pick| pick % small.features);
        let name = |feature: usize| format!("F{}", feature + 1);
        let formula = format!("({} & !{}) | ({} <=> {})", name(a), name(b), name(b), name(required));
        let pins = vec![Pin::require(&name(required)), Pin::forbid(&name(forbidden)), Pin::constraint(&formula)];
        let obeys = |row: &u64| {
            let has = |feature: usize| row >> feature & 1 == 1;
            has(required) && !has(forbidden) && (has(a) && !has(b) || has(b) == has(required))
        };
        let model = Request { pins, ..Request::default() }.narrow(small.parsed()).unwrap();
        prop_assert_eq!(count(&model), small.configurations().into_iter().filter(obeys).count().into());
    }
}

fn of_clauses(features: usize, clauses: impl IntoIterator<Item = Vec<i32>>) -> Model {
    SmallModel { features, variables: features, clauses: clauses.into_iter().collect() }.parsed()
}

/// A root with one group of `size` features.
fn group(kind: &str, size: usize) -> Model {
    parsed(&format!("features\n\tR\n\t\t{kind}\n{}", (0..size).map(|number| format!("\t\t\tF{number}\n")).join("")))
}

#[test]
fn deep_and_wide_models_have_the_counts_of_their_closed_forms() {
    let counted = || {
        let size = 5000;
        let links = || 1..size as i32;
        assert_eq!(count(&of_clauses(size, links().map(|at| vec![at, -at - 1]))), (size + 1).into());
        // Rows without two selected neighbours are counted by the Fibonacci numbers.
        let (_, fibonacci) = (0..size).fold((UBig::ONE, UBig::ONE), |(a, b), _| (b.clone(), a + b));
        assert_eq!(count(&of_clauses(size, links().map(|at| vec![-at, -at - 1]))), fibonacci);
        assert_eq!(count(&group("or", size)), (UBig::ONE << size) - UBig::ONE);
        assert_eq!(count(&group("alternative", 600)), 600_u16.into());
        assert_eq!(count(&group("[3..5]", 40)), (9_880_u32 + 91_390 + 658_008).into());
        // A clause that is too short to be split takes a decision per literal.
        assert_eq!(count(&of_clauses(250, [(1..=250).collect()])), (UBig::ONE << 250) - UBig::ONE);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(counted).unwrap().join().unwrap();
}

#[test]
fn a_model_past_the_budget_is_refused() {
    let model = parsed(&random_three_sat(40, 1));
    let within = |budget| Space::within(&model, budget, &Control::default());
    assert!(within(Budget::default()).is_ok());
    for (budget, named) in [
        (Budget { steps: 20_000, ..Budget::default() }, "20,000 steps"),
        (Budget { bytes: 20 << 10, ..Budget::default() }, "20.00 KiB"),
    ] {
        let error = within(budget).unwrap_err();
        assert_eq!((error.kind(), error.file()), (ErrorKind::TooLarge, Some("model")));
        assert!(error.to_string().contains(named), "{error}");
    }
}

#[test]
fn long_counting_shows_progress_and_can_be_stopped() {
    let (sender, reports) = std::sync::mpsc::channel();
    let control = Control::observed_by(move |progress| _ = sender.send(progress.done));
    let model = parsed(&random_three_sat(200, 1));
    std::thread::scope(|scope| {
        let counting = scope.spawn(|| Space::of(&model, &control));
        while reports.recv_timeout(std::time::Duration::from_secs(100)).unwrap() < 20 {}
        control.stop();
        assert_eq!(counting.join().unwrap().unwrap_err().kind(), ErrorKind::Interrupted);
    });
}

#[test]
#[ignore = "needs the public data, and pyganak"]
fn counts_equal_ganaks() {
    // Ganak takes seconds to minutes on the larger files, which scripts/bench_counting.py compares.
    let files = std::fs::read_dir(public_data("benchmark")).unwrap().map(|entry| entry.unwrap().path());
    let models = files.filter(|path| path.extension().is_some_and(|end| end == "dimacs"));
    let small = models.filter(|path| path.metadata().unwrap().len() < 100_000).collect_vec();
    assert!(small.len() >= 20);
    for path in small {
        let mut ganak = Command::new("timeout");
        let output =
            ganak.args(["60", "python3", "-B", &in_repository("scripts/ganak_count.py")]).arg(&path).output().unwrap();
        assert!(output.status.success(), "{path:?}: {}", String::from_utf8_lossy(&output.stderr));
        let theirs: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            theirs["count"],
            count(&Model::read(&path, FeatureScope::Concrete).unwrap()).to_string(),
            "{path:?}"
        );
    }
}
