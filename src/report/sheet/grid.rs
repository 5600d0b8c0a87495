//! A benchmark as a table of systems by samplers.

use itertools::Itertools;

use super::layout::{Heading, ROWS_SHOWN, Row, Sheet};
use super::notation::{in_grid, number};
use crate::report::benchmark::{Benchmark, Instance, Standing};
use crate::report::names::column_title;
use crate::report::study::Study;
use crate::report::units::Unit;
use crate::support::text::{first_few, printable};

/// So many samplers get a column. The table `benchmark` has all.
const MAX_COLUMNS: usize = 100;

impl Sheet {
    /// It has all systems if it `is_printed`.
    pub fn grid(study: &Study, benchmark: &Benchmark, is_printed: bool) -> Self {
        let (plan, quantity, noun) = (study.plan, &study.quantities[benchmark.quantity], benchmark.noun());
        let columns = benchmark.treatments.len().min(MAX_COLUMNS);
        let first = if benchmark.unit == Unit::Model { "model" } else { "history" };
        let titles = benchmark.treatments[..columns].iter().map(|&at| printable(&study.names.titles[at], usize::MAX));
        let heading = |(at, title): (usize, String)| Heading { name: title.clone(), title, is_number: at > 0 };

        let are_whole =
            benchmark.instances.iter().flat_map(|it| it.values.iter().flatten()).all(|it| it.fract() == 0.0);
        let row = |instance: &Instance| {
            let text = |value: &Option<f64>| {
                value.map_or("failed".to_owned(), |it| in_grid(plan, &quantity.name, it, are_whole))
            };
            let cells = [printable(&instance.title(study), usize::MAX)]
                .into_iter()
                .chain(instance.values[..columns].iter().map(text));
            let best = benchmark.are_best(instance).into_iter().positions(|is_best| is_best).map(|at| at + 1);
            Row { best: best.collect(), ..Row::of(cells) }
        };
        let rows =
            benchmark.instances.iter().take(if is_printed { usize::MAX } else { ROWS_SHOWN }).map(row).collect_vec();

        let standings = benchmark.standings();
        let summary = |name: &str, text: &dyn Fn(&Standing) -> String| {
            Row::of([column_title(plan, name)].into_iter().chain(standings[..columns].iter().map(text)))
        };
        let footer = vec![
            summary("best", &|it| it.best.to_string()),
            summary("ratio", &|it| it.ratio.map(|ratio| number(plan, "ratio", ratio)).unwrap_or_default()),
            summary("mean_rank", &|it| number(plan, "mean_rank", it.mean_rank)),
        ];
        let unit = if quantity.name == "peak_bytes" { " in MiB" } else { "" };
        let best = if quantity.is_higher_better { "highest" } else { "lowest" };
        Self {
            file: "benchmark.csv".to_owned(),
            caption: format!(
                "Mean {}{unit} on all {}, with the {best} in bold. Below: on how many {noun} each sampler is best, its \
                 ratio to the best in geometric mean, and its mean rank.",
                printable(&column_title(plan, &quantity.name), usize::MAX),
                benchmark.set
            ),
            header: [first.to_owned()].into_iter().chain(titles).enumerate().map(heading).collect(),
            omitted: benchmark.instances.len() - rows.len(),
            rows,
            footer,
            notes: notes(study, benchmark, columns),
            ..Self::default()
        }
    }
}

fn notes(study: &Study, benchmark: &Benchmark, columns: usize) -> Vec<String> {
    let (noun, all, common) = (benchmark.noun(), benchmark.instances.len(), benchmark.common_ratios().len());
    let has_failures = benchmark.instances.iter().any(|instance| instance.values.contains(&None));
    let silent = first_few(benchmark.silent.iter().map(|&at| printable(&study.names.titles[at], 60)), 5, ", ");
    let notes = [
        benchmark.friedman_p().map(|p| format!("Friedman's p: {}.", number(study.plan, "friedman_p", p))),
        has_failures.then(|| "A failure ranks last.".to_owned()),
        (common < all).then(|| format!("Ratios are of the {common} of {all} {noun} that these samplers share.")),
        (benchmark.left_out > 0).then(|| format!("Left out for want of a value: {} more {noun}.", benchmark.left_out)),
        (!silent.is_empty()).then(|| format!("Not known for {silent}.")),
        (columns < benchmark.treatments.len())
            .then(|| format!("The first {columns} of {} samplers.", benchmark.treatments.len())),
    ];
    notes.into_iter().flatten().collect()
}
