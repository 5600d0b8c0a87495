//! The abstract system: what an observer can tell of an architecture.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use serde::Serialize;

use super::{Action, Alphabet, Architecture, Limit, determinize, minimize};
use crate::support::control::Control;
use crate::support::error::{Locate, Result};
use crate::support::graph::{Graph, State};

/// The smallest deterministic system with the observed traces of an architecture. It also knows
/// where hidden choices may refuse an action, or leave the system silent.
#[derive(Clone, Debug)]
pub struct Behavior {
    /// Sorted by action within each state.
    pub(super) moves: Graph<Move>,
    /// By state, whether the system may do nothing observable any more, unless it gets an input.
    pub(super) may_be_silent: Vec<bool>,
    pub(super) composed: Size,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub action: Action,
    pub target: State,
    /// Whether the action stays possible whatever is chosen in hiding.
    pub is_certain: bool,
}

/// The size of a transition system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Size {
    /// Its reachable states.
    pub states: usize,
    /// The transitions between them.
    pub transitions: usize,
}

impl Size {
    pub(super) fn of<Edge: Copy>(graph: &Graph<Edge>) -> Self {
        Self { states: graph.states(), transitions: graph.edges().len() }
    }
}

impl Behavior {
    /// Composes the components, and hides all actions outside `alphabet`.
    pub fn of(architecture: &Architecture, alphabet: &Alphabet, limit: Limit, control: &Control) -> Result<Self> {
        let composed = architecture.compose(alphabet, limit, control);
        let behavior = composed.and_then(|composed| determinize::determinize(composed, alphabet, limit, control));
        Ok(minimize::minimize(&behavior.in_file(&architecture.source)?))
    }

    /// The size of the system before anything was hidden.
    pub fn composed_size(&self) -> Size {
        self.composed
    }

    /// The size of the abstract system.
    pub fn size(&self) -> Size {
        Size::of(&self.moves)
    }

    /// Whether the system can take these actions from its start.
    pub fn allows(&self, actions: &[Action]) -> bool {
        self.walk(actions).count() == actions.len()
    }

    /// The number of the move that takes an action in a state.
    pub(super) fn find(&self, state: State, action: Action) -> Option<usize> {
        let place = self.moves[state].binary_search_by_key(&action, |step| step.action).ok()?;
        Some(self.moves.leaving(state).start + place)
    }

    pub(super) fn at(&self, number: usize) -> Move {
        self.moves.edges()[number]
    }

    /// The numbers of the moves that take actions from the start, for as long as they are possible.
    pub(super) fn walk(&self, actions: &[Action]) -> impl Iterator<Item = usize> {
        actions
            .iter()
            .scan(0, |state, &action| self.find(*state, action).inspect(|&number| *state = self.at(number).target))
    }

    /// By move, whether any of the paths takes it.
    pub(super) fn taken_by<'a>(&self, paths: impl ParallelIterator<Item = &'a [Action]>) -> Vec<bool> {
        let taken: Vec<_> = self.moves.edges().iter().map(|_| AtomicBool::new(false)).collect();
        // Most moves are taken often, and threads that only read do not slow each other down.
        let is_untaken = |&number: &usize| !taken[number].load(Ordering::Relaxed);
        paths.for_each(|path| {
            self.walk(path).filter(is_untaken).for_each(|number| taken[number].store(true, Ordering::Relaxed))
        });
        taken.into_iter().map(AtomicBool::into_inner).collect()
    }

    pub(super) fn offers(&self, state: State) -> impl Iterator<Item = Action> {
        self.moves[state].iter().map(|step| step.action)
    }
}
