//! The JSON Schema of experiment files, derived from the types that read them.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::file::{CommonKeys, ExperimentFile, Limits, RecordedKeys};
use super::ordering::PrioritizerKeys;
use super::outside::CommandKeys;
use super::sweep::LISTS;
use crate::regression::prioritize::Factors;
use crate::samplers::{NAMES, Settings};

/// The JSON Schema that gives editors completion and checks for experiment files.
pub fn schema() -> Value {
    schema_of::<ExperimentFile>()
}

fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// The keys of a struct, each with its schema.
pub(super) fn properties<T: JsonSchema>() -> Map<String, Value> {
    match schema_of::<T>()["properties"].take() {
        Value::Object(properties) => properties,
        _ => Map::new(),
    }
}

pub(super) fn one_or_list(one: &Value) -> Schema {
    let mut schema = json_schema!({ "anyOf": [one, { "type": "array", "items": one, "minItems": 1 }] });
    if let Some(description) = one.get("description") {
        schema.insert("description".into(), description.clone());
    }
    schema
}

fn paired() -> Value {
    json!({
        "description": "Settings whose lists advance together, instead of in every combination",
        "type": "array",
        "items": { "type": "string" },
    })
}

pub(super) struct PrioritizerTable;

impl JsonSchema for PrioritizerTable {
    fn schema_name() -> Cow<'static, str> {
        "Prioritizer".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let single = [properties::<PrioritizerKeys>(), properties::<Factors>()].into_iter().flatten();
        let mut keys: Map<_, _> = single.map(|(key, one)| (key, one_or_list(&one).to_value())).collect();
        keys.insert("paired".into(), paired());
        json_schema!({ "type": "object", "properties": keys, "required": ["technique"], "additionalProperties": false })
    }
}

pub(super) struct SamplerTable;

impl JsonSchema for SamplerTable {
    fn schema_name() -> Cow<'static, str> {
        "Sampler".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut common = properties::<CommonKeys>();
        common["name"]["examples"] = NAMES.iter().chain(&["recorded"]).copied().collect();
        let parts = [common, properties::<Settings>(), properties::<RecordedKeys>(), properties::<CommandKeys>()];
        let mut keys = properties::<Limits>();
        for (key, one) in parts.into_iter().flatten() {
            let schema = if LISTS.contains(&key.as_str()) { one } else { one_or_list(&one).to_value() };
            keys.insert(key, schema);
        }
        keys.insert("paired".into(), paired());
        let names: Vec<&String> = keys.keys().collect();
        // A command may have parameters of any name.
        json_schema!({
            "type": "object",
            "properties": keys,
            "if": { "required": ["command"] },
            "else": { "required": ["name"], "propertyNames": { "enum": names } },
        })
    }
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[expect(dead_code, reason = "describes `coverage::Group`")]
pub(super) struct GroupTable {
    /// What messages call the group
    name: String,
    /// The names of its features
    features: Vec<String>,
    /// Its strength
    t: usize,
}
