//! Writing literals into a valid row so that it stays valid, by cheap further flips.

use rand::Rng;

use crate::model::{Lit, literals_in};
use crate::solver::Propagator;
use crate::support::bits::{self, Bits};
use crate::support::seed::Random;

/// A repair that needs more choices than this is given up.
const MAX_CHOICES: usize = 64;

/// Tries one set of literals in one row after another.
#[derive(Clone, Debug)]
pub(super) struct Mender {
    /// The literals to write, with all that they imply, as a list and as an assignment.
    forced: Vec<Lit>,
    assignment: Vec<u64>,
    /// The row under repair.
    row: Vec<u64>,
    /// The variables that must keep their present value.
    settled: Vec<u64>,
    /// The literals that the repair has made true.
    pub flips: Vec<Lit>,
    /// Roughly the nanoseconds spent, counted the same on every machine.
    pub work: u64,
}

impl Mender {
    pub fn new(propagator: &Propagator) -> Self {
        let mut settled = bits::empty(propagator.variables());
        literals_in(propagator.root()).for_each(|literal| settled.add(literal.variable()));
        Self {
            forced: Vec::new(),
            assignment: propagator.root().to_vec(),
            row: Vec::new(),
            settled,
            flips: Vec::new(),
            work: 0,
        }
    }

    /// Sets the literals to write, and says whether propagation allows them.
    #[inline(always)]
    pub fn aim(&mut self, propagator: &Propagator, literals: &[Lit]) -> bool {
        for literal in self.forced.drain(..) {
            self.settled.discard(literal.variable());
            self.assignment.discard(literal.index());
        }
        let is_allowed = propagator.assume(&mut self.assignment, literals, &mut self.forced);
        self.forced.iter().for_each(|literal| self.settled.add(literal.variable()));
        self.work += 20 + propagator.work_of(&self.forced);
        is_allowed
    }

    /// The literals to write, with all that they imply.
    pub fn forced(&self) -> &[Lit] {
        &self.forced
    }

    /// Whether `literal` is among the forced ones or holds in every solution.
    #[inline(always)]
    pub fn forces(&self, literal: Lit) -> bool {
        self.assignment.has(literal.index())
    }

    /// Finds [`flips`](Self::flips) that give `row` the literals and keep it valid. Returns their
    /// cost, or `None` if it finds none that cost at most `limit`.
    #[inline(always)]
    pub fn mend(
        &mut self,
        propagator: &Propagator,
        row: &[u64],
        cost: impl Fn(usize) -> i64,
        limit: i64,
        random: &mut Random,
    ) -> Option<i64> {
        self.row.clear();
        self.row.extend_from_slice(row);
        self.flips.clear();
        self.flips.extend(self.forced.iter().filter(|literal| !literal.holds_in(row)));
        self.flips.iter().for_each(|literal| self.row.toggle(literal.variable()));
        self.work += 20 + self.forced.len() as u64;
        let given = self.flips.len();
        let total = self.mend_clauses(propagator, given, cost, limit, random);
        self.flips[given..].iter().for_each(|literal| self.settled.discard(literal.variable()));
        total
    }

    #[inline(always)]
    fn mend_clauses(
        &mut self,
        propagator: &Propagator,
        given: usize,
        cost: impl Fn(usize) -> i64,
        limit: i64,
        random: &mut Random,
    ) -> Option<i64> {
        let mut total: i64 = self.flips.iter().map(|literal| cost(literal.variable())).sum();
        // What binary clauses force comes before any choice.
        let (mut implied, mut checked, mut choices) = (given, 0, 0);
        'repair: while total <= limit {
            if let Some(&literal) = self.flips.get(implied) {
                implied += 1;
                self.work += 4 + propagator.implied_by(literal).len() as u64;
                for &consequence in propagator.implied_by(literal) {
                    if !consequence.holds_in(&self.row) {
                        total += cost(self.flip(consequence)?);
                    }
                }
                continue;
            }
            let Some(&literal) = self.flips.get(checked) else { return Some(total) };
            self.work += 4 + 3 * propagator.threatened_by(literal).len() as u64;
            for occurrence in propagator.threatened_by(literal) {
                let clause = propagator.clause(occurrence);
                if !occurrence.others.iter().chain(clause).any(|literal| literal.holds_in(&self.row)) {
                    choices += 1;
                    let cheapest =
                        self.cheapest(propagator, clause, &cost, random).filter(|_| choices <= MAX_CHOICES)?;
                    total += cost(self.flip(cheapest)?);
                    continue 'repair;
                }
            }
            checked += 1;
        }
        None
    }

    /// The literal of a broken clause that costs least, with what it directly implies.
    #[inline(always)]
    fn cheapest(
        &mut self,
        propagator: &Propagator,
        clause: &[Lit],
        cost: impl Fn(usize) -> i64,
        random: &mut Random,
    ) -> Option<Lit> {
        let mut best = None;
        for &option in clause.iter().filter(|literal| !self.settled.has(literal.variable())) {
            self.work += 6 + propagator.implied_by(option).len() as u64;
            let needed = propagator.implied_by(option).iter().filter(|literal| !literal.holds_in(&self.row));
            let price = needed.chain([&option]).try_fold(0, |sum, literal| {
                (!self.settled.has(literal.variable())).then(|| sum + cost(literal.variable()))
            });
            if let Some(price) = price {
                let offer = (price, random.next_u32(), option);
                best = Some(best.map_or(offer, |best| offer.min(best)));
            }
        }
        best.map(|(.., option)| option)
    }

    /// Makes a literal true and returns its variable, unless that is settled.
    #[inline(always)]
    fn flip(&mut self, literal: Lit) -> Option<usize> {
        let variable = literal.variable();
        (!self.settled.has(variable)).then(|| {
            self.settled.add(variable);
            self.row.toggle(variable);
            self.flips.push(literal);
            variable
        })
    }
}
