//! Deciding the open variables of one assignment, and learning from the conflicts on the way.
//!
//! Varisat offers no control over values and order, and keeps what it learns to itself. So the
//! easy conflicts, which are nearly all, are resolved here, and their clauses go to the propagator.

use super::{Propagator, is_assigned, undo};
use crate::model::{Lit, literals_in};
use crate::support::bits::Bits;

/// After this many conflicts the problem is a job for the complete solver.
const PATIENCE: usize = 500;

/// How a descent ended.
pub(super) enum Landing {
    Solution(Vec<u64>),
    Impossible,
    /// It learned a fact that holds in all solutions, and has to start from the new root.
    NewRoot,
    TooHard,
}

pub(super) struct Descent<'a> {
    propagator: &'a mut Propagator,
    state: Vec<u64>,
    /// The literals beyond the root: first the given ones, then the rest in the order of assignment.
    trail: Vec<Lit>,
    given: usize,
    /// For each decision, its place on the trail and in the order of variables.
    decisions: Vec<(usize, usize)>,
    /// For each variable, its place on the trail plus one, or 0 if the root had it. Only conflicts
    /// need this, so it is known only for the first `indexed` literals.
    places: Vec<u32>,
    indexed: usize,
}

impl<'a> Descent<'a> {
    pub fn new(propagator: &'a mut Propagator) -> Self {
        let state = propagator.root().to_vec();
        Self { propagator, state, trail: Vec::new(), given: 0, decisions: Vec::new(), places: Vec::new(), indexed: 0 }
    }

    pub fn run(mut self, assignment: &[u64], order: &[usize], mut preferred: impl FnMut(usize) -> bool) -> Landing {
        for literal in literals_in(assignment) {
            if self.state.has((!literal).index()) {
                return Landing::Impossible;
            } else if !self.state.has(literal.index()) {
                self.set(literal);
            }
        }
        self.given = self.trail.len();
        let (mut propagated, mut cursor, mut conflicts) = (0, 0, 0);
        while conflicts < PATIENCE {
            if let Err(trigger) = self.propagator.propagate(&mut self.state, &mut self.trail, propagated) {
                conflicts += 1;
                let Some((asserted, level)) = self.learn(trigger) else { return Landing::Impossible };
                if self.propagator.root().has(asserted.index()) || self.propagator.is_contradictory() {
                    return Landing::NewRoot;
                }
                (propagated, cursor) = self.decisions[level];
                self.decisions.truncate(level);
                undo(&mut self.state, &mut self.trail, propagated);
                self.indexed = propagated;
                self.set(asserted);
                continue;
            }
            propagated = self.trail.len();
            cursor += order[cursor..].iter().take_while(|&&variable| is_assigned(&self.state, variable)).count();
            let Some(&variable) = order.get(cursor) else { return Landing::Solution(self.state) };
            self.decisions.push((propagated, cursor));
            self.set(Lit::new(variable, preferred(variable)));
        }
        Landing::TooHard
    }

    #[inline]
    fn set(&mut self, literal: Lit) {
        self.state.add(literal.index());
        self.trail.push(literal);
    }

    /// Learns the clause of the conflict's first unique implication point. Returns the literal that
    /// it forces and how many decisions stand, or `None` if the given literals are to blame.
    fn learn(&mut self, trigger: Lit) -> Option<(Lit, usize)> {
        self.places.resize(self.propagator.variables(), 0);
        for (place, literal) in self.trail.iter().enumerate().skip(self.indexed) {
            self.places[literal.variable()] = place as u32 + 1;
        }
        self.indexed = self.trail.len();

        // True literals that cannot hold together, by their place on the trail.
        let mut blamed = std::collections::BTreeSet::from([self.place(trigger)]);
        blamed.extend(self.causes(!trigger, usize::MAX));
        let (floor, enough) = self.decisions.last().map_or((self.given, 0), |&(place, _)| (place, 1));
        while blamed.range(floor + 1..).nth(enough).is_some() {
            let latest = blamed.pop_last()?;
            blamed.extend(self.causes(self.trail[latest - 1], latest));
        }
        blamed.remove(&0);

        // A literal that the others imply adds nothing.
        let is_implied = |&place: &usize| {
            let causes = self.propagator.implied_by(!self.trail[place - 1]).iter().map(|&other| !other);
            place <= floor
                && causes
                    .filter(|cause| self.state.has(cause.index()))
                    .any(|cause| self.place(cause) < place && blamed.contains(&self.place(cause)))
        };
        let kept: Vec<usize> = blamed.iter().copied().filter(|place| !is_implied(place)).collect();
        self.propagator.add_clause(&mut kept.iter().map(|&place| !self.trail[place - 1]).collect());
        let (&latest, earlier) = kept.split_last().filter(|_| enough == 1)?;
        let level = self.decisions.partition_point(|&(start, _)| earlier.last().is_some_and(|&place| start < place));
        Some((!self.trail[latest - 1], level))
    }

    fn place(&self, literal: Lit) -> usize {
        self.places[literal.variable()] as usize
    }

    /// The places of true literals, all before `before`, that force `literal` through one clause.
    fn causes(&self, literal: Lit, before: usize) -> Vec<usize> {
        let is_ruled_out = |&other: &Lit| self.state.has((!other).index()) && self.place(other) < before;
        if let Some(&other) = self.propagator.implied_by(!literal).iter().find(|other| is_ruled_out(other)) {
            return vec![self.place(other)];
        }
        let clauses =
            self.propagator.threatened_by(!literal).iter().map(|occurrence| self.propagator.clause(occurrence));
        let mut rests = clauses.map(|clause| clause.iter().filter(|&&other| other != literal));
        let rest = rests.find(|rest| rest.clone().all(is_ruled_out));
        rest.into_iter().flatten().map(|&other| self.place(other)).collect()
    }
}
