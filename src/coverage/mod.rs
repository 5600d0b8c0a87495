//! Which configurations are valid, and which interactions they cover.
//!
//! This module judges the samplers, so it shares the solver with them and nothing else.

mod criterion;
mod cumulative;
mod diagnosis;
mod enforcement;
mod estimate;
mod factor_table;
mod relation;
mod scan;
mod steps;
mod targeted;
mod witness;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub(crate) use criterion::Demand;
#[cfg(feature = "experiments")]
pub(crate) use criterion::ensure_supported;
pub use criterion::{Criterion, Group, MAX_STRENGTH};
pub use cumulative::Cumulative;
pub use diagnosis::{Violation, conflicting_constraints};
pub use enforcement::enforcing;
pub use factor_table::read_products;
pub(crate) use factor_table::{read_partial_products, read_sample};
pub use relation::{Factor, NONE, Relation};
use scan::{Pairs, Scan, Survey, Tally};
pub use steps::{Basis, Level, Product, Step};
pub use targeted::Novelty;
pub use witness::Witness;

use crate::model::{Lit, Model, name_key, row_to_literals};
use crate::sample::Sample;
use crate::solver::{self, Compatibility, LANES, Parts, Propagator, Solver};
use crate::support::bits::{BitMatrix, Bits, Incidence};
use crate::support::control::Control;
use crate::support::error::{Error, Locate, Result};

/// Below this many interactions, a scan is over before a second thread would start.
const WORTH_THREADS: f64 = 4e6;

/// What typed text is matched by: letter case and the kind and number of spaces do not count.
fn as_typed(text: &str) -> String {
    itertools::join(name_key(text).split_whitespace(), " ").to_lowercase()
}

/// The verdict on a sample.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// The positions of the configurations that break the model. They cover nothing.
    pub invalid_rows: Vec<usize>,
    /// How many interactions some valid configuration of the model has.
    pub valid_interactions: u64,
    /// How many of those the sample has.
    pub covered_interactions: u64,
    /// Valid interactions that the sample lacks, as many as were asked for.
    pub examples: Vec<Vec<Lit>>,
}

impl Coverage {
    /// Whether all configurations are valid.
    pub fn is_valid(&self) -> bool {
        self.invalid_rows.is_empty()
    }

    /// Whether all valid interactions are covered.
    pub fn is_complete(&self) -> bool {
        self.covered_interactions == self.valid_interactions
    }

    /// The ratio in percent, rounded down so that an incomplete sample never shows 100.
    pub fn percent(&self) -> f64 {
        (u128::from(self.covered_interactions) * 10_000 / u128::from(self.valid_interactions.max(1))) as f64 / 100.0
    }

    /// The covered share of the valid interactions.
    pub fn ratio(&self) -> f64 {
        self.covered_interactions as f64 / self.valid_interactions as f64
    }
}

/// Measures samples of one model. What depends only on the model is computed once.
///
/// The interactions of a variability model are those of the values of its [factors](Relation).
#[derive(Debug)]
pub struct Judge {
    model: Arc<Model>,
    relation: Relation,
    /// The literals of which interactions consist.
    values: Vec<u64>,
    /// Knows the core and dead features.
    propagator: Propagator,
    pairs: OnceLock<Pairs>,
    valid_counts: Mutex<FxHashMap<Demand, u64>>,
}

impl Judge {
    /// Analyses a model. Fails if it has no valid configuration.
    pub fn new(model: impl Into<Arc<Model>>) -> Result<Self> {
        let model = model.into();
        let mut solver = Solver::new(model.cnf());
        if !solver.learn_backbone(model.features().len()) {
            return Err(solver::unsatisfiable(&model));
        }
        let propagator = solver.propagator().clone();
        drop(solver);
        let relation = Relation::of(&model);
        let values = relation.values(model.features().len());
        Ok(Self { model, relation, values, propagator, pairs: OnceLock::new(), valid_counts: Mutex::default() })
    }

