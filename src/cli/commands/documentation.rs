//! `sampline completions` and `sampline man`, both made from the definitions of the arguments.

use std::path::{Path, PathBuf};

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::output::{emit, say};
use crate::cli::{Cli, Verdict};
use crate::support::error::{Locate, Result};
use crate::support::files::{FileKind, OutputFile, Recognizer};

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
    #[arg(short, long, value_name = "DIR", value_parser = crate::cli::output::folder())]
    out: Option<PathBuf>,
}

impl Man {
    pub fn execute(self) -> Result<Verdict> {
        match self.out {
            Some(folder) => {
                std::fs::create_dir_all(&folder).in_file(&folder)?;
                let mut command = Cli::command().disable_help_subcommand(true);
                command.build();
                write_pages(&command, &folder)?;
                say!("wrote the man pages to {}", folder.display());
            }
            None => emit(None, |out| Ok(clap_mangen::Man::new(Cli::command()).render(out)?))?,
        }
        Ok(Verdict::Passed)
    }
}

/// Writes the page of a command, and those of the commands below it.
fn write_pages(command: &clap::Command, folder: &Path) -> Result<()> {
    let kind =
        FileKind { name: "a man page of Sampline", is_one: Recognizer::Start(&|text| text.contains(".TH sampline")) };
    let page = clap_mangen::Man::new(command.clone());
    OutputFile::claim(&folder.join(page.get_filename()), kind)?.write(|out| Ok(page.render(out)?))?;
    command.get_subcommands().filter(|below| !below.is_hide_set()).try_for_each(|below| write_pages(below, folder))
}
