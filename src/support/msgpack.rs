//! Plain data as MessagePack with named fields, for the result store and between processes.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::support::error::{Error, Result};

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("plain data can be written to memory")
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    rmp_serde::from_slice(bytes).map_err(Error::new)
}
