//! The architecture changed: what behaves otherwise, and which cases cross it.

use std::collections::BTreeSet;

use itertools::{Itertools, izip};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::behavior::Behavior;
use super::cover::{Cover, Routes};
use super::{Action, Alphabet, Case, Limit, STATES_PER_REPORT, Suite};
use crate::regression::{Change, Status};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::graph::State;

/// So many differences are described. All are counted.
const DIFFERENCES_DESCRIBED: usize = 100;

/// The states that one trace leads to in the old and in the new system.
type Pair = [State; 2];

/// Two versions of an abstract system, over the same alphabet.
#[derive(Clone, Copy)]
pub struct Evolution<'a> {
    /// The system that was tested.
    pub old: &'a Behavior,
    /// The system to test.
    pub new: &'a Behavior,
    /// The observed actions of both.
    pub alphabet: &'a Alphabet,
}

/// How two systems differ after a trace that both allow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference<'a> {
    /// The trace.
    pub after: Vec<&'a str>,
    /// The actions that can come next in only one system.
    pub possible: Change<&'a str>,
    /// Of those that can in both, the ones that a hidden choice may refuse in only one.
    pub refusable: Change<&'a str>,
    /// Whether the new system may fall silent, if the old one differs in that.
    pub may_be_silent: Option<bool>,
}

/// What the change means for a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The status of the case.
    pub status: Status,
    /// For a retest or an obsolete case, after how many of its actions that shows.
    pub after: Option<usize>,
}

/// All that a change of the architecture means for its tests.
#[derive(Debug)]
pub struct Selection<'a> {
    /// At how many pairs of states the systems differ.
    pub difference_count: usize,
    /// The first hundred of those, nearest to the start first.
    pub differences: Vec<Difference<'a>>,
    /// The cases of the old system, and then those derived for the new one.
    pub suite: Suite,
    /// For each of those cases.
    pub findings: Vec<Finding>,
}

impl<'a> Evolution<'a> {
    /// Compares the systems, judges the cases of the old one, and derives cases for what those miss in the new one.
    pub fn select(self, mut suite: Suite, limit: Limit, control: &Control) -> Result<Selection<'a>> {
        let mut findings: Vec<_> = suite.cases.par_iter().map(|case| self.judge(&case.scenario.messages)).collect();
        let paths = || suite.cases.par_iter().map(|case| &case.scenario.messages[..]);
        let tested = self.old.taken_by(paths());
        let kept = self
            .new
            .taken_by(paths().zip(&findings).filter(|(_, it)| it.status != Status::Obsolete).map(|(path, _)| path));

        let comparison = self.compare(&tested, limit, control)?;
        let wanted = izip!(&comparison.origins, kept).map(|(&origin, kept)| origin != Origin::Untested && !kept);
        let mut cover = Cover::new(self.new, wanted.collect(), limit);
        // An old case may cross such a move too, but never after the trace that makes it new.
        for &(pair, action) in &comparison.departures {
            cover.add([comparison.routes.to(pair), vec![action]].concat())?;
        }
        suite.extend(cover.finish()?);
        findings.resize(suite.cases.len(), Finding { status: Status::New, after: None });

