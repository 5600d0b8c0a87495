//! `sampline cumulative`.

mod next;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::cli::choices::one_of;
use crate::cli::history::VersionArguments;
use crate::coverage::{Criterion, Cumulative, Group, Judge, Relation, Violation, read_products};
use crate::model::Model;
use crate::model::history::History;
use crate::sample::{Format, Sample};
use itertools::Itertools;
use next::Target;
use serde_json::json;

use crate::cli::Verdict;
use crate::cli::output::{print, print_json, say};
use crate::cli::renames::RenameArguments;
use crate::cli::request::CriterionArguments;
use crate::support::control::Control;
use crate::support::error::{Locate, Result, error};
use crate::support::files::is_tree;
use crate::support::text::{aligned, counted};
use crate::workflow::Request;

/// Triples are followed by default up to so many features, for which they take seconds.
const TRIPLES_UP_TO: usize = 1000;

/// Show the coverage after each tested product, and what is new in the next one
#[derive(clap::Args)]
#[command(mut_arg("strength", |t| t.help("The strength: the highest one to follow [default: 3; above 1,000 features, 2]")))]
pub struct CumulativeCommand {
    /// A model, or a folder or archive of versions
    #[arg(value_name = "MODEL|HISTORY")]
    path: PathBuf,

    /// The tested products, oldest first. In a history, name each after its version or write VERSION=PATH
    #[arg(value_name = "SAMPLE", required = true)]
    samples: Vec<PathBuf>,

    #[command(flatten)]
    criterion: CriterionArguments,

    /// A product of the last version: list its interactions that no tested product had
    #[arg(long, value_name = "FILE")]
    next: Option<PathBuf>,

    /// How many of them to list at each strength, or `all`
    #[arg(long, value_name = "N", default_value = "20", requires = "next", value_parser = amount)]
    list: u64,

    /// Count every interaction above t = 3 too, however long that takes
    #[arg(long)]
    exact: bool,

    /// The source of all random choices: the draws for estimates
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// The format of the samples to read [default: told from their content]
    #[arg(long, value_parser = one_of::<Format>(), hide_possible_values = true)]
    format: Option<Format>,

    /// Where to write: a folder for the table, its curve and a page
    #[cfg(feature = "experiments")]
    #[arg(short, long, value_name = "DIR", value_parser = crate::cli::output::folder())]
    out: Option<PathBuf>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten, next_help_heading = "History")]
    renames: RenameArguments,

    #[command(flatten)]
    selection: VersionArguments,
}

fn amount(text: &str) -> Result<u64, &'static str> {
    if text.eq_ignore_ascii_case("all") { Ok(u64::MAX) } else { text.parse().or(Err("expected a number or `all`")) }
}

/// A version, and the samples that were tested in it.
struct Stage {
    version: String,
    judge: Judge,
    samples: Vec<(String, Sample)>,
}

impl CumulativeCommand {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let request = self.criterion.request(&self.path)?;
        let (earlier, last) = self.stages(&request, control)?;
        let stages = || earlier.iter().chain([&last]);
        let is_small = stages().all(|stage| stage.judge.model().features().len() <= TRIPLES_UP_TO);
        let criterion =
            Criterion { strength: request.strength.unwrap_or(if is_small { 3 } else { 2 }), ..request.criterion() };
        let models = stages().map(|stage| (Relation::of(stage.judge.model()), stage.judge.model())).collect_vec();
        for group in &criterion.groups {
            let is_known = |name: &String| models.iter().any(|(relation, model)| relation.can_group(name, model));
            // A member that no version has is a mistake, for which the last version gives the reason.
            let unknown = group.features.iter().filter(|name| !is_known(name)).cloned().collect_vec();
            if !unknown.is_empty() {
                let only_unknown =
                    Criterion { strength: 1, groups: vec![Group { features: unknown, ..group.clone() }] };
                only_unknown.demands(last.judge.model()).in_file(format!("group `{}`", group.name))?;
            }
        }
        let every_name =
            stages().flat_map(|stage| stage.judge.model().features().iter()).unique().cloned().collect_vec();
        let renames = self.renames.resolve(request.renames.clone(), &every_name, &every_name)?;
        let next = self.next.as_ref().map(|path| self.read_next(path, last.judge.model()).in_file(path)).transpose()?;

        let mut life = Cumulative::new(criterion.clone()).exact(self.exact).seeded(self.seed);
        for Stage { version, judge, samples } in earlier {
            life.rename(|sample| renames.apply(sample, judge.model().features()))?;
            life.add(&version, &judge, &samples, control)?;
        }
        life.rename(|sample| renames.apply(sample, last.judge.model().features()))?;
        life.add(&last.version, &last.judge, &last.samples, control)?;

