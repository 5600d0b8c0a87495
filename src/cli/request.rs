//! The flags that say what a sample is for. With the settings file, they make a [`Request`].

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::cli::choices::one_of;
use crate::cli::output::say;
use crate::coverage::Group;
use crate::model::FeatureScope;
use crate::support::control::Control;
use crate::support::error::Result;
use crate::workflow::{Goal, Pin, Request};

/// Which configurations of a model are valid, and which of its features count.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct ModelArguments {
    /// A TOML file with t, pins and limits; flags override its values and add to its lists [default: the
    /// sampline.toml beside the model]
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,

    /// Do not read the sampline.toml beside the model
    #[arg(long, conflicts_with = "settings")]
    no_settings: bool,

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

/// What is to be covered, and under which constraints.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct CriterionArguments {
    /// The strength: how many features make an interaction [default: 2]
    #[arg(short = 't', value_name = "T")]
    strength: Option<usize>,

    /// Features to cover at a strength of their own, such as 'locks:3=Keypad,Camera,Alarm'
    #[arg(long, value_name = "NAME:T=FEATURES", value_parser = group)]
    group: Vec<Group>,

    #[command(flatten)]
    model: ModelArguments,
}

/// A model, and all that a sample of it has to meet.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct GoalArguments {
    /// The feature model
    #[arg(value_name = "MODEL")]
    pub path: PathBuf,

    #[command(flatten)]
    criterion: CriterionArguments,

    /// Rows, possibly partial, that the sample begins with and never changes
    #[arg(long, value_name = "FILE")]
    keep: Option<PathBuf>,

    /// The most configurations that the sample may have; if too few, compact and stable cover what they can
    #[arg(long, value_name = "N")]
    limit: Option<std::num::NonZeroUsize>,

    /// The share of the valid interactions that is enough, from 0 to 1 [default: all of them]
    #[arg(long, value_name = "SHARE")]
    min_coverage: Option<f64>,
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

impl ModelArguments {
    /// The request of the flags, on top of the named settings file or the one beside a `model`.
    pub fn request(&self, model: Option<&Path>) -> Result<Request> {
        let beside = model.filter(|_| self.settings.is_none() && !self.no_settings).and_then(Request::file_beside);
        if let Some(path) = &beside {
            say!("using the settings in {}, which `--no-settings` turns off", path.display());
        }
        let file = self.settings.as_ref().or(beside.as_ref()).map(Request::read).transpose()?;
        let flag = |list: &str| format!("--{}", list.trim_end_matches('s'));
        Ok(file.unwrap_or_default().overridden_by(Request {
            scope: self.features,
            enforce: self.enforce.clone(),
            pins: Pin::listed([&self.require, &self.forbid, &self.constraint], flag),
            ..Request::default()
        }))
    }
}

impl CriterionArguments {
    pub fn request(&self, model: &Path) -> Result<Request> {
        let flags = Request { strength: self.strength, groups: self.group.clone(), ..Request::default() };
        Ok(self.model.request(Some(model))?.overridden_by(flags))
    }
}

impl GoalArguments {
    pub fn request(&self) -> Result<Request> {
        let flags = Request {
            keep: self.keep.clone(),
            limit: self.limit,
            min_coverage: self.min_coverage,
            ..Request::default()
        };
        Ok(self.criterion.request(&self.path)?.overridden_by(flags))
    }

    /// The goal of a request for the model. Whether that has a configuration at all may be hard to tell.
    pub fn resolve(&self, request: &Request, control: &Control) -> Result<Goal> {
        let model = request.read_model(&self.path)?;
        control.waiting_for("seeking a valid configuration", || request.resolve(model))
    }
}
