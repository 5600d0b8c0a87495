//! Settings by name, as flags and files give them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::support::error::{Result, error};

/// Settings by name.
pub type SettingValues = BTreeMap<String, Value>;

/// Reads settings into a struct with a field for each.
pub(crate) fn parse<T: DeserializeOwned>(values: &SettingValues) -> Result<T> {
    serde_json::from_value(Value::Object(values.clone().into_iter().collect()))
        .map_err(|cause| error!(BadRequest, "{cause}"))
}

/// The JSON Schema of a type, in one piece.
pub(crate) fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// The keys of a struct, each with its schema.
pub(crate) fn properties<T: JsonSchema>() -> Map<String, Value> {
    match schema_of::<T>()["properties"].take() {
        Value::Object(properties) => properties,
        _ => Map::new(),
    }
}
