//! A tree decomposition of the primal graph, which tells the variables whose decision splits a formula.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::budget::Meter;
use super::preprocessing::Formula;
use super::tuning;
use crate::support::bits::Bits;
use crate::support::error::Result;
use crate::support::graph::Graph;

/// For each variable, how many separators come before the first that has it. Each separator is the bag at
/// the centroid of what the earlier ones have left, so that even a chain of clauses is halved each time.
pub(super) fn depths(formula: &Formula, meter: &mut Meter) -> Result<Vec<u32>> {
    let end = meter.steps() + tuning::DECOMPOSITION_STEPS;
    let bags = PrimalGraph::of(formula, end, meter)?.eliminate_all(formula, end, meter)?;
    // A bag hangs below the first later one in which one of its variables is eliminated.
    let mut places = vec![0; formula.cnf.variables()];
    for (bag, place) in bags.iter().zip(0..) {
        bag.iter().for_each(|&variable| places[variable as usize] = place);
    }
    let parent = |(bag, place): (&Vec<u32>, u32)| {
        bag.iter().map(|&variable| places[variable as usize]).filter(|&other| other > place).min()
    };
    let parents = bags.iter().zip(0..).map(parent).collect_vec();
    let links = parents.iter().zip(0..).filter_map(|(&parent, place)| Some((place, parent?)));
    let tree = Graph::from_edges(bags.len(), links.flat_map(|(a, b)| [(a, b), (b, a)]));

    let mut depths = vec![u32::MAX; places.len()];
    let mut is_cut = vec![false; bags.len()];
    let mut subtrees = parents.iter().positions(Option::is_none).map(|root| (root as u32, 0)).collect_vec();
    while let Some((start, depth)) = subtrees.pop() {
        let centre = centroid(&tree, start, &is_cut);
        is_cut[centre as usize] = true;
        for &variable in &bags[centre as usize] {
            depths[variable as usize] = depths[variable as usize].min(depth);
        }
        subtrees.extend(tree[centre].iter().filter(|&&next| !is_cut[next as usize]).map(|&next| (next, depth + 1)));
    }
    Ok(depths)
}

/// The node without which no part of the subtree around `start` has more than half of its nodes.
fn centroid(tree: &Graph<u32>, start: u32, is_cut: &[bool]) -> u32 {
    // Each node with the place of its parent in this list.
    let (mut nodes, mut next) = (vec![(start, 0)], 0);
    while let Some(&(node, parent)) = nodes.get(next) {
        let parent = nodes[parent].0;
        let children = tree[node].iter().filter(|&&other| other != parent && !is_cut[other as usize]);
        nodes.extend(children.map(|&child| (child, next)));
        next += 1;
    }
    let mut sizes = vec![1; nodes.len()];
    for (place, &(node, parent)) in nodes.iter().enumerate().rev() {
        if 2 * sizes[place] > nodes.len() {
            return node;
        }
        sizes[parent] += sizes[place];
    }
    start
}

/// Variables are adjacent if they share a clause.
struct PrimalGraph {
    adjacent: Vec<FxHashSet<u32>>,
    /// For each variable, the pairs of its neighbours that are not adjacent.
    fill: Vec<usize>,
    /// The variables whose fill or degree may have changed.
    touched: FxHashSet<u32>,
    edges: usize,
}

impl PrimalGraph {
    /// The graph is incomplete if the meter passes `end`.
    fn of(formula: &Formula, end: u64, meter: &mut Meter) -> Result<Self> {
        let variables = formula.cnf.variables();
        let mut graph = Self {
            adjacent: vec![FxHashSet::default(); variables],
            fill: vec![0; variables],
            touched: (0..variables as u32).collect(),
            edges: 0,
        };
        for clause in formula.cnf.clauses() {
            if meter.steps() > end {
                break;
            }
            graph.make_clique(&clause.iter().map(|literal| literal.variable() as u32).collect_vec(), meter)?;
        }
        Ok(graph)
    }

    /// The bags in the order of the min-fill heuristic: each variable, and then its neighbours at that time.
    /// Once the meter passes `end`, one last bag takes the rest.
    fn eliminate_all(mut self, formula: &Formula, end: u64, meter: &mut Meter) -> Result<Vec<Vec<u32>>> {
        let (mut bags, mut queue) = (Vec::new(), BinaryHeap::new());
        let mut is_eliminated = vec![false; self.fill.len()];
        // The search decides undefined helpers last, so they are eliminated first.
        let cost = |graph: &Self, variable: u32| {
            let at = variable as usize;
            Reverse((formula.defined.has(at), graph.fill[at], graph.adjacent[at].len(), variable))
        };
        while meter.steps() <= end {
            queue.extend(std::mem::take(&mut self.touched).into_iter().map(|variable| cost(&self, variable)));
            let Some(entry @ Reverse((.., variable))) = queue.pop() else { break };
            if entry == cost(&self, variable) && !std::mem::replace(&mut is_eliminated[variable as usize], true) {
                bags.push(self.eliminate(variable, meter)?);
            }
        }
        bags.push(is_eliminated.iter().positions(|&is_gone| !is_gone).map(|variable| variable as u32).collect());
        meter.release(self.edges * tuning::BYTES_PER_EDGE);
        Ok(bags)
    }

    fn eliminate(&mut self, variable: u32, meter: &mut Meter) -> Result<Vec<u32>> {
        let neighbours = self.adjacent[variable as usize].iter().copied().sorted_unstable().collect_vec();
        if self.fill[variable as usize] > 0 {
            self.make_clique(&neighbours, meter)?;
        }
        for &neighbour in &neighbours {
            let adjacent = &mut self.adjacent[neighbour as usize];
            self.fill[neighbour as usize] -= adjacent.len() - neighbours.len();
            adjacent.remove(&variable);
        }
        self.adjacent[variable as usize] = FxHashSet::default();
        self.touched.extend(&neighbours);
        Ok([&[variable], &neighbours[..]].concat())
    }

    fn make_clique(&mut self, variables: &[u32], meter: &mut Meter) -> Result<()> {
        for (place, &a) in variables.iter().enumerate() {
            let mut lookups = place;
            for &b in &variables[..place] {
                if !self.adjacent[a as usize].contains(&b) {
                    lookups += self.connect(a, b);
                    meter.keep(tuning::BYTES_PER_EDGE)?;
                }
            }
            meter.spend(lookups * tuning::STEPS_PER_LOOKUP)?;
        }
        Ok(())
    }

    /// Adds an edge, and returns the lookups that this took.
    fn connect(&mut self, a: u32, b: u32) -> usize {
        let (around_a, around_b) = (&self.adjacent[a as usize], &self.adjacent[b as usize]);
        let (lookups, mut common) = (around_a.len().min(around_b.len()), 0);
        for &shared in around_a.intersection(around_b) {
            self.fill[shared as usize] -= 1;
            self.touched.insert(shared);
            common += 1;
        }
        for (end, other) in [(a, b), (b, a)] {
            self.fill[end as usize] += self.adjacent[end as usize].len() - common;
            self.adjacent[end as usize].insert(other);
        }
        self.edges += 1;
        lookups
    }
}
