//! Deciding open variables, and learning from the conflicts on the way.
//!
//! The backend takes no values or order per call, and always decides every variable. So the easy
//! conflicts, which are nearly all, are resolved here, and their clauses go to the propagator.

use std::collections::BTreeSet;

use super::{Propagator, undo};
use crate::model::{Lit, LiteralSet};
use crate::support::bits::Bits;

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Answer {
    Satisfiable,
    Unsatisfiable,
    /// It learned a fact that holds in all solutions, and has to start from the new root.
    Restart,
    /// It gave up.
    Unknown,
}

/// When a search gives up.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub conflicts: usize,
    /// The literals that backjumps may take back, since each has to be assigned again.
    pub undone: usize,
}

/// Conflict-driven clause learning on top of an assignment that the caller owns.
#[derive(Default)]
pub(super) struct Cdcl {
    /// The literals beyond that assignment: first the assumptions, then the rest in the order of assignment.
    pub trail: Vec<Lit>,
    assumptions: usize,
    /// For each decision, its place on the trail, and how far the search for decisions had come.
    decisions: Vec<(usize, usize)>,
    /// For each variable on the trail, its place plus one. Only conflicts need this, so it is known
    /// only for the first `indexed` literals, and the other entries are stale.
    places: Vec<u32>,
    indexed: usize,
    /// The clauses that were learned, until the caller takes them.
    pub learned: Vec<Vec<Lit>>,
    /// The conflicts of all searches so far.
    pub conflicts: usize,
}

/// A true literal after its place on the trail plus one, which is 0 for the caller's own.
type Placed = (usize, Lit);

impl Cdcl {
    /// Starts a search by making `literals` true. Returns `false`, with nothing changed, if one is false.
    #[inline]
    pub fn assume(&mut self, state: &mut LiteralSet, literals: impl IntoIterator<Item = Lit>) -> bool {
        self.trail.clear();
        self.decisions.clear();
        self.indexed = 0;
        for literal in literals {
            if state.has(!literal) {
                undo(state, &mut self.trail, 0);
                return false;
            } else if !state.has(literal) {
                self.set(state, literal);
            }
        }
        self.assumptions = self.trail.len();
        true
    }

    /// Searches until `decide` has no literal left to try. That gets the state, the trail, and a cursor
    /// of its own, which a backjump sets back. The trail is propagated up to `propagated` already.
    #[inline]
    pub fn run(
        &mut self,
        propagator: &mut Propagator,
        state: &mut LiteralSet,
        mut propagated: usize,
        patience: Patience,
        mut decide: impl FnMut(&Propagator, &LiteralSet, &[Lit], &mut usize) -> Option<Lit>,
    ) -> Answer {
        let (mut cursor, mut conflicts, mut undone) = (0, 0, 0);
        while conflicts < patience.conflicts && undone < patience.undone {
            if let Err(trigger) = propagator.propagate(state, &mut self.trail, propagated) {
                conflicts += 1;
                self.conflicts += 1;
                let conflict = self.analyze(propagator, state, trigger);
                let mut clause: Vec<Lit> = conflict.iter().map(|&(_, literal)| !literal).collect();
                self.learned.push(clause.clone());
                propagator.add_clause(&mut clause);
                let Some((&(_, latest), earlier)) = conflict.split_last().filter(|_| !self.decisions.is_empty()) else {
                    return Answer::Unsatisfiable;
                };
                // The propagator keeps no clause, or no literal, that the root settles, so the next step would lack its reason.
                let is_settled = |&(_, literal): &Placed| propagator.root().assigns(literal.variable());
                if propagator.is_contradictory() || conflict.iter().any(is_settled) {
                    return Answer::Restart;
                }
                let is_needed = |&(start, _): &(usize, usize)| earlier.last().is_some_and(|&(place, _)| start < place);
                let level = self.decisions.partition_point(is_needed);
                (propagated, cursor) = self.decisions[level];
                self.decisions.truncate(level);
                undone += self.trail.len() - propagated;
                undo(state, &mut self.trail, propagated);
                self.indexed = propagated;
                self.set(state, !latest);
                continue;
            }
            propagated = self.trail.len();
            let Some(literal) = decide(propagator, state, &self.trail, &mut cursor) else { return Answer::Satisfiable };
            self.decisions.push((propagated, cursor));
            self.set(state, literal);
        }
        Answer::Unknown
    }

    /// How much of the trail follows from the assumptions, without any decision.
    pub fn implied(&self) -> usize {
        self.decisions.first().map_or(self.trail.len(), |&(place, _)| place)
    }

    #[inline]
    fn set(&mut self, state: &mut LiteralSet, literal: Lit) {
        state.add(literal);
        self.trail.push(literal);
    }

    /// True literals that cannot hold together, in the order of the trail. The last is the conflict's
    /// first unique implication point. Without a decision, all are assumptions or the caller's own.
    fn analyze(&mut self, propagator: &Propagator, state: &LiteralSet, trigger: Lit) -> Vec<Placed> {
        self.places.resize(propagator.variables(), 0);
        for (place, literal) in self.trail.iter().enumerate().skip(self.indexed) {
            self.places[literal.variable()] = place as u32 + 1;
        }
        self.indexed = self.trail.len();

        let mut conflict_side = BTreeSet::from([self.placed(trigger)]);
        conflict_side.extend(self.reason(propagator, state, !trigger, usize::MAX));
        let (floor, enough) = self.decisions.last().map_or((self.assumptions, 0), |&(place, _)| (place, 1));
        while conflict_side.range((floor + 1, Lit::default())..).nth(enough).is_some()
            && let Some((place, latest)) = conflict_side.pop_last()
        {
            conflict_side.extend(self.reason(propagator, state, latest, place));
        }

        // A literal that the root or an earlier one implies adds nothing.
        let is_redundant = |&(place, literal): &Placed| {
            let mut causes = propagator.implied_by(!literal).iter().filter(|&&other| state.has(!other));
            let is_listed = |cause: Placed| cause < (place, literal) && conflict_side.contains(&cause);
            place <= floor && (propagator.root().has(literal) || causes.any(|&other| is_listed(self.placed(!other))))
        };
        conflict_side.iter().copied().filter(|placed| !is_redundant(placed)).collect()
    }

    fn placed(&self, literal: Lit) -> Placed {
        let place = self.places[literal.variable()] as usize;
        (if self.trail.get(place.wrapping_sub(1)) == Some(&literal) { place } else { 0 }, literal)
    }

    /// True literals, all before the place `before`, that force `literal` through one clause.
    fn reason(&self, propagator: &Propagator, state: &LiteralSet, literal: Lit, before: usize) -> Vec<Placed> {
        let is_ruled_out = |&other: &Lit| state.has(!other) && self.placed(!other).0 < before;
        if let Some(&other) = propagator.implied_by(!literal).iter().find(|other| is_ruled_out(other)) {
            return vec![self.placed(!other)];
        }
        let occurrences = propagator.clauses_against(!literal).iter().filter(|it| it.others.iter().all(is_ruled_out));
        let mut rests = occurrences.map(|it| propagator.clause(it).iter().filter(|&&other| other != literal));
        // Going on without a reason would learn a clause that the formula does not imply.
        let reason = rests.find(|rest| rest.clone().all(is_ruled_out)).expect("every implied literal has a reason");
        reason.map(|&other| self.placed(!other)).collect()
    }
}
