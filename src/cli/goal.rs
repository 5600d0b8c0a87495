//! What a sample is for: the model, the criterion and the pins, from flags and a settings file.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use crate::cli::choices::one_of;
use crate::coverage::{Criterion, Group, enforcing, read_partial_products};
use crate::model::{FeatureScope, Lit, Model};
use crate::samplers::kept_rows;
use crate::stability::Renames;
use crate::support::error::{Locate, Result, error};
use crate::support::files::{parse_toml, read_text};
use itertools::Itertools;
use serde::Deserialize;

/// A model, and what a sample of it has to do.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct GoalArguments {
    /// The feature model
    model: PathBuf,

    #[command(flatten)]
    rules: RuleArguments,

    /// Rows, possibly partial, that the sample begins with and never changes
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,

    /// The share of the valid interactions that is enough, from 0 to 1 [default: all of them, unless the
    /// sample has used up its --limit]
    #[arg(long, value_name = "SHARE")]
    min_coverage: Option<f64>,
}

/// What is to be covered, and under which constraints.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct RuleArguments {
    /// A TOML file with t, pins and limits; flags override its values and add to its lists
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,

    /// The strength: how many features make an interaction [default: 2]
    #[arg(short = 't', value_name = "T")]
    strength: Option<usize>,

    /// Features to cover at a strength of their own, such as 'locks:3=Keypad,Camera,Alarm'
    #[arg(long, value_name = "NAME:T=FEATURES", value_parser = group)]
    group: Vec<Group>,

    /// Which of the model's constraints hold: all, none, a line or lines such as 12-20, or a constraint's text [default: all]
    #[arg(long, value_name = "CONSTRAINTS")]
    enforce: Vec<String>,

    /// Which features count [default: concrete]
    #[arg(long, value_parser = one_of::<FeatureScope>())]
    features: Option<FeatureScope>,

    /// Only configurations that select this feature
    #[arg(long, value_name = "FEATURE")]
    require: Vec<String>,

    /// Only configurations that deselect this feature
    #[arg(long, value_name = "FEATURE")]
    forbid: Vec<String>,

    /// Only configurations that satisfy this formula, such as '!(tokio & "async-std")'
    #[arg(long, value_name = "FORMULA")]
    constraint: Vec<String>,
}

/// Reads `NAME:T=FEATURES`. The features are a row of CSV, so a name with a comma stands in quotes.
fn group(text: &str) -> Result<Group, &'static str> {
    let parse = || {
        let (head, features) = text.split_once('=')?;
        let (name, strength) = head.rsplit_once(':')?;
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(features.trim().as_bytes());
        let row = reader.records().exactly_one().ok()?.ok()?;
        let features = row.iter().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect();
        Some(Group { name: name.trim().to_owned(), features, strength: strength.trim().parse().ok()? })
    };
    parse().ok_or("expected a name, a strength and features, such as 'locks:3=Keypad,Camera,Alarm'")
}

/// Words to follow "at t = 2".
pub fn in_groups(groups: &[Group]) -> String {
    groups.iter().map(|group| format!(" and in {} at t = {}", group.name, group.strength)).join("")
}

/// The settings file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SettingsFile {
    t: Option<usize>,
    group: Vec<Group>,
    enforce: Vec<String>,
    features: Option<FeatureScope>,
    require: Vec<String>,
    forbid: Vec<String>,
    constraints: Vec<String>,
    keep: Option<PathBuf>,
    rename: Renames,
    limit: Option<NonZeroUsize>,
    min_coverage: Option<f64>,
}

/// What the arguments resolve to.
pub struct Goal {
    /// The model, narrowed by the pins.
    pub model: Model,
    pub criterion: Criterion,
    pub kept: Vec<Vec<Lit>>,
    pub renames: Renames,
    pub limit: Option<NonZeroUsize>,
    pub min_coverage: Option<f64>,
    /// The settings file and the file of kept rows, where there are any.
    pub files: Vec<PathBuf>,
}

/// The flags together with their settings file.
pub struct Rules<'a> {
    flags: &'a RuleArguments,
    file: SettingsFile,
    path: &'a Path,
}

impl RuleArguments {
    pub fn load(&self) -> Result<Rules<'_>> {
        let path = self.settings.as_deref().unwrap_or(Path::new(""));
        let file = match self.settings {
            Some(_) => parse_toml(&read_text(path)?).in_file(path)?,
            None => SettingsFile::default(),
        };
        Ok(Rules { flags: self, file, path })
    }
}

impl Rules<'_> {
    pub fn scope(&self) -> FeatureScope {
        self.flags.features.or(self.file.features).unwrap_or_default()
    }

    pub fn renames(&self) -> &Renames {
        &self.file.rename
    }

    pub fn criterion(&self, default_strength: usize) -> Criterion {
        let strength = self.flags.strength.or(self.file.t).unwrap_or(default_strength);
        Criterion { strength, groups: [&self.file.group[..], &self.flags.group].concat() }
    }

    /// A model under the chosen constraints of its own, and the pins.
    pub fn narrow(&self, mut model: Model) -> Result<Model> {
        let Self { flags, file, path } = self;
        let enforced = [&file.enforce[..], &flags.enforce].concat();
        if !enforced.is_empty() {
            model = enforcing(&model, &enforced)?;
        }
        let in_file = |key: &str| format!("{} ({key})", path.display());
        for (origin, names, selected) in [
            (in_file("require"), &file.require, true),
            (in_file("forbid"), &file.forbid, false),
            ("--require".to_owned(), &flags.require, true),
            ("--forbid".to_owned(), &flags.forbid, false),
        ] {
            for name in names {
                let pin = Lit::new(model.variable(name).in_file(&origin)?, selected);
                model = model.extended(&origin, |builder| {
                    builder.clause([pin]);
                    Ok(())
                })?;
            }
        }
        for (origin, formulas) in
            [(in_file("constraints"), &file.constraints), ("--constraint".to_owned(), &flags.constraint)]
        {
            if !formulas.is_empty() {
                model = model.constrained(&formulas.join("\n"), &origin)?;
            }
        }
        Ok(model)
    }
}

impl GoalArguments {
    pub fn load(&self) -> Result<Goal> {
        let rules = self.rules.load()?;
        let model = rules.narrow(Model::read(&self.model, rules.scope())?)?;
        let criterion = rules.criterion(2);
        let Rules { file, path, .. } = rules;
        let beside_settings = |keep| path.parent().unwrap_or(path).join(keep);
        let keep = self.keep.clone().or(file.keep.map(beside_settings));
        let kept = match &keep {
            Some(keep) => kept_rows(&read_partial_products(keep, None, &model)?, &model).in_file(keep)?,
            None => Vec::new(),
        };
        let min_coverage = self.min_coverage.or(file.min_coverage);
        if let Some(share) = min_coverage.filter(|share| !(0.0..=1.0).contains(share)) {
            return Err(error!(BadRequest, "the minimum coverage is a share from 0 to 1, such as 0.95, not {share}"));
        }
        let files = self.rules.settings.iter().cloned().chain(keep).collect();
        Ok(Goal { model, criterion, kept, renames: file.rename, limit: file.limit, min_coverage, files })
    }
}
