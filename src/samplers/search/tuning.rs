//! The constants of the local search. A change here gives other samples, and so needs a new
//! revision of `compact` and `stable`.

use std::ops::RangeInclusive;

/// The cost of a flip that is not allowed. Any sum of true costs stays below half of it.
pub const FORBIDDEN: i32 = 1 << 30;

/// A flip may not be undone for a number of steps in this range. A fixed number would let cycles of
/// that length through.
pub const TABU_TENURE: RangeInclusive<u64> = 5..=8;

/// What a gap's weight rises by when closing it gains nothing, so that it wins in the end.
pub const WEIGHT_INCREMENT: i32 = 2;

/// After so many steps, a sum of weights could come near [`FORBIDDEN`].
pub const MAX_STEPS: u64 = (FORBIDDEN / 8 / WEIGHT_INCREMENT) as u64;

/// At most so many rows are repaired in one step. They are tried best first, and later ones seldom win.
pub const ROWS_TRIED: usize = 16;

/// In a tall table, one step in so many looks at all rows, so that no row is out of reach.
pub const WIDE_EVERY: u64 = 32;

/// Where only the rows that need the fewest flips are priced, so many are. Fewer make worse moves.
pub const CLOSEST_ROWS: usize = 48;

/// Of the steps in which no repair works, one in so many asks the solver, which costs as much as all of them.
pub const SOLVER_EVERY: u32 = 32;

/// A repair that needs more choices than this would uncover too much to be taken.
pub const MAX_REPAIR_CHOICES: usize = 64;

/// In hill climbing, an edit of more flips than this is hardly ever a gain.
pub const MAX_CLIMBING_FLIPS: i64 = 64;

/// The sizes at which the search changes its method. Tests lower them, to reach each method on
/// models that brute force can judge.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// A search keeps four bytes for each row and feature, and leaves the cache on more than this many.
    pub max_cells: usize,
    /// A window of fewer rows than this offers too few places for what a dropped row had.
    pub least_window: usize,
    /// With more rows than this, scoring them all is most of a step.
    pub tall: usize,
    /// Pricing all rows reads a column for each forced literal, which pays up to so many words.
    pub priced_words: usize,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { max_cells: 8 << 20, least_window: 256, tall: 256, priced_words: 24_000 }
    }
}

impl Thresholds {
    /// How many rows of so many features one search takes on.
    pub fn window(self, features: usize) -> usize {
        (self.max_cells / features.max(1)).max(self.least_window)
    }
}
