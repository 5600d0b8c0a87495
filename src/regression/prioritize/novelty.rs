//! What is fresh in a product, that is, absent from all products before it.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::{Factors, Technique, ratio};
use crate::regression::Message;
use crate::regression::product_line::{Architecture, Behavior, PartId, Transition};

/// How much of a component is fresh. Each share is between 0 and 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Shares {
    /// Of its incoming connectors.
    pub incoming: f64,
    /// Of its outgoing connectors.
    pub outgoing: f64,
    /// Of the products with this component, the earlier ones, if none of them had its present connectors.
    pub combination: f64,
    /// Of its states and transitions.
    pub behavior: f64,
}

impl Shares {
    /// The weight of the component.
    pub fn weight(&self, technique: Technique, factors: &Factors) -> f64 {
        let [alpha, beta, gamma, zeta] = match technique.is_structural() {
            true => [factors.old_alpha, factors.old_beta, factors.old_gamma, 0.0],
            false => [factors.alpha, factors.beta, factors.gamma, factors.zeta],
        };
        alpha * self.incoming + beta * self.outgoing + gamma * self.combination + zeta * self.behavior
    }
}

/// The components and signals of a product that have any weight.
#[derive(Debug, Default)]
pub(super) struct Novelty<'a> {
    pub components: FxHashMap<&'a str, Shares>,
    direct: FxHashMap<&'a str, f64>,
    /// By sender and signal.
    indirect: FxHashMap<(&'a str, &'a str), f64>,
}

impl Novelty<'_> {
    pub fn shares(&self, component: &str) -> Shares {
        self.components.get(component).copied().unwrap_or_default()
    }

    /// The direct and the indirect weight of a message's signal.
    pub fn signal_weights(&self, message: &Message) -> [f64; 2] {
        let (sender, signal) = (message.sender.as_str(), message.signal.as_str());
        [self.direct.get(signal), self.indirect.get(&(sender, signal))].map(|weight| weight.copied().unwrap_or(0.0))
    }
}

/// All that the products so far contained.
#[derive(Default)]
pub(super) struct Seen<'a> {
    connectors: FxHashSet<&'a Message>,
    parts: FxHashSet<PartId>,
    /// For each component, how many products had it, and with which connectors.
    components: FxHashMap<&'a str, (usize, FxHashSet<Interface<'a>>)>,
}

#[derive(Default, PartialEq, Eq, Hash)]
struct Interface<'a> {
    incoming: Vec<&'a Message>,
    outgoing: Vec<&'a Message>,
}

impl<'a> Seen<'a> {
    /// Compares the next product with those before it, and then counts it among them.
    pub fn meet(&mut self, architecture: &Architecture<'a>, behaviors: &BTreeMap<&str, Behavior<'a>>) -> Novelty<'a> {
        let mut interfaces: FxHashMap<&str, Interface> = FxHashMap::default();
        for &connector in &architecture.connectors {
            interfaces.entry(&connector.receiver).or_default().incoming.push(connector);
            interfaces.entry(&connector.sender).or_default().outgoing.push(connector);
        }
        let mut novelty = Novelty::default();
        let (no_behavior, mut parts) = (Behavior::default(), Vec::new());
        for &component in &architecture.components {
            let interface = interfaces.remove(component).unwrap_or_default();
            let behavior = behaviors.get(component).unwrap_or(&no_behavior);
            let own_parts =
                behavior.transitions.iter().map(|step| step.id).chain(behavior.states.iter().copied()).collect_vec();
            self.weigh_signals(component, &interface, behavior, &mut novelty);

            let (earlier, known) = self.components.entry(component).or_default();
            let shares = Shares {
                incoming: fresh_share(&interface.incoming, &self.connectors),
                outgoing: fresh_share(&interface.outgoing, &self.connectors),
                combination: if known.insert(interface) { ratio(*earlier, *earlier + 1) } else { 0.0 },
                behavior: fresh_share(&own_parts, &self.parts),
            };
            *earlier += 1;
            parts.extend(own_parts);
            novelty.components.extend((shares != Shares::default()).then_some((component, shares)));
        }
        self.connectors.extend(&architecture.connectors);
        self.parts.extend(parts);
        novelty
    }

    fn weigh_signals(
        &self,
        component: &'a str,
        interface: &Interface<'a>,
        behavior: &Behavior<'a>,
        novelty: &mut Novelty<'a>,
    ) {
        let fresh = behavior.transitions.iter().copied().filter(|step| !self.parts.contains(&step.id)).collect_vec();
        if fresh.is_empty() {
            return;
        }
        let [inputs, outputs]: [BTreeSet<&str>; 2] = [&interface.incoming, &interface.outgoing]
            .map(|connectors| connectors.iter().map(|connector| connector.signal.as_str()).collect());
        let signals = &inputs | &outputs;
        for signal in fresh.iter().flat_map(|step| step.events().unique()).filter(|event| signals.contains(event)) {
            *novelty.direct.entry(signal).or_default() += ratio(1, signals.len());
        }

        let leaving = behavior.transitions.iter().copied().into_group_map_by(|step| step.source);
        let mut influence = BTreeSet::new();
        for start in fresh {
            let Some(input) = start.trigger.as_deref().filter(|trigger| inputs.contains(trigger)) else { continue };
            let events = events_caused(start, &inputs, |state| leaving.get(&state).map_or(&[], Vec::as_slice));
            influence.extend(events.intersection(&outputs).map(|&output| (output, input)));
        }
        for &(output, _) in &influence {
            *novelty.indirect.entry((component, output)).or_default() += ratio(1, influence.len());
        }
    }
}

fn fresh_share<T: Eq + std::hash::Hash>(parts: &[T], seen: &FxHashSet<T>) -> f64 {
    ratio(parts.iter().filter(|part| !seen.contains(part)).count(), parts.len())
}

/// What a transition broadcasts, and what its machine then broadcasts without waiting for another input.
fn events_caused<'a: 'b, 'b>(
    start: &'a Transition,
    inputs: &BTreeSet<&str>,
    leaving: impl Fn(PartId) -> &'b [&'a Transition],
) -> BTreeSet<&'a str> {
    let (mut events, mut reached) = (BTreeSet::new(), FxHashSet::default());
    let mut waiting: FxHashMap<&str, Vec<&Transition>> = FxHashMap::default();
    let mut enabled = vec![start];
    while let Some(step) = enabled.pop() {
        for event in &step.broadcasts {
            events.insert(event.as_str());
            enabled.extend(waiting.remove(event.as_str()).into_iter().flatten());
        }
        if !reached.insert(step.target) {
            continue;
        }
        for &next in leaving(step.target).iter().filter(|next| next.machine == start.machine) {
            match next.trigger.as_deref().filter(|trigger| !inputs.contains(trigger)) {
                Some(trigger) if events.contains(trigger) => enabled.push(next),
                Some(trigger) => waiting.entry(trigger).or_default().push(next),
                None => {}
            }
        }
    }
    events
}
