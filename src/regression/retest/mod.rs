//! Architecture-based regression test selection, after Muccini, Dias and Richardson (2006).
//!
//! An [`Architecture`] under a [`Criterion`] has an abstract [`Behavior`], whose paths are the cases
//! of a [`Suite`]. When the architecture changes, an [`Evolution`] selects cases. When only the
//! [`code`] does, coverage selects tests, and their traces are checked for [`Conformance`].
//!
//! ```
//! use sampline::Control;
//! use sampline::regression::Status;
//! use sampline::regression::retest::{Alphabet, Architecture, Behavior, Criterion, Evolution, Limit, Suite};
//!
//! let old = Architecture::parse([("door", "des (0, 2, 2)\n(0, push, 1)\n(1, open, 0)")])?;
//! let new = Architecture::parse([("door", "des (0, 3, 2)\n(0, push, 1)\n(1, open, 0)\n(1, beep, 0)")])?;
//! let alphabet = &Alphabet::new(&Criterion::default(), &[&old, &new])?;
//! let (limit, control) = (Limit::default(), &Control::default());
//! let (old, new) = (&Behavior::of(&old, alphabet, limit, control)?, &Behavior::of(&new, alphabet, limit, control)?);
//!
//! let selection = Evolution { old, new, alphabet }.select(Suite::default().or_covering(old, limit)?, limit, control)?;
//! let statuses: Vec<_> = selection.findings.iter().map(|finding| finding.status).collect();
//! assert_eq!(statuses, [Status::Retest, Status::New]);
//! # Ok::<(), sampline::Error>(())
//! ```

mod architecture;
mod behavior;
pub mod code;
mod component;
mod conformance;
mod cover;
mod criterion;
mod determinize;
mod evolution;
mod limit;
mod minimize;
mod suite;

pub use architecture::{Architecture, StructuralChange};
pub use behavior::{Behavior, Size};
pub use conformance::{Conformance, Violation};
pub use criterion::{Action, Alphabet, Criterion};
pub use evolution::{Difference, Evolution, Finding, Selection};
pub use limit::Limit;
pub use suite::{Case, Suite};

use crate::support::files::search::files_in;

/// Progress is reported after so many states.
const STATES_PER_REPORT: usize = 1 << 14;
