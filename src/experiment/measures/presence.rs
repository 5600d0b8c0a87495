//! Known faults, each given by the condition under which it is present.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::experiment::input::Input;
use crate::experiment::loaded::Loaded;
use crate::experiment::store::Key;
use crate::model::{Formula, Lit, Model, Role};
use crate::sample::Sample;
use crate::solver::Solver;
use crate::support::error::{Error, Locate, Result, bail, error};
use crate::support::files::{content_lines, read_text};
use crate::support::text::{did_you_mean, excerpt};

#[derive(Serialize)]
pub(super) struct PresenceConditions {
    texts: Vec<String>,
    /// For each model, those that it can have.
    #[serde(skip)]
    possible: Mutex<FxHashMap<Key, Arc<[Formula]>>>,
}

impl PresenceConditions {
    /// Fails unless each name in the file is a feature of some version.
    pub fn read(path: &Path, inputs: &[Input]) -> Result<Self> {
        let text = read_text(path)?;
        let lines = content_lines(&text).filter(|(_, line)| !line.starts_with('#') && !line.starts_with("//"));
        let (lines, texts): (Vec<usize>, Vec<String>) = lines.map(|(line, text)| (line, text.to_owned())).unzip();
        if texts.is_empty() {
            return Err(error!("there is no fault; write a condition such as `A & !B` on each line").in_file(path));
        }
        ensure_known(&lines, &texts, inputs).in_file(path)?;
        Ok(Self { texts, possible: Mutex::default() })
    }

    /// The share of the model's possible faults that the first row has, the first two, and so on.
    /// It is empty if the model can have none.
    pub fn found_by_prefix(&self, sample: &Sample, loaded: &Loaded) -> Result<Vec<f64>> {
        let known = || self.possible.lock().unwrap_or_else(PoisonError::into_inner);
        let faults = known().get(&loaded.key).cloned();
        let faults = faults.map_or_else(|| self.possible_in(&loaded.model), Ok)?;
        known().insert(loaded.key, faults.clone());
        let mut hidden = faults.iter().collect_vec();
        let shares = sample.rows().rows().filter(|_| !faults.is_empty()).map(|row| {
            hidden.retain(|fault| !fault.holds(&|literal| literal.holds_in(row)));
            (faults.len() - hidden.len()) as f64 / faults.len() as f64
        });
        Ok(shares.collect())
    }

    /// Those that some valid configuration meets.
    fn possible_in(&self, model: &Model) -> Result<Arc<[Formula]>> {
        let conditions = model.conditions(self.texts.iter().map(String::as_str));
        let faults: Vec<Formula> = conditions.map_ok(|(formula, _)| formula).try_collect()?;
        // No feature has a line break in its name.
        let switch = |fault: usize| format!("fault\n{fault}");
        let switched = model.extended("faults", |builder| {
            faults.iter().enumerate().try_for_each(|(number, fault)| {
                let switch = builder.declare(&switch(number), Role::Auxiliary)?;
                builder.require(&Formula::Literal(switch).implies(fault.clone()));
                Ok(())
            })
        })?;
        let mut solver = Solver::new(switched.cnf());
        let mut is_possible = |number| {
            switched.find(&switch(number)).is_some_and(|it| solver.solve_near_latest(&[Lit::new(it, true)]).is_some())
        };
        Ok(faults.into_iter().enumerate().filter(|&(number, _)| is_possible(number)).map(|(_, fault)| fault).collect())
    }
}

fn ensure_known(lines: &[usize], texts: &[String], inputs: &[Input]) -> Result<()> {
    let mut models = inputs.iter().flat_map(|input| {
        let distinct = input.history.versions().iter().enumerate().unique_by(|(_, version)| version.digest);
        distinct.filter_map(|(version, _)| Some(input.model(version).ok()?.0))
    });
    let Some(first) = models.next() else { return Ok(()) };
    let mut unknown = Vec::new();
    for (&line, condition) in lines.iter().zip(first.conditions(texts.iter().map(String::as_str))) {
        let (_, names) = condition.map_err(|error| Error::of(error.kind(), error.cause()).at_line(line))?;
        unknown.extend(names.into_iter().map(|name| (line, name)));
    }
    while let Some((line, name)) = unknown.first() {
        let Some(model) = models.next() else {
            let hint = did_you_mean(name, first.features().iter().map(String::as_str));
            bail!(UnknownName at *line, "no version has the feature `{}`{hint}; correct it", excerpt(name));
        };
        unknown.retain(|(_, name)| model.find(name).is_none());
    }
    Ok(())
}
