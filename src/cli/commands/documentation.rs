//! `sampline completions` and `sampline man`, both made from the definitions of the arguments.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::output::{emit, say};
use crate::cli::{Cli, Verdict};
use crate::support::error::{Locate, Result};

/// Print the script that gives a shell completion for Sampline
#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<Verdict> {
        // The generator panics if a write fails, which one to memory cannot.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "sampline", &mut script);
        emit(None, |out| Ok(out.write_all(&script)?)).map(|()| Verdict::Passed)
    }
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
pub struct Man {
    /// Where to write: a folder, such as ~/.local/share/man/man1
    #[arg(short, long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Man {
    pub fn execute(self) -> Result<Verdict> {
        match self.out {
            Some(folder) => {
                std::fs::create_dir_all(&folder).in_file(&folder)?;
                clap_mangen::generate_to(Cli::command(), &folder).in_file(&folder)?;
                say!("wrote the man pages to {}", folder.display());
            }
            None => emit(None, |out| Ok(clap_mangen::Man::new(Cli::command()).render(out)?))?,
        }
        Ok(Verdict::Passed)
    }
}
