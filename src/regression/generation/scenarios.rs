//! Step 3: the unit, integration and functional test scenarios of a sequence diagram.

use std::cmp::Reverse;
use std::fmt;
use std::ops::Range;

use itertools::Itertools;
use serde::Serialize;

use super::design::Design;
use super::design::diagram::{Annotation, Diagram};
use super::design::variability::Presence;
use crate::support::text::excerpt;

/// What a test scenario puts under test.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::VariantArray, strum::EnumMessage, strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// One method of one object
    Unit,
    /// A method, and another object that it calls
    Integration,
    /// The whole system, as its actors see it
    Functional,
}

impl Level {
    /// Every level.
    pub const ALL: [Self; 3] = [Self::Unit, Self::Integration, Self::Functional];
}

/// Calls with the states before and after them, for all products at once. It prints as a table.
#[derive(Debug)]
pub struct TestScenario<'d> {
    pub(super) diagram: &'d Diagram,
    pub(super) level: Level,
    pub(super) name: String,
    pub(super) presence: Presence,
    /// The lifelines that take part.
    pub(super) involved: Vec<usize>,
    /// In the order in which the states are reached.
    pub(super) pre: Vec<&'d Annotation>,
    pub(super) steps: Vec<Step<'d>>,
}

#[derive(Debug)]
pub(super) struct Step<'d> {
    pub call: usize,
    pub post: Vec<&'d Annotation>,
}

impl Design {
    /// The test scenarios of all diagrams at some levels.
    pub fn test_scenarios(&self, levels: &[Level]) -> Vec<TestScenario<'_>> {
        self.diagrams.iter().flat_map(|diagram| diagram.test_scenarios(levels)).collect()
    }
}

impl Diagram {
    pub(super) fn test_scenarios(&self, levels: &[Level]) -> Vec<TestScenario<'_>> {
        let calls = 0..self.calls().len();
        let of_level = |level| match level {
            Level::Unit => calls.clone().map(|call| self.unit(call)).collect(),
            Level::Integration => calls.clone().flat_map(|call| self.integrations(call)).collect(),
            Level::Functional => vec![self.functional()],
        };
        let scenarios = Level::ALL.into_iter().filter(|level| levels.contains(level)).flat_map(of_level);
        let has_oracle = |step: &Step| !step.post.is_empty() || self.calls()[step.call].oracle.is_some();
        scenarios.filter(|test| test.level == Level::Functional || test.steps.iter().any(has_oracle)).collect()
    }

    fn initial_states(&self) -> impl Iterator<Item = &Annotation> {
        self.lifelines.iter().flat_map(|lifeline| &lifeline.initial)
    }

    /// The post-states of the calls that start and return within a range, in the order of their return.
    fn states_reached(&self, range: Range<usize>) -> impl Iterator<Item = &Annotation> {
        let calls = self.calls();
        let returned = range.clone().filter(|&call| calls[call].end <= range.end);
        returned.sorted_by_key(|&call| (calls[call].end, Reverse(call))).flat_map(|call| &calls[call].post)
    }

    fn unit(&self, index: usize) -> TestScenario<'_> {
        let call = &self.calls()[index];
        let post = call.post.iter().filter(|state| state.lifeline == call.receiver).collect();
        TestScenario {
            diagram: self,
            level: Level::Unit,
            name: format!("unit_{}_{}", call.number, call.message.signal),
            presence: call.clause.presence.clone(),
            involved: self.calls()[index..call.end].iter().map(|call| call.receiver).sorted().dedup().collect(),
            pre: self.initial_states().chain(self.states_reached(0..index)).collect(),
            steps: vec![Step { call: index, post }],
        }
    }

    /// A scenario for each other object that a call's method sends to.
    fn integrations(&self, index: usize) -> Vec<TestScenario<'_>> {
        let call = &self.calls()[index];
        let sent = self.calls()[index..call.end].iter().filter(|inner| inner.parent == Some(index));
        let partners = sent.clone().map(|inner| inner.receiver).filter(|&partner| partner != call.receiver);
        let scenario = |partner: usize| {
            let reached = self.states_reached(index..call.end);
            let post = reached.filter(|state| [call.receiver, partner].contains(&state.lifeline)).collect();
            let links = sent.clone().filter(|inner| inner.receiver == partner);
            TestScenario {
                level: Level::Integration,
                name: format!("integration_{}_{}_{}", call.number, call.message.signal, self.lifelines[partner].name),
                presence: Presence::any(links.map(|inner| &inner.clause.presence)),
                steps: vec![Step { call: index, post }],
                ..self.unit(index)
            }
        };
        partners.unique().map(scenario).collect()
    }

    fn functional(&self) -> TestScenario<'_> {
        let from_actors = self.calls().iter().enumerate().filter(|(_, call)| call.parent.is_none());
        TestScenario {
            diagram: self,
            level: Level::Functional,
            name: "functional".to_owned(),
            presence: Presence::default(),
            involved: (0..self.lifelines.len()).collect(),
            pre: self.initial_states().collect(),
            steps: from_actors.map(|(index, call)| Step { call: index, post: call.post.iter().collect() }).collect(),
        }
    }
}

impl fmt::Display for TestScenario<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lifelines = &self.diagram.lifelines;
        let object = |index: usize| format!("{}:{}", lifelines[index].name, lifelines[index].class);
        // An earlier state shows only where a product may lack the later one.
        let states = |annotations: &[&Annotation], lifeline: usize| {
            let latest_first = annotations.iter().rev().filter(|state| state.lifeline == lifeline);
            let possible = latest_first.take_while_inclusive(|state| !state.presence.is_unconditional());
            possible.map(|state| format!("{}{}", state.state.name, state.stereotype)).unique().join(", else ")
        };
        let mut rows = vec![("Lifelines".to_owned(), "Pre-state".to_owned())];
        for &index in &self.involved {
            rows.push((format!("{}{}", object(index), lifelines[index].stereotype), states(&self.pre, index)));
        }
        rows.push(("Messages".to_owned(), "Post-state".to_owned()));
        for step in &self.steps {
            let call = &self.diagram.calls()[step.call];
            let owners = step.post.iter().map(|state| state.lifeline).unique();
            let post = owners.map(|index| format!("{} {}", object(index), states(&step.post, index)));
            let post =
                call.oracle.iter().map(|oracle| oracle.source.clone()).chain(post).pad_using(1, |_| String::new());
            let message = format!("{}:{}{}", call.number, call.message.signal, call.stereotype);
            rows.extend([message].into_iter().chain(std::iter::repeat(String::new())).zip(post));
        }
        let width = rows.iter().map(|(left, _)| left.chars().count()).max().unwrap_or(0);
        writeln!(f, "{}: {}", excerpt(&self.diagram.scenario.name), self.name)?;
        rows.iter().try_for_each(|(left, right)| writeln!(f, "{}", format!("  {left:width$}  {right}").trim_end()))
    }
}
