//! Finding the critical interactions: those that no other row has, or just one.

use super::table::{Block, SPAN, Table};
use super::targets::{Part, Targets};
use crate::coverage::MAX_STRENGTH;
use crate::model::Lit;
use crate::solver::cost;
use crate::support::bits::{BitMatrix, Bits, Matrix, Row, RowSet, SetBuf, vectorized};
use crate::support::control::Control;

/// The literals of an interaction.
pub(crate) type Interaction = arrayvec::ArrayVec<Lit, MAX_STRENGTH>;

/// Calls `visit` with each interaction of the targets that exactly one of `rows` has, and that row.
/// Returns the work that this took.
pub(crate) fn for_each_unique(
    targets: &Targets,
    rows: &BitMatrix,
    control: &Control,
    mut visit: impl FnMut(usize, Interaction),
) -> u64 {
    let table = Table::new(rows.clone(), targets.features);
    let mut scanner = Scanner::new(&table);
    let mut listener = |prefix: &[Lit], last: Lit, row: Option<usize>| {
        if let Some(row) = row {
            visit(row, prefix.iter().copied().chain([last]).collect());
        }
    };
    for top in (0..targets.features).take_while(|_| !control.is_stopped()) {
        scanner.unique(&table, targets, top, &mut listener);
    }
    scanner.work
}

/// Receives critical interactions.
pub(super) trait Listener {
    /// Whether to hear of those that one other row has.
    const HEARS_SHARED: bool = true;

    /// `prefix` and `last` are an interaction that only `other` has, of the rows looked at.
    fn critical(&mut self, prefix: &[Lit], last: Lit, other: Option<usize>);

    /// `prefix` and each of the `count` `lasts` are an interaction that none of the rows has.
    #[inline(always)]
    fn unshared(&mut self, prefix: &[Lit], lasts: impl Iterator<Item = Lit>, _count: usize) {
        lasts.for_each(|last| self.critical(prefix, last, None));
    }
}

/// Scratch space for scans, and a count of their work.
#[derive(Clone, Debug)]
pub(super) struct Scanner {
    prefix: Interaction,
    /// Row `i` holds the table's rows that have the first `i` literals of the prefix.
    within: Matrix<RowSet>,
    /// The variables that may still join the prefix.
    open: SetBuf<Row>,
    /// Rows from this number on do not count as other rows.
    pub horizon: usize,
    /// Roughly the nanoseconds spent, counted the same on every machine.
    pub work: u64,
}

impl Scanner {
    pub fn new(table: &Table) -> Self {
        Self {
            prefix: Interaction::new(),
            within: Matrix::new(MAX_STRENGTH + 1, table.height()),
            open: SetBuf::default(),
            horizon: table.height(),
            work: 0,
        }
    }

    /// Scans the interactions of `row` that involve any of `variables`, against the other rows.
    #[inline(always)]
    pub fn around(
        &mut self,
        table: &Table,
        targets: &Targets,
        row: usize,
        variables: &[usize],
        listener: &mut impl Listener,
    ) {
        self.within[0].copy_from_slice(table.alive());
        self.within[0].keep_below(self.horizon);
        self.within[0].discard(row);
        for part in &targets.parts {
            self.open.assign(&part.variables);
            for &variable in
                variables.iter().filter(|&&variable| variable < table.features() && part.variables.has(variable))
            {
                self.open.discard(variable);
                let literal = table.literal(row, variable);
                self.push(table, literal);
                match part.strength {
                    1 => self.single(literal, listener),
                    2 => self.finish(table, part, table.features(), |index| table.blocks(index)[row], listener),
                    _ => self.descend(table, part, row, table.features(), listener),
                }
                self.prefix.pop();
            }
        }
    }

    fn descend(&mut self, table: &Table, part: &Part, row: usize, end: usize, listener: &mut impl Listener) {
        vectorized(
            #[inline(always)]
            || {
                for variable in 0..end {
                    if self.open.has(variable) {
                        self.push(table, table.literal(row, variable));
                        if self.prefix.len() + 1 == part.strength {
                            self.finish(table, part, variable, |index| table.blocks(index)[row], listener);
                        } else {
                            self.descend(table, part, row, variable, listener);
                        }
                        self.prefix.pop();
                    }
                }
            },
        );
    }

