//! Which configurations are valid, and which interactions they cover.
//!
//! This module judges the samplers, so it shares none of their reasoning: it has its own propagation
//! and its own index of rows. From their solver it takes only solutions, and verifies each.

mod criterion;
mod cumulative;
mod diagnosis;
mod enforcement;
mod estimate;
mod factor_table;
mod judge;
mod oracle;
mod pairs;
mod parts;
mod propagation;
mod prover;
mod relation;
mod row_index;
mod scan;
mod steps;
mod targeted;
mod witness;

pub(crate) use criterion::Demand;
#[cfg(feature = "experiments")]
pub(crate) use criterion::ensure_supported;
pub use criterion::{Criterion, Group, MAX_STRENGTH};
#[cfg(feature = "experiments")]
pub(crate) use cumulative::ALWAYS_EXACT;
pub use cumulative::Cumulative;
pub use diagnosis::{Violation, conflicting_constraints};
pub use enforcement::enforcing;
pub use estimate::Draws;
pub use factor_table::read_products;
pub(crate) use factor_table::{read_partial_products, read_sample};
pub use judge::{Coverage, Judge};
pub use relation::{Factor, NONE, Relation};
pub use steps::{Basis, Level, Product, Step};
pub use targeted::Novelty;
pub use witness::Witness;
