//! Deciding the open variables of one assignment, and learning from the conflicts on the way.
//!
//! Varisat offers no control over values and order, and keeps what it learns to itself. So the
//! easy conflicts, which are nearly all, are resolved here, and their clauses go to the propagator.

use super::{Propagator, undo};
use crate::model::{Lit, LiteralSet};
use crate::support::bits::{Bits, SetBuf};

/// After this many conflicts the problem is a job for the complete solver.
const MAX_CONFLICTS: usize = 500;

/// How a search ended.
pub(super) enum Answer {
    Satisfiable(SetBuf<LiteralSet>),
    Unsatisfiable,
    /// It learned a fact that holds in all solutions, and has to start from the new root.
    Restart,
    /// It gave up.
    Unknown,
}

/// Conflict-driven clause learning, in a fixed order of variables.
pub(super) struct Cdcl<'a> {
    propagator: &'a mut Propagator,
    state: SetBuf<LiteralSet>,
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

impl<'a> Cdcl<'a> {
    pub fn new(propagator: &'a mut Propagator) -> Self {
        let state = propagator.root().to_owned();
        Self { propagator, state, trail: Vec::new(), given: 0, decisions: Vec::new(), places: Vec::new(), indexed: 0 }
    }

    pub fn run(mut self, assignment: &LiteralSet, order: &[usize], mut preferred: impl FnMut(usize) -> bool) -> Answer {
        for literal in assignment.ones() {
            if self.state.has(!literal) {
                return Answer::Unsatisfiable;
            } else if !self.state.has(literal) {
                self.set(literal);
            }
        }
        self.given = self.trail.len();
        let (mut propagated, mut cursor, mut conflicts) = (0, 0, 0);
        while conflicts < MAX_CONFLICTS {
            if let Err(trigger) = self.propagator.propagate(&mut self.state, &mut self.trail, propagated) {
                conflicts += 1;
                let Some((asserted, level)) = self.analyze(trigger) else { return Answer::Unsatisfiable };
                if self.propagator.root().has(asserted) || self.propagator.is_contradictory() {
                    return Answer::Restart;
                }
                (propagated, cursor) = self.decisions[level];
                self.decisions.truncate(level);
                undo(&mut self.state, &mut self.trail, propagated);
                self.indexed = propagated;
                self.set(asserted);
                continue;
            }
            propagated = self.trail.len();
            cursor += order[cursor..].iter().take_while(|&&variable| self.state.assigns(variable)).count();
            let Some(&variable) = order.get(cursor) else { return Answer::Satisfiable(self.state) };
            self.decisions.push((propagated, cursor));
            self.set(Lit::new(variable, preferred(variable)));
        }
        Answer::Unknown
    }

    #[inline]
    fn set(&mut self, literal: Lit) {
        self.state.add(literal);
        self.trail.push(literal);
    }

    /// Learns the clause of the conflict's first unique implication point. Returns the literal that
    /// it forces and the level to backjump to, or `None` if the given literals are to blame.
    fn analyze(&mut self, trigger: Lit) -> Option<(Lit, usize)> {
        self.places.resize(self.propagator.variables(), 0);
        for (place, literal) in self.trail.iter().enumerate().skip(self.indexed) {
            self.places[literal.variable()] = place as u32 + 1;
        }
        self.indexed = self.trail.len();

        // True literals that cannot hold together, by their place on the trail.
        let mut conflict_side = std::collections::BTreeSet::from([self.place(trigger)]);
        conflict_side.extend(self.reason(!trigger, usize::MAX));
        let (floor, enough) = self.decisions.last().map_or((self.given, 0), |&(place, _)| (place, 1));
        while conflict_side.range(floor + 1..).nth(enough).is_some() {
            let latest = conflict_side.pop_last()?;
            conflict_side.extend(self.reason(self.trail[latest - 1], latest));
        }
        conflict_side.remove(&0);

        // A literal that the others imply adds nothing.
        let is_implied = |&place: &usize| {
            let causes = self.propagator.implied_by(!self.trail[place - 1]).iter().map(|&other| !other);
            place <= floor
                && causes
                    .filter(|&cause| self.state.has(cause))
                    .any(|cause| self.place(cause) < place && conflict_side.contains(&self.place(cause)))
        };
        let kept: Vec<usize> = conflict_side.iter().copied().filter(|place| !is_implied(place)).collect();
        self.propagator.add_clause(&mut kept.iter().map(|&place| !self.trail[place - 1]).collect());
        let (&latest, earlier) = kept.split_last().filter(|_| enough == 1)?;
        let level = self.decisions.partition_point(|&(start, _)| earlier.last().is_some_and(|&place| start < place));
        Some((!self.trail[latest - 1], level))
    }

    fn place(&self, literal: Lit) -> usize {
        self.places[literal.variable()] as usize
    }

    /// The places of true literals, all before `before`, that force `literal` through one clause.
    fn reason(&self, literal: Lit, before: usize) -> Vec<usize> {
        let is_ruled_out = |&other: &Lit| self.state.has(!other) && self.place(other) < before;
        if let Some(&other) = self.propagator.implied_by(!literal).iter().find(|other| is_ruled_out(other)) {
            return vec![self.place(other)];
        }
        let clauses =
            self.propagator.clauses_against(!literal).iter().map(|occurrence| self.propagator.clause(occurrence));
        let mut rests = clauses.map(|clause| clause.iter().filter(|&&other| other != literal));
        // Going on without a reason would learn a clause that the formula does not imply.
        let reason = rests.find(|rest| rest.clone().all(is_ruled_out)).expect("every implied literal has a reason");
        reason.map(|&other| self.place(other)).collect()
    }
}