    /// The model that samples are measured against.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Checks each configuration, counts interactions exactly, and names up to `examples` of
    /// those that are not covered.
    pub fn measure(
        &self,
        sample: &Sample,
        criterion: &Criterion,
        examples: usize,
        control: &Control,
    ) -> Result<Coverage> {
        let demands = criterion.demands(&self.model).in_file(self.model.source())?;
        let sample = sample.aligned_to(&self.model)?;
        let features = self.model.features().len();
        let invalid_rows = self.invalid_rows(sample.rows());
        let valid_rows = (0..sample.size()).filter(|row| invalid_rows.binary_search(row).is_err());
        let as_literals = valid_rows.map(|row| row_to_literals(&sample.rows()[row], features));
        let rows = Incidence::new(BitMatrix::from_rows(2 * features, as_literals));

        let mut coverage = Coverage { invalid_rows, ..Coverage::default() };
        let valid_counts = || self.valid_counts.lock().unwrap_or_else(PoisonError::into_inner);
        for demand in demands {
            let examples = examples - coverage.examples.len();
            let known = valid_counts().get(&demand).copied().filter(|_| examples == 0);
            let tally = self.scan(Survey { examples, ..self.survey(&rows, &demand) }, known.is_none(), control)?;
            let valid = known.unwrap_or(tally.covered + tally.uncovered);
            valid_counts().insert(demand, valid);
            coverage.valid_interactions += valid;
            coverage.covered_interactions += tally.covered;
            coverage.examples.extend(tally.examples);
        }
        Ok(coverage)
    }

    /// A plain count of what valid `rows` cover.
    fn survey<'a>(&'a self, rows: &'a Incidence, demand: &'a Demand) -> Survey<'a> {
        let strength = demand.strength.min(self.relation.arity(&demand.variables));
        Survey { rows, products: None, demand, values: &self.values, strength, examples: 0 }
    }

    fn solver(&self) -> Solver<'_> {
        let propagator = self.pairs.get().map_or(&self.propagator, |pairs| &pairs.propagator);
        Solver::with_propagator(self.model.cnf(), propagator.clone())
    }

    /// The rows that no setting of the uncounted variables makes a solution.
    fn invalid_rows(&self, rows: &BitMatrix) -> Vec<usize> {
        let check = |solver: &mut Solver, first: usize| {
            let batch = first..rows.height().min(first + LANES);
            let literals = batch.clone().map(|row| row_to_literals(&rows[row], rows.width()));
            let mut assignments = BitMatrix::from_rows(2 * self.model.cnf().variables(), literals);
            let valid = [solver.complete_batch(&mut assignments, |_| 0)];
            batch.filter(|row| !valid.has(row - first)).collect::<Vec<_>>()
        };
        let batches = (0..rows.height()).into_par_iter().step_by(LANES).with_min_len(8);
        batches.map_init(|| self.solver(), check).flatten_iter().collect()
    }

    fn scan(&self, survey: Survey, solve: bool, control: &Control) -> Result<Tally> {
        let Survey { demand, strength, examples, .. } = survey;
        let probe = || {
            let mut solver = self.solver();
            let compatibility = Compatibility::probe(&mut solver, self.model.features().len(), strength)?;
            let (features, propagator) = (self.model.features().len(), solver.propagator().clone());
            let parts =
                if strength > 1 { Parts::of(self.model.cnf(), propagator.root(), features) } else { Parts::default() };
            Ok::<_, Error>(Pairs { compatibility, parts, propagator })
        };
        if strength == 1 {
            let singles = probe()?;
            let mut scan = Scan::new(survey, &singles, solve.then(|| self.solver()));
            scan.finish_prefix();
            return Ok(scan.tally);
        }
        let pairs = match self.pairs.get() {
            Some(pairs) => pairs,
            // Probing inside the lock could deadlock: it waits for threads that may want the lock.
            None => probe().map(|pairs| self.pairs.get_or_init(|| pairs)).in_file(self.model.source())?,
        };

        let threads = if demand.tuples_of(strength) < WORTH_THREADS { 1 } else { rayon::current_num_threads() };
        let next = AtomicUsize::new(0);
        let work = |_| {
            let mut scan = Scan::new(survey, pairs, solve.then(|| self.solver()));
            loop {
                let place = next.fetch_add(1, Ordering::Relaxed);
                let Some(&variable) = demand.variables.get(place) else { return Ok(scan.tally) };
                control.checkpoint("measuring coverage", place, demand.variables.len())?;
                [true, false].into_iter().for_each(|value| scan.extend(Lit::new(variable, value)));
            }
        };
        let mut total = Tally::of(survey);
        for tally in (0..threads).into_par_iter().map(work).collect::<Result<Vec<_>>>()? {
            total.covered += tally.covered;
            total.uncovered += tally.uncovered;
            total.firsts.iter_mut().zip(tally.firsts).for_each(|(sum, part)| *sum += part);
            total.examples.extend(tally.examples);
        }
        // Each thread met its share in ascending order, so the first few do not depend on the split.
        total.examples.sort_unstable();
        total.examples.truncate(examples);
        Ok(total)
    }
}
