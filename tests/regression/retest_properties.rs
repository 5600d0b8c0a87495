//! Selection on random architectures, against an oracle that simulates their components directly.

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;
use sampline::Control;
use sampline::regression::Status;
use sampline::regression::retest::{Alphabet, Architecture, Behavior, Conformance, Criterion, Evolution, Limit, Suite};

use crate::support::seeded;

const LABELS: [&str; 7] = ["in1", "in2", "out1", "out2", "hidden1", "hidden2", "tau"];
const OBSERVED: [&str; 4] = ["in1", "in2", "out1", "out2"];

/// For each component, its transitions.
#[derive(Clone, Debug)]
struct System(Vec<Vec<(u8, &'static str, u8)>>);

/// The states of the whole, each with a state per component.
type States = BTreeSet<Vec<u8>>;

impl System {
    fn architecture(&self) -> Architecture {
        let text = |steps: &Vec<(u8, &str, u8)>| {
            format!(
                "des (0,{},5)\n{}",
                steps.len(),
                steps.iter().map(|(from, label, to)| format!("({from},{label},{to})\n")).join("")
            )
        };
        let texts = self.0.iter().map(text).collect_vec();
        Architecture::parse(["a", "b", "c"].into_iter().zip(texts.iter().map(String::as_str))).unwrap()
    }

    fn take(&self, state: &[u8], label: &str) -> Vec<Vec<u8>> {
        let targets =
            |place: usize| self.0[place].iter().filter(move |it| (it.0, it.1) == (state[place], label)).map(|it| it.2);
        let has_label = |place: usize| self.0[place].iter().any(|step| step.1 == label);
        let places = 0..state.len();
        if label == "tau" || !places.clone().any(has_label) {
            return places
                .flat_map(|place| targets(place).map(move |to| [&state[..place], &[to], &state[place + 1..]].concat()))
                .collect();
        }
        places
            .map(|place| if has_label(place) { targets(place).collect() } else { vec![state[place]] })
            .multi_cartesian_product()
            .collect()
    }

    fn closed(&self, mut states: States) -> States {
        loop {
            let next = states
                .iter()
                .cartesian_product(&LABELS[4..])
                .flat_map(|(state, label)| self.take(state, label))
                .collect();
            if states.is_superset(&next) {
                return states;
            }
            states = &states | &next;
        }
    }

    fn after(&self, trace: &[&str]) -> States {
        let step = |states: States, label: &&str| {
            self.closed(states.iter().flat_map(|state| self.take(state, label)).collect())
        };
        trace.iter().fold(self.closed([vec![0; self.0.len()]].into()), step)
    }

    /// For each state that a trace may lead to, the actions that can come next.
    fn offers(&self, trace: &[&str]) -> Vec<BTreeSet<&'static str>> {
        let offers = |state| {
            let reached = self.closed([state].into());
            OBSERVED
                .into_iter()
                .filter(|label| reached.iter().any(|state| !self.take(state, label).is_empty()))
                .collect()
        };
        self.after(trace).into_iter().map(offers).collect()
    }

    /// What a tester may see before each action of a case and at its end: the outputs, silence, or a refused input.
    fn experience(&self, case: &[&str]) -> Vec<(BTreeSet<&'static str>, bool, bool)> {
        let is_output = |label: &&str| label.starts_with("out");
        let at = |taken: usize| {
            let (offers, input) = (self.offers(&case[..taken]), case.get(taken).filter(|label| !is_output(label)));
            let outputs = offers.iter().flatten().copied().filter(is_output).collect();
            let may_refuse = input.is_some_and(|input| offers.iter().any(|own| !own.contains(input)));
            (outputs, offers.iter().any(|own| !own.iter().any(is_output)), may_refuse)
        };
        (0..=case.len()).map(at).collect()
    }
}

/// A system, and the same with a transition replaced, added or removed.
fn evolutions() -> impl Strategy<Value = (System, System)> {
    let step = || (0..4u8, prop::sample::select(&LABELS[..]), 0..4u8);
    let components = prop::collection::vec(prop::collection::vec(step(), 4..12), 1..=3);
    (components, step(), any::<prop::sample::Index>(), 0..3).prop_map(|(mut old, step, place, kind)| {
        // Out of reach, but they keep all patterns matching.
        old[0].extend([(4, "in1", 4), (4, "hidden1", 4)]);
        let mut new = old.clone();
        let steps = place.get_mut(&mut new);
        if kind != 0 {
            steps.remove(place.index(steps.len()));
        }
        steps.extend((kind != 1).then_some(step));
        (System(old), System(new))
    })
}

fn abstracted(old: &System, new: &System, inputs: &[&str]) -> (Behavior, Behavior, Alphabet) {
    let criterion = Criterion {
        hide: vec!["hidden*".into()],
        input: inputs.iter().map(|&it| it.into()).collect(),
        observe: vec![],
    };
    let (old, new) = (old.architecture(), new.architecture());
    let alphabet = Alphabet::new(&criterion, &[&old, &new]).unwrap();
    let [old, new] = [old, new].map(|it| Behavior::of(&it, &alphabet, Limit::default(), &Control::default()).unwrap());
    (old, new, alphabet)
}

fn short_traces() -> impl Iterator<Item = Vec<&'static str>> {
    (1..=3).flat_map(|length| std::iter::repeat_n(OBSERVED, length).multi_cartesian_product())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_case_is_dropped_exactly_if_a_tester_could_not_tell_the_systems_apart((old, new) in evolutions()) {
        let (before, after, alphabet) = abstracted(&old, &new, &["in*"]);
        let evolution = Evolution { old: &before, new: &after, alphabet: &alphabet };
        let suite = Suite::default().or_covering(&before, Limit::default()).unwrap();
        let derived = suite.cases.iter().take(8).map(|case| alphabet.names(&case.scenario.messages));
        for case in short_traces().filter(|trace| !old.after(trace).is_empty()).collect_vec().into_iter().chain(derived) {
            let expected = match new.after(&case).is_empty() {
                true => Status::Obsolete,
                false if old.experience(&case) == new.experience(&case) => Status::Reusable,
                false => Status::Retest,
            };
            let actions = case.iter().map(|name| alphabet.find(name).unwrap()).collect_vec();
            prop_assert_eq!(evolution.judge(&actions).status, expected, "{:?}", case);
        }
    }

    #[test]
    fn without_named_inputs_a_dropped_case_differs_only_in_what_could_start_instead((old, new) in evolutions()) {
        let (before, after, alphabet) = abstracted(&old, &new, &[]);
        let evolution = Evolution { old: &before, new: &after, alphabet: &alphabet };
        let next = |system: &System, trace: &[&str]| system.offers(trace).into_iter().flatten().collect::<BTreeSet<_>>();
        for case in short_traces().filter(|trace| !old.after(trace).is_empty()) {
            if evolution.judge(&case.iter().map(|name| alphabet.find(name).unwrap()).collect_vec()).status == Status::Reusable {
                prop_assert!(!new.after(&case).is_empty());
                for trace in (1..=case.len()).map(|taken| &case[..taken]) {
                    let is_at_rest = [&old, &new].iter().all(|system| next(system, trace) == next(system, &[]));
                    prop_assert!(is_at_rest || next(&old, trace) == next(&new, trace), "{:?}", trace);
                }
            }
        }
    }

    #[test]
    fn traces_conform_exactly_if_the_components_can_take_them((old, new) in evolutions()) {
        let (behavior, _, alphabet) = abstracted(&old, &new, &[]);
        for trace in short_traces() {
            let first_wrong = (1..=trace.len()).find(|&taken| old.after(&trace[..taken]).is_empty());
            prop_assert_eq!(Conformance::of(&trace.join("\n"), &behavior, &alphabet).violation.map(|it| it.step), first_wrong);
        }
    }

    #[test]
    fn the_updated_suite_covers_the_new_system_and_shows_what_is_new((old, new) in evolutions()) {
        let (before, after, alphabet) = abstracted(&old, &new, &["in*"]);
        let (limit, control) = (Limit::default(), Control::default());
        let select = |old, new, suite| Evolution { old, new, alphabet: &alphabet }.select(suite, limit, &control).unwrap();
        let suite = Suite::default().or_covering(&before, limit).unwrap();
        prop_assert!(select(&before, &before, suite.clone()).findings.iter().all(|it| it.status == Status::Reusable));

        let updated = select(&before, &after, suite).into_suite();
        let paths = updated.cases.iter().map(|case| alphabet.names(&case.scenario.messages)).collect_vec();
        prop_assert!(paths.iter().all(|path| !new.after(path).is_empty()));
        prop_assert_eq!(updated.transitions_covered(&after), after.size().transitions);
        if short_traces().any(|trace| old.after(&trace).is_empty() && !new.after(&trace).is_empty()) {
            prop_assert!(paths.iter().any(|path| old.after(path).is_empty()));
        }
    }
}
