//! `sampline retest code`.

use std::path::PathBuf;

use crate::regression::retest::code::{CodeChange, Reason};
use serde_json::json;

use crate::cli::Verdict;
use crate::cli::output::{emit, print_json, say};
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::text::counted;

/// Select the tests that reach a change of the code
#[derive(clap::Args)]
pub struct Code {
    /// The change, as a unified diff
    diff: PathBuf,

    /// Each test's LCOV coverage of the code before the change: files, or folders of .info files
    #[arg(required = true)]
    coverage: Vec<PathBuf>,

    /// Changed files that affect no test, such as '*.md'
    #[arg(long, value_name = "PATTERN")]
    ignore: Vec<String>,

    /// The folder in which the diff's paths start, as the coverage names it [default: told from the coverage]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Code {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let change = CodeChange::read(&self.diff)?.ignoring(&self.ignore)?;
        let choices = change.select(&self.coverage, self.root.as_deref(), control)?;
        let selected: Vec<_> =
            choices.iter().filter_map(|choice| Some((&choice.test, choice.reason.as_ref()?))).collect();
        if self.json {
            print_json(
                &json!({ "selected": selected.iter().map(|(test, _)| test).collect::<Vec<_>>(), "tests": choices }),
            )?;
        } else {
            emit(None, |out| Ok(selected.iter().try_for_each(|(test, reason)| writeln!(out, "{test}\t{reason}"))?))?;
        }
        say!("selected {} of {}", selected.len(), counted(choices.len(), "test"));
        if change.is_empty() {
            say!("note: the diff is empty, or changes only ignored files");
        } else if selected.iter().any(|(_, reason)| matches!(reason, Reason::Uncovered { .. })) {
            say!("note: pass --ignore for a file that affects no test, or --root if the coverage has it elsewhere");
        } else if selected.iter().any(|(_, reason)| matches!(reason, Reason::Undecided { .. })) {
            say!(
                "note: coverage decides only inside functions of C, C++ and Python; a diff with -U1000 shows more of them"
            );
        }
        Ok(Verdict::Passed)
    }
}
