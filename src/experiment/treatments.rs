//! From `[[sampler]]` tables to treatments: each sampler in each of its settings.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::input::Input;
use super::keys::{CommonKeys, RecordedKeys};
use super::outside::{CommandKeys, FileKeys, Outside};
use super::plan::{COMMAND, RECORDED, Treatment};
use super::reader::Reader;
use super::store::Key;
use super::sweep::{Combination, Lists, Sweep};
use crate::coverage::{Criterion, ensure_supported};
use crate::process::Limits;
use crate::sample::Recording;
use crate::samplers::{Sampler, ensure_able};
use crate::support::error::{Error, Locate, Result, bail};
use crate::workflow::{Scrutiny, SettingValues, Terms};

/// Where a treatment's samples come from.
pub(super) enum Source {
    Sampler(Box<dyn Sampler>),
    Outside(Outside),
    Recording(Arc<Recording>),
}

impl Source {
    /// What is expected of its samples' coverage.
    pub fn scrutiny(&self, estimates_coverage: bool) -> Scrutiny {
        match self {
            _ if estimates_coverage => Scrutiny::Estimated,
            Self::Sampler(sampler) => Scrutiny::for_sampler(&**sampler),
            Self::Outside(outside) if outside.promises_coverage() => Scrutiny::Complete,
            Self::Outside(_) | Self::Recording(_) => Scrutiny::Measured,
        }
    }
}

pub(super) fn treatments(reader: &Reader, inputs: &[Input]) -> Result<Vec<(Treatment, Source)>> {
    let file = reader.file;
    let mut inherited = Lists::default();
    inherited.sweep("seed", &file.seed);
    inherited.sweep("t", &file.t);
    inherited.sweep("shuffle", &file.shuffle);
    inherited.sweep("reseed", &file.reseed);
    inherited.sweep("paired", &file.paired.clone().map(Sweep));
    for group in &file.group {
        ensure_supported(group.get_ref().strength).at_line(reader.line(group))?;
    }

    let mut builder = Builder { reader, inputs, files: FileKeys::default(), recordings: FxHashMap::default() };
    let (mut treatments, mut seen) = (Vec::new(), FxHashSet::default());
    for entry in &file.sampler {
        let lists = inherited.clone().with(entry.get_ref(), &reader.lines);
        let line = reader.line(entry);
        for combination in lists.combinations().at_line(line)? {
            let (treatment, source) = builder.treatment(combination, &lists).at_line(line)?;
            let spelling = Key::of(&treatment.settings);
            if !seen.insert((treatment.label.clone(), treatment.seed, treatment.describe_settings(), spelling)) {
                bail!(BadRequest at line, "`{}` stands twice with the same settings; remove one, or give it a `label`", treatment.label);
            }
            treatments.push((treatment, source));
        }
    }
    Ok(treatments)
}

struct Builder<'a> {
    reader: &'a Reader<'a>,
    inputs: &'a [Input],
    files: FileKeys,
    recordings: FxHashMap<(PathBuf, Option<String>), Arc<Recording>>,
}

/// A source, the hash of all in it that decides a sample, and the files behind that hash.
type Fingerprinted = (Source, Key, BTreeMap<String, Key>);

