//! From `[[measure]]` tables to measures: each in each of its settings.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::command::Command;
use super::coverage::Coverage;
use super::faults::Faults;
use super::measure::{Kind, Measure, Setting};
use super::prefix::Prefix;
use super::records::MeasureRecord;
use crate::experiment::input::Input;
use crate::experiment::outside::FileKeys;
use crate::experiment::plan::{COMMAND, plain};
use crate::experiment::reader::Reader;
use crate::experiment::store::Key;
use crate::experiment::sweep::{Combination, Lists};
use crate::process::Limits;
use crate::support::error::{Locate, Result, bail, error};
use crate::support::text::did_you_mean;
use crate::workflow::properties;

const KINDS: [Entry; 4] =
    [entry::<Coverage>("coverage"), entry::<Prefix>("prefix"), entry::<Faults>("faults"), entry::<Command>(COMMAND)];

/// Each gets tables and figures of its own.
const MAX_MEASURES: usize = 100;

/// A measure, and the hash of all that decides its readings.
type Fingerprinted = (Box<dyn Measure>, Key);

struct Entry {
    name: &'static str,
    keys: fn() -> Map<String, Value>,
    build: fn(&mut Combination, &mut Builder) -> Result<Fingerprinted>,
}

const fn entry<K: Kind>(name: &'static str) -> Entry {
    let build = |keys: &mut Combination, builder: &mut Builder| {
        let (own, Builder { reader, inputs, file_keys }) = (keys.take()?, builder);
        let measure =
            K::new(own, Setting { folder: reader.locator.folder, inputs, file_keys, parameters: &mut keys.values })?;
        let key = Key::of(&(K::REVISION, &measure));
        Ok((Box::new(measure) as Box<dyn Measure>, key))
    };
    Entry { name, keys: properties::<K::Keys>, build }
}

/// The keys that every `[[measure]]` table may have.
#[derive(Deserialize, JsonSchema)]
struct CommonKeys {
    /// What is measured: "coverage", "prefix" or "faults"
    name: Option<String>,
    /// What its columns start with [default: the name and t]
    label: Option<String>,
}

/// The schema of each key that some measure has.
pub fn keys_of_all_kinds() -> Map<String, Value> {
    let all = KINDS.iter().flat_map(|kind| (kind.keys)()).chain(properties::<CommonKeys>());
    all.unique_by(|(key, _)| key.clone()).collect()
}

pub fn measures(reader: &Reader, inputs: &[Input]) -> Result<Vec<(MeasureRecord, Box<dyn Measure>)>> {
    let mut builder = Builder { reader, inputs, file_keys: FileKeys::default() };
    let mut measures: Vec<(MeasureRecord, _)> = Vec::new();
    for table in &reader.file.measure {
        let (lists, line) = (Lists::default().with(table.get_ref(), &reader.lines), reader.line(table));
        for combination in lists.combinations().at_line(line)? {
            let (record, measure) = builder.measure(combination, &lists).at_line(line)?;
            if measures.iter().any(|(other, _)| other.label.eq_ignore_ascii_case(&record.label)) {
                bail!(BadRequest at line, "two measures are called `{}`; give one a `label`", record.label);
            } else if measures.len() == MAX_MEASURES {
                bail!(TooLarge at line, "there are more than {MAX_MEASURES} measures; shorten their lists");
            }
            measures.push((record, measure));
        }
    }
    Ok(measures)
}

struct Builder<'a> {
    reader: &'a Reader<'a>,
    inputs: &'a [Input],
    file_keys: FileKeys,
}

impl Builder<'_> {
    fn measure(&mut self, mut keys: Combination, lists: &Lists) -> Result<(MeasureRecord, Box<dyn Measure>)> {
        let (CommonKeys { name, label }, limits): (_, Limits) = (keys.take()?, keys.take()?);
        let is_command = keys.values.contains_key(COMMAND);
        let name = if is_command { COMMAND.to_owned() } else { name.unwrap_or_default().to_ascii_lowercase() };
        let built_in = || KINDS.iter().map(|kind| kind.name).filter(|&name| name != COMMAND);
        let Some(kind) = KINDS.iter().find(|kind| kind.name == name && (is_command || name != COMMAND)) else {
            let (hint, names) = (did_you_mean(&name, built_in()), built_in().join(", "));
            bail!(UnknownName, "a [[measure]] needs a `command`, or a `name`{hint} that is one of {names}");
        };
        if is_command && label.is_none() {
            bail!(BadRequest, "a measure with a `command` needs a `label` for its columns");
        } else if is_command {
            self.reader.host.worker()?;
        }

        let telling = keys.values.iter().filter(|&(key, _)| lists.is_swept(key) || (key == "t" && label.is_none()));
        let suffix = telling.map(|(key, value)| format!("_{key}{}", plain(value))).join("");
        let (measure, key) = (kind.build)(&mut keys, self)?;
        if let Some(unknown) = keys.values.keys().next() {
            let known = (kind.keys)().keys().join("`, `");
            return lists.at(unknown, Err(error!(BadRequest, "`{name}` has no `{unknown}`; it takes `{known}`")));
        }
        let record = MeasureRecord {
            fingerprint: Key::of(&(&name, key)),
            label: label.unwrap_or(name) + &suffix,
            is_higher_better: measure.is_higher_better(),
            limits: self.reader.limits(limits),
        };
        Ok((record, measure))
    }
}
