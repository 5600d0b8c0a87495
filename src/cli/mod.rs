//! Arguments, progress and messages. No algorithm lives here.

mod changes;
mod check;
#[cfg(feature = "report")]
mod experiments;
mod files;
mod generate;
mod options;
mod output;
mod progress;
mod regression;
mod sample;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use sampline::{Control, Error, Result};

use output::say;

/// Small and stable t-wise samples for configurable systems that keep changing
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 on success, 1 if a check or job failed, 2 if the input or call was wrong."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// How many threads to use [default: all cores]
    #[arg(long, short, global = true, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    #[cfg(feature = "report")]
    #[command(flatten)]
    Experiments(experiments::Command),
    Sample(sample::SampleCommand),
    Check(check::Check),
    #[command(flatten)]
    Files(files::Command),
    #[command(flatten)]
    Regression(regression::Command),
    Generate(generate::Generate),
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

/// The exit status of a process that Ctrl-C ended, by the shell's convention.
const INTERRUPTED: u8 = 130;

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let control = progress::control();
    match cli.execute(&control) {
        Ok(Verdict::Passed) => ExitCode::SUCCESS,
        Ok(Verdict::Failed) => ExitCode::FAILURE,
        Err(error) => {
            say!("error: {error}");
            ExitCode::from(if control.is_stopped() { INTERRUPTED } else { 2 })
        }
    }
}

impl Cli {
    fn execute(self, control: &Control) -> Result<Verdict> {
        if let Some(jobs) = self.jobs {
            rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build_global().map_err(Error::new)?;
        }
        // The first Ctrl-C lets the work end in good order; a second one does not wait.
        let signal = control.silenced();
        let on_interrupt = move || match signal.is_stopped() {
            true => std::process::exit(INTERRUPTED.into()),
            false => signal.stop(),
        };
        ctrlc::set_handler(on_interrupt).map_err(Error::new)?;

        match self.command {
            #[cfg(feature = "report")]
            Command::Experiments(command) => command.execute(control),
            Command::Sample(command) => command.execute(control),
            Command::Check(command) => command.execute(control),
            Command::Files(command) => command.execute(control),
            Command::Regression(command) => command.execute(control),
            Command::Generate(command) => command.execute(control),
        }
    }
}
