//! Measuring samples against a model.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::criterion::{Criterion, Demand};
use super::oracle::{BATCH, Facts, Oracle};
use super::pairs::Pairs;
use super::prover::Prover;
use super::relation::Relation;
use super::row_index::RowIndex;
use super::scan::{Scan, Survey, Tally};
use crate::model::{Lit, LiteralSet, Model, row_to_literals};
use crate::sample::Sample;
use crate::solver::unsatisfiable;
use crate::support::bits::{Bits, Matrix, SetBuf};
use crate::support::control::Control;
use crate::support::error::{Locate, Result};

/// Below this many interactions, a scan is over before a second thread would start.
const WORTH_THREADS: f64 = 4e6;

/// A scan that has to find more solutions than this is far from a complete sample, and asks for one.
const SOLUTIONS_BEFORE_ADVICE: usize = 16;

/// With fewer pairs than this, finding solutions is as fast as drawing a sample.
const WORTH_ADVICE: f64 = 1e6;

/// Draws rows that have most valid pairs of a model, or none if the judge is as fast by itself.
pub(crate) type Adviser = fn(&Model, &Control) -> Result<Option<Sample>>;

/// What a sample covers.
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
    pub(super) model: Arc<Model>,
    relation: Relation,
    /// The literals of which interactions consist.
    pub(super) values: SetBuf<LiteralSet>,
    facts: Facts,
    /// The same with the core and dead features.
    backbone: OnceLock<Facts>,
    pairs: OnceLock<Pairs>,
    adviser: Option<Adviser>,
    /// Those of the adviser's rows that are valid, once it was asked.
    advice: OnceLock<Option<RowIndex>>,
    valid_counts: Mutex<FxHashMap<Demand, u64>>,
}

impl Judge {
    /// Analyses a model. Fails if it has no valid configuration.
    pub fn new(model: impl Into<Arc<Model>>) -> Result<Self> {
        let model = model.into();
        let facts = Facts::of(model.cnf()).ok_or_else(|| unsatisfiable(&model))?;
        let relation = Relation::of(&model);
        let values = relation.values(model.features().len());
        let (backbone, pairs, advice, valid_counts) = Default::default();
        Ok(Self { model, relation, values, facts, backbone, pairs, adviser: None, advice, valid_counts })
    }

    /// The same judge, which may ask for rows that spare it solutions. It checks them like any others.
    pub(crate) fn advised_by(self, adviser: Adviser) -> Self {
        Self { adviser: Some(adviser), ..self }
    }

