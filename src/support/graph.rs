//! The edges of a directed graph, grouped by the state that they leave.

use std::ops::{Index, Range};

/// A node. In a transition system, the initial one is 0.
pub(crate) type State = u32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Graph<Edge> {
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl<Edge: Copy> Graph<Edge> {
    pub fn new() -> Self {
        Self { starts: vec![0], edges: Vec::new() }
    }

    /// Groups edges by their source, and otherwise keeps their order.
    pub fn from_edges(states: usize, edges: impl Iterator<Item = (State, Edge)> + Clone) -> Self {
        let mut starts = vec![0; states + 2];
        edges.clone().for_each(|(source, _)| starts[source as usize + 2] += 1);
        (2..starts.len()).for_each(|state| starts[state] += starts[state - 1]);
        let mut grouped: Vec<Edge> = edges.clone().map(|(_, edge)| edge).collect();
        for (source, edge) in edges {
            let place = &mut starts[source as usize + 1];
            grouped[*place as usize] = edge;
            *place += 1;
        }
        starts.pop();
        Self { starts, edges: grouped }
    }

    /// Adds the next state.
    pub fn push(&mut self, edges: impl IntoIterator<Item = Edge>) {
        self.edges.extend(edges);
        self.starts.push(self.edges.len() as u32);
    }

    pub fn states(&self) -> usize {
        self.starts.len() - 1
    }

    /// All edges. The place of one in here is its number.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        &mut self.edges
    }

    /// The numbers of the edges that leave a state.
    pub fn leaving(&self, state: State) -> Range<usize> {
        self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize
    }

    /// Each edge with its source, in the order of their numbers.
    pub fn with_sources(&self) -> impl Iterator<Item = (State, Edge)> + Clone {
        (0..self.states() as State).flat_map(|state| self[state].iter().map(move |&edge| (state, edge)))
    }
}

impl<Edge: Copy> Index<State> for Graph<Edge> {
    type Output = [Edge];

    fn index(&self, state: State) -> &[Edge] {
        &self.edges[self.leaving(state)]
    }
}

impl Graph<State> {
    /// The strongly connected component of each state, and how many there are. State 0 need not be in component 0.
    pub fn components(&self) -> (Vec<State>, usize) {
        const UNSET: u32 = u32::MAX;
        // Tarjan's algorithm, with the recursion on the heap.
        let (mut lowest, mut component) = (vec![UNSET; self.states()], vec![UNSET; self.states()]);
        let (mut open, mut path, mut count) = (Vec::new(), Vec::new(), 0);
        for root in 0..self.states() as State {
            let mut entered = (lowest[root as usize] == UNSET).then_some(root);
            loop {
                if let Some(state) = entered.take() {
                    lowest[state as usize] = open.len() as u32;
                    path.push((state, open.len(), self[state].iter().peekable()));
                    open.push(state);
                }
                let Some((state, depth, targets)) = path.last_mut() else { break };
                match targets.peek() {
                    Some(&&target) if lowest[target as usize] == UNSET => entered = Some(target),
                    Some(&&target) => {
                        if component[target as usize] == UNSET {
                            lowest[*state as usize] = lowest[*state as usize].min(lowest[target as usize]);
                        }
                        targets.next();
                    }
                    None => {
                        if lowest[*state as usize] as usize == *depth {
                            open.drain(*depth..).for_each(|member| component[member as usize] = count);
                            count += 1;
                        }
                        path.pop();
                    }
                }
            }
        }
        (component, count as usize)
    }
}

/// Numbers things in the order in which a search meets them.
pub(crate) struct Numbering {
    numbers: Vec<Option<State>>,
    pub order: Vec<State>,
}

impl Numbering {
    pub fn starting_at(first: State, states: usize) -> Self {
        let mut numbering = Self { numbers: vec![None; states], order: Vec::new() };
        numbering.number(first);
        numbering
    }

    pub fn number(&mut self, state: State) -> State {
        *self.numbers[state as usize].get_or_insert_with(|| {
            self.order.push(state);
            self.order.len() as State - 1
        })
    }
}
