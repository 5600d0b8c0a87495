//! The constants of `stable`. A change here gives other samples, and so needs a new revision.

/// Spare rows, in the units of [`Stable::slack`](super::Stable::slack). Two keep a history's samples
/// within about a quarter of fresh ones.
pub const DEFAULT_SLACK: f64 = 2.0;

/// A step makes an attempt for each row that it tries to do without, so each has to be short.
pub const DEFAULT_EFFORT: u32 = 3;

/// The effort with which a step estimates how many rows the model needs. The slack absorbs its error.
pub const ESTIMATING_EFFORT: u32 = 2;

/// A step seldom adds more than one row to so many. This spares work, and changes no sample.
pub const EXPECTED_GROWTH: usize = 100;

/// A first sample gets so many times the effort of one attempt, which by default is about `compact`'s.
pub const FIRST_EFFORT_FACTOR: u32 = 33;

/// One unit of slack is at least this share of the rows that the model needs, since a square root
/// leaves large samples next to no room.
pub const LEAST_SLACK_SHARE: f64 = 0.06;

/// Doing without one row may also take this much work for each cell, since steps slow down with the table.
pub const WORK_PER_CELL: u64 = 30;

/// What one changed cell costs the search, where an uncovered interaction starts at 1. So a gap has to
/// stay open for a while before an old row changes for it.
pub const FLIP_PRICE: i32 = 8;

/// An invalid row is repaired in this many orders of its variables, and the closest result wins.
pub const REPAIR_ORDERS: usize = 6;

/// The same where each order takes a search with conflicts.
pub const COSTLY_REPAIR_ORDERS: usize = 1;

/// Old rows are dropped one at a time, and from at most so many times as many as may stay. The rest go at once.
pub const MAX_SURPLUS: usize = 8;

/// Editing keeps four bytes for each row and feature. With more of those than this, added rows stay.
pub const MAX_EDITED_CELLS: usize = 32 << 20;
