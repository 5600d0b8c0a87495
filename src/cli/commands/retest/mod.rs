//! `sampline retest`.

mod architecture;
mod code;
mod observation;
mod traces;

use std::path::PathBuf;

use crate::regression::retest::{Alphabet, Architecture, Behavior, Size, Suite};
use crate::support::files::{FileKind, Recognizer};
use observation::{ActionArguments, LimitArguments};

use crate::cli::Verdict;
use crate::cli::output::{claim, emit, say};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::text::counted;

/// Select the tests to run again after the architecture or the code changed
#[derive(clap::Subcommand)]
pub enum Retest {
    Cases(Cases),
    Architecture(architecture::Compare),
    Code(code::Code),
    Traces(traces::Traces),
}

impl Retest {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        match self {
            Self::Cases(command) => command.execute(control),
            Self::Architecture(command) => command.execute(control),
            Self::Code(command) => command.execute(control),
            Self::Traces(command) => command.execute(control),
        }
    }
}

/// One architecture, and what is observed of it.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
struct Observed {
    /// An .aut file, or a folder with one per component
    architecture: PathBuf,

    #[command(flatten)]
    criterion: ActionArguments,

    #[command(flatten)]
    limit: LimitArguments,
}

impl Observed {
    fn load(&self, control: &Control) -> Result<(Behavior, Alphabet)> {
        let architecture = Architecture::read(&self.architecture)?;
        let alphabet = Alphabet::new(&self.criterion.clone().into(), &[&architecture])?;
        Ok((Behavior::of(&architecture, &alphabet, self.limit.into(), control)?, alphabet))
    }
}

/// Derive test cases that cover the observed behavior of an architecture
#[derive(clap::Args)]
pub struct Cases {
    #[command(flatten)]
    observed: Observed,

    /// Where to write: a file for the cases [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Cases {
    fn execute(self, control: &Control) -> Result<Verdict> {
        let (behavior, alphabet) = self.observed.load(control)?;
        let suite = Suite::default().or_covering(&behavior, self.observed.limit.into())?;
        write_cases(&suite, &alphabet, &self.out)?;
        say!("{}; {}", sizes(&behavior), counted(suite.cases.len(), "case"));
        Ok(Verdict::Passed)
    }
}

fn write_cases(suite: &Suite, alphabet: &Alphabet, out: &Option<PathBuf>) -> Result<()> {
    let kind =
        FileKind { name: "an unedited file of such cases", is_one: Recognizer::Whole(&|text| suite.may_replace(text)) };
    emit(claim(out, kind)?, |out| suite.write(out, alphabet))
}

fn sizes(behavior: &Behavior) -> String {
    let size =
        |size: Size| format!("{} and {}", counted(size.states, "state"), counted(size.transitions, "transition"));
    format!("{}, abstracted to {}", size(behavior.composed_size()), size(behavior.size()))
}
