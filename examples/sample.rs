//! Draws a pairwise sample of a model, checks it, and prints its configurations.
//!
//! `cargo run --example sample -- MODEL`

use sampline::coverage::{Criterion, Judge};
use sampline::model::{FeatureScope, Model};
use sampline::samplers::{Compact, Sampler, Task};
use sampline::{Error, Result};

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).ok_or_else(|| Error::new("usage: sample MODEL"))?;
    let (model, pairwise) = (Model::read(path, FeatureScope::Concrete)?, Criterion::t_wise(2));

    let task = Task::new(&model, &pairwise);
    let sample = Compact::default().sample(&task)?.sample;
    for row in 0..sample.size() {
        println!("{}", sample.selected(row).collect::<Vec<_>>().join(" "));
    }

    let coverage = Judge::new(model.clone())?.measure(&sample, &pairwise, 0, &task.control)?;
    println!("{}% of {} valid pairs", coverage.percent(), coverage.valid_interactions);
    Ok(())
}
