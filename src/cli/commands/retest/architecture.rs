//! `sampline retest architecture`.

use std::io::Write;
use std::path::PathBuf;

use super::observation::{ActionArguments, LimitArguments};
use crate::regression::Status;
use crate::regression::retest::{
    Alphabet, Architecture, Behavior, Case, Difference, Evolution, Finding, Selection, StructuralChange, Suite,
};
use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::{sizes, write_cases};
use crate::cli::Verdict;
use crate::cli::output::emit;
use crate::support::control::Control;
use crate::support::error::Result;
use crate::support::text::counted;

/// So many differences, and cases of each status, are shown as text.
const SHOWN: usize = 20;

/// Compare two architectures, and select the cases that cross changed behavior
#[derive(clap::Args)]
pub struct Compare {
    /// The tested architecture: an .aut file, or a folder with one per component
    old: PathBuf,

    /// The changed architecture
    new: PathBuf,

    #[command(flatten)]
    criterion: ActionArguments,

    /// The cases of the old architecture, and their code-level tests [default: derive cases]
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,

    /// Where to write: a file for the cases of the new architecture
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten)]
    limit: LimitArguments,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Compare {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let (old, new) = rayon::join(|| Architecture::read(&self.old), || Architecture::read(&self.new));
        let (old, new) = (old?, new?);
        let (structure, alphabet) =
            (old.change_to(&new), &Alphabet::new(&self.criterion.clone().into(), &[&old, &new])?);
        let behavior = |architecture| Behavior::of(architecture, alphabet, self.limit.into(), control);
        let (old, new) = rayon::join(|| behavior(&old), || behavior(&new));
        let evolution = Evolution { old: &old?, new: &new?, alphabet };

        let suite = self.cases.as_ref().map(|path| Suite::read(path, evolution.old, alphabet)).transpose()?;
        let suite = suite.unwrap_or_default().or_covering(evolution.old, self.limit.into())?;
        let outcome = Outcome { structure, evolution, selection: evolution.select(suite, self.limit.into(), control)? };
        emit(None, |out| if self.json { outcome.write_json(out) } else { outcome.write_text(out) })?;
        if self.out.is_some() {
            write_cases(&outcome.selection.into_suite(), alphabet, &self.out)?;
        }
        Ok(Verdict::Passed)
    }
}

struct Outcome<'a> {
    structure: StructuralChange<'a>,
    evolution: Evolution<'a>,
    selection: Selection<'a>,
}

