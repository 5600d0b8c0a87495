//! Cumulative coverage as a table, a curve and a page.

use std::path::Path;

use itertools::Itertools;
use maud::{PreEscaped, html};

use super::chart::{self, Look, TWO_COLUMNS, Timeline, Trace};
use super::output::{Content, write_all};
use super::page;
use super::sheet::Sheet;
use super::tables::{Frame, Table};
use crate::coverage::{Basis, Cumulative, Level, Step};
use crate::experiment::Style;
use crate::support::error::{Result, bail};
use crate::support::files::OutputFolder;

/// The files that [`write_cumulative`] writes: the table, the curve and the page.
pub const CUMULATIVE_FILES: [&str; 3] = ["cumulative.csv", "cumulative.svg", "cumulative.html"];

/// Writes the coverage after each product of the product line `name` into a folder.
pub fn write_cumulative(cumulative: &Cumulative, name: &str, folder: &Path) -> Result<()> {
    let Some(last) = cumulative.steps().last() else { bail!(BadRequest, "there is no tested product to report on") };
    let (table, svg) = (table(cumulative.steps())?, curve(cumulative));
    let (header, rows) = cumulative.table();
    let sheet = Sheet::of_text(CUMULATIVE_FILES[0], &header.iter().map(String::as_str).collect_vec(), rows.into_iter());
    let body = html! {
        h1 { "Cumulative coverage of " (name) }
        p { "After product " (last.products) ": " (last.levels.iter().map(|it| format!("{it} at {}", it.title())).join(", ")) "." }
        @if cumulative.is_estimated() { p.warning { (Cumulative::ESTIMATE_NOTE) } }
        figure {
            div role="img" aria-label="Coverage after each product" { (PreEscaped(&svg)) }
            figcaption {
                "The share of a version's valid interactions that the products so far had, above the pairs that each \
                 product added. A curve moves between products where a version adds or rules out interactions."
                @if let stretch @ 2.. = chart::stretch(cumulative.steps().len()) {
                    " Each point is the mean, and each bar the sum, of " (stretch) " steps."
                }
            }
        }
        h2 { "After each product" }
        (sheet.html())
    };
    let contents = [Content::Csv(&table.frame), Content::Text(svg), Content::Text(page::document(name, &body))];
    let files = CUMULATIVE_FILES.map(str::to_owned).into_iter().zip(contents).collect_vec();
    write_all(&OutputFolder::new(folder, ".sampline-cumulative.json"), &files)
}

/// The valid, covered and new interactions, if they were counted.
fn counts(level: &Level) -> Option<[u64; 3]> {
    match level.basis {
        Basis::Exact { valid_interactions, covered_interactions, new_interactions } => {
            Some([valid_interactions, covered_interactions, new_interactions])
        }
        Basis::Estimated { .. } => None,
    }
}

fn interval(level: &Level) -> Option<[f64; 2]> {
    if let Basis::Estimated { low, high, .. } = level.basis { Some([low, high]) } else { None }
}

fn table(steps: &[Step]) -> Result<Table> {
    Frame::new(steps.iter().flat_map(|step| step.levels.iter().map(move |level| (step, level))))
        .column("version", |(step, _)| step.version.as_str())
        .count("products", |(step, _)| step.products)
        .column("sample", |(step, _)| step.product.as_ref().map(|product| product.sample.as_str()))
        .count("row", |(step, _)| step.product.as_ref().map(|product| product.row))
        .column("valid", |(step, _)| step.product.as_ref().map(|product| product.valid))
        .count("t", |(_, level)| level.t)
        .column("group", |(_, level)| level.group.as_deref())
        .column("method", |(_, level)| if counts(level).is_some() { "exact" } else { "estimated" })
        .column("coverage", |(_, level)| level.coverage)
        .column("valid_interactions", |(_, level)| counts(level).map(|[valid, ..]| valid))
        .column("covered_interactions", |(_, level)| counts(level).map(|[_, covered, _]| covered))
        .column("new_interactions", |(_, level)| counts(level).map(|[.., new]| new))
        .column("low", |(_, level)| interval(level).map(|[low, _]| low))
        .column("high", |(_, level)| interval(level).map(|[_, high]| high))
        .finish("cumulative", None)
}

fn curve(cumulative: &Cumulative) -> String {
    let steps = cumulative.steps();
    let series = cumulative.series();
    let traces = series.iter().enumerate().map(|(at, (title, levels))| {
        let is_estimated = levels.iter().flatten().any(|level| interval(level).is_some());
        let name = if is_estimated { format!("{title}, estimated") } else { title.clone() };
        Trace { name, look: Look(at), values: levels.iter().map(|level| level.map(|it| 100.0 * it.coverage)).collect() }
    });
    let new_pairs = |step: &Step| {
        let pairs = step.levels.iter().find(|level| level.t == 2 && level.group.is_none())?;
        counts(pairs).map(|[valid, _, new]| 100.0 * new as f64 / valid as f64)
    };
    let panel = steps.iter().map(new_pairs).collect::<Option<Vec<f64>>>();
    let has_versions = cumulative.has_versions();
    let name = |step: &Step| match has_versions {
        true => format!("{} in {}", step.products, step.version),
        false => format!("product {}", step.products),
    };
    let names = steps.iter().map(name).collect_vec();
    let timeline = Timeline {
        names: names.iter().map(String::as_str).collect(),
        title: "coverage, %",
        traces: traces.collect(),
        bars: "new pairs, %",
        panels: panel.map(|values| ("new, %", values)).into_iter().collect(),
    };
    timeline.draw(TWO_COLUMNS * Style::default().width()).svg()
}
