//! The cactus plot and the performance profile of a benchmark.

use itertools::Itertools;

use super::figure::{Figure, MAX_TRACES, Section, marked};
use crate::report::benchmark::Benchmark;
use crate::report::chart::{self, Axis, Look, Trace};
use crate::report::names::column_title;
use crate::report::study::Study;

pub fn figures(study: &Study, benchmark: &Benchmark) -> Vec<Figure> {
    let (name, section) = (&study.quantities[benchmark.quantity].name, Section::Set(benchmark.set.clone()));
    let (title, noun, count) = (column_title(study.plan, name), benchmark.noun(), benchmark.instances.len());
    let traces = |points: &dyn Fn(usize) -> Vec<(f64, f64)>| {
        let trace = |(at, &treatment): (usize, &usize)| {
            let failed = benchmark.instances.iter().filter(|instance| instance.values[at].is_none()).count();
            Trace { name: marked(&study.names.titles[treatment], failed), look: Look(treatment), values: points(at) }
        };
        benchmark.treatments.iter().take(MAX_TRACES).enumerate().map(trace).collect_vec()
    };

    let (unit, factor) = if name == "peak_bytes" { (", MiB", f64::from(1 << 20)) } else { ("", 1.0) };
    let cactus = traces(&|at| {
        let values = benchmark.instances.iter().filter_map(|instance| instance.values[at]);
        let sorted = values.sorted_by(|&a, &b| benchmark.cost(Some(a)).total_cmp(&benchmark.cost(Some(b))));
        (1..).map(f64::from).zip(sorted.map(|value| value / factor)).collect()
    });
    let x = Axis::linear(&format!("{noun} solved, of {count}"), [1.0, count as f64]).whole();
    let y = Axis::fitting(&(title.clone() + unit), cactus.iter().flat_map(|trace| &trace.values).map(|point| point.1));
    let caption = "Each sampler's values from its best to its worst. A line ends early where jobs have failed.";
    let drawing = chart::lines(study.width(), &cactus, &x, &y);
    let mut figures =
        vec![Figure::new(&section, &format!("{name}-cactus"), &format!("Cactus plot of {title}"), caption, drawing)];

    let ratios = benchmark.instances.iter().map(|instance| benchmark.ratios(instance)).collect_vec();
    let values = benchmark.instances.iter().flat_map(|instance| &instance.values);
    // A value without a ratio would look like a failure.
    if values.zip(ratios.iter().flatten()).all(|(value, ratio)| value.is_some() == ratio.is_some()) {
        let worst = ratios.iter().flatten().flatten().copied().fold(1.0, f64::max);
        let profile = traces(&|at| {
            let sorted = ratios.iter().filter_map(|ratios| ratios[at]).sorted_by(f64::total_cmp).collect_vec();
            let share = |&ratio: &f64| (ratio, sorted.partition_point(|&it| it <= ratio) as f64 / count as f64);
            chart::staircase(&[1.0].iter().chain(&sorted).dedup().map(share).collect_vec(), worst)
        });
        let x = Axis::fitting(&format!("ratio to the best {title}"), [1.0, worst]);
        let y = Axis::linear(&format!("share of {count} {noun}"), [0.0, 1.0]);
        let caption =
            "The share of all systems on which a sampler is within some ratio of the best. A failure never is.";
        let drawing = chart::lines(study.width(), &profile, &x, &y);
        figures.push(Figure::new(
            &section,
            &format!("{name}-profile"),
            &format!("Performance profile of {title}"),
            caption,
            drawing,
        ));
    }
    figures.into_iter().map(|figure| figure.of_at_most(benchmark.treatments.len())).collect()
}
