//! `sampline sample`.

use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use itertools::Itertools;

use crate::cli::choices::one_of;
use crate::cli::output::{emit, named_file, say};
use crate::cli::renames::RenameArguments;
use crate::cli::request::GoalArguments;
use crate::cli::sampler_settings::SamplerSettings;
use crate::cli::watchdog::exit_unless_result_within;
use crate::cli::{Verdict, changes};
use crate::coverage::{Coverage, Witness, read_products};
use crate::sample::{Format, Sample, SampleOutput};
use crate::samplers::{Budget, Sampler};
use crate::stability::{FeatureChanges, Renames, compare, compare_in_place};
use crate::support::control::Control;
use crate::support::error::{ErrorKind, Locate, Result, bail, error};
use crate::support::files::{OutputFile, allow_update, is_same_file, is_tree};
use crate::support::text::{counted, first_few};
use crate::workflow::{Drawn, Fault, Goal, Samplers, default_sampler};

/// So many of the features that pins leave dead are named. `inspect --json` has all.
const DEAD_SHOWN: usize = 50;

/// Matching more rows than these would take longer than updating them, and they have kept their places anyway.
const MOST_MATCHED: usize = 10_000;

/// Draw a sample of a model, or bring an earlier sample up to date
#[derive(clap::Args)]
pub struct SampleCommand {
    #[command(flatten)]
    goal: GoalArguments,

    #[arg(long, value_name = "NAME", help = sampler_help())]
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
    sampler_settings: SamplerSettings,
}

fn sampler_help() -> String {
    let (names, [fresh, updating]) = (Samplers::default().names().join(", "), [false, true].map(default_sampler));
    format!("The sampler: {names} [default: {fresh}; with --from, {updating}]")
}

impl SampleCommand {
    pub fn execute(self, samplers: &Samplers, control: &Control) -> Result<Verdict> {
        let request = self.goal.request()?;
        let settings = self.sampler_settings.values()?;
        let is_exploring = settings.get("explore").is_some_and(|explore| explore == true);
        let is_updating = !self.from.is_empty() && !is_exploring;
        let name = self.sampler.as_deref().unwrap_or(default_sampler(is_updating));
        if name == default_sampler(false) {
            let time = settings.get("time").and_then(|time| humantime::parse_duration(time.as_str()?).ok());
            time.and_then(|time| Budget::Time(time).time_for_a_sample())
                .inspect(|&time| exit_unless_result_within(time, control));
        }
        let goal = self.goal.resolve(&request, control)?;
        let sampler = samplers.for_goal(name, &settings, &goal)?;
        self.ensure_flags_fit(name, &*sampler, is_exploring)?;

        let out = named_file(&self.out);
        let in_place = out.filter(|out| is_updating && is_same_file(&self.from[0], out));
        in_place.inspect(|path| allow_update(path));
        let earlier = self.earlier(&goal, &request.renames, is_exploring)?;
        // A search may take hours, so an output that cannot be written has to fail before it.
        let format = self.format(&goal, in_place)?;
        let output = out.map(|path| SampleOutput::claim(path, format)).transpose()?;
        output.iter().try_for_each(|output| output.ensure_fits(goal.model()))?;
        let witness_file = self.witness.as_deref().map(|path| OutputFile::claim(path, Witness::FILE)).transpose()?;
        let lost = goal.features_lost_to_pins()?;
        if !lost.is_empty() {
            say!(
                "warning: the pins leave {} dead that the model allows: {}",
                counted(lost.len(), "feature"),
                first_few(&lost, DEAD_SHOWN, ", ")
            );
        }

        let drawn = goal.draw(&*sampler, earlier.as_ref(), self.seed, control)?;
        let (sample, model) = (&drawn.outcome.sample, goal.model());
        if let Some(fault) = drawn.verdict.faults.iter().find(|fault| !matches!(fault, Fault::BelowMinimum(_))) {
            say!("`{name}` failed the check, so nothing is written: {fault}");
            return Ok(Verdict::Failed);
        }
        if let (Some(path), Some(earlier)) = (in_place, &earlier) {
            goal.ensure_update_loses_nothing(earlier, sample, control).in_file(path)?;
        }
        // A sample that fails must not cost one that is there.
        let is_written = drawn.verdict.passes() || !out.is_some_and(|out| out.is_file() || out.is_dir());
        match output {
            Some(output) if is_written => output.write(sample, Some(model))?,
            Some(_) => {}
            None => emit(None, |out| sample.write_to(out, format, Some(model)))?,
        }
        format.caveat(Some(model)).inspect(|caveat| say!("warning: {caveat}"));
        say!("{}", describe_size(&drawn));
        if let Some(file) = witness_file.filter(|_| is_written) {
            let missing = || error!(BadRequest, "there is no witness: the search for one had no time to start");
            let witness = drawn.outcome.witness.as_ref().ok_or_else(missing)?;
            file.write(|out| witness.write(model, out))?;
        }
        if let Some(earlier) = earlier.filter(|_| is_updating && !control.is_stopped()) {
            say_changes(&earlier, sample, control)?;
        }
        if let Some(coverage) = drawn.verdict.coverage.as_ref().filter(|_| !sampler.promises_coverage()) {
            say_gaps(coverage, &goal);
        }
        drawn.verdict.faults.iter().for_each(|fault| say!("{fault}; allow more configurations"));
        if !is_written {
            say!("the earlier sample stays as it is");
        }
        Ok(Verdict::passed_if(drawn.verdict.passes()))
    }

