//! Step 4: the test suite of a diagram for all products: fixtures, state set-up, oracles and values.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::design::Design;
use super::design::catalog::Clause;
use super::design::diagram::Diagram;
use super::design::expression::{Expression, Kind};
use super::design::place::Place;
use super::design::variability::Presence;
use super::language::Writer;
use super::scenarios::{Level, TestScenario};
use crate::support::error::{Error, Result};

/// A clause in the target language, about the lifelines of one diagram.
pub struct Line<'d> {
    pub code: String,
    /// What a test says if this is an oracle that fails.
    pub message: String,
    pub presence: Presence,
    pub is_variant: bool,
    /// The lifelines that it uses.
    pub lifelines: Vec<usize>,
    /// The test values that it uses.
    pub values: Vec<&'d str>,
    /// Why no product can use it. That is an error only once a product needs to.
    pub defect: Option<Error>,
    pub place: &'d Place,
}

/// How to put one lifeline into a state, and how to tell that it is in it.
pub struct StateCode<'d> {
    pub name: String,
    pub setup: Vec<Line<'d>>,
    pub holds: Vec<Line<'d>>,
}

pub struct DomainSuite<'d> {
    pub design: &'d Design,
    pub diagram: &'d Diagram,
    pub name: String,
    pub scenarios: Vec<TestScenario<'d>>,
    /// For each lifeline, the ways to make it.
    pub fixtures: Vec<Vec<Line<'d>>>,
    /// By lifeline and name.
    pub states: BTreeMap<(usize, &'d str), StateCode<'d>>,
    /// For each message, the call and the call as an oracle.
    pub calls: Vec<(Line<'d>, Option<Line<'d>>)>,
    pub values: BTreeMap<&'d str, Vec<Line<'d>>>,
    /// How the target language spells the name of each lifeline and test value.
    pub variables: BTreeMap<&'d str, String>,
}

impl<'d> DomainSuite<'d> {
    pub fn new(design: &'d Design, diagram: &'d Diagram, levels: &[Level], writer: &mut Writer) -> Result<Self> {
        let mut binder = Binder { design, diagram, writer, used_values: Vec::new() };
        let lifelines = &diagram.lifelines;
        let fixtures = lifelines.iter().map(|lifeline| binder.lines(&lifeline.creations, "", "")).try_collect()?;

        let mut states = BTreeMap::new();
        let initial = lifelines.iter().flat_map(|lifeline| &lifeline.initial);
        let annotations = initial.chain(diagram.calls().iter().flat_map(|call| &call.post));
        for annotation in annotations.unique_by(|annotation| (annotation.lifeline, &annotation.state.name)) {
            let (this, state) = (&lifelines[annotation.lifeline].name, &annotation.state);
            let code = StateCode {
                name: format!("{this}_{}", state.name),
                setup: binder.lines(&state.setup, this, "")?,
                holds: binder.lines(&state.holds, this, &format!("{this} is not {}: ", state.name))?,
            };
            states.insert((annotation.lifeline, state.name.as_str()), code);
        }

        let mut calls = Vec::new();
        for call in diagram.calls() {
            let oracle = binder.lines(call.oracle.as_slice(), "", "expected that ")?.pop();
            calls.push((binder.line(&call.clause, "", "")?, oracle));
        }
        let mut values = BTreeMap::new();
        for name in std::mem::take(&mut binder.used_values).into_iter().unique() {
            values.insert(name, binder.lines(&design.catalog.values[name].options, "", "")?);
        }
        let mut variables = BTreeMap::new();
        for name in lifelines.iter().map(|lifeline| lifeline.name.as_str()).chain(values.keys().copied()) {
            variables.insert(name, writer.expression(&Expression::leaf(Kind::Variable, name))?);
        }
        let scenarios = diagram.test_scenarios(levels);
        Ok(Self { design, diagram, name: diagram.identifier(), scenarios, fixtures, states, calls, values, variables })
    }
}

struct Binder<'d, 'w, 'l> {
    design: &'d Design,
    diagram: &'d Diagram,
    writer: &'w mut Writer<'l>,
    used_values: Vec<&'d str>,
}

impl<'d> Binder<'d, '_, '_> {
    fn lines(&mut self, clauses: &'d [Clause], this: &str, complaint: &str) -> Result<Vec<Line<'d>>> {
        clauses.iter().map(|clause| self.line(clause, this, complaint)).collect()
    }

    fn line(&mut self, clause: &'d Clause, this: &str, complaint: &str) -> Result<Line<'d>> {
        let mut line = Line {
            code: String::new(),
            message: format!("{complaint}{}", clause.source),
            presence: clause.presence.clone(),
            is_variant: clause.is_variant,
            lifelines: Vec::new(),
            values: Vec::new(),
            defect: None,
            place: &clause.place,
        };
        let lifelines = &self.diagram.lifelines;
        let mut expression = clause.expression.clone();
        expression.visit(&mut |node| {
            match node.kind {
                Kind::Instance => match self.instance_of(&node.name, &clause.place) {
                    Ok(name) => (node.kind, node.name) = (Kind::Variable, name.to_owned()),
                    Err(defect) => {
                        node.kind = Kind::Variable;
                        line.defect = Some(defect);
                        return;
                    }
                },
                Kind::Variable if node.name == "this" => node.name = this.to_owned(),
                Kind::Variable => {}
                _ => return,
            }
            if let Some(index) = lifelines.iter().position(|lifeline| lifeline.name == node.name) {
                line.presence.narrow(&lifelines[index].presence);
                line.lifelines.push(index);
            }
            line.values.extend(self.design.catalog.values.get_key_value(&node.name).map(|(name, _)| name.as_str()));
        });
        self.used_values.extend(&line.values);
        Ok(Line { code: self.writer.expression(&expression)?, ..line })
    }

    /// The lifeline that the name of a class stands for.
    fn instance_of(&self, class: &str, place: &Place) -> Result<&'d str> {
        let is_one = |name: &str| self.design.classes.fits(name, class);
        match self.diagram.lifelines.iter().filter(|lifeline| is_one(&lifeline.class)).collect_vec()[..] {
            [only] => Ok(&only.name),
            ref found => Err(place.error(format_args!(
                "`{class}` stands for the one lifeline of that class, but the diagram at {} has {}",
                self.diagram.place,
                found.len()
            ))),
        }
    }
}
