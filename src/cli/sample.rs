//! `sampline sample`.

use std::path::PathBuf;

use sampline::samplers::{self, Settings, Task};
use sampline::{Control, Result};

use super::Verdict;
use super::options::Goal;
use super::output::{counted, emit, say};

/// Draw a sample of a model
#[derive(clap::Args)]
pub struct SampleCommand {
    #[command(flatten)]
    goal: Goal,

    #[arg(long, value_name = "NAME", default_value = "yasa", help = format!("The algorithm: {}", samplers::NAMES.join(", ")))]
    sampler: String,

    /// The source of all random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,

    #[command(flatten, next_help_heading = "Sampler settings")]
    settings: Settings,
}

impl SampleCommand {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        let sampler = samplers::named(&self.sampler, &self.settings)?;
        let (model, criterion) = self.goal.load()?;
        samplers::ensure_strength(&*sampler, &self.sampler, criterion.strength)?;
        let task = Task { seed: self.seed, control: control.clone(), ..Task::new(&model, &criterion) };
        let sample = sampler.sample(&task)?.sample;
        emit(self.out.as_deref(), |out| sample.write(out))?;
        say!("{}", counted(sample.size(), "configuration"));
        Ok(Verdict::Passed)
    }
}
