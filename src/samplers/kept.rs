//! Rows that a maintainer pins.

use itertools::Itertools;

use crate::coverage::Violation;
use crate::model::{Lit, Model};
use crate::sample::PartialSample;
use crate::solver::Solver;
use crate::support::bits::Bits;
use crate::support::error::{Result, error};

/// The rows as [`Task::kept`](super::Task::kept) takes them. Fails, by name, on one that the model
/// does not allow.
pub fn kept_rows(rows: &PartialSample, model: &Model) -> Result<Vec<Vec<Lit>>> {
    let mut solver = Solver::new(model.cnf());
    let features = model.features().len();
    let check = |(row, literals): (usize, Vec<Lit>)| match solver.solve(&literals) {
        // What an uncounted feature asks of the others can only be pinned through all of them.
        Some(solution) if literals.iter().any(|literal| literal.variable() >= features) => {
            Ok(solution.ones().take(features).collect())
        }
        Some(_) => Ok(literals),
        None => {
            let cause =
                Violation::of(model, &literals).map_or_else(String::new, |Violation { constraints, choices }| {
                    let choices = choices.into_iter().map(|choice| model.describe(choice)).join(" & ");
                    format!(": it has {choices}, which breaks\n  {}", constraints.iter().join("\n  "))
                });
            Err(rows.locate(row, error!(InvalidConfiguration, "kept row {} is not valid{cause}", row + 1)))
        }
    };
    rows.literals(model)?.into_iter().enumerate().map(check).collect()
}
