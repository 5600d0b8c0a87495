//! The arguments that mean the same in several commands.

use std::path::PathBuf;

use sampline::Result;
use sampline::coverage::Criterion;
use sampline::model::{FeatureScope, Model};

/// A model, and what a sample of it has to cover.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct Goal {
    /// The feature model
    model: PathBuf,

    /// The strength: how many features make an interaction
    #[arg(short = 't', value_name = "T", default_value_t = 2)]
    strength: usize,

    /// Which features count
    #[arg(long, value_enum, default_value_t)]
    features: FeatureScope,
}

impl Goal {
    pub fn load(&self) -> Result<(Model, Criterion)> {
        Ok((Model::read(&self.model, self.features)?, Criterion::t_wise(self.strength)))
    }
}
