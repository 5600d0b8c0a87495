//! Architectural test cases: paths that cover the abstract system.

use std::collections::VecDeque;

use super::behavior::Behavior;
use super::{Action, Limit};
use crate::support::error::Result;
use crate::support::graph::{Graph, State};

/// The actions allowed in all paths together, for each state of the limit.
const ACTIONS_PER_STATE: usize = 20;

const UNREACHABLE: u32 = u32::MAX;

/// For each node of a breadth-first search, the node before it and the action between them.
pub(super) struct Routes(pub Vec<Option<(u32, Action)>>);

impl Routes {
    /// The actions of a shortest path from the start.
    pub fn to(&self, node: u32) -> Vec<Action> {
        let steps = std::iter::successors(self.0[node as usize], |&(node, _)| self.0[node as usize]);
        let mut actions: Vec<_> = steps.map(|(_, action)| action).collect();
        actions.reverse();
        actions
    }
}

/// Collects short paths, so that a change selects few of them.
pub(super) struct Cover<'a> {
    behavior: &'a Behavior,
    /// By move, whether a path still has to take it.
    wanted: Vec<bool>,
    /// By state, the moves from there to the start or to a dead end.
    remaining: Vec<u32>,
    paths: Vec<Vec<Action>>,
    actions: usize,
    limit: Limit,
}

impl<'a> Cover<'a> {
    pub fn new(behavior: &'a Behavior, wanted: Vec<bool>, limit: Limit) -> Self {
        let moves = &behavior.moves;
        let arriving =
            Graph::from_edges(moves.states(), moves.with_sources().map(|(source, step)| (step.target, source)));
        let mut remaining = vec![UNREACHABLE; moves.states()];
        let mut queue: VecDeque<_> =
            (0..moves.states() as State).filter(|&state| state == 0 || moves[state].is_empty()).collect();
        queue.iter().for_each(|&end| remaining[end as usize] = 0);
        while let Some(state) = queue.pop_front() {
            for &source in &arriving[state] {
                if remaining[source as usize] == UNREACHABLE {
                    remaining[source as usize] = remaining[state as usize] + 1;
                    queue.push_back(source);
                }
            }
        }
        Self { behavior, wanted, remaining, paths: Vec::new(), actions: 0, limit }
    }

    /// Adds a path that starts with `actions`.
    pub fn add(&mut self, actions: Vec<Action>) -> Result<()> {
        let (behavior, mut state) = (self.behavior, 0);
        for number in behavior.walk(&actions) {
            (self.wanted[number], state) = (false, behavior.at(number).target);
        }
        self.complete(actions, state)
    }

    /// Ends a path that has come to `state` as soon as it can. Where there is no end, it goes on for
    /// as long as it finds wanted moves.
    fn complete(&mut self, mut actions: Vec<Action>, mut state: State) -> Result<()> {
        let behavior = self.behavior;
        while self.remaining[state as usize] > 0 {
            let rank = |&number: &usize| (self.remaining[behavior.at(number).target as usize], !self.wanted[number]);
            let best = behavior.moves.leaving(state).min_by_key(rank);
            let Some(number) = best.filter(|number| rank(number) != (UNREACHABLE, true)) else { break };
            (self.wanted[number], state) = (false, behavior.at(number).target);
            actions.push(behavior.at(number).action);
        }
        self.actions += actions.len();
        self.paths.push(actions);
        self.limit.check("the suite of cases", self.actions, ACTIONS_PER_STATE, "actions")
    }

    /// Covers all moves that are still wanted, and returns the paths, shortest first.
    pub fn finish(mut self) -> Result<Vec<Vec<Action>>> {
        let moves = &self.behavior.moves;
        // The states are numbered breadth first, so the first move to each is on a shortest path.
        let mut routes = Routes(vec![None; moves.states()]);
        for (source, step) in moves.with_sources().filter(|(_, step)| step.target != 0) {
            routes.0[step.target as usize].get_or_insert((source, step.action));
        }
        // The paths to far moves cover near ones on their way.
        let mut is_passed = vec![false; moves.states()];
        for state in (0..moves.states() as State).rev() {
            for number in moves.leaving(state) {
                if std::mem::take(&mut self.wanted[number]) {
                    let (mut actions, step) = (routes.to(state), self.behavior.at(number));
                    actions.push(step.action);
                    self.complete(actions, step.target)?;
                    is_passed[state as usize] = true;
                }
            }
            if let Some((source, action)) = routes.0[state as usize].filter(|_| is_passed[state as usize]) {
                is_passed[source as usize] = true;
                self.behavior.find(source, action).into_iter().for_each(|number| self.wanted[number] = false);
            }
        }
        self.paths.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        self.paths.dedup();
        Ok(self.paths)
    }
}
