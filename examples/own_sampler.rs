//! All of `sampline`, with one more sampler that experiment files can name and sweep.
//!
//! `cargo run --example own_sampler -- run examples/own_sampler.toml`

use std::num::NonZeroU64;
use std::process::ExitCode;

use sampline::Result;
use sampline::experiment::Host;
use sampline::samplers::{Outcome, Sampler, Task, Yasa};

/// Draws `tries` samples with YASA, and keeps the smallest. Its fields are its keys in an experiment.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct BestOf {
    tries: NonZeroU64,
}

impl Sampler for BestOf {
    fn sample(&self, task: &Task) -> Result<Outcome> {
        let draw = |attempt| Yasa { passes: 1 }.sample(&Task { seed: task.seed + attempt, ..task.clone() });
        (1..self.tries.get()).try_fold(draw(0)?, |best, attempt| {
            Ok(std::cmp::min_by_key(best, draw(attempt)?, |outcome| outcome.sample.size()))
        })
    }
}

fn main() -> ExitCode {
    sampline::cli::main_with(Host::default().with_sampler("best-of", |sampler: BestOf| sampler))
}
