//! The report as one page that needs no script and no other file.

use indicatif::{HumanBytes, HumanCount};
use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Report;
use super::cells::{subject_name, treatment_names};
use super::figures::Figure;
use super::sheet::Sheet;
use crate::experiment::{Plan, ProductLineRecord, Results, RunRecord, Subject};
use crate::support::text::printable;

/// Subjects whose figures do not fit in this stay in their files, so that the page stays under 5 MB.
const FIGURE_BYTES: usize = 3_500_000;

/// So much of the experiment file is shown.
const TEXT_SHOWN: usize = 50_000;

const METHOD: [(&str, &str); 5] = [
    (
        "Similarity",
        "Two configurations agree on a feature that both models have and both set alike. Two samples score the \
         agreements of their best one-to-one matching, over all features and the larger size (Pett et al., 2021).",
    ),
    (
        "Unit of observation",
        "For similarity it is one step of the history, and for size one distinct model. Repetitions are averaged \
         first, so they never raise n, and identical ones add nothing. Neighbouring steps share a sample, so \
         intervals and p-values are somewhat optimistic, and they speak of this history only.",
    ),
    ("Gaps", "A step counts only if both of its samples are sound. No gap is bridged, and missing pairs are counted."),
    (
        "Tests",
        "Wilcoxon's signed-rank test, two-sided, without zero differences; exact up to 50 differences. Holm's \
         correction covers the comparisons of one measure on one history under the same t, shuffle and reseed. \
         Confidence intervals use Student's t and are not corrected.",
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
    let Results { plan, runs, .. } = report.results;
    let typeset = report.tables.iter().filter(|table| table.caption.is_some());
    let (leading, trailing): (Vec<_>, Vec<_>) =
        typeset.partition(|table| !["comparisons", "times"].contains(&table.name));
    let tables = |tables: &[&super::Table]| html! { @for table in tables { h2.table id=(table.name) { (table.name) } (Sheet::new(table).html()) } };
    let (jobs, failed) = (report.results.job_count(), report.results.failures().count());

    let method = METHOD.into_iter().filter(|_| !plan.subjects.is_empty());
    let method = method.chain((!plan.product_lines.is_empty()).then_some(ORDERING_METHOD));

    let mut room = Some(FIGURE_BYTES);
    let (shown, omitted): (Vec<&[Figure]>, Vec<_>) =
        figures.chunk_by(|a, b| a.subject == b.subject).partition(|figures| {
            room = room.and_then(|room| room.checked_sub(figures.iter().map(|figure| figure.svg.len() + 500).sum()));
            room.is_some()
        });
    let body = html! {
        h1 { (plan.name) }
        p.caption { "Jobs: " (HumanCount(jobs as u64)) " · Repetitions: " (plan.repetitions) " · Sampline " (env!("CARGO_PKG_VERSION")) }
        nav {
            @for name in leading.iter().map(|table| table.name).chain(["figures"]).chain(trailing.iter().map(|table| table.name)).chain(["method", "provenance"]) {
                a href={ "#" (name) } { (name) }
            }
        }
        @if failed > 0 {
            p.warning { a href="#failures" { (failed) " of " (jobs) " jobs" } " have no sound sample. All figures rest on the others." }
        }
        @if report.results.pending_orderings() > 0 {
            p.warning { (report.results.pending_orderings()) " of the jobs that order tests have not run." }
        }
        (tables(&leading))
        #figures {
            @for figures in shown { (section(plan, figures)) }
            @if !omitted.is_empty() { p.warning { "The figures of " (omitted.len()) " more histories are in the folder figures/." } }
        }
        (tables(&trailing))
        @if failed > 0 { h2 #failures { "Failures" } (failures(report.results).html()) }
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
        (machines(runs).html())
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

fn subject_heading(subject: &Subject) -> Markup {
    let (first, last) = (&subject.versions[0].name, &subject.versions[subject.versions.len() - 1].name);
    html! {
        h2 { (printable(&subject_name(subject), 200)) }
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

fn section(plan: &Plan, figures: &[Figure]) -> Markup {
    let heading = match figures[0].subject.checked_sub(plan.subjects.len()) {
        Some(line) => product_line_heading(&plan.product_lines[line]),
        None => subject_heading(&plan.subjects[figures[0].subject]),
    };
    html! {
        (heading)
        .figures {
            @for figure in figures {
                figure class=(figure.kind) {
                    h3 { (figure.title) }
                    div role="img" aria-label=(figure.title) { (PreEscaped(&figure.svg)) }
                    figcaption { (figure.caption) }
                }
            }
        }
    }
}

fn failures(results: &Results) -> Sheet {
    let names = treatment_names(&results.plan, true);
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
    Sheet::of_text(
        "samples.csv and noise.csv",
        &["history", "version", "sampler", "repetition", "status", "reason"],
        rows,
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