        #[cfg(feature = "experiments")]
        if let Some(folder) = &self.out {
            crate::report::write_cumulative(&life, &stem(&self.path), folder)?;
            say!("wrote {} to {}", crate::report::CUMULATIVE_FILES.join(", "), folder.display());
        }
        let target = next.map(|product| Target { judge: &last.judge, life: &life, product, control });
        let criteria = each_strength(&criterion, &last.judge);
        let products = life.steps().iter().filter_map(|step| step.product.as_ref());
        let invalid = products.filter(|product| !product.valid).count();
        if self.json {
            let next = target.map(|target| criteria.map(|it| target.json(&it, self.list)).collect::<Result<Vec<_>>>());
            print_json(&json!({ "valid": invalid == 0, "steps": life.steps(), "next": next.transpose()? }))?;
        } else {
            print(text(&life))?;
            if let Some(target) = target {
                criteria.into_iter().try_for_each(|criterion| target.print(&criterion, self.list))?;
            }
        }
        if invalid > 0 {
            say!("{} not counted; `sampline check` says why", counted(invalid, "invalid product"));
        }
        Ok(Verdict::passed_if(invalid == 0))
    }

    /// The versions in which products were tested, and the last version.
    fn stages(&self, request: &Request, control: &Control) -> Result<(Vec<Stage>, Stage)> {
        let stage = |version: String, model: Model, paths: &[PathBuf]| -> Result<Stage> {
            let judge = crate::workflow::judge(request.narrow(model)?)?;
            let read =
                |path: &PathBuf| Ok((path.display().to_string(), read_products(path, self.format, judge.model())?));
            Ok(Stage { samples: paths.iter().map(read).collect::<Result<_>>()?, version, judge })
        };
        if !is_tree(&self.path) {
            return Ok((Vec::new(), stage(stem(&self.path), request.read_model(&self.path)?, &self.samples)?));
        }
        let history = History::open(&self.path, &self.selection.clone().into())?;
        history.warnings().iter().for_each(|warning| say!("warning: {warning}"));
        let mut paths: BTreeMap<usize, Vec<PathBuf>> = BTreeMap::new();
        for sample in &self.samples {
            let (version, path) = version_of(sample, &history).in_file(sample)?;
            paths.entry(version).or_default().push(path);
        }
        let load = |at: usize, paths: &[PathBuf]| {
            control.checkpoint("reading versions", at, history.versions().len())?;
            let version = &history.versions()[at];
            stage(version.name.clone(), history.model(version, request.scope.unwrap_or_default())?, paths)
        };
        let last = history.versions().len() - 1;
        let last = load(last, &paths.remove(&last).unwrap_or_default())?;
        Ok((paths.iter().map(|(&at, paths)| load(at, paths)).try_collect()?, last))
    }

    fn read_next(&self, path: &Path, model: &Model) -> Result<Vec<u64>> {
        let sample = read_products(path, self.format, model)?;
        let Ok(product) = sample.rows().rows().exactly_one() else {
            return Err(error!(BadRequest, "--next takes one product, but this has {}", sample.size()));
        };
        match Violation::of_row(model, product) {
            Some(Violation { constraints, .. }) => Err(error!(
                InvalidConfiguration,
                "this product is not valid; it breaks\n  {}",
                constraints.iter().join("\n  ")
            )),
            None => Ok(product.to_vec()),
        }
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// The version of a sample, and its path: from `VERSION=PATH`, or the name of its file or of a folder above.
fn version_of(sample: &Path, history: &History) -> Result<(usize, PathBuf)> {
    if let Some((version, path)) = sample.to_str().and_then(|text| text.split_once('=')).filter(|_| !sample.exists()) {
        return Ok((history.position(version)?, path.into()));
    }
    let parts = sample.iter().rev().map(|part| part.to_string_lossy().into_owned());
    // A version's name may have dots, so a file's name counts both with and without its extension.
    let mut names = parts.clone().take(1).chain([stem(sample)]).chain(parts.skip(1));
    let version = names.find_map(|name| history.versions().iter().position(|version| version.name == name));
    version.map(|version| (version, sample.to_owned())).ok_or_else(|| {
        let example = format!("{}={}", history.versions()[0].name, sample.display());
        error!(Mismatch, "this path names no version of the history; give its version, as in `{example}`")
    })
}

fn text(life: &Cumulative) -> String {
    let (header, rows) = life.table();
    let labels = header.len() - life.series().len();
    let table = aligned(header, rows, |column| column >= labels);
    let note = life.is_estimated().then_some(Cumulative::ESTIMATE_NOTE);
    [table.as_str()].into_iter().chain(note).join("\n")
}

/// Each strength up to the criterion's. The last comes with what the version has of the groups.
fn each_strength(criterion: &Criterion, judge: &Judge) -> impl Iterator<Item = Criterion> {
    (1..criterion.strength).map(Criterion::t_wise).chain([criterion.within(judge.model())])
}
