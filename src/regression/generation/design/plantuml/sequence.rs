//! Sequence diagrams, with states on their lifelines and messages.

use itertools::Itertools;

use super::{Block, first_name, items, keyword, outside_subset};
use crate::model::Model;
use crate::model::limits::{deeper, ensure_at_most};
use crate::regression::generation::design::catalog::{Catalog, Clause};
use crate::regression::generation::design::classes::{Classes, unknown};
use crate::regression::generation::design::diagram::{Annotation, Call, Diagram, Lifeline};
use crate::regression::generation::design::expression::{Expression, Kind, identifier};
use crate::regression::generation::design::place::Place;
use crate::regression::generation::design::typing::Scope;
use crate::regression::generation::design::variability::{Mark, Presence, Stereotype, cut_out};
use crate::regression::{Message, Scenario};
use crate::support::error::{Result, bail};
use crate::support::text::excerpt;

/// Each message makes a test that knows all before it, so the work grows with the square.
const MAX_MESSAGES: usize = 1000;
const MAX_LIFELINES: usize = 100;

pub fn parse(block: &Block, classes: &Classes, catalog: &Catalog, model: &Model) -> Result<Diagram> {
    let stem = block.place.file.file_stem().unwrap_or_default().to_string_lossy();
    let name = if block.name.is_empty() { stem.into_owned() } else { block.name.clone() };
    let diagram = Diagram {
        scenario: Scenario { name, messages: Vec::new() },
        lifelines: Vec::new(),
        presence: Presence::default(),
        place: block.place.clone(),
    };
    let (actors, running, fragments) = Default::default();
    let mut parser = Parser { classes, catalog, model, diagram, actors, arrows: 0, running, fragments };
    for (place, line) in &block.lines {
        place.blame(|| parser.statement(line, place))?;
    }
    parser.finish_from(0);
    match parser.fragments.last() {
        Some(fragment) => Err(fragment.place.error("this fragment lacks its `end`")),
        None if parser.diagram.calls().is_empty() => Err(block.place.error("this diagram has no message")),
        None => Ok(parser.diagram),
    }
}

/// An `opt` or `alt` that has not ended yet.
struct Fragment {
    branch: Presence,
    /// Where no branch so far applies.
    remaining: Presence,
    /// How many calls come before it.
    start: usize,
    place: Place,
}

struct Parser<'a> {
    classes: &'a Classes,
    catalog: &'a Catalog,
    model: &'a Model,
    diagram: Diagram,
    actors: Vec<(String, Presence)>,
    /// Calls and replies so far, as `autonumber` counts them.
    arrows: usize,
    /// The calls that have not returned, outermost first.
    running: Vec<usize>,
    fragments: Vec<Fragment>,
}