    fn ensure_flags_fit(&self, name: &str, sampler: &dyn Sampler, is_exploring: bool) -> Result<()> {
        let is_sample = |path: &&PathBuf| self.out.iter().any(|out| is_same_file(path, out));
        if !self.from.is_empty() && !sampler.follows_history() {
            bail!(
                Unsupported,
                "`{name}` cannot start from an earlier sample; use `stable`, or `compact` with --explore"
            );
        } else if is_exploring && self.from.is_empty() {
            bail!(BadRequest, "--explore needs the earlier samples; name each with --from");
        } else if self.witness.is_some() && !sampler.seeks_witness() {
            bail!(
                BadRequest,
                "--witness needs `compact` with some effort or time; nothing else looks for a lower bound"
            );
        } else if self.from.is_empty() && !self.renames.is_empty() {
            bail!(BadRequest, "--rename applies to an earlier sample; name it with --from");
        } else if !is_exploring && self.from.len() > 1 {
            bail!(BadRequest, "only --explore takes more than one --from");
        } else if let Some(witness) = self.witness.as_ref().filter(is_sample) {
            return Err(error!(WouldLoseData, "this is the sample; write the witness to another file").in_file(witness));
        }
        Ok(())
    }

    /// The format to write. A sample that is updated in place keeps the one that it has.
    fn format(&self, goal: &Goal, in_place: Option<&Path>) -> Result<Format> {
        let out = named_file(&self.out);
        let format = match (self.to, in_place) {
            (Some(format), _) => format,
            (None, Some(path)) => Format::of(path, None).or_else(|_| Format::of(path, Some(goal.model())))?,
            (None, None) => Format::for_path(out.unwrap_or(Path::new("")))?,
        };
        if format.is_folder() && out.is_none() {
            bail!(BadRequest try NameOutput, "the format {format} is a folder; name one");
        } else if let Some(path) = in_place.filter(|_| !format.is_readable()) {
            let refusal =
                error!(WouldLoseData, "the format {format} cannot be read back, so it must not replace the sample");
            return Err(refusal.in_file(path));
        }
        Ok(format)
    }

    /// The samples of `--from` as one, under today's names.
    fn earlier(&self, goal: &Goal, renames: &Renames, is_exploring: bool) -> Result<Option<Sample>> {
        let features = goal.model().features();
        let read = |path: &PathBuf| {
            // A sample that lists its features needs no model, and may then have some that the model lost.
            let listed = Sample::read(path).map(|old| if is_tree(path) { without_uncounted(&old, goal) } else { old });
            let old = listed.or_else(|_| read_products(path, None, goal.model()));
            let hint = "if it is of an earlier model, write it as CSV with `sampline convert --model`";
            let old = old.map_err(|error| if is_tree(path) { error.advising(hint) } else { error })?;
            let carried = goal.carry_over(&old, &self.renames.for_step(renames.clone(), old.features(), features)?);
            carried.map_err(|error| match error.kind() {
                ErrorKind::Mismatch => error.advising("leave out --from to start anew"),
                _ => error,
            })
        };
        let samples: Vec<Sample> = self.from.iter().map(|path| read(path).in_file(path)).try_collect()?;
        Ok(if is_exploring { Some(Sample::stacked(features, &samples)) } else { samples.into_iter().next() })
    }
}

fn describe_size(Drawn { outcome, verdict }: &Drawn) -> String {
    let is_complete = verdict.coverage.as_ref().is_none_or(Coverage::is_complete);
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

fn say_changes(earlier: &Sample, sample: &Sample, control: &Control) -> Result<()> {
    let (comparison, measure) = if earlier.size().min(sample.size()) > MOST_MATCHED {
        (compare_in_place(earlier, sample)?, "similarity at least")
    } else {
        (compare(earlier, sample, control)?, "similarity")
    };
    for line in changes::of_features(&FeatureChanges::between(earlier.features(), sample.features())) {
        say!("{line}");
    }
    say!("{}; {measure} {:.4}", changes::of_rows(&comparison, earlier.size(), sample.size()), comparison.similarity());
    Ok(())
}

fn say_gaps(coverage: &Coverage, goal: &Goal) {
    let missing = HumanCount(coverage.valid_interactions - coverage.covered_interactions);
    say!(
        "{}% covered; {missing} of {} left uncovered",
        coverage.percent(),
        counted(coverage.valid_interactions, "valid interaction")
    );
    for interaction in &coverage.examples {
        say!("  not covered: {}", interaction.iter().rev().map(|&literal| goal.model().describe(literal)).join(" & "));
    }
}

/// FeatureIDE's files list the abstract features too, which would pass for removed ones.
fn without_uncounted(sample: &Sample, goal: &Goal) -> Sample {
    let (model, names) = (goal.model(), sample.features());
    let counts = |name: &String| model.find(name).is_none_or(|variable| variable < model.features().len());
    let columns = names.iter().positions(counts).collect_vec();
    let kept: Vec<String> = columns.iter().map(|&column| names[column].clone()).collect();
    Sample::new(kept.into(), sample.rows().select_columns(columns))
}
