//! Samples: configurations as rows of bits over named features.

mod complete;
mod featureide;
mod folder;
mod format;
mod json;
mod kconfig;
mod numbered;
mod partial;
mod pipeline;
mod read;
#[cfg(feature = "experiments")]
mod recorded;
mod table;
mod write;

pub use complete::Sample;
pub(crate) use complete::{positions, unmatched};
pub use format::Format;
pub use partial::PartialSample;
#[cfg(feature = "experiments")]
pub(crate) use recorded::Recording;
pub(crate) use write::SampleOutput;

pub use crate::support::bits::{BitMatrix, Bits, Matrix, Row};
