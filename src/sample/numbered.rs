//! The formats that know features by their DIMACS numbers: plain matrices, rows of literals, and FeatJAR's DIMACS.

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

pub(super) fn write_matrix(sample: &Sample, model: &Model, out: &mut dyn Write) -> Result<()> {
    let (solutions, mut cells) = (solutions(sample, model)?, CellWriter::new(*b"01", b' '));
    solutions.rows().try_for_each(|row| cells.write_line(row, solutions.width(), b" \n", out))
}

/// The words of a row of literals. ddnnife may put the row's number and a comma before them.
fn literal_words(line: &str) -> impl Iterator<Item = &str> {
    let numbered = line.split_once(',').filter(|(number, _)| number.trim().parse::<usize>().is_ok());
    numbered.map_or(line, |(_, literals)| literals).split_ascii_whitespace()
}

/// A table's header may be a row of numbers too, but its next row has only 0 and 1.
pub(super) fn is_literals(text: &str) -> bool {
    let is_row = |(_, line): (usize, &str)| {
        let numbers: Option<Vec<i64>> = literal_words(line).map(|word| word.parse().ok()).collect();
        numbers.is_some_and(|numbers| numbers.len() > 1 && numbers.iter().any(|number| !matches!(number, 0 | 1)))
    };
    content_lines(text).next().is_some() && content_lines(text).take(2).all(is_row)
}

/// Whether the first row has each variable in turn, as we write it. Other lists of numbers may be anything.
pub(super) fn starts_like_our_literals(text: &str) -> bool {
    let is_in_turn = |(word, number): (&str, usize)| word.trim_start_matches('-').parse() == Ok(number);
    text.lines().next().is_some_and(|line| line.contains(' ') && line.split(' ').zip(1..).all(is_in_turn))
}

pub(super) fn parse_literals(text: &str, model: &Model) -> Result<PartialSample> {
    let names = Resolver::new(model);
    let (variables, width) = (names.by_number(), model.features().len());
    let mut rows = PartialSample::new(model.features().clone());
    for (line, content) in content_lines(text) {
        let mut row = PartialRow::undecided(width);
        for word in literal_words(content) {
            let Ok(literal) = word.parse::<isize>() else {
                bail!(at line, "`{}` is not a literal; a row is a list of signed variable numbers", excerpt(word));
            };
            // A 0 ends a row, or stands in the place of an undecided variable.
            let Some(place) = literal.unsigned_abs().checked_sub(1) else { continue };
            let Some(&variable) = variables.get(place) else {
                bail!(Mismatch at line, "the row has {literal}, but {} has {} variables", model.source(), variables.len());
            };
            if variable >= width {
                continue;
            } else if row.decided.has(variable) && row.selected.has(variable) != (literal > 0) {
                bail!(at line, "the row has both {literal} and {}; keep one", -literal);
            }
            row.set(variable, literal > 0);
        }
        rows.push(&row, Place::Line(line))?;
    }
    Ok(rows)
}

pub(super) fn write_literals(sample: &Sample, model: &Model, out: &mut dyn Write) -> Result<()> {
    let solutions = solutions(sample, model)?;
    for row in solutions.rows() {
        let literal = |place: usize| if row.has(place) { place as isize + 1 } else { -(place as isize + 1) };
        writeln!(out, "{}", (0..solutions.width()).map(literal).format(" "))?;
    }
    Ok(())
}

/// The rows over all variables, in the order of their numbers. Those that do not count get values that fit.
fn solutions(sample: &Sample, model: &Model) -> Result<BitMatrix> {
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
        solutions.push(literals_to_row(&assignment));
    }
    Ok(solutions.select_columns(Resolver::new(model).by_number().iter().copied()))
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
