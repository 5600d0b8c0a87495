//! Running work in another process, which can be measured and ended whatever it is doing.
//!
//! A [`Worker`] answers one request at a time on its standard streams, and is reused until it breaks
//! a limit. It ends with all its descendants when its input closes, so a killed run leaves nothing.

mod limits;
mod protocol;
mod serve;
mod supervisor;
mod tree;

pub(crate) use limits::{Limits, Usage, size};
pub(crate) use protocol::{Abort, Cause, Launch};
pub(crate) use serve::{measuring_peak, serve};
pub(crate) use supervisor::{Watch, Worker, WorkerCommand};
