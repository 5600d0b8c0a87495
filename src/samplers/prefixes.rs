//! Going through interactions without listing them: a prefix at a time, with all its last literals.

use crate::model::{Lit, LiteralSet};
use crate::solver::Compatibility;
use crate::support::bits::{Bits, Matrix};

/// The interactions of `strength` literals that have no incompatible pair.
///
/// Each literal of an order leads the interactions that it forms with the literals after it.
pub(super) struct Prefixes<'a> {
    compatibility: &'a Compatibility,
    order: &'a [Lit],
    prefix: Vec<Lit>,
    /// Row `i` holds the literals that may follow the first `i` of the prefix.
    followers: Matrix<LiteralSet>,
    /// Row 0 of `followers` holds the literals from this place on.
    boundary: usize,
}

impl<'a> Prefixes<'a> {
    pub fn new(compatibility: &'a Compatibility, order: &'a [Lit], strength: usize) -> Self {
        let followers = Matrix::new(strength, 64 * compatibility.possible().len());
        Self { compatibility, order, prefix: Vec::new(), followers, boundary: order.len() }
    }

    /// Visits the interactions that `order[place]` leads, in lexicographic order. A visit gets
    /// `strength − 1` literals and the set of those that complete them.
    pub fn led_from(&mut self, place: usize, visit: &mut impl FnMut(&[Lit], &mut LiteralSet)) {
        let leader = self.order[place];
        if !self.compatibility.possible().has(leader) {
            return;
        } else if self.followers.height() == 1 {
            return visit(&[], &mut LiteralSet::of(self.followers.width(), [leader]));
        }
        for &moved in &self.order[place.min(self.boundary)..place.max(self.boundary)] {
            self.followers[0].toggle(moved);
        }
        self.boundary = place;
        self.descend(place, visit);
    }

    fn descend(&mut self, place: usize, visit: &mut impl FnMut(&[Lit], &mut LiteralSet)) {
        let (before, after) = self.followers.row_and_next(self.prefix.len());
        after.copy_from_slice(before);
        after.intersect(self.compatibility.partners(self.order[place]));
        self.prefix.push(self.order[place]);
        let depth = self.prefix.len();
        if depth + 1 == self.followers.height() {
            visit(&self.prefix, &mut self.followers[depth]);
        } else {
            for next in place + 1..self.order.len() {
                let literal = self.order[next];
                if self.followers[depth].has(literal) {
                    self.followers[depth].discard(literal);
                    self.descend(next, visit);
                }
            }
        }
        self.prefix.pop();
    }
}
