//! Removing internal steps and choices, by following all states that a trace may lead to at once.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::behavior::{Behavior, Move, Size};
use super::component::{INTERNAL, Step};
use super::{Action, Alphabet, Limit};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::graph::{Graph, State};

const WHOLE: &str = "the abstract system";

/// The work allowed for each state of the limit.
const STEPS_PER_STATE: usize = 200;

/// Following an observed step costs as much as so many internal ones, and may have to be remembered.
const COST_OF_OBSERVED_STEP: usize = 5;

/// Progress is reported after so much work.
const STEPS_PER_REPORT: usize = 1 << 22;

/// A system in which each cycle of internal steps has become one state.
struct Acyclic {
    initial: State,
    internal: Graph<State>,
    observed: Graph<Step>,
}

impl Acyclic {
    fn new(system: Graph<Step>) -> Self {
        let is_internal = |(_, step): &(State, Step)| step.label == INTERNAL;
        let internal = system.with_sources().filter(is_internal).map(|(source, step)| (source, step.target));
        let (merged, states) = Graph::from_edges(system.states(), internal).components();
        let merge = |(source, step): (State, Step)| {
            (merged[source as usize], Step { target: merged[step.target as usize], ..step })
        };
        let steps = Graph::from_edges(states, system.with_sources().map(merge));
        let mut acyclic = Self { initial: merged[0], internal: Graph::new(), observed: Graph::new() };
        let mut leaving = Vec::new();
        for state in 0..states as State {
            steps[state].clone_into(&mut leaving);
            leaving.sort_unstable();
            leaving.dedup();
            let (observed, internal) = leaving.split_at(leaving.partition_point(|step| step.label != INTERNAL));
            acyclic.observed.push(observed.iter().copied());
            acyclic.internal.push(internal.iter().map(|step| step.target).filter(|&target| target != state));
        }
        acyclic
    }
}

/// A set of states without repeats, which is cheap to empty.
struct StateSet {
    members: Vec<State>,
    is_member: Vec<bool>,
}

impl StateSet {
    fn add(&mut self, state: State) {
        if !std::mem::replace(&mut self.is_member[state as usize], true) {
            self.members.push(state);
        }
    }

    fn refill(&mut self, states: impl IntoIterator<Item = State>) {
        self.members.drain(..).for_each(|state| self.is_member[state as usize] = false);
        states.into_iter().for_each(|state| self.add(state));
    }

    /// Stands for the set in any order, so that no set has to be kept. At 128 bits, none collide in practice.
    fn fingerprint(&self) -> u128 {
        self.members.iter().fold(0, |sum, state| sum.wrapping_add(xxh3_128(&state.to_le_bytes())))
    }
}

/// A state of the result is a set of states that internal steps do not leave. A move first leads to a
/// *kernel*, the states right after its action, which is closed under internal steps when its turn comes.
pub(super) fn determinize(
    composed: Graph<Step>,
    alphabet: &Alphabet,
    limit: Limit,
    control: &Control,
) -> Result<Behavior> {
    let mut behavior = Behavior { moves: Graph::new(), may_be_silent: Vec::new(), composed: Size::of(&composed) };
    let system = Acyclic::new(composed);
    let mut set = StateSet { members: Vec::new(), is_member: vec![false; system.internal.states()] };
    let (mut kernel_numbers, mut state_numbers) = (FxHashMap::default(), FxHashMap::default());
    let (mut waiting, mut state_of_kernel) = (VecDeque::from([vec![system.initial]]), Vec::new());
    // By action: where it leads, and how many stable states offer it.
    let mut offers = vec![(Vec::new(), 0); alphabet.all().count()];
    let (mut offered, mut work, mut reported) = (Vec::new(), 0, 0);

    while let Some(kernel) = waiting.pop_front() {
        if work >= reported + STEPS_PER_REPORT {
            control.checkpoint("abstracting", behavior.moves.states(), 0)?;
            reported = work;
        }
        limit.check(WHOLE, work, STEPS_PER_STATE, "steps of work")?;
        set.refill(kernel);
        let mut closed = 0;
        while let Some(&state) = set.members.get(closed) {
            system.internal[state].iter().for_each(|&target| set.add(target));
            (closed, work) = (closed + 1, work + 1 + system.internal[state].len());
        }
        match state_numbers.entry(set.fingerprint()) {
            Entry::Occupied(known) => {
                state_of_kernel.push(*known.get());
                continue;
            }
            Entry::Vacant(unknown) => state_of_kernel.push(*unknown.insert(behavior.moves.states() as State)),
        }

        let (mut stable, mut may_be_silent) = (0, false);
        for &state in &set.members {
            let (steps, is_stable) = (&system.observed[state], system.internal[state].is_empty());
            for alike in steps.chunk_by(|a, b| a.label == b.label) {
                let (targets, stable_offers) = &mut offers[alike[0].label as usize];
                offered.extend(targets.is_empty().then_some(Action(alike[0].label)));
                targets.extend(alike.iter().map(|step| step.target));
                *stable_offers += usize::from(is_stable);
            }
            stable += usize::from(is_stable);
            may_be_silent |= is_stable && steps.iter().all(|step| alphabet.is_input(Action(step.label)));
            work += COST_OF_OBSERVED_STEP * steps.len();
        }
        behavior.may_be_silent.push(may_be_silent);
        behavior.moves.push(offered.drain(..).sorted_unstable().map(|action| {
            let (targets, stable_offers) = &mut offers[action.0 as usize];
            set.refill(targets.drain(..));
            let kernel = *kernel_numbers.entry(set.fingerprint()).or_insert_with(|| {
                waiting.push_back(set.members.clone());
                (state_of_kernel.len() + waiting.len() - 1) as State
            });
            Move { action, target: kernel, is_certain: std::mem::take(stable_offers) == stable }
        }));
        limit.check_size(WHOLE, behavior.moves.states(), behavior.moves.edges().len())?;
        limit.check(WHOLE, kernel_numbers.len(), 2, "sets of states")?;
    }
    behavior.moves.edges_mut().iter_mut().for_each(|step| step.target = state_of_kernel[step.target as usize]);
    Ok(behavior)
}
