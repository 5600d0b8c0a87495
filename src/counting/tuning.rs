//! The constants of counting.

/// Goes up whenever a configuration may get another rank, or a refused model a count. Stored refusals and
/// the samples of `uniform` are then redone.
pub(crate) const REVISION: u32 = 1;

/// About half a minute. Of the public benchmark models, all but Linux take under a second.
pub(super) const MAX_STEPS: u64 = 10_000_000_000;

/// A search that does not end takes about as long to fill this as to use up its steps.
pub(super) const MAX_BYTES: u64 = 1 << 30;

/// A table that grows is copied, so the peak can be this many times the estimate.
pub(super) const MEMORY_HEADROOM: u64 = 2;

/// A few milliseconds.
pub(super) const STEPS_PER_CHECKPOINT: u64 = 1 << 20;

/// A node, its entry in the cache and the allocator's share. It is no `size_of`, which differs by machine.
pub(super) const BYTES_PER_COMPONENT: usize = 320;

/// An edge of the primal graph, in the hash sets of both its ends.
pub(super) const BYTES_PER_EDGE: usize = 24;

/// The cost of a lookup in a hash set.
pub(super) const STEPS_PER_LOOKUP: usize = 2;

/// The cost of allocating a component and looking it up.
pub(super) const STEPS_PER_COMPONENT: usize = 100;

/// Eliminating helpers makes literals fail that did not before, so probing and simplifying run twice.
pub(super) const PREPROCESSING_ROUNDS: usize = 2;

/// Probing is quadratic on a chain of implications, so a round ends here.
pub(super) const PROBING_STEPS: u64 = 50_000_000;

/// Each test of a helper searches the whole formula. Those that are left after this count as undefined.
pub(super) const DEFINABILITY_STEPS: u64 = MAX_STEPS / 10;

/// Min-fill is cubic on a dense graph. The variables that are left after this share one bag.
pub(super) const DECOMPOSITION_STEPS: u64 = MAX_STEPS / 20;

/// A clause is a clique of the primal graph, and is decided a literal at a time. So a longer one is split.
pub(super) const LONGEST_CLAUSE: usize = 256;

/// The literals that one helper stands for in a clause that is split.
pub(super) const GATE_INPUTS: usize = 16;
