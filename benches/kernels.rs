//! The library's calls, on a small and a large generated model.

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion as Bench, SamplingMode};
use sampline::coverage::{Criterion, Judge};
use sampline::model::history::Generator;
use sampline::model::{FeatureScope, Model};
use sampline::samplers::{Random, Sampler, Stable, Task, Yasa};
use sampline::stability::compare;
use sampline::workflow::{Samplers, SettingValues};
use sampline::{Control, Result};

fn calls(bench: &mut Bench, initial_features: usize) -> Result<()> {
    let mut group = bench.benchmark_group(format!("{initial_features} features"));
    group.sampling_mode(SamplingMode::Flat);
    let (pairwise, control) = (Criterion::t_wise(2), Control::default());
    let generator = Generator { model_seed: 28, initial_features, versions: 2, rate: 0.01, ..Generator::default() };
    let history = generator.history(&control)?;
    let (first, second) = (&history.versions()[0], &history.versions()[1]);
    let (model, next) = (history.model(first, FeatureScope::Concrete)?, history.model(second, FeatureScope::Concrete)?);

    let text = history.text(first)?;
    let parse = || Model::parse(black_box(&text), "generated.uvl", FeatureScope::Concrete).unwrap();
    group.bench_function("Model::parse", |timer| timer.iter(parse));

    let task = Task::new(&model, &pairwise);
    let samplers = Samplers::default();
    for name in samplers.names().filter(|name| *name != "stable") {
        let sampler = samplers.named(name, &SettingValues::new())?;
        group.bench_function(name, |timer| timer.iter(|| sampler.sample(&task).unwrap()));
    }
    let sample = Yasa::default().sample(&task)?.sample;
    let earlier = Stable::default().sample(&task)?.sample;
    let step = Task { earlier: Some(&earlier), ..Task::new(&next, &pairwise) };
    group.bench_function("stable, one step", |timer| timer.iter(|| Stable::default().sample(&step).unwrap()));

    let measure = || Judge::new(model.clone()).unwrap().measure(&sample, &pairwise, 0, &control).unwrap();
    group.bench_function("Judge::measure", |timer| timer.iter(measure));

    let draw = |seed| Random { size: initial_features }.sample(&Task { seed, ..task.clone() });
    let (old, new) = (draw(1)?.sample, draw(2)?.sample);
    group.bench_function("compare, a row per feature", |timer| timer.iter(|| compare(&old, &new, &control).unwrap()));
    Ok(())
}

fn main() -> Result<()> {
    let short = Duration::from_millis(500);
    let mut bench = Bench::default().sample_size(10).warm_up_time(short).measurement_time(short).configure_from_args();
    calls(&mut bench, 50)?;
    calls(&mut bench, 1000)?;
    bench.final_summary();
    Ok(())
}
