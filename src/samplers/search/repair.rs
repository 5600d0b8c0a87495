//! Writing literals into a valid row so that it stays valid, by cheap further flips.

use rand::Rng;

use super::tuning::MAX_REPAIR_CHOICES;
use crate::model::{Lit, LiteralSet};
use crate::solver::{Propagator, cost};
use crate::support::bits::{Bits, Row, SetBuf};
use crate::support::seed::Random;

/// Tries one set of literals in one row after another.
#[derive(Clone, Debug)]
pub(super) struct Repair {
    /// The literals to write, with all that they imply, as a list and as an assignment.
    forced: Vec<Lit>,
    assignment: SetBuf<LiteralSet>,
    /// The row under repair.
    row: SetBuf<Row>,
    /// The variables that must keep their present value.
    settled: SetBuf<Row>,
    /// The literals that the repair has made true.
    pub flips: Vec<Lit>,
    /// Roughly the nanoseconds spent, counted the same on every machine.
    pub work: u64,
}

impl Repair {
    pub fn new(propagator: &Propagator) -> Self {
        let mut settled = Row::empty(propagator.variables());
        propagator.root().ones().for_each(|literal| settled.add(literal.variable()));
        Self {
            forced: Vec::new(),
            assignment: propagator.root().to_owned(),
            row: SetBuf::default(),
            settled,
            flips: Vec::new(),
            work: 0,
        }
    }

    /// Sets the literals to write, and says whether propagation allows them.
    #[inline(always)]
    pub fn require(&mut self, propagator: &Propagator, literals: &[Lit]) -> bool {
        for literal in self.forced.drain(..) {
            self.settled.discard(literal.variable());
            self.assignment.discard(literal);
        }
        let is_allowed = propagator.assume(&mut self.assignment, literals, &mut self.forced);
        self.forced.iter().for_each(|literal| self.settled.add(literal.variable()));
        self.work += cost::SETUP + cost::propagation(propagator, &self.forced);
        is_allowed
    }

    /// The literals to write, with all that they imply.
    pub fn forced(&self) -> &[Lit] {
        &self.forced
    }

    /// Whether `literal` is among the forced ones or holds in every solution.
    #[inline(always)]
    pub fn forces(&self, literal: Lit) -> bool {
        self.assignment.has(literal)
    }

    /// Finds [`flips`](Self::flips) that give `row` the literals and keep it valid. Returns their
    /// cost, or `None` if it finds none that cost at most `limit`.
    #[inline(always)]
    pub fn find_flips(
        &mut self,
        propagator: &Propagator,
        row: &Row,
        cost: impl Fn(usize) -> i64,
        limit: i64,
        random: &mut Random,
    ) -> Option<i64> {
        self.row.assign(row);
        self.flips.clear();
        self.flips.extend(self.forced.iter().filter(|literal| !literal.holds_in(row)));
        self.flips.iter().for_each(|literal| self.row.toggle(literal.variable()));
        self.work += cost::SETUP + self.forced.len() as u64;
        let given = self.flips.len();
        let total = self.repair_clauses(propagator, given, cost, limit, random);
        self.flips[given..].iter().for_each(|literal| self.settled.discard(literal.variable()));
        total
    }

    #[inline(always)]
    fn repair_clauses(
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
                self.work += cost::following(propagator.implied_by(literal).len());
                for &consequence in propagator.implied_by(literal) {
                    if !consequence.holds_in(&self.row) {
                        total += cost(self.flip(consequence)?);
                    }
                }
                continue;
            }
            let Some(&literal) = self.flips.get(checked) else { return Some(total) };
            self.work += cost::checking(propagator.clauses_against(literal).len());
            for occurrence in propagator.clauses_against(literal) {
                let clause = propagator.clause(occurrence);
                if !occurrence.others.iter().chain(clause).any(|literal| literal.holds_in(&self.row)) {
                    choices += 1;
                    let cheapest =
                        self.cheapest(propagator, clause, &cost, random).filter(|_| choices <= MAX_REPAIR_CHOICES)?;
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
            self.work += cost::pricing(propagator.implied_by(option).len());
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