    /// Scans the interactions whose highest variable is `top`, for those that exactly one row has.
    pub fn unique(&mut self, table: &Table, targets: &Targets, top: usize, listener: &mut impl Listener) {
        self.within[0].copy_from_slice(table.alive());
        for part in targets.parts.iter().filter(|part| part.variables.has(top)) {
            self.open.assign(&part.variables);
            self.both_values(table, part, top, &mut Shared(listener));
        }
    }

    fn both_values<L: Listener>(&mut self, table: &Table, part: &Part, variable: usize, listener: &mut L) {
        for literal in Lit::both(variable) {
            self.push(table, literal);
            if part.strength == 1 {
                self.single(literal, listener);
            } else if !self.within[self.prefix.len()].any() {
            } else if self.prefix.len() + 1 == part.strength {
                vectorized(
                    #[inline(always)]
                    || {
                        for word in [u64::MAX, 0] {
                            self.finish(table, part, variable, |_| Block([word; _]), listener);
                        }
                    },
                );
            } else {
                for next in part.variables.ones().take_while(|&next| next < variable) {
                    self.both_values(table, part, next, listener);
                }
            }
            self.prefix.pop();
        }
    }

    #[inline(always)]
    fn push(&mut self, table: &Table, literal: Lit) {
        let (before, after) = self.within.row_and_next(self.prefix.len());
        for ((after, before), having) in after.iter_mut().zip(before.words()).zip(table.rows_with(literal).words()) {
            *after = before & having;
        }
        self.prefix.push(literal);
    }

    fn single(&self, literal: Lit, listener: &mut impl Listener) {
        if self.within[1].count() < 2 {
            listener.critical(&[], literal, self.within[1].lowest());
        }
    }

    /// Completes the prefix with the open variables below `end`, at their values in `reference`.
    #[inline(always)]
    fn finish<L: Listener>(
        &mut self,
        table: &Table,
        part: &Part,
        end: usize,
        reference: impl Fn(usize) -> Block,
        listener: &mut L,
    ) {
        let within = &self.within[self.prefix.len()];
        let block_cost = cost::scanning(within.count());
        for index in 0..end.div_ceil(SPAN) {
            let reference = reference(index);
            let below_end = Block(std::array::from_fn(|word| {
                !u64::MAX.unbounded_shl(end.saturating_sub(index * SPAN + 64 * word) as u32)
            }));
            let open = Block::of(&self.open, index).zip(below_end, |a, b| a & b);
            let wanted = open.zip(part.partners(self.prefix[0], index, reference), |a, b| a & b);
            if !wanted.0.any() {
                continue;
            }
            let [unshared, shared] = table.rare_agreements(within, index, reference, wanted);
            self.work += block_cost;
            let literal = |bit: usize| Lit::new(index * SPAN + bit, reference.0.has(bit));
            if unshared.0.any() {
                listener.unshared(&self.prefix, unshared.0.ones().map(literal), unshared.0.count());
                self.work += if L::HEARS_SHARED { cost::BOOKING * unshared.0.count() as u64 } else { 0 };
            }
            if L::HEARS_SHARED && shared.0.any() {
                for last in shared.0.ones().map(literal) {
                    let both = within.iter().zip(table.rows_with(last).words()).map(|(a, b)| a & b);
                    let other = both.enumerate().find(|&(_, rows)| rows != 0);
                    listener.critical(
                        &self.prefix,
                        last,
                        other.map(|(word, rows)| 64 * word + rows.trailing_zeros() as usize),
                    );
                    self.work += cost::booking_shared(within.len());
                }
            }
        }
    }
}

/// Passes on only the interactions that some row has.
struct Shared<'a, L>(&'a mut L);

impl<L: Listener> Listener for Shared<'_, L> {
    #[inline(always)]
    fn unshared(&mut self, _: &[Lit], _: impl Iterator<Item = Lit>, _: usize) {}

    #[inline(always)]
    fn critical(&mut self, prefix: &[Lit], last: Lit, other: Option<usize>) {
        if other.is_some() {
            self.0.critical(prefix, last, other);
        }
    }
}

impl<F: FnMut(&[Lit], Lit, Option<usize>)> Listener for F {
    #[inline(always)]
    fn critical(&mut self, prefix: &[Lit], last: Lit, other: Option<usize>) {
        self(prefix, last, other);
    }
}
