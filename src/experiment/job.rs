//! One job: draw a sample of one version, and check it.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::plan::{Source, Treatment};
use super::{Reseed, SampleRecord, Status};
use crate::control::Control;
use crate::coverage::{Coverage, Criterion, Judge};
use crate::error::Result;
use crate::sample::Sample;
use crate::samplers::Task;
use crate::seed;

/// Seeds keep to 15 digits, which spreadsheets and JSON readers hold exactly.
const SEED_MASK: u64 = (1 << 48) - 1;

/// All that decides a sample, besides the model and the sampler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct SamplingJob {
    version: String,
    criterion: Criterion,
    seed: u64,
    shuffle_seed: Option<u64>,
}

impl SamplingJob {
    /// The job's seeds come from its identity, never from scheduling.
    pub fn new(root_seed: u64, history: &str, version: &str, treatment: &Treatment, repetition: usize) -> Self {
        let series = seed::derive(root_seed, &[history, &repetition.to_string()]);
        let treated = seed::derive(series, &[&treatment.identity()]);
        let seed = match treatment.reseed {
            Reseed::Version => seed::derive(treated, &[version]),
            Reseed::Repetition => treated,
        };
        Self {
            version: version.to_owned(),
            criterion: Criterion::t_wise(treatment.strength),
            seed: seed & SEED_MASK,
            // All samplers see the same shuffled model.
            shuffle_seed: treatment.shuffle.then(|| seed::derive(series, &["shuffle", version])),
        }
    }

    /// The job's record, and its sample if that is sound.
    pub fn run(
        &self,
        source: &Source,
        judge: &Judge,
        earlier: Option<&Sample>,
        control: &Control,
    ) -> (SampleRecord, Option<Sample>) {
        let start = Instant::now();
        let drawn = self.draw(source, judge, earlier, control);
        let seconds = start.elapsed().as_secs_f64();
        let checked = drawn.and_then(|sample| Ok((judge.measure(&sample, &self.criterion, 0, control)?, sample)));
        let record = SampleRecord {
            version: self.version.clone(),
            seed: self.seed,
            status: match &checked {
                Ok((coverage, _)) => {
                    verdict(coverage, matches!(source, Source::Sampler(sampler) if sampler.promises_coverage()))
                }
                Err(error) => Status::Error(error.to_string()),
            },
            size: checked.as_ref().ok().map(|(_, sample)| sample.size()),
            coverage: checked.as_ref().ok().map(|(coverage, _)| coverage.ratio()),
            seconds,
        };
        let sound = checked.ok().filter(|_| record.status == Status::Ok).map(|(_, sample)| sample);
        (record, sound)
    }

    fn draw(&self, source: &Source, judge: &Judge, earlier: Option<&Sample>, control: &Control) -> Result<Sample> {
        match source {
            Source::Recording(recording) => recording.sample(&self.version, judge.model()),
            Source::Sampler(sampler) => {
                let shuffled = self.shuffle_seed.map(|seed| judge.model().shuffled(seed));
                let model = shuffled.as_ref().unwrap_or(judge.model());
                let task =
                    Task { seed: self.seed, earlier, control: control.clone(), ..Task::new(model, &self.criterion) };
                sampler.sample(&task)?.sample.aligned_to(judge.model())
            }
        }
    }
}

fn verdict(coverage: &Coverage, must_be_complete: bool) -> Status {
    let missing = coverage.valid_interactions - coverage.covered_interactions;
    match coverage.invalid_rows.first() {
        Some(row) => Status::Invalid(format!("configuration {} breaks the model", row + 1)),
        None if must_be_complete && missing > 0 => {
            Status::Incomplete(format!("{missing} valid interactions are not covered"))
        }
        None => Status::Ok,
    }
}
