//! Other people's programs, as samplers and as measures.

mod arguments;
mod call;
mod command_line;
mod numbers;
mod sampler;

pub(super) use arguments::FileKeys;
pub(super) use call::{Call, ModelFormat};
pub(super) use command_line::{Argument, CommandLine, Vocabulary};
pub(super) use numbers::Numbers;
pub(super) use sampler::{CommandKeys, Outside};
