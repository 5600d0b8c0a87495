//! The report as one page that needs no script and no other file.

use indicatif::{HumanBytes, HumanCount};
use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Report;
use super::figures::{Figure, Placement, Section};
use super::names::{column_title, subject_name, subject_title};
use super::sheet::Sheet;
use super::study::Study;
use super::tables::Table;
use crate::experiment::{Plan, ProductLineRecord, RunRecord, Subject};
use crate::support::text::printable;

/// Sections whose figures do not fit in this stay in their files, so that the page stays under 5 MB.
const FIGURE_BYTES: usize = 3_500_000;

/// So many benchmarks have their table on the page.
const BENCHMARKS_SHOWN: usize = 24;

/// These tables follow the figures.
const DETAILS: [&str; 6] = ["ranking", "correlations", "edits", "factors", "comparisons", "times"];

/// So much of the experiment file is shown.
const TEXT_SHOWN: usize = 50_000;

const METHOD: [(&str, &str); 6] = [
    (
        "Similarity",
        "Two configurations agree on a feature that both models have and both set alike. Two samples score the \
         agreements of their best one-to-one matching, over all features and the larger size (Pett et al., 2021).",
    ),
    (
        "Unit of observation",
        "Across systems it is one distinct model, or all histories that start with the same model. Within a history \
         it is one distinct model, and for similarity every second step, since neighbours share a sample. Where one \
         seed serves many versions, where a sample builds on the one before, or where both samplers ignore their \
         seeds, it is one distinct repetition. Tests within a history speak of that history only.",
    ),
    (
        "Failures",
        "On a set of systems, a sampler with a failed job has lost that system: it ranks last there, and never comes \
         within a ratio of the best. Within a history, a figure names each sampler's failed jobs.",
    ),
    ("Gaps", "A step counts only if both of its samples are sound. No gap is bridged, and missing pairs are counted."),
    (
        "Tests",
        "Two-sided, by ranks: Mann and Whitney's for the repetitions of two samplers that vary, and else Wilcoxon's \
         signed-rank test without zero differences. Holm's correction covers the comparisons of one measure on one history or set under the same t, \
         shuffle and reseed; on a set, these follow up Friedman's test. Confidence intervals use Student's t and are \
         not corrected.",
    ),
    (
        "Effect sizes",
        "The rank-biserial correlation runs from −1 (b is always larger) to 1 (a is). Vargha and Delaney's A12 is \
         the chance that a value of a exceeds one of b.",
    ),
];

const ORDERING_METHOD: (&str, &str) = (
    "APCC",
    "1 − Σ position/(n·m) + 1/(2n), for the n tests that a product inherits and the position at which each of m \
     connectors of changed components is first covered (Lachmann et al., 2016). Products without such a connector \
     are left out. The score of a random order is the exact mean over all orders.",
);

pub(super) fn page(report: &Report, figures: &[Figure]) -> String {
    let study @ Study { results, plan, .. } = &report.study;
    let typeset = report.tables.iter().filter(|table| table.caption.is_some());
    let (trailing, leading): (Vec<_>, Vec<_>) = typeset.partition(|table| DETAILS.contains(&table.name));
    let tables = |tables: &[&Table]| {
        html! { @for table in tables { h2.table id=(table.name) { (table.name) } (Sheet::on_screen(study, table).html()) } }
    };
    let (jobs, failed) = (results.job_count(), results.failures().count());
    let unmeasured = results.missing_readings().count();

    let method = METHOD.into_iter().filter(|_| !plan.subjects.is_empty());
    let method = method.chain((!plan.product_lines.is_empty()).then_some(ORDERING_METHOD));

    let figures = figures.iter().filter(|figure| figure.placement != Placement::Paper).collect_vec();
    let (mut sections, mut room) = (figures.chunk_by(|a, b| a.section == b.section), FIGURE_BYTES);
    let all_sections = sections.clone().count();
    let fitting = |section: Markup| room.checked_sub(section.0.len()).inspect(|&left| room = left).map(|_| section);
    let shown = sections.by_ref().map(|figures| section(plan, figures)).map_while(fitting).collect_vec();
    let benchmarks = (!report.benchmarks.is_empty()).then_some("benchmarks");
    let body = html! {
        h1 { (plan.name) }
        p.caption { "Jobs: " (HumanCount(jobs as u64)) " · Repetitions: " (plan.repetitions) " · Sampline " (env!("CARGO_PKG_VERSION")) }
        nav {
            @for name in benchmarks.into_iter().chain(leading.iter().map(|table| table.name)).chain(["figures"]).chain(trailing.iter().map(|table| table.name)).chain(["method", "provenance"]) {
                a href={ "#" (name) } { (name) }
            }
        }
        @if failed > 0 {
            p.warning { a href="#failures" { (failed) " of " (jobs) " jobs" } " have no sound sample. Tables and figures mark where they are missing." }
        }
        @if unmeasured > 0 {
            p.warning { a href="#failures" { (unmeasured) " readings" } " of measures have failed or are pending." }
        }
        @if results.pending_orderings() > 0 {
            p.warning { (results.pending_orderings()) " of the jobs that order tests have not run." }
        }
        @if benchmarks.is_some() { (grids(report)) }
        (tables(&leading))
        #figures {
            @for section in &shown { (section) }
            @if shown.len() < all_sections { p.warning { "The figures of " (all_sections - shown.len()) " more histories are in the folder figures/." } }
        }
        (tables(&trailing))
        @if failed + unmeasured > 0 { h2 #failures { "Failures" } (failures(study).html()) }
        h2 #method { "Method" }
        dl { @for (term, text) in method { dt { (term) } dd { (text) } } }
        h2 #provenance { "Provenance" }
        @for dataset in &plan.datasets {
            p {
                "Data: " (dataset.credit) ". From " (dataset.git) " at " (dataset.commit) "."
                @if let Some(licence) = &dataset.licence { " Licence: " (licence) "." }
            }
        }
        p { "provenance.json has the hashes of all inputs" @if !plan.subjects.is_empty() { ", and samples.csv every seed" } ". These runs did the jobs:" }
        (machines(&results.runs).html())
        h3 { "Experiment file" }
        pre { (plan.text.chars().take(TEXT_SHOWN).collect::<String>()) }
    };
    document(&plan.name, &body)
}

