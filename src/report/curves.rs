//! The curves that measures draw along the rows of a sample, averaged.

use itertools::{Itertools, iproduct};

use super::cells::Cell;
use super::quantity::{Quantity, Source, height};
use super::study::Study;
use crate::support::average::mean;

/// A history, or one standalone model.
pub(super) struct System<'a> {
    pub cells: &'a [Cell<'a>],
    /// That of a standalone model.
    pub version: Option<usize>,
}

pub(super) fn systems<'a>(study: &'a Study) -> impl Iterator<Item = System<'a>> {
    study.subjects().flat_map(|cells| {
        let subject = cells[0].subject;
        let count = if subject.is_history { 1 } else { subject.versions.len() };
        (0..count).map(move |at| System { cells, version: (!subject.is_history).then_some(at) })
    })
}

impl<'a> System<'a> {
    pub fn versions(&self) -> std::ops::Range<usize> {
        self.version.map_or(0..self.cells[0].subject.versions.len(), |at| at..at + 1)
    }

    pub fn version_name(&self) -> Option<&'a str> {
        self.version.map(|at| &*self.cells[0].subject.versions[at].name)
    }

    /// For each measure that has curves, the mean of each cell's.
    pub fn curves<'s>(&self, study: &'s Study) -> Vec<Curves<'s>> {
        let curves = |area: &'s Quantity| {
            let Source::Area(measure, horizons) = &area.source else { return None };
            let curve = |cell: &Cell| {
                let jobs = iproduct!(cell.series, self.versions());
                let readings = jobs.filter_map(|(series, at)| series.readings[*measure][at].as_deref()).collect_vec();
                let rows = 1..=horizons.of(&cell.series[0])[self.versions()].iter().copied().max().unwrap_or(0);
                rows.map_while(|rows| mean(readings.iter().map(|reading| height(reading, rows)))).collect()
            };
            Some(Curves {
                measure: &study.plan.measures[*measure].label,
                area,
                by_cell: self.cells.iter().map(curve).collect(),
            })
        };
        study.quantities.iter().filter_map(curves).collect()
    }
}

pub(super) struct Curves<'a> {
    pub measure: &'a str,
    pub area: &'a Quantity,
    /// Empty for a cell without a reading.
    pub by_cell: Vec<Vec<f64>>,
}
