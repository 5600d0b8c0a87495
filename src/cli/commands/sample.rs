//! `sampline sample`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::cli::choices::one_of;
use crate::coverage::{Judge, read_products};
use crate::sample::{Format, Sample};
use crate::samplers::{self, Outcome, Sampler, Settings, Task};
use crate::stability::{FeatureChanges, compare};
use crate::support::files::{is_same_file, is_tree, write_atomically};
use indicatif::HumanCount;
use itertools::Itertools;

use crate::cli::goal::{Goal, GoalArguments};
use crate::cli::output::{emit, ensure_inputs_survive, say};
use crate::cli::renames::RenameArguments;
use crate::cli::{Verdict, changes};
use crate::support::control::Control;
use crate::support::error::{Error, Locate, Result, error};
use crate::support::text::counted;

/// So many uncovered interactions are named.
const EXAMPLES: usize = 3;

/// Draw a sample of a model, or bring an earlier sample up to date
#[derive(clap::Args)]
pub struct SampleCommand {
    #[command(flatten)]
    goal: GoalArguments,

    #[arg(long, value_name = "NAME", help = format!("The sampler: {} [default: compact; with --from, stable]", samplers::NAMES.join(", ")))]
    sampler: Option<String>,

    /// An earlier sample to change as little as possible; with --explore, any number to get away from
    #[arg(long, value_name = "FILE")]
    from: Vec<PathBuf>,

    #[command(flatten)]
    renames: RenameArguments,

    /// The source of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Where to write: a file, or a folder for formats with a file per configuration [default: standard output]
    #[arg(short, long, value_name = "PATH")]
    out: Option<PathBuf>,

    /// The format to write [default: by the extension of PATH, else csv]
    #[arg(long, value_parser = one_of::<Format>(), value_name = "FORMAT")]
    to: Option<Format>,

    /// The proof of a lower bound: write it here, for `check --witness`
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Sampler settings")]
    sampler_settings: Settings,
}

impl SampleCommand {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let goal = self.goal.load()?;
        let limit = self.sampler_settings.limit.or(goal.limit);
        let sampler = self.sampler(&goal, limit)?;
        self.ensure_sources_survive(&goal)?;
        let format = self.format(&goal)?;
        self.ensure_writable(format)?;
        let earlier = self.earlier(&goal)?;
        let (model, kept) = (&goal.model, &goal.kept);
        let task = Task {
            seed: self.seed,
            earlier: earlier.as_ref(),
            kept,
            control: control.clone(),
            ..Task::new(model, &goal.criterion)
        };
        let outcome = sampler.sample(&task)?;

