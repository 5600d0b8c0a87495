//! Follows a history with `stable`, and shows how alike consecutive samples are.
//!
//! `cargo run --example compare -- FOLDER`

use std::path::Path;

use sampline::coverage::Criterion;
use sampline::model::FeatureScope;
use sampline::model::history::{History, Selection};
use sampline::sample::Sample;
use sampline::samplers::{Sampler, Stable, Task};
use sampline::stability::compare;
use sampline::{Error, Result};

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).ok_or_else(|| Error::new("usage: compare FOLDER"))?;
    let (history, pairwise) = (History::open(Path::new(&path), &Selection::default())?, Criterion::t_wise(2));

    let mut earlier: Option<Sample> = None;
    for version in history.versions() {
        let model = history.model(version, FeatureScope::Concrete)?;
        let task = Task { earlier: earlier.as_ref(), ..Task::new(&model, &pairwise) };
        let sample = Stable::default().sample(&task)?.sample;
        if let Some(earlier) = &earlier {
            let similarity = compare(earlier, &sample, &task.control)?.similarity();
            println!("{}: {} configurations, similarity {similarity:.3}", version.name, sample.size());
        }
        earlier = Some(sample);
    }
    Ok(())
}
