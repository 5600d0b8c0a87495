//! Samplers side by side on a set of systems: all standalone models of an experiment, or all its histories.

use std::cmp::Ordering;

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cells::Cell;
use super::names::{labelled, subject_title};
use super::quantity::{Quantity, Source};
use super::statistics::{friedman, order, ranks};
use super::study::Study;
use super::units::Unit;
use crate::experiment::Status;
use crate::support::average::mean;

/// One quantity on one set, under one choice of conditions.
pub(super) struct Benchmark {
    /// `models` or `histories`, with the conditions that vary in the experiment.
    pub set: String,
    pub unit: Unit,
    /// The position in [`Study::quantities`].
    pub quantity: usize,
    is_higher_better: bool,
    /// The positions of its treatments in the plan, and of those that do not tell the quantity.
    pub treatments: Vec<usize>,
    pub silent: Vec<usize>,
    pub instances: Vec<Instance>,
    /// How many systems lack a value for another reason than a failure, such as a pending job.
    pub left_out: usize,
}

/// One model or history.
pub(super) struct Instance {
    pub subject: usize,
    /// That of a standalone model.
    pub version: Option<usize>,
    /// Equal for those that are one unit of observation.
    pub unit: usize,
    /// For each treatment, the mean of its jobs, unless any has failed.
    pub values: Vec<Option<f64>>,
}

/// How one treatment fares on a whole set.
pub(super) struct Standing {
    pub failed: usize,
    /// On how many systems none is better.
    pub best: usize,
    /// The geometric mean of its ratios to the best, on the [common](Benchmark::common_ratios) systems.
    pub ratio: Option<f64>,
    pub mean_rank: f64,
}

pub(super) fn benchmarks(study: &Study) -> Vec<Benchmark> {
    // Other features to count make another task, not another system.
    let scope = |cells: &[Cell]| cells[0].subject.settings.get_key_value("features").map(|it| labelled("", [it]));
    let kind = |cells: &&[Cell]| (cells[0].subject.is_history, scope(cells));
    let subjects = study.subjects().sorted_by_key(kind).collect_vec();
    let (sets, families) = (subjects.chunk_by(|a, b| kind(a) == kind(b)).collect_vec(), study.families());
    let benchmark = |&(set, family, quantity): &(&&[&[Cell]], &Vec<usize>, usize)| {
        let (unit, noun) =
            if set[0][0].subject.is_history { (Unit::History, "histories") } else { (Unit::Model, "models") };
        let name = labelled(noun, &study.names.varying_conditions(family[0])) + &scope(set[0]).unwrap_or_default();
        Benchmark::new(study, (name, unit), set, family, quantity)
    };
    iproduct!(&sets, &families, 0..study.quantities.len()).collect_vec().par_iter().filter_map(benchmark).collect()
}

impl Benchmark {
    /// There is none without two samplers and two systems.
    fn new(
        study: &Study,
        (set, unit): (String, Unit),
        subjects: &[&[Cell]],
        family: &[usize],
        at: usize,
    ) -> Option<Self> {
        let quantity = &study.quantities[at];
        if unit == Unit::Model && matches!(quantity.source, Source::Similarity) {
            return None;
        }
        let is_told = |cell: &Cell| quantity.by_version(cell).iter().any(Option::is_some);
        let tells = |&treatment: &usize| subjects.iter().any(|cells| is_told(&cells[treatment]));
        let is_silent = |treatment: &usize| match quantity.source {
            // Recorded samples have no time, though they succeed.
            Source::Seconds => !tells(treatment) && subjects.iter().any(|it| it[*treatment].mean_size().is_some()),
            _ => quantity.is_optional() && !tells(treatment),
        };
        let (silent, treatments): (Vec<usize>, Vec<usize>) = family.iter().partition(|&at| is_silent(at));

        let (mut instances, mut left_out, mut units) = (Vec::new(), 0, FxHashMap::default());
        for cells in subjects {
            let versions = &cells[0].subject.versions;
            for span in (0..versions.len()).collect_vec().chunks(if unit == Unit::Model { 1 } else { versions.len() }) {
                let values: Option<Vec<_>> = treatments.iter().map(|&it| score(quantity, &cells[it], span)).collect();
                let Some(values) = values else {
                    left_out += 1;
                    continue;
                };
                let next = units.len();
                instances.push(Instance {
                    subject: cells[0].subject_at,
                    version: (unit == Unit::Model).then_some(span[0]),
                    unit: *units.entry(&versions[span[0]].model).or_insert(next),
                    values,
                });
            }
        }
        let is_higher_better = quantity.is_higher_better;
        (treatments.len() > 1 && instances.len() > 1).then_some(Self {
            set,
            unit,
            quantity: at,
            is_higher_better,
            treatments,
            silent,
            instances,
            left_out,
        })
    }

