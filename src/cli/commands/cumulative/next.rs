//! `sampline cumulative --next`.

use indicatif::HumanCount;
use serde_json::json;

use crate::cli::output::emit;
use crate::cli::request::in_groups;
use crate::coverage::{Criterion, Cumulative, Judge, Novelty};
use crate::model::Lit;
use crate::support::control::Control;
use crate::support::error::{Result, error};
use crate::support::text::counted;

/// JSON is built in memory, so it lists at most so many new interactions of one strength.
const MAX_LISTED_AS_JSON: u64 = 1_000_000;

/// The product to test next.
pub(super) struct Target<'a> {
    pub(super) judge: &'a Judge,
    pub(super) life: &'a Cumulative,
    pub(super) product: Vec<u64>,
    pub(super) control: &'a Control,
}

impl Target<'_> {
    /// Counts the new interactions, and passes on the first `wanted` by name.
    fn visit(
        &self,
        criterion: &Criterion,
        wanted: u64,
        mut take: impl FnMut(Vec<String>) -> Result<()>,
    ) -> Result<Novelty> {
        let mut room = 0..wanted;
        let list = |interaction: &[Lit]| match room.next() {
            Some(_) => {
                take(interaction.iter().rev().map(|&it| self.judge.model().describe(it)).collect()).map(|()| true)
            }
            None => Ok(false),
        };
        self.judge.novelty(self.life.tested(), &self.product, criterion, self.control, list)
    }

    pub(super) fn print(&self, criterion: &Criterion, wanted: u64) -> Result<()> {
        let Novelty { interactions, new_interactions } = self.visit(criterion, 0, |_| Ok(()))?;
        let (new, all) = (HumanCount(new_interactions), counted(interactions, "interaction"));
        let groups = in_groups(&criterion.groups);
        emit(None, |out| {
            writeln!(out, "\nnew in the next product: {new} of its {all} at t = {}{groups}", criterion.strength)?;
            if wanted.min(new_interactions) > 0 {
                self.visit(criterion, wanted, |names| Ok(writeln!(out, "  {}", names.join(" & "))?))?;
            }
            if new_interactions > wanted {
                writeln!(out, "  {} more; `--list all` lists them", HumanCount(new_interactions - wanted))?;
            }
            Ok(())
        })
    }

    pub(super) fn json(&self, criterion: &Criterion, wanted: u64) -> Result<serde_json::Value> {
        let mut listed = Vec::new();
        let Novelty { interactions, new_interactions } = self.visit(criterion, wanted, |names| {
            listed.push(names);
            match listed.len() as u64 > MAX_LISTED_AS_JSON {
                true => Err(error!(
                    TooLarge,
                    "JSON lists at most {MAX_LISTED_AS_JSON} interactions; lower --list, or leave out --json"
                )),
                false => Ok(()),
            }
        })?;
        Ok(
            json!({ "t": criterion.strength, "interactions": interactions, "new_interactions": new_interactions, "listed": listed }),
        )
    }
}
