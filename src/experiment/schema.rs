//! The JSON Schema of the tables of an experiment file that no single type reads.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Map, Value, json};

use super::keys::{CommonKeys, PrioritizerKeys, RecordedKeys};
use super::measures::keys_of_all_kinds;
use super::outside::CommandKeys;
use super::sweep::{LISTS, one_or_list};
use crate::process::Limits;
use crate::regression::prioritize::Factors;
use crate::workflow::{Samplers, properties};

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

/// The settings of all built-in samplers. One that several have is described for each.
fn sampler_settings() -> Map<String, Value> {
    let mut all = Map::new();
    for (sampler, settings) in Samplers::default().known_settings() {
        for (key, mut schema) in settings {
            let text = |schema: &Value| schema["description"].as_str().unwrap_or_default().to_owned();
            let before = all.get(&key).map(|known| text(known) + "\n").unwrap_or_default();
            schema["description"] = format!("{before}{sampler}: {}", text(&schema)).into();
            all.insert(key, schema);
        }
    }
    all
}

pub(super) struct SamplerTable;

impl JsonSchema for SamplerTable {
    fn schema_name() -> Cow<'static, str> {
        "Sampler".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut common = properties::<CommonKeys>();
        common["name"]["examples"] = Samplers::default().names().chain(["recorded"]).collect();
        let parts = [common, sampler_settings(), properties::<RecordedKeys>(), properties::<CommandKeys>()];
        named_or_command(parts.into_iter().flatten())
    }
}

pub(super) struct MeasureTable;

impl JsonSchema for MeasureTable {
    fn schema_name() -> Cow<'static, str> {
        "Measure".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        named_or_command(keys_of_all_kinds())
    }
}

/// A table with a `name` or a `command`, with limits, and with these keys, which may be lists.
fn named_or_command(sweepable: impl IntoIterator<Item = (String, Value)>) -> Schema {
    let mut keys = properties::<Limits>();
    for (key, one) in sweepable {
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
