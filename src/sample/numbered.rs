//! The formats that know features by their DIMACS numbers: plain matrices, and FeatJAR's DIMACS.

use std::io::Write;

use itertools::Itertools;

use super::partial::{PartialRow, Place, Resolver};
use super::table::writer::CellWriter;
use super::{PartialSample, Sample};
use crate::model::{FeatureScope, Lit, Model, ModelBuilder, Role, literals_to_row, row_to_literals};
use crate::solver::Solver;
use crate::support::bits::{BitMatrix, Bits};
use crate::support::error::{Result, bail};
use crate::support::files::content_lines;
use crate::support::text::excerpt;

pub(super) fn is_matrix(text: &str) -> bool {
    let first = text.lines().find(|line| !line.trim().is_empty());
    first
        .is_some_and(|line| line.contains([' ', '\t']) && line.split_whitespace().all(|cell| matches!(cell, "0" | "1")))
}

pub(super) fn parse_matrix(text: &str, model: &Model) -> Result<PartialSample> {
    let names = Resolver::new(model);
    let (variables, width) = (names.by_number(), model.features().len());
    let mut rows = PartialSample::new(model.features().clone());
    for (line, content) in content_lines(text) {
        let mut row = PartialRow::deselected(width);
        let mut cells = 0;
        for cell in content.split_ascii_whitespace() {
            match (cell, variables.get(cells)) {
                ("1", Some(&feature)) if feature < width => row.selected.add(feature),
                ("0" | "1", _) => {}
                _ => bail!(at line, "column {} must be 0 or 1, not `{}`", cells + 1, excerpt(cell)),
            }
            cells += 1;
        }
        if cells != variables.len() {
            bail!(Mismatch at line, "the row has {cells} cells, but {} has {} variables", model.source(), variables.len());
        }
        rows.push(&row, Place::Line(line))?;
    }
    Ok(rows)
}

/// A matrix has all variables, so those that do not count get values that fit.
pub(super) fn write_matrix(sample: &Sample, model: &Model, out: &mut dyn Write) -> Result<()> {
    let (sample, variables) = (sample.aligned_to(model)?, model.cnf().variables());
    let mut solver = Solver::new(model.cnf());
    let mut solutions = BitMatrix::new(0, variables);
    for (number, row) in (1..).zip(sample.rows().rows()) {
        let mut assignment = row_to_literals(row, model.features().len());
        assignment.grow(2 * variables);
        if variables > model.features().len() && !solver.complete(&mut assignment, |_| false) {
            bail!(
                InvalidConfiguration,
                "configuration {number} is invalid, so no values of the uncounted variables fit it"
            );
        }
        solutions.push(&literals_to_row(&assignment));
    }
    let solutions = solutions.select_columns(Resolver::new(model).by_number().iter().copied());
    let mut cells = CellWriter::new(*b"01", b' ');
    solutions.rows().try_for_each(|row| cells.write_line(row, variables, b" \n", out))
}

/// The file has the form of a model, whose clauses are the rows.
pub(super) fn parse_dimacs(text: &str) -> Result<PartialSample> {
    let file = Model::parse_unnamed(text)?;
    let width = file.features().len();
    let mut rows = PartialSample::new(file.features().clone());
    for (index, clause) in file.cnf().clauses().enumerate() {
        let mut row = PartialRow::undecided(width);
        let features = clause.iter().filter(|literal| literal.variable() < width);
        features.for_each(|literal| row.set(literal.variable(), literal.is_selected()));
        rows.push(&row, Place::Line(file.origin(index)))?;
    }
    let has_clause = |index: usize| index < rows.size() && file.constraint_of(index) == index;
    if let Some(dropped) = (0..file.constraints().len()).find(|&index| !has_clause(index)) {
        bail!(at file.constraint(dropped).line, "the configuration both selects and deselects a feature");
    }
    Ok(rows)
}

pub(super) fn write_dimacs(sample: &Sample, out: &mut dyn Write) -> Result<()> {
    let mut builder = ModelBuilder::default();
    let features: Vec<Lit> =
        sample.features().iter().map(|name| builder.declare(name, Role::Concrete)).try_collect()?;
    for row in sample.rows().rows() {
        builder.clause(features.iter().map(|feature| feature.signed(row.has(feature.variable()))));
    }
    builder.finish("the sample", FeatureScope::All)?.write_dimacs(out)
}