/// A whole page around a body.
pub(super) fn document(title: &str, body: &Markup) -> String {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) " · Sampline" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { (body) }
        }
    }
    .into_string()
}

fn grids(Report { study, benchmarks, .. }: &Report) -> Markup {
    html! {
        h2 #benchmarks { "Benchmarks" }
        @for benchmark in benchmarks.iter().take(BENCHMARKS_SHOWN) {
            h3 { "All " (benchmark.set) ": " (column_title(study.plan, &study.quantities[benchmark.quantity].name)) }
            (Sheet::grid(study, benchmark, false).html())
        }
        @if benchmarks.len() > BENCHMARKS_SHOWN { p.warning { (benchmarks.len() - BENCHMARKS_SHOWN) " more are in the folder tables/." } }
    }
}

fn subject_heading(plan: &Plan, subject: &Subject) -> Markup {
    let (first, last) = (&subject.versions[0].name, &subject.versions[subject.versions.len() - 1].name);
    html! {
        h2 { (printable(&subject_title(plan, subject), 200)) }
        @if subject.is_history { p.caption { (HumanCount(subject.versions.len() as u64)) " versions, from " (first) " to " (last) "." } }
    }
}

fn product_line_heading(line: &ProductLineRecord) -> Markup {
    html! {
        h2 { (printable(&line.name, 200)) }
        p.caption { "Products: " (line.products) " · Tests: " (line.tests) }
        @for warning in &line.warnings { p.caption { "In its files, " (warning) "." } }
    }
}

fn section(plan: &Plan, figures: &[&Figure]) -> Markup {
    let heading = match &figures[0].section {
        Section::Set(name) => html! { h2 { "All " (name) } },
        Section::Factors => html! { h2 { "Swept settings" } },
        Section::Subject(at) => subject_heading(plan, &plan.subjects[*at]),
        Section::ProductLine(at) => product_line_heading(&plan.product_lines[*at]),
    };
    html! {
        (heading)
        .figures {
            @for figure in figures {
                figure.wide[figure.placement == Placement::Wide] {
                    h3 { (figure.title) }
                    div role="img" aria-label=(figure.title) { (PreEscaped(figure.drawing.svg())) }
                    figcaption { (figure.caption) }
                }
            }
        }
    }
}

fn failures(Study { results, names, .. }: &Study) -> Sheet {
    let names = &names.titles;
    let rows = results.failures().sorted_by_key(|(.., record)| record.job.status).map(|(series, version, record)| {
        let (subject, reason) =
            (subject_name(results.describe(series).0), record.job.reason.clone().unwrap_or_default());
        let (sampler, status) = (names[series.treatment].clone(), record.job.status.to_string());
        let is_control = series.control.as_ref().is_some_and(|control| std::ptr::eq(control, record));
        vec![
            subject,
            if is_control { format!("{version} (noise floor)") } else { version.to_owned() },
            sampler,
            series.repetition.to_string(),
            status,
            reason,
        ]
    });
    let readings = results.missing_readings().map(|missing| {
        let (series, status) = (missing.series, missing.failure.map(|failure| failure.status).unwrap_or_default());
        let reason = [missing.measure].into_iter().chain(missing.failure.map(|failure| &*failure.reason)).join(": ");
        let (subject, sampler) = (subject_name(results.describe(series).0), names[series.treatment].clone());
        vec![subject, missing.version.to_owned(), sampler, series.repetition.to_string(), status.to_string(), reason]
    });
    Sheet::of_text(
        "samples.csv and noise.csv",
        &["history", "version", "sampler", "repetition", "status", "reason"],
        rows.chain(readings),
    )
}

fn machines(runs: &[RunRecord]) -> Sheet {
    let unnamed = usize::from(runs.iter().all(|run| run.host.is_empty()));
    let rows = runs.iter().map(|run| {
        let RunRecord { started, version, host, system, cpu, .. } = run.clone();
        let cells =
            [host, started, version, system, cpu, HumanBytes(run.memory_bytes).to_string(), run.threads.to_string()];
        cells[unnamed..].to_vec()
    });
    let header = ["host", "started", "version", "system", "processor", "memory", "threads"];
    Sheet::of_text("provenance.json", &header[unnamed..], rows)
}
