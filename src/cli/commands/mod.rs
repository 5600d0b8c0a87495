//! One file per command.

mod check;
mod compare;
mod convert;
mod cumulative;
mod documentation;
#[cfg(feature = "experiments")]
mod experiments;
#[cfg(feature = "regression")]
mod generate;
mod inspect;
#[cfg(feature = "regression")]
mod prioritize;
#[cfg(feature = "regression")]
mod retest;
mod sample;

use super::{Context, Verdict};
use crate::support::error::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    Sample(sample::SampleCommand),
    Check(check::Check),
    Compare(compare::Compare),
    Cumulative(cumulative::CumulativeCommand),
    Inspect(inspect::Inspect),
    Convert(convert::Convert),
    #[cfg(feature = "experiments")]
    #[command(flatten)]
    Experiments(experiments::Command),
    #[cfg(feature = "regression")]
    Prioritize(prioritize::Prioritize),
    #[cfg(feature = "regression")]
    #[command(subcommand)]
    Retest(retest::Retest),
    #[cfg(feature = "regression")]
    Generate(generate::Generate),
    Completions(documentation::Completions),
    Man(documentation::Man),
}

impl Command {
    pub fn execute(self, context: &Context) -> Result<Verdict> {
        let control = &context.control;
        match self {
            Self::Sample(command) => command.execute(&context.samplers, control),
            Self::Check(command) => command.execute(control),
            Self::Compare(command) => command.execute(control),
            Self::Cumulative(command) => command.execute(control),
            Self::Inspect(command) => command.execute(control),
            Self::Convert(command) => command.execute(),
            #[cfg(feature = "experiments")]
            Self::Experiments(command) => command.execute(&context.samplers.clone().into(), control),
            #[cfg(feature = "regression")]
            Self::Prioritize(command) => command.execute(control),
            #[cfg(feature = "regression")]
            Self::Retest(command) => command.execute(control),
            #[cfg(feature = "regression")]
            Self::Generate(command) => command.execute(control),
            Self::Completions(command) => command.execute(),
            Self::Man(command) => command.execute(),
        }
    }
}
