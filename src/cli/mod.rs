//! The `sampline` command: arguments, progress and messages. No algorithm lives here.

mod changes;
mod choices;
mod commands;
#[cfg(feature = "regression")]
mod factors;
mod history;
mod output;
mod progress;
mod remedies;
mod renames;
mod request;
mod sampler_settings;
mod watchdog;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;

use crate::support::control::Control;
use crate::support::error::{Error, Result};
use crate::workflow::Samplers;
use output::say;
use watchdog::{INTERRUPTED, interrupt};

/// Small and stable t-wise samples for configurable systems that keep changing
#[derive(Parser)]
#[command(
    name = "sampline",
    version,
    max_term_width = 120,
    after_help = "Exit status: 0 on success, 1 if a check or job failed, 2 if the input or call was wrong."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    /// How many threads to use [default: all cores]
    #[arg(long, short, global = true, value_name = "N", display_order = 100)]
    jobs: Option<NonZeroUsize>,
}

/// What a command gets besides its arguments.
struct Context {
    control: Control,
    samplers: Samplers,
}

/// How a command ended whose input was sound.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Passed,
    Failed,
}

impl Verdict {
    fn passed_if(condition: bool) -> Self {
        if condition { Self::Passed } else { Self::Failed }
    }
}

/// Runs the command that the arguments of this process name.
pub fn main() -> ExitCode {
    main_with(Samplers::default())
}

/// Like [`main`], in a program whose commands and experiments may name other samplers too. They
/// come as [`Samplers`], or as the `Host` of experiments.
pub fn main_with(samplers: impl Into<Samplers>) -> ExitCode {
    run(&Context { control: progress::control(), samplers: samplers.into() })
}

fn run(context: &Context) -> ExitCode {
    match Cli::parse().execute(context) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::FAILURE,
        Err(error) => {
            say!("error: {}", remedies::with_flag(&error));
            ExitCode::from(if context.control.is_stopped() { INTERRUPTED } else { 2 })
        }
    }
}

impl Cli {
    fn execute(self, context: &Context) -> Result<Verdict> {
        if let Some(jobs) = self.jobs {
            rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build_global().map_err(Error::new)?;
        }
        let signal = context.control.silenced();
        ctrlc::set_handler(move || interrupt(&signal)).map_err(Error::new)?;
        crate::support::files::protect_inputs();
        self.command.execute(context)
    }
}

#[cfg(test)]
mod tests {
    use clap::{Arg, Command, CommandFactory};
    use itertools::Itertools;

    fn arguments(command: &Command) -> Vec<Arg> {
        command.get_arguments().cloned().chain(command.get_subcommands().flat_map(arguments)).collect()
    }

    /// A help text starts with what its flag means. What is particular to one command follows a sign.
    #[test]
    fn a_flag_means_the_same_in_every_command() {
        let meaning = |flag: &Arg| {
            let help = flag.get_help().unwrap_or_else(|| panic!("`{}` has no help", flag.get_id())).to_string();
            (
                flag.get_short(),
                flag.get_long().map(str::to_owned),
                help.split([':', ';', '[']).next().unwrap().trim().to_owned(),
            )
        };
        let meanings = arguments(&super::Cli::command()).iter().map(meaning).unique().collect_vec();
        let shorts = meanings.iter().filter_map(|(short, ..)| *short).duplicates().collect_vec();
        let longs = meanings.iter().filter_map(|(_, long, _)| long.as_ref()).duplicates().collect_vec();
        assert_eq!((shorts, longs), (vec![], vec![]));
    }
}
