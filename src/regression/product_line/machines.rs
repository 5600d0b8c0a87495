//! State machines with their deltas (`.deltastatemachine`), and the components they belong to (`.mcsm`).

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use roxmltree::Node;
use rustc_hash::FxHashSet;

use super::delta::{self, Condition, DEEPEST_CONDITION, Delta};
use super::references::{self, Paths, attribute, children};
use super::tokens::Tokens;
use crate::support::error::{Result, bail};
use crate::support::files::Xml;
use crate::support::text::{did_you_mean, excerpt};

/// Identifies a machine, state or transition in all products.
pub(crate) type PartId = u32;

/// The states and transitions of one component in one product.
#[derive(Default)]
pub(crate) struct Behavior<'a> {
    pub states: Vec<PartId>,
    pub transitions: Vec<&'a Transition>,
}

#[derive(Debug)]
pub(crate) struct Transition {
    pub id: PartId,
    pub machine: PartId,
    pub source: PartId,
    pub target: PartId,
    pub trigger: Option<String>,
    pub broadcasts: Vec<String>,
}

impl Transition {
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.trigger.iter().chain(&self.broadcasts).map(String::as_str)
    }
}

/// The state machines of all products.
#[derive(Debug, Default)]
pub(super) struct Machines {
    /// Each with all the parts that any delta gives it.
    machines: BTreeMap<PartId, Machine>,
    core: Vec<PartId>,
    pub deltas: Vec<Delta<Edit>>,
    by_component: BTreeMap<String, BTreeSet<PartId>>,
}

#[derive(Debug, Default)]
struct Machine {
    name: String,
    states: Vec<PartId>,
    transitions: Vec<Transition>,
}

#[derive(Debug, Default)]
pub(super) struct Edit {
    added: Vec<PartId>,
    removed: Vec<PartId>,
}

impl Machines {
    /// Guards, assignments and hierarchies play no part in the weights, and are not read.
    pub fn parse(text: &str) -> Result<Self> {
        let xml = Xml::parse(text)?;
        let mut reader = Reader { xml: &xml, paths: Paths::new(&xml), machines: BTreeMap::new() };
        let Ok(core) = children(xml.root(), "cores").exactly_one() else {
            bail!(at xml.line(xml.root()), "expected exactly one `<cores>` element");
        };
        let core = reader.machines_in(core)?;
        let deltas = children(xml.root(), "deltas").map(|node| reader.delta(node)).try_collect()?;
        Ok(Self { machines: reader.machines, core, deltas: delta::in_order(deltas)?, by_component: BTreeMap::new() })
    }

    /// Assigns the machines to `components`, as the text of a mapping says.
    pub fn assign(&mut self, mapping: &str, components: &BTreeSet<&str>) -> Result<()> {
        let by_name = self.machines.iter().map(|(&id, machine)| (machine.name.as_str(), id)).into_group_map();
        let mut tokens = Tokens::new(mapping)?;
        tokens.expect("Mapping")?;
        tokens.name("the name of the mapping")?;
        tokens.block(|tokens| {
            tokens.expect("component")?;
            let (line, component) = (tokens.line(), tokens.name("the name of a component")?);
            if component != super::ENVIRONMENT && !components.contains(component) {
                let hint = did_you_mean(component, components.iter().copied());
                bail!(UnknownName at line, "the architecture has no component `{}`{hint}", excerpt(component));
            }
            tokens.block(|tokens| {
                tokens.expect("bsm")?;
                let (line, name) = (tokens.line(), tokens.name("the name of a state machine")?);
                match by_name.get(name) {
                    Some(ids) => self.by_component.entry(component.to_owned()).or_default().extend(ids),
                    None if name == "null" => {}
                    None => {
                        let hint = did_you_mean(name, by_name.keys().copied().sorted());
                        bail!(UnknownName at line, "there is no state machine `{}`{hint}", excerpt(name))
                    }
                }
                Ok(())
            })
        })?;
        tokens.expect_end()
    }

    /// The behavior of each component in the product that selects `features`.
    pub fn derive(&self, features: &BTreeSet<String>) -> BTreeMap<&str, Behavior<'_>> {
        let mut present: FxHashSet<PartId> = self.core.iter().copied().collect();
        for delta in self.deltas.iter().filter(|delta| delta.when.holds(features)) {
            delta.edit.removed.iter().for_each(|part| _ = present.remove(part));
            present.extend(&delta.edit.added);
        }
        let behavior = |ids: &BTreeSet<PartId>| {
            let mut behavior = Behavior::default();
            for machine in ids.iter().filter(|id| present.contains(id)).map(|id| &self.machines[id]) {
                behavior.states.extend(machine.states.iter().filter(|state| present.contains(state)));
                behavior.transitions.extend(machine.transitions.iter().filter(|step| present.contains(&step.id)));
            }
            behavior
        };
        self.by_component.iter().map(|(component, ids)| (component.as_str(), behavior(ids))).collect()
    }

    /// Whether a component has any machine.
    pub fn model(&self, component: &str) -> bool {
        self.by_component.contains_key(component)
    }

    pub fn events(&self) -> BTreeSet<&str> {
        self.machines.values().flat_map(|machine| &machine.transitions).flat_map(Transition::events).collect()
    }

    /// The machines that have transitions, but no component.
    pub fn unassigned(&self) -> Vec<&str> {
        let assigned: FxHashSet<&PartId> = self.by_component.values().flatten().collect();
        let left =
            self.machines.iter().filter(|(id, machine)| !assigned.contains(id) && !machine.transitions.is_empty());
        left.map(|(_, machine)| machine.name.as_str()).collect()
    }
}

