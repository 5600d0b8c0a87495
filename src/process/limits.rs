//! What work may take, and what it took.

use std::time::Duration;

use bytesize::ByteSize;
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

/// What one job may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    /// The wall time that a job may take, such as "10min"
    #[serde(default, with = "humantime_serde", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub time_limit: Option<Duration>,
    /// The memory that a job may take, such as "4 GiB"
    #[serde(default, deserialize_with = "size", serialize_with = "in_bytes", skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub memory_limit: Option<u64>,
}

/// What a request took.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub seconds: Option<f64>,
    pub peak_bytes: Option<u64>,
}

/// Reads an amount of memory. A bare number is refused: it could mean bytes or megabytes.
pub(crate) fn size<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    let text = String::deserialize(deserializer).ok().filter(|text| text.ends_with(char::is_alphabetic));
    match text.and_then(|text| text.parse::<ByteSize>().ok()) {
        Some(size) => Ok(Some(size.as_u64())),
        None => Err(D::Error::custom("expected an amount of memory with its unit, such as \"4 GiB\"")),
    }
}

fn in_bytes<S: serde::Serializer>(bytes: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
    bytes.map(|bytes| format!("{bytes} B")).serialize(serializer)
}
