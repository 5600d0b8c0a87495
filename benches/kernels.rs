//! The hot loops, on a generated model with the shape of a Kconfig tree.

use std::hint::black_box;

use criterion::Criterion as Bench;
use rand::{RngExt, SeedableRng};
use sampline::Control;
use sampline::coverage::{Criterion, Judge};
use sampline::model::{FeatureScope, Model};
use sampline::samplers::{self, Random, Sampler, Settings, Task};
use sampline::stability::compare;

/// DIMACS in which two features of three depend on an earlier one.
fn generated_dimacs(features: usize) -> String {
    let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(0);
    let children = (2..=features).filter(|child| child % 3 != 0);
    let clauses: Vec<String> =
        children.map(|child| format!("-{child} {} 0\n", 1 + random.random_range(0..child - 1) / 3 * 3)).collect();
    format!("p cnf {features} {}\n{}", clauses.len(), clauses.concat())
}

fn main() -> sampline::Result<()> {
    let mut bench = Bench::default().sample_size(20).configure_from_args();
    let text = generated_dimacs(600);
    let parse = || Model::parse(black_box(&text), "generated", FeatureScope::Concrete);
    bench.bench_function("parse DIMACS", |timer| timer.iter(parse));

    let (model, pairwise, control) = (parse()?, Criterion::t_wise(2), Control::default());
    let task = Task::new(&model, &pairwise);
    for name in samplers::NAMES {
        let sampler = samplers::named(name, &Settings::default())?;
        bench.bench_function(&format!("sample/{name}"), |timer| timer.iter(|| sampler.sample(&task)));
    }

    let draw = |size, seed| Random { size }.sample(&Task { seed, ..task.clone() }).map(|outcome| outcome.sample);
    let (judge, small) = (Judge::new(model.clone())?, draw(40, 0)?);
    for strength in [2, 3] {
        let criterion = Criterion::t_wise(strength);
        let measure = || judge.measure(&small, &criterion, 0, &control);
        bench.bench_function(&format!("count covered/t={strength}"), |timer| timer.iter(measure));
    }

    let (old, new) = (draw(1000, 1)?, draw(1000, 2)?);
    bench.bench_function("transpose 1000 rows", |timer| timer.iter(|| black_box(old.rows()).transposed()));
    bench.bench_function("match 1000 rows", |timer| timer.iter(|| compare(&old, &new, &control)));
    bench.final_summary();
    Ok(())
}
