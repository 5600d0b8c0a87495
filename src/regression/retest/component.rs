//! The transition system of one component, in the Aldebaran format (`.aut`).

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::support::error::{Result, bail};
use crate::support::files::{content_lines, without_bom};
use crate::support::graph::{Graph, Numbering, State};
use crate::support::text::excerpt;

/// The label of a step that nobody sees. It sorts after all others.
pub(super) const INTERNAL: u32 = u32::MAX;

/// What mCRL2 and LTSA call an internal step, and what CADP does.
pub(super) const INTERNAL_NAMES: [&str; 2] = ["tau", "i"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Step {
    pub label: u32,
    pub target: State,
}

/// The states are numbered breadth first, so that a file's own numbers do not matter.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Component {
    /// Sorted. A label is a place in here.
    pub actions: Vec<String>,
    /// Sorted by label within each state.
    pub steps: Graph<Step>,
    /// LTSA's error state, if it can be reached. No step leaves it.
    pub error: Option<State>,
}

impl Component {
    pub fn parse(text: &str) -> Result<Self> {
        let mut lines = content_lines(without_bom(text));
        let (header_line, header) = lines.next().unwrap_or((1, ""));
        let Some([initial, announced, states]) = parse_header(header) else {
            bail!(at header_line, "expected `des (initial state, transitions, states)`, but found `{}`", excerpt(header));
        };
        let mut labels = FxHashMap::default();
        let mut steps = Vec::new();
        let check = |line: usize, state: State| match state < states {
            true => Ok(()),
            false => bail!(at line, "there is no state {state}: the header announces {states}, numbered from 0"),
        };
        check(header_line, initial)?;
        for (line, content) in lines {
            let Some((source, action, target)) = parse_transition(content) else {
                bail!(at line, "expected `(state, \"action\", state)`, but found `{}`", excerpt(content));
            };
            check(line, source.max(target.unwrap_or(0)))?;
            // The header does not count the error state, so it takes the first free number.
            let target = target.unwrap_or(states);
            let next = labels.len() as u32;
            let label = if INTERNAL_NAMES.contains(&action) { INTERNAL } else { *labels.entry(action).or_insert(next) };
            steps.push((source, Step { label, target }));
        }
        if steps.len() != announced as usize {
            bail!(at header_line, "the header announces {announced} transitions, but the file has {}", steps.len());
        }

        let mut ranks = vec![0; labels.len()];
        labels.iter().sorted().zip(0..).for_each(|((_, &label), rank)| ranks[label as usize] = rank);
        steps.iter_mut().for_each(|(_, step)| step.label = ranks.get(step.label as usize).copied().unwrap_or(INTERNAL));
        let actions = labels.into_keys().sorted().map(str::to_owned).collect();
        let (steps, error) = reachable(initial, states, steps);
        Ok(Self { actions, steps, error })
    }

    /// The states that an action leads to.
    pub fn successors(&self, state: State, label: u32) -> &[Step] {
        let steps = &self.steps[state];
        &steps[steps.partition_point(|step| step.label < label)..steps.partition_point(|step| step.label <= label)]
    }
}

/// The part that can be reached, and the new number of the `error` state, which is the highest.
fn reachable(mut initial: State, mut error: State, mut steps: Vec<(State, Step)>) -> (Graph<Step>, Option<State>) {
    // A header must not decide how much memory is taken.
    if error as usize > 2 * steps.len() + 1 {
        let ends = steps.iter().flat_map(|(source, step)| [*source, step.target]);
        let used = ends.chain([initial, error]).sorted_unstable().dedup().collect_vec();
        let ends = steps.iter_mut().flat_map(|(source, step)| [source, &mut step.target]);
        ends.chain([&mut initial, &mut error])
            .for_each(|state| *state = used.partition_point(|other| other < state) as State);
    }
    let states = error as usize + 1;
    let given = Graph::from_edges(states, steps.iter().copied());
    let (mut graph, mut numbering, mut leaving) = (Graph::new(), Numbering::starting_at(initial, states), Vec::new());
    while let Some(&state) = numbering.order.get(graph.states()) {
        leaving.extend_from_slice(&given[state]);
        leaving.sort_unstable();
        graph.push(leaving.drain(..).dedup().map(|step| Step { target: numbering.number(step.target), ..step }));
    }
    (graph, numbering.order.iter().position(|&state| state == error).map(|number| number as State))
}

fn parse_header(line: &str) -> Option<[u32; 3]> {
    let fields = line.to_lowercase();
    let fields = fields.strip_prefix("des")?.trim_start().strip_prefix('(')?.strip_suffix(')')?;
    let [initial, transitions, states] = fields.split(',').map(|field| field.trim().parse().ok()).collect_array()?;
    Some([initial?, transitions?, states?])
}

/// An action may hold commas and parentheses, with or without quotes around it. The target is
/// none for LTSA's error state.
fn parse_transition(line: &str) -> Option<(State, &str, Option<State>)> {
    let (source, rest) = line.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
    let (action, target) = rest.rsplit_once(',')?;
    let action = match action.trim().strip_prefix('"') {
        Some(quoted) => quoted.strip_suffix('"')?.trim(),
        None => action.trim(),
    };
    let target = if target.trim() == "-1" { None } else { Some(target.trim().parse().ok()?) };
    (!action.is_empty()).then_some((source.trim().parse().ok()?, action, target))
}