    /// The model that samples are measured against.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The positions of the configurations that break the model.
    pub fn invalid_rows(&self, sample: &Sample) -> Result<Vec<usize>> {
        let sample = sample.aligned_to(&self.model)?;
        let rows = sample.rows();
        let check = |oracle: &mut Oracle, first: usize| {
            let batch = first..rows.height().min(first + BATCH);
            let answers = oracle.solve_batch(batch.clone().map(|row| row_to_literals(&rows[row], rows.width())), |_| 0);
            batch.filter(|row| answers[row - first].is_none()).collect::<Vec<_>>()
        };
        let batches = (0..rows.height()).into_par_iter().step_by(BATCH).with_min_len(8);
        Ok(batches.map_init(|| self.oracle(), check).flatten_iter().collect())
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
        let (rows, invalid_rows) = self.valid_rows(sample)?;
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

    /// The valid rows of a sample, and the positions of the others.
    pub(super) fn valid_rows(&self, sample: &Sample) -> Result<(RowIndex, Vec<usize>)> {
        let (sample, features) = (sample.aligned_to(&self.model)?, self.model.features().len());
        let invalid = self.invalid_rows(&sample)?;
        let valid = (0..sample.size()).filter(|row| invalid.binary_search(row).is_err());
        let as_literals = valid.map(|row| row_to_literals(&sample.rows()[row], features));
        Ok((RowIndex::new(Matrix::from_rows(2 * features, as_literals)), invalid))
    }

    /// A plain count of what valid `rows` cover.
    pub(super) fn survey<'a>(&'a self, rows: &'a RowIndex, demand: &'a Demand) -> Survey<'a> {
        let strength = demand.strength.min(self.relation.arity(&demand.variables));
        Survey { rows, products: None, demand, values: &self.values, strength, examples: 0 }
    }

    pub(super) fn oracle(&self) -> Oracle<'_> {
        self.backbone.get().unwrap_or(&self.facts).oracle(self.model.cnf())
    }

    fn prover<'a>(&'a self, pairs: &'a Pairs) -> Prover<'a> {
        let none = || RowIndex::new(Matrix::new(0, 2 * self.model.features().len()));
        Prover::new(self.oracle(), pairs, self.advice.get().cloned().flatten().unwrap_or_else(none))
    }

    /// The facts with the core and dead features. Some valid `rows` spare most of the search for them.
    pub(super) fn backbone(&self, rows: Option<&RowIndex>) -> &Facts {
        self.backbone.get_or_init(|| {
            let mut unseen = LiteralSet::full(2 * self.model.features().len());
            let advice = self.advice.get().and_then(Option::as_ref);
            rows.into_iter().chain(advice).for_each(|rows| _ = unseen.subtract(&rows.seen()));
            self.facts.with_backbone(self.model.cnf(), unseen)
        })
    }

    fn take_advice(&self, control: &Control) -> Result<()> {
        let advice = self.adviser.map(|adviser| adviser(&self.model, control)).transpose()?.flatten();
        _ = self.advice.set(advice.map(|sample| self.valid_rows(&sample)).transpose()?.map(|(rows, _)| rows));
        Ok(())
    }

    /// Goes through the interactions of a survey. Unless it `proves`, it counts only the covered ones.
    pub(super) fn scan(&self, survey: Survey, proves: bool, control: &Control) -> Result<Tally> {
        let Survey { demand, strength, examples, .. } = survey;
        let is_worth_advice = proves && strength > 1 && demand.tuples_of(2) >= WORTH_ADVICE;
        let may_ask = || self.adviser.is_some() && self.advice.get().is_none() && is_worth_advice;
        if may_ask() && survey.rows.len() == 0 {
            self.take_advice(control)?;
        }
        let root = &self.backbone(Some(survey.rows)).root;
        if strength == 1 {
            let no_pairs = Pairs::default();
            let mut scan = Scan::new(survey, root, &no_pairs, Some(self.prover(&no_pairs)));
            scan.finish_prefix();
            return Ok(scan.tally);
        }
        let pairs = match self.pairs.get() {
            Some(pairs) => pairs,
            None => {
                // Probing inside the lock could deadlock: it waits for threads that may want the lock.
                let mut pairs =
                    Pairs::probe(self.model.cnf(), root, self.model.features().len()).in_file(self.model.source())?;
                if proves && self.oracle().hides_conflicts() {
                    let rows = self.advice.get().and_then(Option::as_ref).unwrap_or(survey.rows);
                    pairs.sharpen(rows, root.literals(), || self.oracle(), control)?;
                }
                self.pairs.get_or_init(|| pairs)
            }
        };

        let threads = if demand.tuples_of(strength) < WORTH_THREADS { 1 } else { rayon::current_num_threads() };
        let next = AtomicUsize::new(0);
        let may_ask = may_ask();
        let work = |_| {
            let mut scan = Scan::new(survey, root, pairs, proves.then(|| self.prover(pairs)));
            while !may_ask || scan.solutions_found() <= SOLUTIONS_BEFORE_ADVICE {
                let place = next.fetch_add(1, Ordering::Relaxed);
                let Some(&variable) = demand.variables.get(place) else { return Ok(Some(scan.tally)) };
                control.checkpoint("measuring coverage", place, demand.variables.len())?;
                Lit::both(variable).into_iter().for_each(|literal| scan.extend(literal));
            }
            next.store(demand.variables.len(), Ordering::Relaxed);
            Ok(None)
        };
        let tallies = (0..threads).into_par_iter().map(work).collect::<Result<Option<Vec<_>>>>()?;
        let Some(tallies) = tallies else {
            self.take_advice(control)?;
            return self.scan(survey, proves, control);
        };
        let mut total = Tally::of(survey);
        for tally in tallies {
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
