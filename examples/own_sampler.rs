//! All of `sampline`, with one more sampler that `sample` can use, and experiment files can name and sweep.
//!
//! `cargo run --example own_sampler -- run examples/own_sampler.toml`
//! `cargo run --example own_sampler -- sample MODEL --sampler best-of --set tries=5`

use std::num::NonZeroU64;
use std::process::ExitCode;

use sampline::Result;
use sampline::samplers::{Outcome, Sampler, Task, Yasa};
use sampline::workflow::Samplers;

/// Draws `tries` samples with YASA, and keeps the smallest. Its fields are its settings.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct BestOf {
    tries: NonZeroU64,
}

impl Sampler for BestOf {
    fn sample(&self, task: &Task) -> Result<Outcome> {
        let draw = |attempt| Yasa::default().sample(&Task { seed: task.seed + attempt, ..task.clone() });
        (1..self.tries.get()).try_fold(draw(0)?, |best, attempt| {
            Ok(std::cmp::min_by_key(best, draw(attempt)?, |outcome| outcome.sample.size()))
        })
    }
}

fn main() -> ExitCode {
    sampline::cli::main_with(Samplers::default().with("best-of", |sampler: BestOf| sampler))
}
