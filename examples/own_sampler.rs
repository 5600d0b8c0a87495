//! An experiment with a sampler of your own: `cargo run --example own_sampler -- FILE.toml DIR`.
//!
//! The file may name `best-of`, which draws `tries` samples with YASA and keeps the smallest.

use std::num::NonZeroU64;
use std::path::Path;

use sampline::experiment::{Experiment, Host, ResultFolder, serve};
use sampline::report::Report;
use sampline::samplers::{Outcome, Sampler, Task, Yasa};
use sampline::{Control, Error, Result};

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

fn main() -> Result<()> {
    // Jobs under limits run in copies of this program.
    let host = Host::default().with_sampler("best-of", |sampler: BestOf| sampler);
    let host = host.with_worker(std::env::current_exe()?, &["worker"]);
    let (arguments, control): (Vec<String>, _) = (std::env::args().skip(1).collect(), Control::default());
    match &arguments[..] {
        [only] if only == "worker" => serve(&host),
        [file, out] => {
            let experiment = Experiment::read(Path::new(file), host, &control)?;
            let folder = ResultFolder::open(Path::new(out))?;
            experiment.run(&folder, None, &control)?;
            let results = folder.results(&control)?;
            let report = Report::new(&results)?;
            println!("{}", report.summary());
            report.write_unless_worse(folder.path()).map(drop)
        }
        _ => Err(Error::new("usage: own_sampler FILE.toml DIR")),
    }
}
