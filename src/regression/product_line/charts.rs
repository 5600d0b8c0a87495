//! Tests as message sequence charts (`.dmsc`).

use super::tokens::Tokens;
use crate::regression::{Message, Scenario};
use crate::support::error::Result;

/// The passing of time, which no connector carries.
const TICK: &str = "tick";

/// The charts in a file, under the names that it gives them.
pub(super) fn parse(text: &str) -> Result<Vec<Scenario>> {
    let mut tokens = Tokens::new(text)?;
    let mut charts = Vec::new();
    while charts.is_empty() || !tokens.is_at_end() {
        tokens.expect("Testcase")?;
        let mut chart = Scenario { name: tokens.name("the name of the test")?.into(), messages: Vec::new() };
        tokens.block(|tokens| {
            let sender = part(tokens, "a sender")?;
            let signal = arrow(tokens).and_then(|()| part(tokens, "a signal"))?;
            let receiver = arrow(tokens).and_then(|()| part(tokens, "a receiver"))?;
            chart.messages.extend((signal != TICK).then(|| Message::new(sender, signal, receiver)));
            Ok(())
        })?;
        charts.push(chart);
    }
    Ok(charts)
}

/// A name, without the product that it may be qualified with.
fn part<'a>(tokens: &mut Tokens<'a>, what: &str) -> Result<&'a str> {
    let name = tokens.name(what)?;
    Ok(name.rsplit_once('.').map_or(name, |(_, name)| name))
}

fn arrow(tokens: &mut Tokens) -> Result<()> {
    if tokens.take(",")? { Ok(()) } else { tokens.expect("->") }
}
