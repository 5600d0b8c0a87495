//! Lists of settings, and their expansion into combinations.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use toml::Spanned;

use crate::support::error::{Locate, Result, bail};
use crate::support::files::Lines;
use crate::support::text::did_you_mean;
use crate::workflow::{SettingValues, parse, properties};

/// Keys whose value is a list by nature.
pub(super) const LISTS: [&str; 3] = ["command", "files", "paired"];

/// More combinations of one table than anyone could run or read.
const MAX_COMBINATIONS: f64 = 1e5;

/// A setting that is one value or a list to sweep over.
#[derive(Clone, Debug)]
pub(super) struct Sweep<T>(pub Vec<T>);

impl<'de, T: DeserializeOwned> Deserialize<'de> for Sweep<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let values = match Value::deserialize(deserializer)? {
            Value::Array(values) => values,
            value => vec![value],
        };
        if values.is_empty() {
            return Err(D::Error::custom("a list needs one or more values"));
        }
        values.into_iter().map(serde_json::from_value).try_collect().map(Self).map_err(D::Error::custom)
    }
}

impl<T: JsonSchema> JsonSchema for Sweep<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Sweep of {}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        one_or_list(generator.subschema_for::<T>().as_value())
    }
}

/// A `[[sampler]]` or `[[prioritizer]]` table. Its keys are interpreted once its lists are expanded.
pub(super) type SweptEntry = BTreeMap<String, Spanned<Sweep<Value>>>;

/// The lists of one table, each with the line that it stands on.
#[derive(Clone, Default)]
pub(super) struct Lists(BTreeMap<String, (Vec<Value>, Option<usize>)>);

/// One value for each key of a table.
pub(super) struct Combination<'a> {
    pub values: SettingValues,
    lists: &'a Lists,
}

impl Lists {
    fn set(&mut self, key: &str, values: Vec<Value>, line: Option<usize>) {
        let values = if LISTS.contains(&key) { vec![Value::Array(values)] } else { values };
        self.0.insert(key.to_owned(), (values, line));
    }

    /// These lists with those of a table on top. `lines` are those of its file.
    pub fn with(mut self, table: &SweptEntry, lines: &Lines) -> Self {
        table.iter().for_each(|(key, list)| self.set(key, list.get_ref().0.clone(), Some(lines.at(list.span().start))));
        self
    }

    /// Sets a key to the values of a sweep, if there is one.
    pub fn sweep<T: Serialize>(&mut self, key: &str, sweep: &Option<Sweep<T>>) {
        sweep.iter().for_each(|sweep| self.set(key, sweep.0.iter().map(|value| json!(value)).collect(), None));
    }

    pub fn is_swept(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(|(values, _)| values.len() > 1)
    }

    /// Every combination of the lists, where those named under `paired` advance together.
    pub fn combinations(&self) -> Result<Vec<Combination<'_>>> {
        let paired = self.at("paired", self.paired())?;
        self.at("label", self.ensure_labels_are_paired(&paired))?;
        let alone = self.0.keys().filter(|key| *key != "paired" && !paired.contains(key)).map(|key| vec![key.clone()]);
        let axes = alone.chain((!paired.is_empty()).then(|| paired.clone()));
        // Rows of one sampler stand together.
        let axes = axes.sorted_by_key(|keys| !keys.iter().any(|key| key == "name" || key == "label")).collect_vec();
        let length = |keys: &Vec<String>| self.0[&keys[0]].0.len();
        if axes.iter().map(|keys| length(keys) as f64).product::<f64>() > MAX_COMBINATIONS {
            bail!(
                TooLarge,
                "the lists make more than {MAX_COMBINATIONS} combinations; shorten them, or list some under `paired`"
            );
        }
        let combine = |places: Vec<usize>| {
            let chosen = axes.iter().zip(places).flat_map(|(keys, place)| keys.iter().map(move |key| (key, place)));
            Combination {
                values: chosen.map(|(key, at)| (key.clone(), self.0[key].0[at].clone())).collect(),
                lists: self,
            }
        };
        Ok(axes.iter().map(|keys| 0..length(keys)).multi_cartesian_product().map(combine).collect())
    }

    fn paired(&self) -> Result<Vec<String>> {
        let Some((written, _)) = self.0.get("paired") else { return Ok(Vec::new()) };
        let keys: Vec<String> = serde_json::from_value(written[0].clone())?;
        if let Some(key) = keys.iter().find(|&key| !self.0.contains_key(key)) {
            bail!(
                BadRequest,
                "`{key}` is paired, but has no list{}",
                did_you_mean(key, self.0.keys().map(String::as_str))
            );
        } else if !keys.iter().map(|key| self.0[key].0.len()).all_equal() {
            let lengths = keys.iter().map(|key| format!("`{key}` has {}", self.0[key].0.len())).join(", ");
            bail!(BadRequest, "paired lists must be equally long, but {lengths}");
        }
        Ok(keys)
    }

    /// Labels that are combined with all values of another list tell none of them apart.
    fn ensure_labels_are_paired(&self, paired: &[String]) -> Result<()> {
        let is_label = |key: &String| key == "label";
        let Some((labels, _)) = self.0.get("label").filter(|_| self.is_swept("label")) else { return Ok(()) };
        let others = self.0.iter().filter(|(key, _)| !is_label(key) && self.is_swept(key));
        // Likeliest is a list of the same length in the table itself.
        let partner = others.max_by_key(|(_, (values, line))| (values.len() == labels.len(), line.is_some()));
        match partner.filter(|_| !paired.iter().any(is_label)) {
            Some((key, _)) => bail!(
                BadRequest,
                "each label would go with each value of `{key}`; give one label, or let the lists advance together \
                 with `paired = [\"label\", \"{key}\"]`"
            ),
            None => Ok(()),
        }
    }

    /// Gives an error the line of a key.
    pub fn at<T>(&self, key: &str, result: Result<T>) -> Result<T> {
        match self.0.get(key) {
            Some(&(_, Some(line))) => result.at_line(line),
            _ => result,
        }
    }
}

impl Combination<'_> {
    /// Removes and interprets the keys that `T` has, all of which must be optional.
    pub fn take<T: DeserializeOwned + JsonSchema>(&mut self) -> Result<T> {
        let own = properties::<T>().into_iter().filter_map(|(key, _)| self.values.remove_entry(&key)).collect();
        self.check_each::<T>(&own)?;
        parse(&own)
    }

    /// Interprets one key at a time, so that an error has the key's line.
    fn check_each<T: DeserializeOwned>(&self, values: &SettingValues) -> Result<()> {
        values.iter().try_for_each(|(key, value)| {
            self.lists.at(key, parse::<T>(&[(key.clone(), value.clone())].into()).map(drop))
        })
    }
}

pub(super) fn one_or_list(one: &Value) -> Schema {
    let mut schema = json_schema!({ "anyOf": [one, { "type": "array", "items": one, "minItems": 1 }] });
    if let Some(description) = one.get("description") {
        schema.insert("description".into(), description.clone());
    }
    schema
}