    /// What messages call its systems.
    pub fn noun(&self) -> &'static str {
        if self.unit == Unit::Model { "models" } else { "histories" }
    }

    /// A value on a scale where less is better, and a failure is the worst.
    pub fn cost(&self, value: Option<f64>) -> f64 {
        value.map_or(f64::INFINITY, |value| if self.is_higher_better { -value } else { value })
    }

    fn costs(&self, instance: &Instance) -> Vec<f64> {
        instance.values.iter().map(|&value| self.cost(value)).collect()
    }

    pub fn ranks(&self, instance: &Instance) -> Vec<f64> {
        ranks(&self.costs(instance))
    }

    fn best(&self, instance: &Instance) -> Option<f64> {
        instance.values.iter().copied().min_by(|&a, &b| order(self.cost(a), self.cost(b)))?
    }

    /// For each treatment, whether none is better.
    pub fn are_best(&self, instance: &Instance) -> Vec<bool> {
        let best = self.best(instance);
        instance
            .values
            .iter()
            .map(|value| value.zip(best).is_some_and(|(value, best)| order(value, best).is_eq()))
            .collect()
    }

    /// For each treatment, the factor by which it is worse than the best. Values of zero or less have none.
    pub fn ratios(&self, instance: &Instance) -> Vec<Option<f64>> {
        let best = self.best(instance);
        let ratio = |(value, best): (f64, f64)| match order(value, best) {
            Ordering::Equal => Some(1.0),
            _ => (value.min(best) > 0.0).then(|| value.max(best) / value.min(best)),
        };
        instance.values.iter().map(|value| value.zip(best).and_then(ratio)).collect()
    }

    /// The ratios on the systems where every treatment has one, apart from those that have none anywhere.
    pub fn common_ratios(&self) -> Vec<Vec<Option<f64>>> {
        let mut ratios = self.instances.iter().map(|instance| self.ratios(instance)).collect_vec();
        let has_any =
            (0..self.treatments.len()).filter(|&at| ratios.iter().any(|ratios| ratios[at].is_some())).collect_vec();
        ratios.retain(|ratios| !has_any.is_empty() && has_any.iter().all(|&at| ratios[at].is_some()));
        ratios
    }

    pub fn standings(&self) -> Vec<Standing> {
        let ranks = self.instances.iter().map(|instance| self.ranks(instance)).collect_vec();
        let (best, ratios) = (self.instances.iter().map(|it| self.are_best(it)).collect_vec(), self.common_ratios());
        let standing = |at: usize| Standing {
            failed: self.instances.iter().filter(|instance| instance.values[at].is_none()).count(),
            best: best.iter().filter(|are_best| are_best[at]).count(),
            ratio: mean(ratios.iter().map(|ratios| ratios[at].map(f64::ln))).map(f64::exp),
            mean_rank: mean(ranks.iter().map(|ranks| ranks[at])).unwrap_or_default(),
        };
        (0..self.treatments.len()).map(standing).collect()
    }

    pub fn friedman_p(&self) -> Option<f64> {
        let sorted = self.instances.iter().sorted_by_key(|instance| instance.unit).collect_vec();
        let mean_costs = |same: &[&Instance]| {
            (0..self.treatments.len()).filter_map(|at| mean(same.iter().map(|it| self.cost(it.values[at])))).collect()
        };
        friedman(&sorted.chunk_by(|a, b| a.unit == b.unit).map(mean_costs).collect_vec())
    }
}

/// The mean of a cell's values on some versions, or `Some(None)` if a job has failed there. It is
/// `None` where values are missing for another reason.
fn score(quantity: &Quantity, cell: &Cell, versions: &[usize]) -> Option<Option<f64>> {
    let jobs = || iproduct!(cell.series, versions.iter().copied());
    if jobs().any(|(series, at)| series.samples[at].job.status == Status::Pending) {
        return None;
    } else if jobs().any(|(series, at)| quantity.has_failed(series, at)) {
        return Some(None);
    }
    mean(jobs().map(|(series, at)| quantity.value(series, at))).map(Some)
}

impl Instance {
    /// What readers see. A model goes by the name of its entry if that is one file.
    pub fn title(&self, study: &Study) -> String {
        let subject = &study.plan.subjects[self.subject];
        match self.version {
            Some(at) if subject.is_collection || subject.versions.len() > 1 => {
                study.plan.style.label(&subject.versions[at].name).to_owned()
            }
            Some(_) => study.plan.style.label(&subject.name).to_owned(),
            None => subject_title(study.plan, subject),
        }
    }
}
