//! Architectures and their deltas, in the Deltarx language (`.darx`).

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::ENVIRONMENT;
use super::delta::{self, Condition, Delta};
use super::tokens::Tokens;
use crate::regression::Message;
use crate::support::error::{Locate, Result, bail};
use crate::support::text::{excerpt, some_of};

/// The structure of one product.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Architecture<'a> {
    /// The names of the signals.
    pub signals: BTreeSet<&'a str>,
    /// The names of the components, which the environment is not among.
    pub components: BTreeSet<&'a str>,
    /// The connectors, each as the message that it carries.
    pub connectors: BTreeSet<&'a Message>,
}

/// A core architecture, and the deltas that derive the other products from it.
#[derive(Debug, Default)]
pub struct Architectures {
    pub(super) name: String,
    core: Edit,
    pub(super) deltas: Vec<Delta<Edit>>,
}

#[derive(Debug, Default)]
pub(super) struct Edit {
    signals: Vec<String>,
    components: Vec<String>,
    connectors: Vec<(String, Message)>,
    removed_signals: Vec<String>,
    removed_components: Vec<String>,
    removed_connectors: Vec<String>,
}

impl Architectures {
    /// Parses the text of a `.darx` file.
    pub fn parse(text: &str) -> Result<Self> {
        let mut tokens = Tokens::new(text)?;
        tokens.expect("architecture")?;
        let mut file = Self { name: tokens.name("the name of the architecture")?.into(), ..Self::default() };
        if tokens.take("for")? {
            tokens.expect("featuremodel")?;
            tokens.quoted("a path")?;
        }
        tokens.block(|tokens| {
            if tokens.take("deltas")? {
                push_each(tokens, &mut file.deltas, parse_delta)
            } else if file.core.take_additions(tokens, ["signals", "components", "connectors"])? {
                Ok(())
            } else {
                Err(tokens.unexpected("`signals`, `components`, `connectors` or `deltas`"))
            }
        })?;
        tokens.expect_end()?;
        Ok(Self { deltas: delta::in_order(file.deltas)?, ..file })
    }

    /// The architecture of the product that selects `features`.
    pub fn derive(&self, features: &BTreeSet<String>) -> Architecture<'_> {
        let mut product = Architecture::default();
        let mut connectors: BTreeMap<&str, Vec<&Message>> = BTreeMap::new();
        let applied = self.deltas.iter().filter(|delta| delta.when.holds(features)).map(|delta| &delta.edit);
        for edit in [&self.core].into_iter().chain(applied) {
            edit.removed_signals.iter().for_each(|name| _ = product.signals.remove(name.as_str()));
            edit.removed_components.iter().for_each(|name| _ = product.components.remove(name.as_str()));
            edit.removed_connectors.iter().for_each(|name| _ = connectors.remove(name.as_str()));
            product.signals.extend(edit.signals.iter().map(String::as_str));
            product.components.extend(edit.components.iter().map(String::as_str).filter(|&name| name != ENVIRONMENT));
            edit.connectors.iter().for_each(|(name, connector)| connectors.entry(name).or_default().push(connector));
        }
        Architecture { connectors: connectors.into_values().flatten().collect(), ..product }
    }

    fn edits(&self) -> impl Iterator<Item = &Edit> {
        [&self.core].into_iter().chain(self.deltas.iter().map(|delta| &delta.edit))
    }

    /// The signals of all products.
    fn signals(&self) -> BTreeSet<&str> {
        self.edits().flat_map(|edit| &edit.signals).map(String::as_str).collect()
    }

    /// The components of all products.
    pub(super) fn components(&self) -> BTreeSet<&str> {
        self.edits().flat_map(|edit| &edit.components).map(String::as_str).collect()
    }

    /// Refuses a delta that removes what nothing adds, which can only be a slip.
    pub(super) fn check_removals(&self) -> Result<()> {
        let connectors = self.edits().flat_map(|edit| &edit.connectors).map(|(name, _)| name.as_str()).collect();
        let known = [("signal", self.signals()), ("component", self.components()), ("connector", connectors)];
        for Delta { name: delta, line, edit, .. } in &self.deltas {
            let removed = [&edit.removed_signals, &edit.removed_components, &edit.removed_connectors];
            for ((kind, known), removed) in known.iter().zip(removed) {
                if let Some(name) = removed.iter().find(|name| !known.contains(name.as_str())) {
                    bail!(at * line, "`{}` removes the {kind} `{}`, which nothing adds", excerpt(delta), excerpt(name));
                }
            }
        }
        Ok(())
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let names =
            self.edits().flat_map(|edit| edit.connectors.iter().map(|(name, _)| name).duplicates()).collect_vec();
        let warning = format!("two connectors that are added together share a name: {}", some_of(&names));
        (!names.is_empty()).then_some(warning).into_iter().collect()
    }
}

