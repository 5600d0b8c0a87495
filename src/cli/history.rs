//! The flags that choose the versions of a history.

use std::num::NonZeroUsize;

use crate::cli::choices::one_of;
use crate::model::history::{Period, Revisions, Selection};

#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct VersionArguments {
    /// The model's file name, where each version is a folder or archive of several files; in git, its path.
    #[arg(long, value_name = "NAME")]
    file: Option<String>,
    /// Keep only what matches this pattern: versions, or folders above them
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Leave out what matches this pattern: versions, or folders above them
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// The first version, or the start of its name.
    #[arg(long = "from-version", value_name = "VERSION")]
    from: Option<String>,
    /// The last version, or the start of its name.
    #[arg(long = "to-version", value_name = "VERSION")]
    to: Option<String>,
    /// Keep the first version and every so many after it.
    #[arg(long, value_name = "N")]
    every: Option<NonZeroUsize>,
}

impl From<VersionArguments> for Selection {
    fn from(VersionArguments { file, include, exclude, from, to, every }: VersionArguments) -> Self {
        Self { file, include, exclude, from, to, every }
    }
}

#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct GitArguments {
    /// The commits, as git spells them, such as v1.0..main [default: HEAD]
    #[arg(long = "revisions", value_name = "RANGE")]
    range: Option<String>,
    /// What makes a version in git [default: commit]
    #[arg(long, value_parser = one_of::<Period>())]
    per: Option<Period>,
}

impl From<GitArguments> for Revisions {
    fn from(GitArguments { range, per }: GitArguments) -> Self {
        Self { range, per }
    }
}
