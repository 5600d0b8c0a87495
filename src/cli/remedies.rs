//! The flags for what the library's errors advise.

use crate::support::error::{Error, Remedy};

/// The message of an error, with the flag that mends it.
pub fn with_flag(error: &Error) -> String {
    let Some(remedy) = error.remedy() else { return error.to_string() };
    let flag = match remedy {
        Remedy::CountAbstractFeatures => "--features all",
        Remedy::CountExactly => "--exact",
        Remedy::LimitRows => "sampline sample --limit",
        Remedy::NameModel => "--model",
        Remedy::NameStrength => "-t",
        Remedy::RelaxConstraints => "--enforce",
        Remedy::NameOutput => "--out",
        Remedy::NameOutputFormat => "--to",
        Remedy::RaiseStateLimit => "--max-states",
        Remedy::UpdateSample => "sampline sample --from",
    };
    format!("{error} with `{flag}`")
}
