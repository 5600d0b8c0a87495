//! A test as a message sequence chart or a sequence diagram describes it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A named sequence of messages. In a transition system, a message is just the name of an action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scenario<M = Message> {
    /// What identifies the test in its suite.
    pub name: String,
    /// The messages in the order in which they are sent.
    pub messages: Vec<M>,
}

impl<M> Default for Scenario<M> {
    fn default() -> Self {
        Self { name: String::new(), messages: Vec::new() }
    }
}

/// A signal that one participant sends to another. It prints as `sender -> signal -> receiver`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Message {
    /// The participant that sends.
    pub sender: String,
    /// What is sent.
    pub signal: String,
    /// The participant that receives.
    pub receiver: String,
}

impl Message {
    /// The message `signal` from `sender` to `receiver`.
    pub fn new(sender: impl Into<String>, signal: impl Into<String>, receiver: impl Into<String>) -> Self {
        Self { sender: sender.into(), signal: signal.into(), receiver: receiver.into() }
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {} -> {}", self.sender, self.signal, self.receiver)
    }
}