impl Edit {
    /// Reads a block that adds parts if one comes next, given the keywords of the three kinds.
    fn take_additions(&mut self, tokens: &mut Tokens, [signals, components, connectors]: [&str; 3]) -> Result<bool> {
        if tokens.take(signals)? {
            push_each(tokens, &mut self.signals, parse_signal)?;
        } else if tokens.take(components)? {
            push_each(tokens, &mut self.components, parse_component)?;
        } else if tokens.take(connectors)? {
            push_each(tokens, &mut self.connectors, parse_connector)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }
}

fn push_each<T>(tokens: &mut Tokens, items: &mut Vec<T>, item: impl Fn(&mut Tokens) -> Result<T>) -> Result<()> {
    tokens.block(|tokens| item(tokens).map(|item| items.push(item)))
}

fn parse_delta(tokens: &mut Tokens) -> Result<Delta<Edit>> {
    let line = tokens.line();
    let name = tokens.name("the name of a delta")?.to_owned();
    let mut after = Vec::new();
    if tokens.take("after")? {
        while !tokens.is_at("when") {
            after.push(tokens.name("the name of a delta, or `when`")?.to_owned());
            tokens.take(",")?;
        }
    }
    tokens.expect("when")?;
    let condition_line = tokens.line();
    let when = Condition::parse(tokens.quoted("a condition")?).at_line(condition_line)?;
    let mut edit = Edit::default();
    tokens.block(|tokens| {
        let removed = if edit.take_additions(tokens, ["addsignal", "addcomponent", "addconnector"])? {
            return Ok(());
        } else if tokens.take("removesignal")? {
            &mut edit.removed_signals
        } else if tokens.take("removecomponent")? {
            &mut edit.removed_components
        } else if tokens.take("removeconnector")? {
            &mut edit.removed_connectors
        } else {
            return Err(tokens.unexpected("`add` or `remove` joined with `signal`, `component` or `connector`"));
        };
        push_each(tokens, removed, |tokens| Ok(tokens.name("a name")?.to_owned()))
    })?;
    Ok(Delta { name, line, after, when, edit })
}

fn parse_signal(tokens: &mut Tokens) -> Result<String> {
    let line = tokens.line();
    let name = tokens.name("the name of a signal")?;
    // Otherwise the next signal would pass for the type.
    if tokens.line() > line {
        bail!(at line, "the signal `{}` lacks a type, such as `boolean`", excerpt(name));
    }
    tokens.name("the type of the signal")?;
    Ok(name.to_owned())
}

/// The connectors say all that ports do.
fn parse_component(tokens: &mut Tokens) -> Result<String> {
    let name = tokens.name("the name of a component")?;
    tokens.block(|tokens| {
        tokens.expect("ports")?;
        tokens.block(|tokens| tokens.name("a port").map(drop))
    })?;
    Ok(name.to_owned())
}

fn parse_connector(tokens: &mut Tokens) -> Result<(String, Message)> {
    let line = tokens.line();
    let name = tokens.name("the name of a connector")?;
    let mut field = |sign: &str, what: &str| tokens.expect(sign).and_then(|()| tokens.name(what));
    let (sender, signal) = (field("(", "the sender")?, field(",", "the signal sent")?);
    let (received, receiver) = (field(",", "the signal received")?, field(",", "the receiver")?);
    tokens.expect(")")?;
    if signal != received {
        bail!(at line, "the connector sends `{}` but delivers `{}`; both must be the same", excerpt(signal), excerpt(received));
    }
    Ok((name.to_owned(), Message::new(sender, signal, receiver)))
}