struct Reader<'a, 'x> {
    xml: &'a Xml<'x>,
    paths: Paths<'a, 'x>,
    machines: BTreeMap<PartId, Machine>,
}

fn id(node: Node) -> PartId {
    node.id().get()
}

impl<'a, 'x> Reader<'a, 'x> {
    /// Records the machines in an element, and returns them and their parts.
    fn machines_in(&mut self, holder: Node<'a, 'x>) -> Result<Vec<PartId>> {
        let mut parts = Vec::new();
        for machine in children(holder, "bsms") {
            self.machines.entry(id(machine)).or_default().name = attribute(self.xml, machine, "name")?.to_owned();
            parts.push(id(machine));
            parts.extend(self.parts_in(machine, id(machine))?);
        }
        Ok(parts)
    }

    /// Gives the states and transitions in an element to a machine, and returns them.
    fn parts_in(&mut self, holder: Node<'a, 'x>, machine: PartId) -> Result<Vec<PartId>> {
        let transitions: Vec<_> =
            children(holder, "transitions").map(|node| self.transition(node, machine)).try_collect()?;
        let machine = self.machines.entry(machine).or_default();
        machine.states.extend(children(holder, "states").map(id));
        machine.transitions.extend(transitions);
        Ok(children(holder, "states").chain(children(holder, "transitions")).map(id).collect())
    }

    fn transition(&self, node: Node<'a, 'x>, machine: PartId) -> Result<Transition> {
        let events = |tag: &str, reference: &str| -> Result<Vec<String>> {
            let referenced = self.paths.follow(node, reference, &["trigger", "broadcast"])?;
            children(node, tag)
                .chain(referenced)
                .map(|event| Ok(attribute(self.xml, event, "name")?.to_owned()))
                .collect()
        };
        let Ok(trigger) = events("trigger", "referencedTrigger")?.into_iter().at_most_one() else {
            bail!(at self.xml.line(node), "a transition has at most one trigger");
        };
        let state = |attribute| self.paths.follow_one(node, attribute, "states").map(id);
        let broadcasts = events("broadcast", "referencedBroadcast")?;
        Ok(Transition {
            id: id(node),
            machine,
            source: state("source")?,
            target: state("target")?,
            trigger,
            broadcasts,
        })
    }

    fn delta(&mut self, node: Node<'a, 'x>) -> Result<Delta<Edit>> {
        let mut edit = Edit::default();
        for part in children(node, "addPart") {
            edit.added.extend(self.machines_in(part)?);
            if children(part, "states").chain(children(part, "transitions")).next().is_some() {
                let machine = self.paths.follow_one(node, "applyTo", "bsms")?;
                edit.added.extend(self.parts_in(part, id(machine))?);
            }
        }
        for part in children(node, "removePart") {
            for tag in ["bsms", "states", "transitions"] {
                edit.removed.extend(self.paths.follow(part, tag, &[tag])?.into_iter().map(id));
            }
        }
        let name = |node| attribute(self.xml, node, "name").map(str::to_owned);
        let after = self.paths.follow(node, "after", &["deltas"])?.into_iter().map(name).try_collect()?;
        let when = Condition::All(children(node, "when").map(|when| self.condition(when, 0)).try_collect()?);
        Ok(Delta { name: name(node)?, line: self.xml.line(node), after, when, edit })
    }

    fn condition(&self, node: Node, depth: usize) -> Result<Condition> {
        let line = self.xml.line(node);
        if depth > DEEPEST_CONDITION {
            bail!(TooLarge at line, "the condition nests deeper than the limit of {DEEPEST_CONDITION}");
        }
        // An operator or a negation must not pass for a conjunction.
        if let Some(unknown) = node.attributes().find(|attribute| attribute.namespace().is_none()) {
            bail!(at line, "a condition can only require features, but this has `{}`", excerpt(unknown.name()));
        }
        let mut parts: Vec<_> = children(node, "term").map(|term| self.condition(term, depth + 1)).try_collect()?;
        for feature in children(node, "feature") {
            parts.extend(references::feature(self.xml, feature)?.map(Condition::Feature));
        }
        Ok(Condition::All(parts))
    }
}
