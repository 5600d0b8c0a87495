//! The tests with their messages and components numbered, so that each is weighed once.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::novelty::Novelty;
use super::{Factors, Technique};
use crate::regression::product_line::{Architecture, ENVIRONMENT};
use crate::regression::{Message, Scenario};

pub(super) struct Suite<'a> {
    pub messages: Vec<&'a Message>,
    pub components: Vec<&'a str>,
    pub tests: Vec<Test>,
}

pub(super) struct Test {
    /// Its messages, with repeats.
    pub steps: Vec<usize>,
    /// Its messages, each once.
    pub messages: Vec<usize>,
    pub components: Vec<usize>,
}

impl<'a> Suite<'a> {
    pub fn new(scenarios: &'a [Scenario]) -> Self {
        let (mut messages, mut components) = (Vec::new(), Vec::new());
        let (mut message_numbers, mut component_numbers) = (FxHashMap::default(), FxHashMap::default());
        let mut ends: Vec<Vec<usize>> = Vec::new();
        let mut number = |message: &'a Message, ends: &mut Vec<Vec<usize>>| {
            *message_numbers.entry(message).or_insert_with(|| {
                let names = [&*message.sender, &*message.receiver].into_iter().filter(|&name| name != ENVIRONMENT);
                let number = |name| *component_numbers.entry(name).or_insert_with(|| push(&mut components, name));
                ends.push(names.map(number).collect());
                push(&mut messages, message)
            })
        };
        let test = |scenario: &'a Scenario| {
            let steps = scenario.messages.iter().map(|message| number(message, &mut ends)).collect_vec();
            let messages = steps.iter().copied().sorted_unstable().dedup().collect_vec();
            let components =
                messages.iter().flat_map(|&message| &ends[message]).copied().sorted_unstable().dedup().collect();
            Test { steps, messages, components }
        };
        let tests = scenarios.iter().map(test).collect();
        Self { messages, components, tests }
    }

    /// For each message, whether a connector carries it. The environment may stand in for either end.
    pub fn carried(&self, architecture: &Architecture) -> Vec<bool> {
        let mut carried = FxHashSet::default();
        for Message { sender, signal, receiver } in architecture.connectors.iter().copied() {
            carried.extend(itertools::iproduct!([&**sender, ENVIRONMENT], [&**signal], [&**receiver, ENVIRONMENT]));
        }
        let fits = |message: &&Message| carried.contains(&(&*message.sender, &*message.signal, &*message.receiver));
        self.messages.iter().map(fits).collect()
    }

    /// The priority of each test, which is 0 if the technique uses no weights.
    pub fn priorities(&self, novelty: &Novelty, technique: Technique, factors: &Factors) -> Vec<f64> {
        let mean = |parts: &[usize], weights: &[f64]| {
            parts.iter().fold(0.0, |sum, &part| sum + weights[part]) / parts.len().max(1) as f64
        };
        if technique.weighs_components() {
            let weights =
                self.components.iter().map(|name| novelty.shares(name).weight(technique, factors)).collect_vec();
            self.tests.iter().map(|test| mean(&test.components, &weights)).collect()
        } else if technique.weighs_messages() {
            let weights =
                self.messages.iter().map(|message| message_weight(message, novelty, technique, factors)).collect_vec();
            self.tests.iter().map(|test| mean(&test.steps, &weights)).collect()
        } else {
            vec![0.0; self.tests.len()]
        }
    }
}

pub(super) fn message_weight(message: &Message, novelty: &Novelty, technique: Technique, factors: &Factors) -> f64 {
    let [sender, receiver] =
        [&message.sender, &message.receiver].map(|end| novelty.shares(end).weight(technique, factors));
    let [direct, indirect] = if technique.weighs_signals() { novelty.signal_weights(message) } else { [0.0; 2] };
    sender + receiver + factors.lambda * direct + factors.mu * indirect
}

/// Appends an item, and returns its place.
fn push<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}
