//! The products to generate tests for.

use itertools::Itertools;

use crate::coverage::{Criterion, Violation};
use crate::model::{Lit, LiteralSet, Model};
use crate::sample::Sample;
use crate::samplers::{Compact, Sampler, Task};
use crate::solver::Solver;
use crate::support::bits::{Bits, Row, SetBuf};
use crate::support::control::Control;
use crate::support::error::{Error, Result, bail, error};
use crate::support::text::some_of;

/// Valid configurations of a model, with their abstract features worked out.
#[derive(Clone, Debug)]
pub struct Products {
    sample: Sample,
    /// For each product, its set of literals.
    pub(super) solutions: Vec<SetBuf<LiteralSet>>,
}

impl Products {
    /// A small pairwise sample.
    pub fn pairwise(model: &Model, seed: u64, control: &Control) -> Result<Self> {
        let criterion = Criterion::t_wise(model.features().len().min(2));
        let task = Task { seed, control: control.clone(), ..Task::new(model, &criterion) };
        Self::of(model, &Compact::default().sample(&task)?.sample)
    }

    /// The rows of a sample. Fails if one is invalid.
    pub fn of(model: &Model, sample: &Sample) -> Result<Self> {
        let sample = sample.aligned_to(model)?;
        if sample.size() == 0 {
            bail!("the sample has no configuration");
        }
        let mut solver = Solver::new(model.cnf());
        let solve = |(row, number): (&Row, usize)| {
            let choices = (0..model.features().len()).map(|feature| Lit::new(feature, row.has(feature))).collect_vec();
            solver.solve(&choices).ok_or_else(|| invalid(&format!("configuration {number}"), model, &choices))
        };
        let solutions = sample.rows().rows().zip(1..).map(solve).try_collect()?;
        Ok(Self { sample, solutions })
    }

    /// One product with these features, and few others beyond what the model then requires.
    pub fn selecting(model: &Model, features: &[impl AsRef<str>]) -> Result<Self> {
        let choices = features.iter().map(|name| model.variable(name.as_ref()).map(|feature| Lit::new(feature, true)));
        let choices: Vec<Lit> = choices.process_results(|choices| choices.unique().collect())?;
        let solution =
            Solver::new(model.cnf()).solve(&choices).ok_or_else(|| invalid("this selection", model, &choices))?;
        Ok(Self { sample: Sample::from_solutions(model, [&*solution]), solutions: vec![solution] })
    }

    /// The configurations.
    pub fn sample(&self) -> &Sample {
        &self.sample
    }

    /// The folder of a product, which is counted from 0.
    pub fn folder(product: usize) -> String {
        format!("product-{:03}", product + 1)
    }
}

fn invalid(what: &str, model: &Model, choices: &[Lit]) -> Error {
    let broken = Violation::of(model, choices).map(|violation| violation.constraints).unwrap_or_default();
    error!(InvalidConfiguration, "{what} is no valid product: it breaks {}", some_of(&broken))
}
