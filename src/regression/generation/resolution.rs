//! Step 5: the suite of one product, without variability, in the form that templates see.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Serialize;

use super::cases::{DomainSuite, Line};
use super::data::{Combiner, MAX_CASES};
use super::design::diagram::Annotation;
use super::links::Links;
use super::products::Products;
use super::scenarios::{Level, TestScenario};
use crate::model::LiteralSet;
use crate::model::limits::ensure_at_most;
use crate::support::error::Result;

#[derive(PartialEq, Eq, Hash, Serialize)]
pub struct Suite<'s> {
    name: &'s str,
    title: &'s str,
    package: Option<&'s str>,
    imports: &'s [String],
    /// The fixtures, then the test values.
    fields: Vec<Field<'s>>,
    states: Vec<State<'s>>,
    tests: Vec<Test<'s>>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Field<'s> {
    variable: &'s str,
    r#type: &'s str,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct State<'s> {
    name: &'s str,
    /// `None` if no test starts in this state.
    setup: Option<Vec<&'s str>>,
    checks: Vec<Check<'s>>,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Check<'s> {
    code: &'s str,
    message: &'s str,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Test<'s> {
    level: Level,
    name: &'s str,
    fixtures: Vec<Binding<'s>>,
    pre: Vec<&'s str>,
    steps: Vec<Step<'s>>,
    /// For each parameter, the values that the product has.
    #[serde(skip)]
    options: Vec<Vec<Binding<'s>>>,
    cases: Vec<Vec<Binding<'s>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
struct Binding<'s> {
    variable: &'s str,
    code: &'s str,
}

#[derive(PartialEq, Eq, Hash, Serialize)]
struct Step<'s> {
    code: &'s str,
    /// Set if the code is an oracle that has to be true.
    message: Option<&'s str>,
    post: Vec<&'s str>,
}

impl<'s> Suite<'s> {
    /// The tests that a product has, still without their cases; `None` if there are none.
    pub fn resolve(domain: &'s DomainSuite<'s>, products: &Products, product: usize) -> Result<Option<Self>> {
        let solution = &products.solutions[product];
        if !domain.diagram.presence.holds_in(solution) {
            return Ok(None);
        }
        let (states, lifelines, values) = Default::default();
        let mut resolver = Resolver { domain, product, solution, states, lifelines, values };
        let tests: Vec<_> = domain.scenarios.iter().map(|test| resolver.test(test)).flatten_ok().try_collect()?;

        let catalog = &domain.design.catalog;
        let fixtures = resolver.lifelines.iter().map(|&index| &domain.diagram.lifelines[index]);
        let field = |name: &str, r#type: &'s str| Field { variable: &domain.variables[name], r#type };
        let fixtures = fixtures.map(|lifeline| field(&lifeline.name, &lifeline.class));
        let values = resolver.values.iter().map(|&name| field(name, &catalog.values[name].r#type));
        Ok((!tests.is_empty()).then(|| Self {
            name: &domain.name,
            title: &domain.diagram.scenario.name,
            package: catalog.package.as_deref(),
            imports: &catalog.imports,
            fields: fixtures.chain(values).collect(),
            states: resolver.states.into_values().collect(),
            tests,
        }))
    }

    /// Combines the test values into cases, and counts them.
    pub fn add_cases(&mut self, combiner: &Combiner) -> Result<usize> {
        let mut count = 0;
        for test in &mut self.tests {
            test.cases = combiner.combine(&test.options)?;
            count += test.cases.len();
            ensure_at_most(count, MAX_CASES, "test cases of one diagram")?;
        }
        Ok(count)
    }
}

struct Resolver<'s, 'p> {
    domain: &'s DomainSuite<'s>,
    product: usize,
    solution: &'p LiteralSet,
    /// What the tests so far use.
    states: BTreeMap<&'s str, State<'s>>,
    lifelines: BTreeSet<usize>,
    values: BTreeSet<&'s str>,
}

/// What the lines of one test use.
#[derive(Default)]
struct Needs<'s> {
    lifelines: Vec<usize>,
    values: BTreeSet<&'s str>,
}

impl<'s> Needs<'s> {
    fn add(&mut self, line: &'s Line) -> Result<&'s str> {
        for lifeline in &line.lifelines {
            if !self.lifelines.contains(lifeline) {
                self.lifelines.push(*lifeline);
            }
        }
        self.values.extend(&line.values);
        line.defect.clone().map_or(Ok(&line.code), Err)
    }
}

impl<'s> Resolver<'s, '_> {
    fn has(&self, line: &Line) -> bool {
        line.presence.holds_in(self.solution)
    }

    fn folder(&self) -> String {
        Products::folder(self.product)
    }

    /// The lines that the product has. Where there are variants, one has to be among them.
    fn present(&self, lines: &'s [Line<'s>]) -> Result<impl Iterator<Item = &'s Line<'s>>> {
        let mut variants = lines.iter().filter(|line| line.is_variant);
        match variants.clone().next() {
            Some(first) if !variants.any(|line| self.has(line)) => {
                Err(first.place.error(format_args!("none of the variants in this list is for {}", self.folder())))
            }
            _ => Ok(lines.iter().filter(|line| self.has(line))),
        }
    }

    /// The state that each lifeline ends in.
    fn latest(&self, annotations: &[&'s Annotation]) -> BTreeMap<usize, &'s Annotation> {
        let present = annotations.iter().filter(|state| state.presence.holds_in(self.solution));
        present.map(|&state| (state.lifeline, state)).collect()
    }

    /// Adds a state to the suite, and returns its name.
    fn state(&mut self, annotation: &'s Annotation, is_pre: bool, needs: &mut Needs<'s>) -> Result<&'s str> {
        let code = &self.domain.states[&(annotation.lifeline, annotation.state.name.as_str())];
        let check = |line: &'s Line| needs.add(line).map(|code| Check { code, message: &line.message });
        let checks = self.present(&code.holds)?.map(check).try_collect()?;
        let setup = is_pre.then(|| self.present(&code.setup)?.map(|line| needs.add(line)).try_collect()).transpose()?;
        let state = self.states.entry(&code.name).or_insert(State { name: &code.name, setup: None, checks });
        state.setup = state.setup.take().or(setup);
        Ok(&code.name)
    }

    fn test(&mut self, scenario: &'s TestScenario<'s>) -> Result<Option<Test<'s>>> {
        if !scenario.presence.holds_in(self.solution) {
            return Ok(None);
        }
        let domain = self.domain;
        let exists = |&index: &usize| domain.diagram.lifelines[index].presence.holds_in(self.solution);
        let mut needs =
            Needs { lifelines: scenario.involved.iter().copied().filter(exists).collect(), ..Needs::default() };
        let (mut steps, mut links) = (Vec::new(), Links::default());
        for step in &scenario.steps {
            let (call, oracle) = &domain.calls[step.call];
            if self.has(call) {
                links.add(domain.diagram.calls()[step.call].receiver, call);
                let oracle = oracle.as_ref().filter(|oracle| self.has(oracle));
                let post = self.latest(&step.post).into_values().map(|state| self.state(state, false, &mut needs));
                let post: Vec<_> = post.try_collect()?;
                let message = oracle.map(|oracle| oracle.message.as_str());
                steps.push(Step { code: needs.add(oracle.unwrap_or(call))?, message, post });
            }
        }
        let is_functional = scenario.level == Level::Functional;
        if !steps.iter().any(|step| is_functional || step.message.is_some() || !step.post.is_empty()) {
            return Ok(None);
        }

        // Making a fixture, or putting it into its state, may take further ones.
        let states = self.latest(&scenario.pre);
        let (mut creations, mut pre) = (BTreeMap::new(), BTreeMap::new());
        while let Some(&index) = needs.lifelines.get(creations.len()) {
            let Some(creation) = domain.fixtures[index].iter().find(|line| self.has(line)) else {
                let lifeline = &domain.diagram.lifelines[index];
                return Err(lifeline.place.error(format_args!(
                    "{} has no variant of `{}`",
                    self.folder(),
                    lifeline.class
                )));
            };
            needs.add(creation)?;
            creations.insert(index, creation);
            links.add(index, creation);
            if let Some(state) = states.get(&index) {
                pre.insert(index, self.state(state, true, &mut needs)?);
                let setup = &domain.states[&(index, state.state.name.as_str())].setup;
                self.present(setup)?.for_each(|line| links.add(index, line));
            }
        }
        self.ensure_linked(scenario, &links)?;
        self.lifelines.extend(&needs.lifelines);
        self.values.extend(&needs.values);
        Ok(Some(Test {
            level: scenario.level,
            name: &scenario.name,
            fixtures: self.in_order_of_need(creations)?,
            pre: pre.into_values().collect(),
            steps,
            options: needs.values.into_iter().map(|name| self.options(name)).try_collect()?,
            cases: Vec::new(),
        }))
    }

    /// Fails if a test expects messages to change an object that their sender cannot know.
    fn ensure_linked(&self, scenario: &TestScenario<'s>, links: &Links) -> Result<()> {
        let (diagram, before) = (self.domain.diagram, self.latest(&scenario.pre));
        let is_sent = |call: usize| self.has(&self.domain.calls[call].0);
        for step in scenario.steps.iter().filter(|step| is_sent(step.call)) {
            let (outer, after) = (&diagram.calls()[step.call], self.latest(&step.post));
            let known = links.around(outer.receiver);
            for inner in (step.call..outer.end).filter(|&call| is_sent(call)).map(|call| &diagram.calls()[call]) {
                let Some(expected) = after.get(&inner.receiver).map(|it| &it.state.name) else { continue };
                let stays = before.get(&inner.receiver).is_some_and(|it| it.state.name == *expected);
                if !stays && !known.contains(&inner.receiver) {
                    let [caller, object] = [outer, inner].map(|call| &diagram.lifelines[call.receiver].name);
                    return Err(inner.clause.place.error(format_args!(
                        "the test `{}` of {} cannot pass: it expects `{object}` to become {expected}, but nothing gives \
                         `{object}` to `{caller}`; do that in the `setup` of a pre-state, under [create], or in an argument",
                        scenario.name,
                        self.folder()
                    )));
                }
            }
        }
        Ok(())
    }

    fn binding(&self, name: &str, line: &'s Line) -> Binding<'s> {
        Binding { variable: &self.domain.variables[name], code: &line.code }
    }

    fn in_order_of_need(&self, mut waiting: BTreeMap<usize, &'s Line>) -> Result<Vec<Binding<'s>>> {
        let mut fixtures = Vec::new();
        while let Some(first) = waiting.values().next() {
            let is_ready = |line: &Line| line.lifelines.iter().all(|other| !waiting.contains_key(other));
            let Some((&index, &line)) = waiting.iter().find(|(_, line)| is_ready(line)) else {
                return Err(first
                    .place
                    .error("objects need each other to be made; link them in the set-up of a state"));
            };
            fixtures.push(self.binding(&self.domain.diagram.lifelines[index].name, line));
            waiting.remove(&index);
        }
        Ok(fixtures)
    }

    fn options(&self, name: &'s str) -> Result<Vec<Binding<'s>>> {
        let present = self.domain.values[name].iter().filter(|line| self.has(line));
        let options = present.map(|line| self.binding(name, line)).collect_vec();
        if options.is_empty() {
            let place = &self.domain.design.catalog.values[name].place;
            return Err(place.error(format_args!("`{name}` has no value for {}", self.folder())));
        }
        Ok(options)
    }
}
