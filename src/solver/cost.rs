//! What the steps of a search cost, in rough nanoseconds on one core.
//!
//! Budgets add these up instead of reading the clock, so that a sample is the same on every machine.
//! Each formula is a fixed overhead, and a share for each thing that the step reads from memory.

use super::Propagator;
use crate::model::Lit;

// Propagation and repair.

/// Propagating `literals`: a binary clause is one look, and a longer one about two.
#[inline(always)]
pub fn propagation(propagator: &Propagator, literals: &[Lit]) -> u64 {
    let cost =
        |&literal: &Lit| 8 + propagator.implied_by(literal).len() + 2 * propagator.clauses_against(literal).len();
    literals.iter().map(cost).sum::<usize>() as u64
}

/// Starting a repair or a propagation.
pub const SETUP: u64 = 20;

/// Following the binary clauses of a flip.
#[inline(always)]
pub fn following(implications: usize) -> u64 {
    4 + implications as u64
}

/// Looking for a longer clause that a flip breaks.
#[inline(always)]
pub fn checking(clauses: usize) -> u64 {
    4 + 3 * clauses as u64
}

/// Pricing one way to mend a clause.
#[inline(always)]
pub fn pricing(implications: usize) -> u64 {
    6 + implications as u64
}

/// Copying the propagator and solving, where repair has failed.
pub fn solving(variables: usize) -> u64 {
    200 * variables as u64
}

/// The conflicts after which the solver gives up.
pub const GIVING_UP: u64 = 10_000_000;

// One step of the local search.

/// Adding up the losses in one word of rows.
#[inline(always)]
pub fn summing_losses(rows: u32) -> u64 {
    1 + 2 * u64::from(rows)
}

/// Counting the flips that some forced literals mean in rows, across the blocks that have any of them.
#[inline(always)]
pub fn counting_flips(forced: usize, rows: usize, blocks: usize) -> u64 {
    (2 * forced + rows * (6 + blocks)) as u64
}

/// Adding up the losses of those flips in one row.
#[inline(always)]
pub fn pricing_a_row(flips: u64, blocks: usize) -> u64 {
    20 + 5 * flips + 8 * blocks as u64
}

/// Adding one gap's weight to the rows that would close it.
#[inline(always)]
pub fn summing_gains(rows: usize) -> u64 {
    10 + rows as u64
}

/// Clearing the costs of all rows, four to an instruction.
#[inline(always)]
pub fn clearing(rows: usize) -> u64 {
    rows as u64 / 4
}

/// The rest of scoring a move: a look at each gap, and ranking the rows.
#[inline(always)]
pub fn scoring(gaps: usize, rows: usize) -> u64 {
    (50 + 6 * gaps + rows) as u64
}

/// Finding the best of the ranked rows, four to an instruction.
#[inline(always)]
pub fn picking(rows: usize) -> u64 {
    10 + rows as u64 / 4
}

/// Comparing one block of variables across rows.
#[inline(always)]
pub fn scanning(rows: usize) -> u64 {
    16 + rows as u64 / 2
}

/// Booking one interaction, which is a look-up of its weight.
pub const BOOKING: u64 = 20;

/// Booking one that another row has too, which has to be found among so many words of rows.
#[inline(always)]
pub fn booking_shared(words: usize) -> u64 {
    BOOKING + words as u64 / 2
}

// Whole searches.

/// Enough work that handing a search of so many cells to another thread is a small part of it.
pub fn copying_a_search(cells: usize) -> u64 {
    8 * cells as u64
}

/// Finding what the rows outside a window leave uncovered.
pub fn opening_a_window(cells: usize) -> u64 {
    cells as u64
}

// The lower bound.

/// Uniting a set of so many words for each consequence of an interaction.
pub fn excluding(consequences: usize, words: usize) -> u64 {
    (consequences * (4 + words / 4)) as u64
}

/// Starting to propagate a second interaction on top of the first.
pub const FITTING: u64 = 50;

/// Updating every candidate of a clique when one member comes or goes.
pub fn clique_neighbours(candidates: usize) -> u64 {
    (200 + candidates / 2) as u64
}

/// Listing and ranking candidates, from the work of the scan that found them.
pub fn ranking_candidates(scan: u64) -> u64 {
    3 * scan
}
