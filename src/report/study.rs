//! Results in the shape from which all tables and figures are made.

use itertools::Itertools;

use super::cells::{Cell, cells};
use super::names::Names;
use super::quantity::{Quantity, quantities};
use crate::experiment::{Plan, Results};

pub(super) struct Study<'a> {
    pub results: &'a Results,
    pub plan: &'a Plan,
    pub names: Names,
    /// By subject, and then by treatment.
    pub cells: Vec<Cell<'a>>,
    pub quantities: Vec<Quantity>,
}

impl<'a> Study<'a> {
    pub fn new(results: &'a Results) -> Self {
        let plan = &results.plan;
        Self { results, plan, names: Names::of(plan), cells: cells(results), quantities: quantities(results) }
    }

    /// The cells of each subject.
    pub fn subjects(&self) -> impl Iterator<Item = &[Cell<'a>]> {
        self.cells.chunk_by(|a, b| a.subject_at == b.subject_at)
    }

    /// The cells of histories.
    pub fn along_histories(&self) -> impl Iterator<Item = &Cell<'a>> {
        self.cells.iter().filter(|cell| cell.subject.is_history)
    }

    /// The positions of the treatments that ran under the same conditions, and so are compared.
    pub fn families(&self) -> Vec<Vec<usize>> {
        let conditions = |&at: &usize| {
            let treatment = &self.plan.treatments[at];
            (treatment.criterion.strength, treatment.shuffle, treatment.reseed as u8)
        };
        let sorted = (0..self.plan.treatments.len()).sorted_by_key(conditions).collect_vec();
        sorted.chunk_by(|a, b| conditions(a) == conditions(b)).map(<[usize]>::to_vec).collect()
    }

    pub fn similarity(&self) -> &Quantity {
        &self.quantities[0]
    }

    /// The quantities that the experiment has added.
    pub fn added(&self) -> impl Iterator<Item = &Quantity> {
        self.quantities.iter().filter(|quantity| quantity.is_added())
    }

    /// The width of a column of the paper, in points.
    pub fn width(&self) -> f64 {
        self.plan.style.width()
    }
}
