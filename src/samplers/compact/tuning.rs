//! The constants of `compact`. Work is in the units of [`cost`](crate::solver::cost), about a
//! nanosecond each. A change here gives other samples, and so needs a new revision.

// The budget.

/// About a second, which brings the benchmark models within a few rows of what ten seconds find.
pub const DEFAULT_EFFORT: u32 = 100;

/// The most work that one unit of effort buys each search: about ten milliseconds.
pub const WORK_PER_EFFORT: u64 = 10_000_000;

/// A small problem is exhausted sooner, so a unit buys at most this much for each unit of its extent.
pub const WORK_PER_EXTENT: f64 = 8.0;

/// The first sample may take this long under any limit of time, so that a short one does not fail by chance.
pub const LEAST_TIME_FOR_A_SAMPLE: std::time::Duration = std::time::Duration::from_secs(2);

/// Under a budget of steps, so many searches run side by side however many cores there are, so that
/// every machine gives the same sample.
pub const REPRODUCIBLE_SEARCHES: usize = 2;

/// Where a search at a fixed size follows, shrinking may take this share of the budget.
pub const FIRST_SEARCH_SHARE: f64 = 0.5;

// The second start, from packed triples.

/// Below this, the rows are not those of a few large groups, and the search gets far by itself.
pub const TALL_ROWS_PER_FEATURE: usize = 16;

/// A literal for which so many rows were opened is a member of such a group.
pub const ROWS_OPENED_BY_A_MEMBER: usize = 4;

/// Hill climbing has placed nearly all pairs after a few steps for each.
pub const PACKING_STEPS_PER_PAIR: usize = 8;

// The rounds, after each of which the searches take over the best one's state.

/// Even a small budget is cut into so many rounds, so that the bound gets its turn.
pub const LEAST_ROUNDS: u64 = 5;

/// Below this, waking the threads would be much of a round.
pub const SHORTEST_ROUND: u64 = 2_000_000;

/// Above this, Ctrl-C and `time` would be heard late.
pub const LONGEST_ROUND: u64 = 50_000_000;

/// In between, a round is one part in so many of the work so far: late gains are rare, so are meetings.
pub const ROUND_SHARE: u64 = 32;

/// A round at a fixed size. Each one copies the rows for every search.
pub const CLIMBING_ROUND: u64 = 20_000_000;

/// One in so many rows of a window are the newest ones, which cover the least and so go first.
pub const NEWEST_ROWS_IN_WINDOW: usize = 8;

// The lower bound.

/// It gets at most one part in so many of the work, since users mostly want the smaller sample.
pub const BOUND_SHARE: u64 = 5;

/// One search for it gets one part in so many of the work so far, so that later ones go deeper.
pub const BOUND_STEP: u64 = 40;

/// After a search for it fails, the next waits until the work has grown by one part in so many.
pub const BOUND_PAUSE: u64 = 4;

/// About so many candidates come from the rows. Each step of the clique search reads them all.
pub const CANDIDATES_FROM_ROWS: usize = 1_500;

/// The pairs among so many literals are candidates whichever rows have them.
pub const STRONGEST_LITERALS: usize = 64;

/// After this many swaps without a gain, the clique is on a plateau, and a candidate is forced in.
pub const CLIQUE_PLATEAU_STEPS: u64 = 60;

/// That is the one of this many random candidates that pushes out the fewest members.
pub const CLIQUE_TOURNAMENT: usize = 16;

/// A member that leaves may not come back for this many steps, or the same swap would be undone.
pub const CLIQUE_TABU_TENURE: u64 = 8;

// The order of the rows.

/// The words that one count of all rows may read, so that ordering stays a small part of construction.
pub const ORDERING_WORDS: usize = 12_000_000;

/// The same where a search has taken longer anyway.
pub const ORDERING_WORDS_AFTER_SEARCH: usize = 100_000_000;

/// Fewer prefixes than this would not tell the rows apart.
pub const LEAST_ORDERING_PREFIXES: usize = 16;

/// Keeps the table of uncovered interactions within 64 MiB.
pub const MAX_ORDERING_TABLE_WORDS: usize = 1 << 23;
