//! Components that run in parallel, and take the actions that they share together.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::{Itertools, izip};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::component::{Component, INTERNAL, Step};
use super::{Alphabet, Limit, STATES_PER_REPORT, files_in};
use crate::regression::Change;
use crate::support::control::Control;
use crate::support::error::{Locate, Result, bail};
use crate::support::files::read_text;
use crate::support::graph::{Graph, State};
use crate::support::text::excerpt;

/// The components of a system, each a labelled transition system.
#[derive(Debug)]
pub struct Architecture {
    pub(super) source: PathBuf,
    components: BTreeMap<String, Component>,
}

/// How the structure of two architectures differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StructuralChange<'a> {
    /// The components that only one has.
    pub components: Change<&'a str>,
    /// The components that both have, but with other transitions.
    pub modified: Vec<&'a str>,
    /// The pairs of components that share an action in only one.
    pub connections: Change<[&'a str; 2]>,
    /// The actions that only one has, observed or not.
    pub actions: Change<&'a str>,
}

impl Architecture {
    /// Reads an `.aut` file, or a folder with one per component.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = |file: &PathBuf| Component::parse(&read_text(file)?).in_file(file);
        let files = files_in(path, &["aut"])?;
        let parsed: Vec<_> = files.par_iter().map(read).collect();
        let mut components = BTreeMap::new();
        for (file, component) in izip!(&files, parsed) {
            let name = file.file_stem().unwrap_or_default().to_string_lossy();
            if components.insert(name.to_string(), component?).is_some() {
                bail!(
                    "{} has two components `{}`; give the folder of one architecture",
                    path.display(),
                    excerpt(&name)
                );
            }
        }
        Ok(Self { source: path.into(), components })
    }

    /// Parses components, given by their name and the text of their `.aut` file.
    pub fn parse<'a>(components: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self> {
        let parse =
            |(name, text): (&str, &str)| Component::parse(text).in_file(name).map(|parsed| (name.into(), parsed));
        Ok(Self { source: "the architecture".into(), components: components.into_iter().map(parse).try_collect()? })
    }

    /// The actions of all components.
    pub fn actions(&self) -> BTreeSet<&str> {
        self.components.values().flat_map(|component| &component.actions).map(String::as_str).collect()
    }

    /// What turns this architecture into a `later` one.
    pub fn change_to<'a>(&'a self, later: &'a Self) -> StructuralChange<'a> {
        // Two lone files are versions of one component, whatever they are called.
        let are_lone = self.components.len() == 1 && later.components.len() == 1;
        let names = |of: &'a Self| of.components.keys().filter(|_| !are_lone).map(String::as_str).collect();
        let successor =
            |name: &String| if are_lone { later.components.values().next() } else { later.components.get(name) };
        let is_modified = |(name, old): &(&String, &Component)| successor(name).is_some_and(|new| new != *old);
        StructuralChange {
            components: Change::between(&names(self), &names(later)),
            modified: self.components.iter().filter(is_modified).map(|(name, _)| name.as_str()).collect(),
            connections: Change::between(&self.connections(), &later.connections()),
            actions: Change::between(&self.actions(), &later.actions()),
        }
    }

    /// For each action, the components that have it, and its label in each.
    fn owners(&self) -> FxHashMap<&str, Vec<(usize, u32)>> {
        let mut owners: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (place, component) in self.components.values().enumerate() {
            izip!(&component.actions, 0..)
                .for_each(|(name, label)| owners.entry(&**name).or_default().push((place, label)));
        }
        owners
    }

    fn connections(&self) -> BTreeSet<[&str; 2]> {
        let names = self.components.keys().collect_vec();
        let groups =
            self.owners().into_values().map(|owners| owners.iter().map(|&(place, _)| &**names[place]).collect_vec());
        groups.unique().flat_map(|group| group.into_iter().array_combinations()).collect()
    }

    /// The reachable states of the whole. Its labels are the actions of `alphabet`, and all others are internal.
    pub(super) fn compose(&self, alphabet: &Alphabet, limit: Limit, control: &Control) -> Result<Graph<Step>> {
        const WHOLE: &str = "the composed system";
        let (components, owners) = (self.components.values().collect_vec(), self.owners());
        let meaning = |name: &String| (alphabet.find(name).map_or(INTERNAL, |action| action.0), &owners[&**name][..]);
        let meanings = components.iter().map(|it| it.actions.iter().map(meaning).collect_vec()).collect_vec();
        let meaning =
            |place: usize, label: u32| meanings[place].get(label as usize).copied().unwrap_or((INTERNAL, &[]));
        if let [only] = components[..] {
            limit.check_size(WHOLE, only.steps.states(), only.steps.edges().len())?;
            let mut whole = only.steps.clone();
            whole.edges_mut().iter_mut().for_each(|step| step.label = meaning(0, step.label).0);
            return Ok(whole);
        }

        let (fields, width) = Field::for_all(&components);
        let errors = izip!(&fields, &components).filter_map(|(field, it)| Some((field, it.error?))).collect_vec();
        let mut queue = vec![0; width];
        let mut numbers = FxHashMap::<Box<[u64]>, State>::from_iter([(queue.clone().into(), 0)]);
        let (mut whole, mut leaving) = (Graph::new(), Vec::new());
        let (mut source, mut target, mut choices) = (queue.clone(), queue.clone(), Vec::new());
        while whole.states() < numbers.len() {
            if whole.states() % STATES_PER_REPORT == 0 {
                control.checkpoint("composing", whole.states(), 0)?;
            }
            source.copy_from_slice(&queue[whole.states() * width..][..width]);
            // As in LTSA, the error of one component is that of the whole.
            let has_failed = errors.iter().any(|&(field, error)| field.get(&source) == error);
            for (place, component) in components.iter().enumerate().filter(|_| !has_failed) {
                for own in component.steps[fields[place].get(&source)].chunk_by(|a, b| a.label == b.label) {
                    let (label, owners) = meaning(place, own[0].label);
                    // The first owner of a shared action takes it for all.
                    let partners = match owners {
                        [(first, _), ..] if *first != place => continue,
                        _ => owners.get(1..).unwrap_or_default(),
                    };
                    choices.clear();
                    choices.push((place, own));
                    let steps_of =
                        |other: usize, label| components[other].successors(fields[other].get(&source), label);
                    choices.extend(partners.iter().map(|&(other, label)| (other, steps_of(other, label))));
                    for mut combination in
                        0..choices.iter().fold(1usize, |all, (_, steps)| all.saturating_mul(steps.len()))
                    {
                        target.copy_from_slice(&source);
                        for &(mover, steps) in &choices {
                            fields[mover].set(&mut target, steps[combination % steps.len()].target);
                            combination /= steps.len();
                        }
                        let number = numbers.get(&target[..]).copied().unwrap_or_else(|| {
                            queue.extend(&target);
                            numbers.insert(target[..].into(), numbers.len() as State);
                            numbers.len() as State - 1
                        });
                        leaving.push(Step { label, target: number });
                        limit.check_size(WHOLE, numbers.len(), whole.edges().len() + leaving.len())?;
                    }
                }
            }
            whole.push(leaving.drain(..));
        }
        Ok(whole)
    }
}

/// The bits that hold one component's state in a state of the whole.
struct Field {
    word: usize,
    shift: u32,
    mask: u64,
}

impl Field {
    /// The fields, and the words that they need.
    fn for_all(components: &[&Component]) -> (Vec<Self>, usize) {
        let (mut word, mut used) = (0, 0);
        let field = |component: &&Component| {
            let bits = component.steps.states().next_power_of_two().ilog2().max(1);
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Self { word, shift: used - bits, mask: (1 << bits) - 1 }
        };
        (components.iter().map(field).collect(), word + 1)
    }

    fn get(&self, words: &[u64]) -> State {
        (words[self.word] >> self.shift & self.mask) as State
    }

    fn set(&self, words: &mut [u64], state: State) {
        words[self.word] = words[self.word] & !(self.mask << self.shift) | u64::from(state) << self.shift;
    }
}
