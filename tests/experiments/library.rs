//! Experiments with a library user's own sampler.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use sampline::experiment::{Experiment, Host, ResultFolder, Results, Shard, Status};
use sampline::sample::Sample;
use sampline::samplers::{Outcome, Sampler, Task};
use sampline::{Control, Result};

use crate::support::Sandbox;
use crate::{HISTORY, free_model, history};

#[derive(serde::Deserialize)]
struct Settings {
    step: usize,
    panic_at: Option<usize>,
}

/// Draws `step` more rows of zeros than the sample before had.
struct Growing {
    settings: Settings,
    revision: u32,
    calls: Arc<AtomicUsize>,
}

impl Sampler for Growing {
    fn sample(&self, task: &Task) -> Result<Outcome> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        let features = task.model.features();
        assert_ne!(Some(features.len()), self.settings.panic_at, "as asked");
        let size = task.earlier.map_or(0, Sample::size) + self.settings.step;
        Ok(Sample::new(features.clone(), sampline::sample::BitMatrix::new(size, features.len())).into())
    }

    fn revision(&self) -> u32 {
        self.revision
    }

    fn promises_coverage(&self) -> bool {
        false
    }

    fn follows_history(&self) -> bool {
        true
    }
}

/// How often the sampler was called, and the results.
fn run(sandbox: &Sandbox, settings: &str, revision: u32, shard: Option<Shard>) -> (usize, Results) {
    sandbox.write("e.toml", format!("{HISTORY}[[sampler]]\nname = \"growing\"\n{settings}"));
    let (calls, control) = (Arc::new(AtomicUsize::new(0)), Control::default());
    let counter = calls.clone();
    let host =
        Host::default().with_sampler("growing", move |settings| Growing { settings, revision, calls: counter.clone() });
    let folder = ResultFolder::open(&sandbox.path("out")).unwrap();
    Experiment::read(&sandbox.path("e.toml"), host, &control).unwrap().run(&folder, shard, &control).unwrap();
    (calls.load(Ordering::Relaxed), folder.results(&control).unwrap())
}

/// The sizes along each series, with 0 for a job without a sample.
fn sizes(results: &Results) -> Vec<Vec<usize>> {
    let size = |record: &sampline::experiment::SampleRecord| record.job.sample.map_or(0, |sample| sample.size);
    results.series.iter().map(|series| series.samples.iter().chain(&series.control).map(size).collect()).collect()
}

#[test]
fn a_chain_reruns_from_a_change_until_its_samples_meet_the_old_ones() {
    let sandbox = history(5);
    let (calls, results) = run(&sandbox, "step = 1", 1, None);
    assert_eq!((calls, sizes(&results)), (6, vec![vec![1, 2, 3, 4, 5, 2]]));
    assert_eq!(results.series[0].noise_floor, Some(0.5));
    assert_eq!(run(&sandbox, "step = 1", 1, None).0, 0);
    // The third sample has other features, and so the fourth job another predecessor.
    sandbox.write("h/v3.cnf", free_model(1..10));
    assert_eq!(run(&sandbox, "step = 1", 1, None).0, 2);
    assert_eq!(run(&sandbox, "step = 1", 2, None).0, 6);
}

#[test]
fn a_chain_stays_within_one_shard() {
    let sandbox = history(3);
    let run_shard = |number| sizes(&run(&sandbox, "step = [1, 2]", 1, Shard::new(number, 2).ok()).1);
    assert_eq!(run_shard(2), [[0, 0, 0, 0], [2, 4, 6, 4]]);
    assert_eq!(run_shard(1), [[1, 2, 3, 2], [2, 4, 6, 4]]);
}

#[test]
fn a_panic_fails_one_job_and_the_chain_starts_afresh() {
    let (_, results) = run(&history(5), "step = 1\npanic_at = 10", 1, None);
    assert_eq!(sizes(&results), [[1, 2, 0, 1, 2, 2]]);
    let (_, version, record) = results.failures().exactly_one().ok().unwrap();
    assert_eq!((version, record.job.status), ("v3", Status::Crashed));
    assert_eq!(results.series[0].pairs.iter().map(Option::is_some).collect_vec(), [true, false, false, true]);
}