        let write = || match &self.out {
            Some(path) => outcome.sample.write_as(path, format, Some(model)),
            None => emit(None, |out| outcome.sample.write_to(out, format, Some(model))),
        };
        // An update that fails must not cost the sample that it started from.
        let is_on_trial = self.updated_in_place().is_some() && goal.min_coverage.is_some();
        if !is_on_trial {
            write()?;
        }
        say!("{}", describe_size(&outcome, limit));
        if let Some(path) = &self.witness {
            let witness = outcome
                .witness
                .as_ref()
                .ok_or_else(|| error!("there is no witness: the search for one had no time to start"))?;
            write_atomically(path, |out| witness.write(model, out))?;
        }
        if let Some(earlier) = earlier.filter(|_| !self.is_exploring() && !control.is_stopped()) {
            let comparison = compare(&earlier, &outcome.sample, control)?;
            changes::of_features(&FeatureChanges::between(earlier.features(), model.features()))
                .iter()
                .for_each(|line| say!("{line}"));
            say!(
                "{}; similarity {:.4}",
                changes::of_rows(&comparison, earlier.size(), outcome.sample.size()),
                comparison.similarity()
            );
        }
        let mut verdict = Verdict::Passed;
        if !sampler.promises_coverage() && (limit.is_some() || goal.min_coverage.is_some()) {
            // Ctrl-C ends the search, but must not spare its result the minimum coverage.
            let control = if control.is_stopped() { Control::default() } else { control.clone() };
            verdict = report_gaps(&outcome.sample, &goal, &control)?;
        }
        match verdict {
            Verdict::Passed if is_on_trial => write()?,
            Verdict::Failed if is_on_trial => say!("the earlier sample stays as it is"),
            _ => {}
        }
        Ok(verdict)
    }

    /// The output, if it is also an earlier sample.
    fn updated_in_place(&self) -> Option<&Path> {
        self.out.as_deref().filter(|out| self.from.iter().any(|from| is_same_file(from, out)))
    }

    /// The format to write. A sample that is updated in place keeps the one that it has.
    fn format(&self, goal: &Goal) -> Result<Format> {
        let Some(out) = self.updated_in_place() else {
            return self.to.map_or_else(|| Format::for_path(self.out.as_deref().unwrap_or(Path::new(""))), Ok);
        };
        let found = Format::of(out, None).or_else(|_| match Format::of(out, Some(&goal.model))? {
            // Such a table reads only with the model, which tells what to skip.
            format if format.lists_features() => {
                Err(error!("an update would drop this table's remarks; write to another file").in_file(out))
            }
            format => Ok(format),
        })?;
        Ok(self.to.unwrap_or(found))
    }

    fn is_exploring(&self) -> bool {
        self.sampler_settings.explore == Some(true)
    }

    fn sampler(&self, goal: &Goal, limit: Option<NonZeroUsize>) -> Result<Box<dyn Sampler>> {
        let is_updating = !self.from.is_empty() && !self.is_exploring();
        let name = self.sampler.as_deref().unwrap_or(if is_updating { "stable" } else { "compact" });
        let sampler = samplers::named(name, &Settings { limit, ..self.sampler_settings.clone() })?;
        samplers::ensure_strength(&*sampler, name, goal.criterion.strength)?;
        let refusal = if !self.from.is_empty() && !sampler.follows_history() {
            format!("`{name}` cannot start from an earlier sample; use `stable`, or `compact` with --explore")
        } else if !goal.kept.is_empty() && !sampler.keeps_rows() {
            format!("`{name}` cannot keep rows; use `compact` or `stable`")
        } else if self.is_exploring() && self.from.is_empty() {
            "--explore needs the earlier samples; name each with --from".to_owned()
        } else if self.witness.is_some() && !sampler.seeks_witness() {
            "--witness needs `compact` with some effort or time; nothing else looks for a lower bound".to_owned()
        } else if self.from.is_empty() && !self.renames.is_empty() {
            "--rename applies to an earlier sample; name it with --from".to_owned()
        } else if is_updating && self.from.len() > 1 {
            "only --explore takes more than one --from".to_owned()
        } else {
            return Ok(sampler);
        };
        Err(Error::new(refusal))
    }

    fn ensure_sources_survive(&self, goal: &Goal) -> Result<()> {
        let outputs = self.out.iter().chain(&self.witness).collect_vec();
        if let Some(path) = outputs.iter().find(|path| is_same_file(path, goal.model.source().as_ref())) {
            return Err(error!("this is the model; write to another file").in_file(path));
        }
        ensure_inputs_survive(&goal.files, &outputs)
    }

    /// A search may take hours, so an output that cannot be written has to fail before it.
    fn ensure_writable(&self, format: Format) -> Result<()> {
        if format.is_folder() && self.out.is_none() {
            return Err(error!("the format {format} is a folder; name one with --out"));
        }
        if let Some(witness) = self
            .witness
            .as_ref()
            .filter(|&witness| self.out.iter().chain(&self.from).any(|other| is_same_file(witness, other)))
        {
            return Err(error!("this is the sample; write the witness to another file").in_file(witness));
        }
        for path in self.out.iter().filter(|_| !format.is_folder()).chain(&self.witness) {
            if path.is_dir() || !std::path::absolute(path)?.parent().is_some_and(Path::is_dir) {
                return Err(error!("this is a folder, or lies in one that does not exist").in_file(path));
            }
            if !format.is_readable() && self.updated_in_place().is_some() {
                let cause = format!("the format {format} cannot be read back, so it must not replace the sample");
                return Err(Error::new(cause).in_file(path));
            }
        }
        Ok(())
    }

    /// The samples of `--from` as one, under today's names.
    fn earlier(&self, goal: &Goal) -> Result<Option<Sample>> {
        let features = goal.model.features();
        let read = |path: &PathBuf| {
            // A sample that lists its features needs no model, and may then have some that the model lost.
            let old = Sample::read(path).or_else(|_| read_products(path, None, &goal.model));
            let hint = "if it is of an earlier model, write it as CSV with `sampline convert --model`";
            let old = old.map_err(|error| if is_tree(path) { error.advising(hint) } else { error })?;
            let renames = self.renames.for_step(goal.renames.clone(), old.features(), features)?;
            let old = renames.apply(&old, features)?;
            match FeatureChanges::between(old.features(), features) {
                changes if changes.is_a_break() => Err(error!(
                    "only {} of this sample's features are in {}; is it a sample of another model? Leave out --from to start anew",
                    changes.shared,
                    goal.model.source()
                )),
                _ => Ok(old),
            }
        };
        let samples: Vec<Sample> = self.from.iter().map(|path| read(path).in_file(path)).try_collect()?;
        Ok(if self.is_exploring() { Some(Sample::stacked(features, &samples)) } else { samples.into_iter().next() })
    }
}

fn describe_size(outcome: &Outcome, limit: Option<NonZeroUsize>) -> String {
    let is_complete = limit.is_none_or(|limit| outcome.sample.size() < limit.get());
    let size = counted(outcome.sample.size(), "configuration");
    match outcome.witness.as_ref().map(|witness| witness.bound()) {
        Some(bound) if is_complete && bound == outcome.sample.size() => format!("{size}, proven minimal"),
        Some(bound) if is_complete => format!("{size}, at least {} needed", HumanCount(bound as u64)),
        Some(bound) if bound > outcome.sample.size() => {
            format!("{size}; a complete sample needs at least {}", HumanCount(bound as u64))
        }
        _ => size,
    }
}

/// Says what a sample under a limit leaves out, and fails if that is too much.
fn report_gaps(sample: &Sample, goal: &Goal, control: &Control) -> Result<Verdict> {
    let judge = Judge::new(goal.model.clone())?;
    let coverage = judge.measure(sample, &goal.criterion, EXAMPLES, control)?;
    let missing = HumanCount(coverage.valid_interactions - coverage.covered_interactions);
    say!(
        "{}% covered; {missing} of {} left uncovered",
        coverage.percent(),
        counted(coverage.valid_interactions, "valid interaction")
    );
    for interaction in &coverage.examples {
        say!("  not covered: {}", interaction.iter().rev().map(|&literal| judge.model().describe(literal)).join(" & "));
    }
    let minimum = goal.min_coverage.unwrap_or(0.0);
    if coverage.ratio() < minimum {
        say!("that is below the minimum coverage of {minimum}; raise the limit");
    }
    Ok(Verdict::passed_if(coverage.ratio() >= minimum))
}
