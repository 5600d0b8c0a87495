//! YASA (Krieter et al., 2020): each interaction, in random order, goes into the fullest partial
//! configuration that can take it.

use std::num::NonZeroUsize;

use rand::Rng;

use super::incidence::Incidence;
use super::prefixes::Prefixes;
use super::random_order::RandomOrder;
use super::ranked_rows::RankedRows;
use super::{Configurable, Outcome, Sampler, Task};
use crate::model::{Lit, LiteralSet};
use crate::sample::Sample;
use crate::solver::Compatibility;
use crate::support::bits::{Bits, Matrix, SetBuf, vectorized};
use crate::support::control::Control;
use crate::support::error::{Result, bail};
use crate::support::seed;

/// The YASA sampler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Yasa {
    /// How often to go through the interactions. Each further pass first drops the weaker
    /// configurations, and the smallest sample wins.
    pub passes: usize,
    /// What becomes of the features that a row leaves open, unless a cached solution extends it.
    pub completion: Completion,
}

impl Default for Yasa {
    fn default() -> Self {
        Self { passes: 1, completion: Completion::Saved }
    }
}

/// The values that YASA prefers for open features.
#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Completion {
    /// Those that the solver last gave them, as in FeatureIDE 3.7.1.
    Saved,
    /// Deselected, as in the samples of Pett et al. (2021).
    Deselected,
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// How often to go through the interactions [default: 1]
    passes: Option<NonZeroUsize>,
    /// The values of features that a row leaves open [default: "saved"]
    completion: Option<Completion>,
}

impl Configurable for Yasa {
    type Settings = Settings;

    fn configured(settings: Settings) -> Result<Self> {
        let default = Self::default();
        Ok(Self {
            passes: settings.passes.map_or(default.passes, NonZeroUsize::get),
            completion: settings.completion.unwrap_or(default.completion),
        })
    }
}

impl Sampler for Yasa {
    fn revision(&self) -> u32 {
        2
    }

    fn sample(&self, task: &Task) -> Result<Outcome> {
        let demand = task.plain_demand(self)?;
        if self.passes == 0 {
            bail!(BadRequest, "`passes` must be 1 or more");
        }
        let mut random = seed::random(task.seed);
        let mut ranked = RankedRows::new(task.solver()?, &mut random);
        let compatibility = Compatibility::probe(&mut ranked.rows.solver, demand.variables.len(), demand.strength)?;
        let literals: Vec<Lit> = (0..2 * demand.variables.len()).map(Lit::from_index).collect();
        let mut order = RandomOrder::new(&compatibility, &literals, demand.strength, random.next_u64());
        let mut best: Option<Matrix<LiteralSet>> = None;
        for pass in 0..self.passes {
            if pass > 0 {
                let prefixes = Prefixes::new(&compatibility, &literals, demand.strength);
                ranked.retain(&strong_rows(ranked.rows.table(), prefixes, literals.len(), &task.control)?);
            }
            let solutions = loop {
                ranked.rows.prepare(0, |_| 0);
                order.go_through(&mut ranked, &task.control)?;
                if let Some(solutions) = ranked.complete(self.completion) {
                    break solutions;
                }
            };
            if best.as_ref().is_none_or(|best| solutions.height() < best.height()) {
                best = Some(solutions);
            }
        }
        Ok(Sample::from_solutions(task.model, best.unwrap_or_default().rows()).into())
    }
}

/// The rows that score at least the mean by the interactions that they alone cover.
fn strong_rows(table: &Incidence, mut prefixes: Prefixes, literals: usize, control: &Control) -> Result<Vec<usize>> {
    let mut scores = vec![0; table.height()];
    let (within, mut seen) = (&mut SetBuf::default(), LiteralSet::empty(literals));
    let mut score = |prefix: &[Lit], lasts: &mut LiteralSet| {
        vectorized(
            #[inline(always)]
            || {
                table.rows_with(prefix, within);
                seen.fill(0);
                for row in within.ones() {
                    for ((last, seen), held) in lasts.iter_mut().zip(seen.words_mut()).zip(table.rows()[row].words()) {
                        *last &= !(*seen & held);
                        *seen |= held;
                    }
                }
                for row in within.ones() {
                    scores[row] += lasts.count_common(&table.rows()[row]);
                }
            },
        );
    };
    for place in 0..literals {
        control.checkpoint("ranking configurations", place, literals)?;
        prefixes.led_from(place, &mut score);
    }
    // A full row counts twice as much as an empty one.
    let weighted = |(row, score): (&LiteralSet, usize)| {
        let open = 1.0 - 2.0 * row.count() as f64 / table.rows().width() as f64;
        (score as f64 * (2.0 - open * open)) as usize
    };
    let scores: Vec<usize> = table.rows().rows().zip(scores).map(weighted).collect();
    let total: usize = scores.iter().sum();
    Ok((0..scores.len()).filter(|&row| scores[row] * scores.len() >= total).collect())
}