impl Parser<'_> {
    fn statement(&mut self, line: &str, place: &Place) -> Result<()> {
        let (word, rest) = keyword(line);
        match word.as_str() {
            "title" if !rest.is_empty() => {
                let (mark, title) = Mark::take(rest, self.model)?;
                (self.diagram.scenario.name, self.diagram.presence) = (title, mark.within(&Presence::default())?);
            }
            "actor" => {
                let (mark, name, _) = self.participant(rest, line)?;
                self.actors.push((name, mark.within(&Presence::default())?));
            }
            "participant" | "boundary" | "control" | "entity" | "database" => self.lifeline(rest, line, place)?,
            "opt" | "alt" => {
                deeper(self.fragments.len())?;
                let (branch, remaining) = Default::default();
                self.fragments.push(Fragment {
                    branch,
                    remaining,
                    start: self.diagram.calls().len(),
                    place: place.clone(),
                });
                self.branch(rest, line)?;
            }
            "else" | "end" if let Some(fragment) = self.fragments.last() => {
                // Products without the branch lack its calls, so nothing after it can be nested in them.
                self.finish_from(self.running.partition_point(|&call| call < fragment.start));
                match word.as_str() {
                    "else" => self.branch(rest, line)?,
                    _ => _ = self.fragments.pop(),
                }
            }
            _ => self.arrow(line, place)?,
        }
        Ok(())
    }

    fn branch(&mut self, label: &str, line: &str) -> Result<()> {
        let (mark, _) = Mark::take(label, self.model)?;
        let Some(fragment) = self.fragments.last_mut() else { return Err(outside_subset(line)) };
        if mark.presence.is_unconditional() && !line.eq_ignore_ascii_case("else") {
            bail!("{}: a fragment depends on features, as in `opt <<Optional: FEATURE>>`", outside_subset(line));
        }
        fragment.branch = mark.within(&fragment.remaining)?;
        fragment.remaining.narrow(&mark.presence.opposite());
        Ok(())
    }

    /// The mark, name and label in `"label" as name`, `name as "label"` or `name`.
    fn participant(&self, text: &str, line: &str) -> Result<(Mark, String, String)> {
        let (mark, text) = Mark::take(text, self.model)?;
        let (name, label) = match text.split('"').map(str::trim).collect_vec()[..] {
            [name] => (Some(name), name),
            ["", label, alias] => (alias.strip_prefix("as "), label),
            [alias, label, ""] => (alias.strip_suffix(" as"), label),
            _ => (None, ""),
        };
        let Some(Ok(name)) = name.map(identifier) else {
            bail!("{}: write `participant \"g:Game [State]\" as g`", outside_subset(line))
        };
        if self.position(name).is_some() || self.actor(name).is_some() || self.catalog.values.contains_key(name) {
            bail!("`{name}` names another participant or test values already");
        } else if ["this", "new", "null", "true", "false"].contains(&name) {
            bail!("`{name}` has its own meaning in expressions; choose another name");
        }
        ensure_at_most(self.diagram.lifelines.len() + self.actors.len() + 1, MAX_LIFELINES, "participants")?;
        Ok((mark, name.to_owned(), label.replace("\\n", " ")))
    }

    fn lifeline(&mut self, text: &str, line: &str, place: &Place) -> Result<()> {
        let (mark, name, label) = self.participant(text, line)?;
        let (state, label) = cut_out(&label, "[", "]")?.unwrap_or(("", label.clone()));
        let class = self.classes.get(label.split_once(':').map_or(label.as_str(), |(_, class)| class).trim())?;
        let index = self.diagram.lifelines.len();
        self.diagram.lifelines.push(Lifeline {
            name,
            class: class.name.clone(),
            stereotype: mark.stereotype,
            presence: mark.within(&self.classes.presence_of(&class.name)?)?,
            creations: self.catalog.creations(self.classes, &class.name, place)?,
            initial: Vec::new(),
            place: place.clone(),
        });
        let initial = items(state).into_iter().map(|text| self.annotation(text, index, &Presence::default()));
        let initial: Vec<Annotation> = initial.try_collect()?;
        if initial.iter().any(|annotation| annotation.lifeline != index) {
            bail!("a lifeline can name only its own state");
        }
        self.diagram.lifelines[index].initial = initial;
        Ok(())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.diagram.lifelines.iter().position(|lifeline| lifeline.name == name)
    }

    fn actor(&self, name: &str) -> Option<&Presence> {
        self.actors.iter().find(|(actor, _)| actor == name).map(|(_, presence)| presence)
    }

    fn declared(&self, name: &str) -> Result<usize> {
        let known = self.diagram.lifelines.iter().map(|lifeline| &lifeline.name);
        let known = known.chain(self.actors.iter().map(|(name, _)| name));
        self.position(name).ok_or_else(|| unknown("the diagram", "lifeline", name, known))
    }

    /// `State` or `lifeline: State`, with a mark.
    fn annotation(&self, text: &str, default: usize, needed: &Presence) -> Result<Annotation> {
        let (mark, text) = Mark::take(text, self.model)?;
        let (lifeline, name) = match text.split_once(':') {
            Some((lifeline, name)) => (self.declared(lifeline.trim())?, name.trim()),
            None => (default, text.as_str()),
        };
        let owner = &self.diagram.lifelines[lifeline];
        let state = self.catalog.state(self.classes, &owner.class, name)?;
        let is_fixed = state.holds.iter().chain(&state.setup).all(|clause| clause.presence.is_unconditional());
        if mark.stereotype == Stereotype::Variable && !mark.is_variant() && is_fixed {
            bail!("`{name}` is marked as variable, but no part of it depends on a feature");
        }
        let mut needed = needed.clone();
        needed.narrow(&owner.presence);
        Ok(Annotation { lifeline, state, stereotype: mark.stereotype, presence: mark.within(&needed)? })
    }

    fn arrow(&mut self, line: &str, place: &Place) -> Result<()> {
        let (head, label) = line.split_once(':').unwrap_or((line, ""));
        let (left, rest) = first_name(head);
        let (arrow, rest) = rest.split_at(rest.find(|c| !"<->".contains(c)).unwrap_or(rest.len()));
        let (right, activation) = first_name(rest);
        let is_plain = !left.is_empty() && !right.is_empty() && activation.chars().all(|c| c == '+' || c == '-');
        if !is_plain || !["->", "<-", "-->", "<--"].contains(&arrow) {
            return Err(outside_subset(line));
        }
        let (sender, receiver) = if arrow.starts_with('<') { (right, left) } else { (left, right) };
        self.arrows += 1;
        ensure_at_most(self.arrows, MAX_MESSAGES, "messages in a diagram")?;
        if !arrow.contains("--") {
            return self.call(sender, receiver, label, place);
        }
        for name in [sender, receiver].into_iter().filter(|name| self.actor(name).is_none()) {
            self.declared(name)?;
        }
        let is_answered = |&call: &usize| {
            let message = &self.diagram.calls()[call].message;
            message.receiver == sender && message.sender == receiver
        };
        self.finish_from(self.running.iter().rposition(is_answered).unwrap_or(self.running.len()));
        Ok(())
    }

    /// Ends the running calls from a depth on.
    fn finish_from(&mut self, depth: usize) {
        let calls = &mut self.diagram.scenario.messages;
        let end = calls.len();
        self.running.drain(depth..).for_each(|call| calls[call].end = end);
    }

    /// Ends the calls that must have returned for `sender` to send. Returns where that call can happen.
    fn resume(&mut self, sender: &str) -> Result<Presence> {
        if let Some(presence) = self.actor(sender).cloned() {
            self.finish_from(0);
            return Ok(presence);
        }
        let lifeline = self.declared(sender)?;
        let Some(depth) = self.running.iter().rposition(|&call| self.diagram.calls()[call].receiver == lifeline) else {
            bail!("`{sender}` sends this while none of its methods runs; only an `actor` can start a call")
        };
        self.finish_from(depth + 1);
        Ok(self.diagram.calls()[self.running[depth]].clause.presence.clone())
    }

    fn call(&mut self, sender: &str, receiver: &str, label: &str, place: &Place) -> Result<()> {
        let mut needed = self.resume(sender)?;
        self.fragments.iter().for_each(|fragment| needed.narrow(&fragment.branch));
        if self.actor(receiver).is_some() {
            bail!("a test cannot call the actor `{receiver}`; draw a reply with `-->`");
        }
        let target = self.declared(receiver)?;
        let (states, label) = cut_out(label, "[", "]")?.unwrap_or(("", label.to_owned()));
        let (mark, source) = Mark::take(&label, self.model)?;
        let (method, arguments) = first_name(&source);
        let parentheses = if arguments.is_empty() { "()" } else { "" };
        let mut expression = Expression::parse(&format!("{receiver}.{source}{parentheses}"))?;
        if expression.kind != Kind::Call || expression.operands[0].kind != Kind::Variable {
            bail!("a message is one call, such as `move(m)`, not `{}`", excerpt(&source));
        }

        let variable = |name: &str| match self.position(name).map(|index| &self.diagram.lifelines[index]) {
            Some(lifeline) => Some((lifeline.class.as_str(), lifeline.presence.clone())),
            None => self.catalog.variable(name),
        };
        let scope = Scope { classes: self.classes, variable: &variable };
        let (results, states): (Vec<_>, Vec<_>) =
            items(states).into_iter().partition(|item| first_name(item).0 == "returns");
        let Ok(result) = results.into_iter().map(|item| first_name(item).1).at_most_one() else {
            bail!("a message can have only one `returns`")
        };
        let compare =
            |result| Expression::node(Kind::Binary, "==", vec![expression.clone(), Expression::parse(result)?]);
        let comparison = result.map(compare).transpose()?;
        needed.narrow(&scope.check(&mut expression)?);
        let presence = mark.within(&needed)?;
        let clause = Clause { expression, source: source.clone(), presence, is_variant: false, place: place.clone() };
        let oracle = match comparison.zip(result) {
            Some((comparison, result)) => {
                Some(Clause::new(comparison, format!("{source} returns {result}"), &Mark::default(), &scope, place)?)
            }
            None => None,
        };

        let index = self.diagram.calls().len();
        let call = Call {
            message: Message::new(sender, method, receiver),
            number: self.arrows,
            receiver: target,
            parent: self.running.last().copied(),
            end: index + 1,
            stereotype: mark.stereotype,
            post: states.into_iter().map(|text| self.annotation(text, target, &clause.presence)).try_collect()?,
            clause,
            oracle,
        };
        self.diagram.scenario.messages.push(call);
        // What follows a message to oneself is taken to come after it, not from within it.
        self.running.extend((sender != receiver).then_some(index));
        Ok(())
    }
}
