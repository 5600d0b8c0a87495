//! Proofs that a sample cannot be smaller.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Criterion, Judge};
use crate::model::{Lit, Model};
use crate::support::bits::{self, Bits, Matrix, vectorized};
use crate::support::control::Control;
use crate::support::error::{Error, Locate, Result};
use crate::support::files::{FileKind, Recognizer, read_text};

/// Valid interactions no two of which fit one configuration. A complete sample needs a
/// configuration for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness(pub Vec<Vec<Lit>>);

impl Witness {
    /// The files that [`write`](Self::write) writes.
    pub(crate) const FILE: FileKind<'static> = FileKind {
        name: "a witness",
        is_one: Recognizer::Whole(&|text| serde_json::from_str::<Vec<BTreeMap<String, bool>>>(text).is_ok()),
    };

    /// The number of configurations that it shows to be needed.
    pub fn bound(&self) -> usize {
        self.0.len()
    }

    /// Reads a JSON list of interactions, each an object from feature names to `true` or `false`.
    pub fn read(path: &Path, model: &Model) -> Result<Self> {
        let listed: Vec<BTreeMap<String, bool>> = serde_json::from_str(&read_text(path)?).in_file(path)?;
        let features: FxHashMap<&String, usize> = model.features().iter().zip(0..).collect();
        let literal = |(name, &value): (&String, &bool)| -> Result<Lit> {
            Ok(Lit::new(features.get(name).map_or_else(|| model.variable(name), |&feature| Ok(feature))?, value))
        };
        let interactions = listed.iter().map(|interaction| interaction.iter().map(literal).try_collect());
        interactions.try_collect::<_, _, Error>().map(Self).in_file(path)
    }

    /// Writes what [`read`](Self::read) reads, one interaction a line.
    pub fn write(&self, model: &Model, out: &mut dyn Write) -> Result<()> {
        let line = |interaction: &Vec<Lit>| {
            let values = interaction.iter().map(|literal| (model.name(literal.variable()), literal.is_selected()));
            serde_json::to_string(&values.collect::<BTreeMap<_, _>>())
        };
        let lines: Vec<String> = self.0.iter().map(line).try_collect()?;
        Ok(writeln!(out, "[\n  {}\n]", lines.join(",\n  "))?)
    }
}

impl Judge {
    /// Why a witness proves nothing, or `None` if it holds.
    pub fn refute(&self, witness: &Witness, criterion: &Criterion, control: &Control) -> Result<Option<String>> {
        let demands = criterion.demands(self.model())?;
        let (mut oracle, mut propagation) = (self.oracle(), self.backbone(None).root.clone());
        let root = propagation.mark();
        // For each literal, the interactions so far that imply it.
        let mut implying = Matrix::<[u64]>::new(2 * self.model().cnf().variables(), witness.bound());
        for (index, interaction) in witness.0.iter().enumerate() {
            control.checkpoint("checking the witness", index, witness.bound())?;
            let is_demanded = demands.iter().any(|demand| {
                interaction.len() <= demand.strength
                    && interaction.iter().all(|lit| demand.variables.binary_search(&lit.variable()).is_ok())
            });
            if !is_demanded {
                return Ok(Some(format!("interaction {} is none that a sample has to cover", index + 1)));
            } else if oracle.solve(interaction, |_| false).is_none() || !propagation.assume(interaction.iter().copied())
            {
                return Ok(Some(format!("interaction {} is not valid", index + 1)));
            }
            // Most interactions exclude each other because their consequences contradict.
            let mut doubtful = bits::full(index);
            vectorized(
                #[inline(always)]
                || {
                    for &literal in propagation.since(root) {
                        doubtful.subtract(&implying[!literal]);
                        implying[literal].add(index);
                    }
                },
            );
            for other in doubtful.ones() {
                let earlier = &witness.0[other];
                if propagation.allows(earlier.iter().copied())
                    && oracle.solve(&[&earlier[..], interaction].concat(), |_| false).is_some()
                {
                    return Ok(Some(format!("interactions {} and {} fit one configuration", other + 1, index + 1)));
                }
            }
            propagation.backtrack(root);
        }
        Ok(None)
    }
}
