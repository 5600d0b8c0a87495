//! Unit propagation on assignments that the caller owns.
//!
//! Watched literals tie a propagator to one assignment. Samplers extend thousands of partial
//! configurations in turn, so this one keeps no state about any of them.

use crate::model::{Cnf, Lit, LiteralSet, normalize};
use crate::support::bits::{Bits, SetBuf};

/// A clause of more literals is not scanned from its start at each visit.
const LONG: usize = 64;

/// A clause of three or more literals, as seen from one of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Occurrence {
    /// Two of its other literals, which settle most visits without a look at the clause.
    pub others: [Lit; 2],
    start: u32,
    length: u32,
}

/// Clauses indexed by literal. An assignment is the set of its true literals.
#[derive(Clone, Debug)]
pub(crate) struct Propagator {
    /// For each literal, what it implies through binary clauses.
    implied: Vec<Vec<Lit>>,
    /// For each literal, the longer clauses that contain its negation.
    against: Vec<Vec<Occurrence>>,
    long_clauses: Vec<Lit>,
    /// What holds in every solution, as far as is known.
    root: SetBuf<LiteralSet>,
    contradictory: bool,
}

impl Propagator {
    pub fn new(cnf: &Cnf) -> Self {
        let literals = 2 * cnf.variables();
        let mut propagator = Self {
            implied: vec![Vec::new(); literals],
            against: vec![Vec::new(); literals],
            long_clauses: Vec::new(),
            root: LiteralSet::empty(literals),
            contradictory: false,
        };
        let mut scratch = Vec::new();
        let clauses = cnf.clauses();
        #[cfg(test)]
        let clauses = super::faults::with_planted(clauses);
        for clause in clauses {
            scratch.clear();
            scratch.extend(clause);
            propagator.add_clause(&mut scratch);
        }
        propagator
    }

    pub fn variables(&self) -> usize {
        self.implied.len() / 2
    }

    /// The assignment that every other one starts from.
    pub fn root(&self) -> &LiteralSet {
        &self.root
    }

    /// Whether propagation alone shows that there is no solution.
    pub fn is_contradictory(&self) -> bool {
        self.contradictory
    }

    /// What `literal` implies through binary clauses.
    #[inline(always)]
    pub fn implied_by(&self, literal: Lit) -> &[Lit] {
        &self.implied[literal.index()]
    }

    /// The longer clauses that lose a literal when `literal` becomes true.
    #[inline(always)]
    pub fn clauses_against(&self, literal: Lit) -> &[Occurrence] {
        &self.against[literal.index()]
    }

    #[inline(always)]
    pub fn clause(&self, occurrence: &Occurrence) -> &[Lit] {
        &self.long_clauses[occurrence.start as usize..][..occurrence.length as usize]
    }

    /// Adds a clause. Assignments that were made before it do not learn of it.
    pub fn add_clause(&mut self, clause: &mut Vec<Lit>) {
        if !normalize(clause) || clause.iter().any(|&literal| self.root.has(literal)) {
            return;
        }
        clause.retain(|&literal| !self.root.has(!literal));
        match clause[..] {
            [] => self.contradictory = true,
            [unit] => {
                let mut root = self.root.clone();
                self.contradictory |= !self.assume(&mut root, &[unit], &mut Vec::new());
                self.root = root;
            }
            [a, b] => {
                self.implied[(!a).index()].push(b);
                self.implied[(!b).index()].push(a);
            }
            _ => {
                let (start, length) = (self.long_clauses.len() as u32, clause.len());
                self.long_clauses.extend_from_slice(clause);
                for (place, &literal) in clause.iter().enumerate() {
                    let others = [1, 2].map(|step| clause[(place + step) % length]);
                    let occurrence = Occurrence { others, start, length: length as u32 };
                    self.against[(!literal).index()].push(occurrence);
                }
            }
        }
    }

    /// A point for [`forget_since`](Self::forget_since).
    pub fn mark(&self) -> usize {
        self.long_clauses.len()
    }

    /// Takes out the clauses of three or more literals that were added after a mark.
    pub fn forget_since(&mut self, mark: usize) {
        self.long_clauses.drain(mark..).for_each(|literal| _ = self.against[(!literal).index()].pop());
    }

    /// Makes `literals` true, with all that they imply, and appends what is new to `trail`.
    /// On a conflict, it returns `false` and leaves both as they were.
    #[inline]
    pub fn assume(&self, assignment: &mut LiteralSet, literals: &[Lit], trail: &mut Vec<Lit>) -> bool {
        let start = trail.len();
        let consistent = literals.iter().all(|&literal| assign(assignment, literal, trail))
            && self.propagate(assignment, trail, start).is_ok();
        if !consistent {
            undo(assignment, trail, start);
        }
        consistent
    }

    /// Propagates the trail from `next` on. At a conflict it stops with the literal that falsified a clause.
    #[inline]
    pub fn propagate(&self, assignment: &mut LiteralSet, trail: &mut Vec<Lit>, mut next: usize) -> Result<(), Lit> {
        // A group's members are ruled out one after another, and each would rescan the group's clause.
        // So it keeps the start of the last long clause that was satisfied, and how many of one's first literals are false.
        let (mut satisfied, mut scanned) = (u32::MAX, (u32::MAX, 0));
        while let Some(&literal) = trail.get(next) {
            next += 1;
            if !self.implied_by(literal).iter().all(|&implied| assign(assignment, implied, trail)) {
                return Err(literal);
            }
            'clauses: for occurrence in self.clauses_against(literal) {
                let [a, b] = occurrence.others;
                if (occurrence.start == satisfied)
                    | assignment.has(a)
                    | assignment.has(b)
                    | !(assignment.has(!a) | assignment.has(!b))
                {
                    continue;
                }
                let (mut clause, mut unassigned) = (self.clause(occurrence), None);
                let is_long = clause.len() > LONG;
                if is_long {
                    let known = if scanned.0 == occurrence.start { scanned.1 } else { 0 };
                    let ruled_out = known + clause[known..].iter().take_while(|&&it| assignment.has(!it)).count();
                    (scanned, clause) = ((occurrence.start, ruled_out), &clause[ruled_out..]);
                }
                for &candidate in clause {
                    if assignment.has(candidate) {
                        satisfied = if is_long { occurrence.start } else { satisfied };
                        continue 'clauses;
                    } else if !assignment.has(!candidate) && unassigned.replace(candidate).is_some() {
                        continue 'clauses;
                    }
                }
                if !unassigned.is_some_and(|unit| assign(assignment, unit, trail)) {
                    return Err(literal);
                }
            }
        }
        Ok(())
    }
}

/// Takes back the trail from `start` on.
#[inline]
pub(crate) fn undo(assignment: &mut LiteralSet, trail: &mut Vec<Lit>, start: usize) {
    trail.drain(start..).for_each(|literal| assignment.discard(literal));
}

#[inline(always)]
fn assign(assignment: &mut LiteralSet, literal: Lit, trail: &mut Vec<Lit>) -> bool {
    if !assignment.assigns(literal.variable()) {
        assignment.add(literal);
        trail.push(literal);
    }
    assignment.has(literal)
}