impl Outcome<'_> {
    fn write_json(&self, out: &mut dyn Write) -> Result<()> {
        #[derive(Serialize)]
        struct Entry<'a> {
            name: &'a str,
            status: Status,
            after: Option<usize>,
            actions: Vec<&'a str>,
            tests: Vec<&'a str>,
        }
        /// The cases can be many, so they are not turned into JSON values first.
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            summary: serde_json::Value,
            cases: Vec<Entry<'a>>,
        }
        let Self { structure, evolution, selection } = self;
        let sizes = |behavior: &Behavior| json!({ "composed": behavior.composed_size(), "abstract": behavior.size() });
        let summary = json!({
            "old": sizes(evolution.old),
            "new": sizes(evolution.new),
            "structure": structure,
            "difference_count": selection.difference_count,
            "differences": selection.differences,
            "tests_to_run": selection.tests(Status::is_selected),
            "tests_to_revise": selection.tests(|status| status == Status::Obsolete),
        });
        let cases = selection.cases().map(|(case, Finding { status, after })| Entry {
            name: &case.scenario.name,
            status,
            after,
            actions: evolution.alphabet.names(&case.scenario.messages),
            tests: selection.suite.tests_of(case).into_iter().collect(),
        });
        // Writing piece by piece through `dyn Write` would cost more than the comparison.
        out.write_all(&serde_json::to_vec(&Whole { summary, cases: cases.collect() })?)?;
        Ok(writeln!(out)?)
    }

    fn write_text(&self, out: &mut dyn Write) -> Result<()> {
        let Self { structure, evolution, selection } = self;
        writeln!(out, "old: {}\nnew: {}\n", sizes(evolution.old), sizes(evolution.new))?;
        let pairs = |pairs: &[[&str; 2]]| pairs.iter().map(|pair| pair.join("/")).join(", ");
        let parts = [
            ("added components", structure.components.added.join(", ")),
            ("removed components", structure.components.removed.join(", ")),
            ("modified components", structure.modified.join(", ")),
            ("added connections", pairs(&structure.connections.added)),
            ("removed connections", pairs(&structure.connections.removed)),
        ];
        write_filled(out, &parts, "the structure is the same")?;

        writeln!(out, "\n{} in behavior", counted(selection.difference_count, "difference"))?;
        write_some(out, selection.difference_count, selection.differences.iter().map(described))?;
        for status in [Status::Retest, Status::New, Status::Obsolete, Status::Reusable] {
            let cases = selection.cases().filter(|(_, finding)| finding.status == status).collect_vec();
            if !cases.is_empty() {
                writeln!(out, "\n{status}: {}", counted(cases.len(), "case"))?;
                write_some(out, cases.len(), cases.iter().map(|&(case, finding)| self.described_case(case, finding)))?;
            }
        }

        let unmapped =
            selection.cases().filter(|(case, it)| it.status.is_selected() && selection.suite.tests_of(case).is_empty());
        let parts = [
            ("tests to run", selection.tests(Status::is_selected).iter().join(", ")),
            ("tests to revise", selection.tests(|status| status == Status::Obsolete).iter().join(", ")),
            (
                "to run, but without a test",
                Some(unmapped.count()).filter(|&count| count > 0).map(|n| counted(n, "case")).unwrap_or_default(),
            ),
        ];
        writeln!(out)?;
        write_filled(out, &parts, "nothing has to run")
    }

    fn described_case(&self, case: &Case, finding: Finding) -> String {
        let actions = &case.scenario.messages;
        let reason = finding
            .after
            .map(|taken| format!("\n    {}", described(&self.evolution.difference_after(&actions[..taken]))));
        format!(
            "{}: {}{}",
            case.scenario.name,
            self.evolution.alphabet.names(actions).join(" -> "),
            reason.unwrap_or_default()
        )
    }
}

/// Writes the parts that have content, or else `otherwise`.
fn write_filled(out: &mut dyn Write, parts: &[(&str, String)], otherwise: &str) -> Result<()> {
    let text = filled(parts, ": ").join("\n");
    Ok(writeln!(out, "{}", if text.is_empty() { otherwise } else { &text })?)
}

fn filled(parts: &[(&str, String)], joint: &str) -> Vec<String> {
    parts
        .iter()
        .filter(|(_, content)| !content.is_empty())
        .map(|(title, content)| format!("{title}{joint}{content}"))
        .collect()
}

fn write_some(out: &mut dyn Write, count: usize, lines: impl Iterator<Item = String>) -> Result<()> {
    lines.take(SHOWN).try_for_each(|line| writeln!(out, "  {line}"))?;
    if count > SHOWN {
        writeln!(out, "  and {} more; see --json", count - SHOWN)?;
    }
    Ok(())
}

fn described(Difference { after, possible, refusable, may_be_silent }: &Difference) -> String {
    let place = if after.is_empty() { "at the start".into() } else { format!("after {}", after.join(" -> ")) };
    let silence = |now| if *may_be_silent == Some(now) { "silent".into() } else { String::new() };
    let parts = [
        ("now allows", possible.added.join(", ")),
        ("no longer allows", possible.removed.join(", ")),
        ("may now refuse", refusable.added.join(", ")),
        ("no longer refuses", refusable.removed.join(", ")),
        ("may now fall", silence(true)),
        ("no longer falls", silence(false)),
    ];
    format!("{place}: {}", filled(&parts, " ").join("; "))
}
