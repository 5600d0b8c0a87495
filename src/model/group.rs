//! Groups of a feature tree: how many of a feature's children may be selected.

use std::ops::RangeInclusive;

use itertools::{EitherOrBoth, Itertools};

use super::{Lit, ModelBuilder};
use crate::support::error::Result;

impl ModelBuilder {
    /// Requires that a selected `parent` has an `allowed` number of `members`, which must be its
    /// [children](Self::child).
    pub fn group(&mut self, parent: Lit, members: &[Lit], allowed: RangeInclusive<usize>) -> Result<()> {
        let (least, most) = allowed.into_inner();
        let is_capped = most < members.len();
        if least == 0 && !is_capped {
            return Ok(());
        }
        let amount = match (least, is_capped) {
            _ if least == most => format!("exactly {least}"),
            (_, false) => format!("at least {least}"),
            (0, true) => format!("at most {most}"),
            (_, true) => format!("{least} to {most}"),
        };
        let names = members.iter().map(|&member| self.wording(member)).join(", ");
        self.begin(format!("{} takes {amount} of {names}", self.wording(parent)), true);
        if least > most.min(members.len()) {
            self.emit([!parent]);
            return Ok(());
        }

        let counted_up_to = if is_capped && most > 1 { most + 1 } else { least };
        let mut at_least = Vec::new();
        if counted_up_to > 1 {
            let levels = counted_up_to.next_power_of_two().ilog2() as usize + 1;
            self.ensure_room(members.len() * levels * levels / 2)?;
            at_least = self.sorted(members, counted_up_to);
        }
        match least {
            0 => {}
            1 => self.emit(members.iter().copied().chain([!parent])),
            _ => self.emit([!parent, at_least[least - 1]]),
        }
        match most {
            _ if !is_capped => {}
            0 => members.iter().for_each(|&member| self.emit([!member])),
            1 => self.exclude_each_other(members),
            _ => self.emit([!at_least[most]]),
        }
        self.ensure_room(0)
    }

    /// Up to `count` literals, of which number `i` holds exactly when more than `i` of `members` do.
    /// This is Batcher's sorting network, cut to size: n log² `count` helpers.
    fn sorted(&mut self, members: &[Lit], count: usize) -> Vec<Lit> {
        if members.len() <= 1 {
            return members.to_vec();
        }
        let (left, right) = members.split_at(members.len() / 2);
        let (left, right) = (self.sorted(left, count), self.sorted(right, count));
        let mut all = self.merged(&left, &right);
        all.truncate(count);
        all
    }

    fn merged(&mut self, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
        match (left, right) {
            ([], only) | (only, []) => return only.to_vec(),
            (&[a], &[b]) => return self.ordered(a, b).to_vec(),
            _ => {}
        }
        let [evens, odds] = [0, 1].map(|start| {
            let every_other = |side: &[Lit]| side.iter().copied().skip(start).step_by(2).collect_vec();
            self.merged(&every_other(left), &every_other(right))
        });
        let mut all = vec![evens[0]];
        for pair in odds.iter().zip_longest(&evens[1..]) {
            match pair {
                EitherOrBoth::Both(&a, &b) => all.extend(self.ordered(a, b)),
                EitherOrBoth::Left(&last) | EitherOrBoth::Right(&last) => all.push(last),
            }
        }
        all
    }

    /// `a | b` and `a & b`.
    fn ordered(&mut self, a: Lit, b: Lit) -> [Lit; 2] {
        [self.define_any(&[a, b]), !self.define_any(&[!a, !b])]
    }
}
