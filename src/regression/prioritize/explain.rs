//! Why a test ranks where it does.

use itertools::Itertools;
use serde::Serialize;

use super::faults::find;
use super::suite::message_weight;
use super::{Analysis, Job, Shares, Technique, order};
use crate::regression::{Message, Status};
use crate::support::bits::Bits;
use crate::support::control::Control;
use crate::support::error::Result;

/// All that decides the place of a test in a product.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation<'a> {
    /// Its status, if it fits this product or an earlier one.
    pub status: Option<Status>,
    /// Its position from 1 among the inherited tests, if it is one of them.
    pub position: Option<usize>,
    /// Its priority from the weights alone.
    pub priority: f64,
    /// Its mean distance to the tests before it, if the technique looked at that.
    pub distance: Option<f64>,
    /// Its components.
    pub components: Vec<WeighedComponent<'a>>,
    /// Its messages, each once.
    pub messages: Vec<WeighedMessage<'a>>,
}

/// A component of a test.
#[derive(Clone, Debug, Serialize)]
pub struct WeighedComponent<'a> {
    /// Its name.
    pub name: &'a str,
    /// How much of it is fresh.
    pub fresh: Shares,
    /// The weighted sum of those shares.
    pub weight: f64,
}

/// A message of a test.
#[derive(Clone, Debug, Serialize)]
pub struct WeighedMessage<'a> {
    /// The message.
    pub message: &'a Message,
    /// How often the test sends it.
    pub count: usize,
    /// Whether the product has a connector for it.
    pub fits: bool,
    /// The direct weight of its signal.
    pub direct: f64,
    /// The indirect weight of its signal at the sender.
    pub indirect: f64,
    /// The weights of both ends, plus those of the signal if the technique uses them.
    pub weight: f64,
    /// Whether it is a changed connector that no earlier test in the order has.
    pub covers_first: bool,
}

impl<'a> Analysis<'a> {
    /// The place of a product in the sequence.
    pub fn product(&self, name: &str) -> Result<usize> {
        find("product", name, &self.line.products().iter().map(|product| &*product.name).zip(0..).collect())
    }

    /// Explains the rank that `job` gives a test in a [`product`](Self::product).
    pub fn explain(&self, product: usize, test: &str, job: &Job, control: &Control) -> Result<Explanation<'a>> {
        let number = find("test", test, &self.line.tests().iter().map(|test| &*test.name).zip(0..).collect())?;
        let (Job { technique, factors, .. }, step, test) = (job, &self.steps[product], &self.suite.tests[number]);
        let ranking = self.rank(product, job, control)?;
        let place = ranking.order.iter().position(|&other| other == number);
        let before =
            ranking.order[..place.unwrap_or(0)].iter().map(|&other| &self.suite.tests[other].messages).collect_vec();

        let priority = ranking.priorities[number];
        let is_spread =
            *technique == Technique::Db || matches!(technique, Technique::CbDb | Technique::SbDb) && priority > 0.0;
        let distance_to = |other: &&Vec<usize>| {
            let shared = other.iter().filter(|message| test.messages.binary_search(message).is_ok()).count();
            order::distance(test.messages.len() as u32, other.len() as u32, shared as u32)
        };
        let distance = before.iter().map(distance_to).fold(0.0, |sum, one| sum + one) / before.len().max(1) as f64;

        let component = |&component: &usize| {
            let name = self.suite.components[component];
            let fresh = step.novelty.shares(name);
            WeighedComponent { name, fresh, weight: fresh.weight(*technique, factors) }
        };
        let sent = &self.line.tests()[number].messages;
        let carried = self.suite.carried(&self.line.architecture(&self.line.products()[product]));
        let counts = sent.iter().counts();
        let message = |&id: &usize| {
            let message = self.suite.messages[id];
            let [direct, indirect] = step.novelty.signal_weights(message);
            WeighedMessage {
                message,
                count: counts[message],
                fits: carried[id],
                direct,
                indirect,
                weight: message_weight(message, &step.novelty, *technique, factors),
                covers_first: place.is_some()
                    && step.targets.has(id)
                    && !before.iter().any(|other| other.contains(&id)),
            }
        };
        Ok(Explanation {
            status: step.statuses[number],
            position: place.map(|place| place + 1),
            priority,
            distance: (is_spread && place.is_some()).then_some(distance),
            components: test.components.iter().map(component).collect(),
            messages: test.steps.iter().unique().map(message).collect(),
        })
    }
}