impl Builder<'_> {
    fn treatment(&mut self, mut keys: Combination, lists: &Lists) -> Result<(Treatment, Source)> {
        let (file, host) = (self.reader.file, self.reader.host);
        if let Some(limit) = ["time_limit", "memory_limit"].into_iter().find(|limit| lists.is_swept(limit)) {
            bail!(BadRequest, "`{limit}` cannot be a list, since it does not change a sample; give the highest");
        }
        let (common, own_limits): (CommonKeys, Limits) = (keys.take()?, keys.take()?);
        let limits = self.reader.limits(own_limits);
        let strength = common.t.unwrap_or(2);
        // A source takes its own keys, but those that are swept must still tell its rows apart.
        let mut settings = keys.values.clone();
        settings.retain(|key, _| lists.is_swept(key));
        let name = common.name.as_deref().map(str::to_ascii_lowercase);
        let (sampler, (source, source_key, files)) = match (keys.values.contains_key("command"), &name) {
            (true, None) if common.label.is_none() => {
                bail!(BadRequest, "an outside sampler needs a `label` for the tables")
            }
            (true, _) => (COMMAND, self.outside(&mut keys, lists)?),
            (false, Some(name)) if name == RECORDED => (RECORDED, self.recording(&mut keys, lists)?),
            (false, Some(name)) => {
                let sampler = self.sampler(name, &keys.values, lists)?;
                ensure_able(&*sampler, &format!("`{name}`"), strength, file.keep.is_some())?;
                let key = Key::of(&(name, sampler.revision()));
                (name.as_str(), (Source::Sampler(sampler), key, BTreeMap::new()))
            }
            (false, None) => {
                bail!(
                    BadRequest,
                    "a [[sampler]] needs a `command` or a `name`: one of {}, {RECORDED}",
                    host.samplers.names().join(", ")
                )
            }
        };
        ensure_supported(strength)?;
        if sampler == COMMAND || limits != Limits::default() {
            host.worker()?;
        }

        let groups = file.group.iter().map(|group| group.get_ref().clone()).collect_vec();
        let nameless_groups = groups.iter().map(|group| (group.strength, group.features.iter().sorted().collect_vec()));
        let mut decisive = keys.values.clone();
        settings.extend(keys.values);
        let unseeded = match &source {
            Source::Sampler(_) => match host.samplers.spelt_defaults(sampler, &settings) {
                Some(defaults) => {
                    decisive.retain(|key, _| !defaults.contains(key));
                    defaults
                }
                // Any of them might spell out a default.
                None => settings.keys().cloned().collect(),
            },
            Source::Outside(_) => Outside::spelt_defaults(&settings),
            Source::Recording(_) => Vec::new(),
        };
        let min_coverage = Terms::checked_minimum(file.min_coverage)?;
        let fingerprint = Key::of(&(source_key, decisive, strength, nameless_groups.collect_vec()));
        let fingerprint = min_coverage.map_or(fingerprint, |minimum| Key::of(&(fingerprint, minimum)));
        let estimates_coverage = file.estimate_coverage == Some(true) && source.scrutiny(false) == Scrutiny::Measured;
        let fingerprint = if estimates_coverage { Key::of(&(fingerprint, "estimated")) } else { fingerprint };
        let treatment = Treatment {
            label: common.label.or(name.clone()).unwrap_or_default(),
            sampler: sampler.to_owned(),
            seed: common.seed.unwrap_or(0),
            criterion: Criterion { groups, ..Criterion::t_wise(strength) },
            shuffle: common.shuffle.unwrap_or(false),
            reseed: common.reseed.unwrap_or_default(),
            settings,
            unseeded,
            min_coverage,
            estimates_coverage,
            limits,
            is_chained: match &source {
                Source::Sampler(sampler) => sampler.follows_history(),
                Source::Outside(outside) => outside.follows_history(),
                Source::Recording(_) => false,
            },
            fingerprint,
            files,
        };
        Ok((treatment, source))
    }

    /// A sampler by name. An error has the line of the key without which it would be another.
    fn sampler(&self, name: &str, settings: &SettingValues, lists: &Lists) -> Result<Box<dyn Sampler>> {
        let samplers = &self.reader.host.samplers;
        samplers.named(name, settings).or_else(|error| {
            let is_to_blame = |key: &&String| {
                let mut others = settings.clone();
                others.remove(*key);
                samplers.named(name, &others).err().as_ref() != Some(&error)
            };
            lists.at(settings.keys().find(is_to_blame).map_or("name", String::as_str), Err(error.clone()))
        })
    }

    fn outside(&mut self, keys: &mut Combination, lists: &Lists) -> Result<Fingerprinted> {
        let command: CommandKeys = keys.take()?;
        let outside = Outside::new(command, &keys.values, self.reader.locator.folder, &mut self.files);
        let (outside, key, files) = lists.at("command", outside)?;
        Ok((Source::Outside(outside), key, files))
    }

    fn recording(&mut self, keys: &mut Combination, lists: &Lists) -> Result<Fingerprinted> {
        let RecordedKeys { dataset, path, folder } = keys.take()?;
        if let Some(key) = keys.values.keys().next() {
            let cause = format!("recorded samples have no `{key}`; they take `dataset`, `path` and `folder`");
            return lists.at(key, Err(Error::new(cause)));
        }
        let path = self.reader.locator.locate(dataset.as_deref(), path.as_deref())?;
        let place = (path.clone(), folder.clone());
        if !self.recordings.contains_key(&place) {
            let versions = self.inputs.iter().flat_map(|input| input.history.versions());
            let versions = versions.map(|version| version.name.as_str()).collect();
            self.recordings.insert(place.clone(), Recording::open(&path, folder.as_deref(), &versions)?.into());
        }
        let content = self.files.of(&path)?;
        let files = [(path.display().to_string(), content)].into();
        Ok((Source::Recording(self.recordings[&place].clone()), Key::of(&(RECORDED, content, folder)), files))
    }
}
