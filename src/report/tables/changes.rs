//! What stability depends on: the size and class of each change, and the factors that are swept.

use itertools::{Itertools, iproduct, izip};

use super::Table;
use super::frame::{Frame, of_cells};
use crate::report::changes::{EXTENTS, by_class, by_extent};
use crate::report::factors::{factors, mean_stability};
use crate::report::statistics::{spearman, spearman_p};
use crate::report::study::Study;
use crate::support::average::mean;
use crate::support::error::Result;

pub fn correlations(study: &Study) -> Result<Table> {
    let rows = study.subjects().filter(|cells| cells[0].subject.is_history).flat_map(|cells| iproduct!(EXTENTS, cells));
    let rows = rows.filter_map(|(extent, cell)| {
        let steps = by_extent(cell, extent);
        // Neighbouring steps share a sample.
        let [all, apart] = [1, 2].map(|stride| steps.iter().step_by(stride).flatten().copied().collect_vec());
        Some((cell, (extent.0, all.len(), spearman(&all)?, spearman_p(&apart))))
    });
    of_cells(study, rows)
        .column("changed", |&(_, (changed, ..))| changed)
        .count("steps", |&(_, (_, steps, ..))| steps)
        .column("spearman", |&(_, (.., correlation, _))| correlation)
        .column("p", |&(_, (.., p))| p)
        .finish(
            "correlations",
            Some(
                "Spearman's rank correlation of each step's similarity with the number of features or clauses that \
                 changed. Its p-value is of every second step, and is not corrected.",
            ),
        )
}

pub fn by_edit_class(study: &Study) -> Result<Table> {
    let rows =
        study.along_histories().flat_map(|cell| by_class(study, cell).into_iter().map(move |class| (cell, class)));
    of_cells(study, rows.sorted_by_key(|(cell, (class, _))| (cell.subject_at, *class)))
        .column("edit_class", |(_, (class, _))| class.name())
        .count("steps", |(_, (_, similarities))| similarities.len())
        .column("similarity", |(_, (_, similarities))| mean(similarities.iter().copied()))
        .finish(
            "edits",
            Some("The mean similarity of the steps of each class, by what they do to the valid configurations."),
        )
}

pub fn by_factor(study: &Study) -> Result<Table> {
    let (factors, mut rows) = (factors(study), Vec::new());
    for factor in &factors {
        for line in &factor.lines {
            let correlation = factor.correlation(line);
            let levels = izip!(factor.labels(), &line.cells).filter(|(_, cells)| !cells.is_empty());
            rows.extend(levels.map(|(value, cells)| (factor.name, value, cells, correlation)));
        }
    }
    Frame::new(rows)
        .column("factor", |&(factor, ..)| factor)
        .column("history", |(_, _, cells, _)| cells.iter().map(|cell| &*cell.subject.name).all_equal_value().ok())
        .column("value", |(_, value, ..)| value.clone())
        .treatment(study, |(_, _, cells, _)| cells[0].treatment_at)
        .count("histories", |(_, _, cells, _)| cells.iter().filter_map(|cell| cell.stability()).count())
        .column("stability", |(_, _, cells, _)| mean_stability(cells))
        .column("mean_size", |(_, _, cells, _)| mean(cells.iter().map(|cell| cell.mean_size())))
        .column("spearman", |&(.., correlation)| correlation)
        .finish(
            "factors",
            Some(
                "Stability at each value of a swept setting, as the mean over the histories, and its rank \
                 correlation with a numeric setting.",
            ),
        )
}
