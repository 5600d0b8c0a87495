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
use crate::support::error::{ErrorKind, Locate, Result, bail, error};
use crate::support::files::{content_lines, read_text};

#[derive(Serialize)]
pub(super) struct PresenceConditions {
    /// In UVL's syntax.
    texts: Vec<String>,
    /// For each model, those that it can have.
    #[serde(skip)]
    possible: Mutex<FxHashMap<Key, Arc<[Formula]>>>,
}

impl PresenceConditions {
    /// Fails unless each line names only features that count in some one version.
    pub fn read(path: &Path, inputs: &[Input]) -> Result<Self> {
        let text = read_text(path)?;
        let lines = content_lines(&text).filter(|(_, line)| !line.starts_with('#') && !line.starts_with("//"));
        // As the C preprocessor spells them.
        let in_uvl = |line: &str| line.replace("&&", "&").replace("||", "|").replace("defined(", "(");
        let (lines, texts): (Vec<usize>, Vec<String>) = lines.map(|(line, text)| (line, in_uvl(text))).unzip();
        if texts.is_empty() {
            return Err(error!("there is no fault; write a condition such as `A & !B` on each line").in_file(path));
        }
        ensure_all_apply(&lines, &texts, inputs).in_file(path)?;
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

    /// Those whose features the model has, and that some valid configuration meets.
    fn possible_in(&self, model: &Model) -> Result<Arc<[Formula]>> {
        let faults = model.conditions(self.texts.iter().map(String::as_str)).flatten().collect_vec();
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

fn ensure_all_apply(lines: &[usize], texts: &[String], inputs: &[Input]) -> Result<()> {
    let versions = inputs.iter().flat_map(|input| {
        let distinct = input.history.versions().iter().enumerate().unique_by(|(_, version)| version.digest);
        distinct.filter_map(|(version, _)| input.model(version).ok())
    });
    let (mut open, mut complaint) = ((0..texts.len()).collect_vec(), None);
    for (model, _) in versions {
        let parsed = model.conditions(open.iter().map(|&at| texts[at].as_str())).map(Result::err);
        let errors = open.iter().zip(parsed).filter_map(|(&at, error)| Some((at, error?))).collect_vec();
        if let Some((at, error)) = errors.iter().find(|(_, error)| error.kind() != ErrorKind::UnknownName) {
            bail!(at lines[*at], "{}", error.cause());
        }
        open = errors.iter().map(|&(at, _)| at).collect();
        complaint = errors.into_iter().next();
        if complaint.is_none() {
            break;
        }
    }
    match complaint {
        Some((at, error)) => {
            bail!(UnknownName at lines[at], "no version has all features of this fault: {}", error.cause())
        }
        None => Ok(()),
    }
}
