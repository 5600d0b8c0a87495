//! The search over components, with its recursion on the heap.

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::budget::Meter;
use super::circuit::{Branch, Circuit, Decision, Node};
use super::components::{Component, Key, Splitter};
use super::preprocessing::{Formula, assume};
use super::{decomposition, tuning};
use crate::model::{Lit, LiteralSet};
use crate::solver::{Propagator, undo};
use crate::support::bits::{Bits, SetBuf};
use crate::support::error::Result;

/// Compiles a formula whose first variables are `features`.
pub(super) fn compile(formula: &Formula, features: usize, meter: &mut Meter) -> Result<Circuit> {
    let propagator = Propagator::new(&formula.cnf);
    if propagator.is_contradictory() {
        return Ok(Circuit { features, decisions: Vec::new(), root: Branch::default() });
    }
    let depths = decomposition::depths(formula, meter)?;
    let mut compiler = Compiler {
        features,
        formula,
        splitter: Splitter::new(formula, depths),
        assignment: propagator.root().to_owned(),
        trail: propagator.root().ones().collect(),
        propagator,
        cache: FxHashMap::default(),
        decisions: Vec::new(),
        meter,
    };
    let root = compiler.search()?;
    Ok(Circuit { features, decisions: compiler.decisions, root })
}

struct Compiler<'a, 'c> {
    features: usize,
    formula: &'a Formula,
    propagator: Propagator,
    splitter: Splitter<'a>,
    assignment: SetBuf<LiteralSet>,
    trail: Vec<Lit>,
    cache: FxHashMap<Key, Node>,
    decisions: Vec<Decision>,
    meter: &'a mut Meter<'c>,
}

/// A branch, and those of its components that are not yet its children, which its count still lacks.
/// The default has no solution.
#[derive(Default)]
struct OpenBranch {
    branch: Branch,
    pending: Vec<Component>,
}

/// A component that is being compiled.
struct Frame {
    component: Component,
    /// The length of the trail before its decision.
    mark: usize,
    /// The branch that selects the variable, once that is finished.
    first: Option<Branch>,
    /// The branch of which it is a component.
    parent: OpenBranch,
}

impl Compiler<'_, '_> {
    fn search(&mut self) -> Result<Branch> {
        let all: Vec<u32> = (0..self.formula.cnf.variables() as u32).collect();
        let (mut open, mut stack) = (self.split(&all, 0)?, Vec::new());
        loop {
            if let Some(component) = open.pending.pop() {
                let mark = self.trail.len();
                let first = self.decide(&component, true)?;
                stack.push(Frame { component, mark, first: None, parent: std::mem::replace(&mut open, first) });
                continue;
            }
            let branch = self.close(open.branch)?;
            let Some(mut frame) = stack.pop() else { return Ok(branch) };
            undo(&mut self.assignment, &mut self.trail, frame.mark);
            // Where only helpers are left, one solution is as good as many.
            let is_settled = !self.formula.defined.has(frame.component.decision) && !branch.count.is_zero();
            let branches = match frame.first.take() {
                Some(first) => [first, branch],
                None if is_settled => [branch, Branch::default()],
                None => {
                    frame.first = Some(branch);
                    open = self.decide(&frame.component, false)?;
                    stack.push(frame);
                    continue;
                }
            };
            let node = self.store(frame.component, branches)?;
            open = frame.parent;
            self.adopt(&mut open, node);
        }
    }

    /// Opens the branch in which a component's variable is `selected`, or not.
    fn decide(&mut self, component: &Component, selected: bool) -> Result<OpenBranch> {
        let (mark, literal) = (self.trail.len(), Lit::new(component.decision, selected));
        match assume(&self.propagator, literal, &mut self.assignment, &mut self.trail, self.meter)? {
            true => self.split(&component.variables, mark),
            false => Ok(OpenBranch::default()),
        }
    }

    /// Opens the branch of the trail from `mark` on, with what that leaves of `variables`.
    fn split(&mut self, variables: &[u32], mark: usize) -> Result<OpenBranch> {
        let (mut free, components) = self.splitter.split(variables, &self.assignment, self.meter)?;
        let is_feature = |variable: &u32| (*variable as usize) < self.features;
        // A defined helper is free only in a branch that has no solution.
        free.retain(is_feature);
        let selected = self.trail[mark..].iter().filter(|literal| literal.is_selected());
        let branch = Branch {
            selected: selected.map(|literal| literal.variable() as u32).filter(is_feature).collect(),
            count: UBig::ONE << free.len(),
            free: free.into(),
            children: Vec::with_capacity(components.len()),
        };
        let mut open = OpenBranch { branch, pending: Vec::new() };
        for component in components {
            match self.cache.get(&component.key) {
                Some(&node) => self.adopt(&mut open, node),
                None => {
                    self.meter.keep(component.bytes())?;
                    open.pending.push(component);
                }
            }
            if open.branch.count.is_zero() {
                break;
            }
        }
        Ok(open)
    }

    /// Makes a node the child of a branch. A child without a solution ends the branch.
    fn adopt(&mut self, open: &mut OpenBranch, node: Node) {
        if self.decisions[node as usize].count.is_zero() {
            std::mem::take(open).pending.iter().for_each(|component| self.meter.release(component.bytes()));
        } else {
            open.branch.children.push(node);
        }
    }

    /// Multiplies in the counts of a branch's children. Doing so in pairs keeps the factors of like length.
    fn close(&mut self, mut branch: Branch) -> Result<Branch> {
        let counts = branch.children.iter().map(|&child| self.decisions[child as usize].count.clone());
        branch.count *= counts.tree_reduce(|a, b| a * b).unwrap_or(UBig::ONE);
        self.meter.spend(branch.children.len() + branch.count.bit_len() / 8)?;
        self.meter.keep(branch.bytes())?;
        Ok(branch)
    }

    fn store(&mut self, component: Component, branches: [Branch; 2]) -> Result<Node> {
        self.meter.release(component.bytes());
        let (node, count) = (self.decisions.len() as Node, &branches[0].count + &branches[1].count);
        self.meter.keep(tuning::BYTES_PER_COMPONENT + component.key.len() + count.bit_len() / 8)?;
        self.decisions.push(Decision { branches, count });
        self.cache.insert(component.key, node);
        Ok(node)
    }
}