        let describe = |&pair: &u32| self.difference_after(&comparison.routes.to(pair));
        let differences = comparison.differing.iter().take(DIFFERENCES_DESCRIBED).map(describe).collect();
        Ok(Selection { difference_count: comparison.differing.len(), differences, suite, findings })
    }

    /// The status of a path of the old system.
    ///
    /// It is a retest if, anywhere along it or at its end, the system may respond otherwise, or if the
    /// new or the old one alone may refuse its next input. Other inputs cannot affect it.
    pub fn judge(self, actions: &[Action]) -> Finding {
        let (mut pair, mut changed_after) = ([0, 0], None);
        for (taken, &action) in actions.iter().enumerate() {
            let (Some(old), Some(new)) = (self.old.find(pair[0], action), self.new.find(pair[1], action)) else {
                return Finding { status: Status::Obsolete, after: Some(taken) };
            };
            let (old, new) = (self.old.at(old), self.new.at(new));
            let may_be_input = !self.alphabet.names_inputs() || self.alphabet.is_input(action);
            if changed_after.is_none()
                && (self.responds_otherwise(pair) || may_be_input && old.is_certain != new.is_certain)
            {
                changed_after = Some(taken);
            }
            pair = [old.target, new.target];
        }
        let after = changed_after.or_else(|| self.responds_otherwise(pair).then_some(actions.len()));
        Finding { status: if after.is_some() { Status::Retest } else { Status::Reusable }, after }
    }

    /// How the systems differ after the actions, or after as many of them as both allow.
    pub fn difference_after(self, actions: &[Action]) -> Difference<'a> {
        let (mut taken, mut pair) = (0, [0, 0]);
        for (old, new) in izip!(self.old.walk(actions), self.new.walk(actions)) {
            (taken, pair) = (taken + 1, [self.old.at(old).target, self.new.at(new).target]);
        }
        let offers = |behavior: &Behavior, state, only_refusable: bool| -> BTreeSet<&'a str> {
            let moves = behavior.moves[state].iter().filter(|step| !(only_refusable && step.is_certain));
            moves.map(|step| self.alphabet.name(step.action)).collect()
        };
        let (old, new) = (offers(self.old, pair[0], false), offers(self.new, pair[1], false));
        Difference {
            after: self.alphabet.names(&actions[..taken]),
            possible: Change::between(&old, &new),
            refusable: Change::between(
                &(&offers(self.old, pair[0], true) & &new),
                &(&offers(self.new, pair[1], true) & &old),
            ),
            may_be_silent: self.silence_differs(pair).then_some(self.new.may_be_silent[pair[1] as usize]),
        }
    }

    fn silence_differs(self, [old, new]: Pair) -> bool {
        self.old.may_be_silent[old as usize] != self.new.may_be_silent[new as usize]
    }

    fn responds_otherwise(self, pair: Pair) -> bool {
        // With no inputs named, all that can happen at the start is taken for an initiating event.
        let is_at_rest = pair == [0, 0] && !self.alphabet.names_inputs();
        let is_response = |&action: &Action| !is_at_rest && !self.alphabet.is_input(action);
        self.silence_differs(pair)
            || !self.old.offers(pair[0]).filter(is_response).eq(self.new.offers(pair[1]).filter(is_response))
    }

    /// Follows all traces that both systems allow, given which old moves have a case.
    fn compare(self, tested: &[bool], limit: Limit, control: &Control) -> Result<Comparison> {
        let moves = self.new.size().transitions;
        let mut found = Comparison {
            routes: Routes(vec![None]),
            differing: Vec::new(),
            departures: Vec::new(),
            origins: vec![Origin::None; moves],
        };
        let (mut pairs, mut seen) = (vec![[0, 0]], FxHashSet::from_iter([[0, 0]]));
        let (mut departs, mut place) = (vec![false; moves], 0);
        while let Some(&pair) = pairs.get(place) {
            if place % STATES_PER_REPORT == 0 {
                control.checkpoint("comparing", place, 0)?;
            }
            limit.check("the comparison", pairs.len(), 1, "pairs of states")?;
            let mut differs =
                self.silence_differs(pair) || self.old.moves[pair[0]].len() != self.new.moves[pair[1]].len();
            for number in self.new.moves.leaving(pair[1]) {
                let new = self.new.at(number);
                let Some(old_number) = self.old.find(pair[0], new.action) else {
                    differs = true;
                    found
                        .departures
                        .extend((!std::mem::replace(&mut departs[number], true)).then_some((place as u32, new.action)));
                    continue;
                };
                let old = self.old.at(old_number);
                differs |= old.is_certain != new.is_certain;
                found.origins[number] =
                    found.origins[number].max(if tested[old_number] { Origin::Tested } else { Origin::Untested });
                if seen.insert([old.target, new.target]) {
                    pairs.push([old.target, new.target]);
                    found.routes.0.push(Some((place as u32, new.action)));
                }
            }
            found.differing.extend(differs.then_some(place as u32));
            place += 1;
        }
        Ok(found)
    }
}

/// Pairs of states go by their number in a breadth-first search.
struct Comparison {
    routes: Routes,
    differing: Vec<u32>,
    /// For each new move that leaves the old system's traces, the first pair at which it does.
    departures: Vec<(u32, Action)>,
    /// By new move.
    origins: Vec<Origin>,
}

/// What a move of the new system corresponds to in the old one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    None,
    /// Only moves that no case took. They did not change, so they get no case now.
    Untested,
    Tested,
}

impl Selection<'_> {
    /// Each case with its finding.
    pub fn cases(&self) -> impl Iterator<Item = (&Case, Finding)> {
        izip!(&self.suite.cases, self.findings.iter().copied())
    }

    /// The code-level tests of the cases whose status is `wanted`.
    pub fn tests(&self, wanted: impl Fn(Status) -> bool) -> BTreeSet<&str> {
        self.cases()
            .filter(|(_, finding)| wanted(finding.status))
            .flat_map(|(case, _)| self.suite.tests_of(case))
            .collect()
    }

    /// The suite of the new system: without the obsolete cases, and with the new ones.
    pub fn into_suite(mut self) -> Suite {
        let cases = izip!(std::mem::take(&mut self.suite.cases), self.findings);
        self.suite.cases =
            cases.filter(|(_, finding)| finding.status != Status::Obsolete).map(|(case, _)| case).collect_vec();
        self.suite
    }
}
