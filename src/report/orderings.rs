//! The tables and the figure of the jobs that order tests.

use itertools::Itertools;

use super::chart::{self, Look, Trace};
use super::figures::{Figure, MAX_TRACES, Section};
use super::study::Study;
use super::tables::{Frame, Table};
use crate::experiment::{Ordering, Plan};
use crate::regression::prioritize::Record;
use crate::support::average::mean;
use crate::support::error::Result;

fn records(ordering: &Ordering) -> &[Record] {
    ordering.record.as_ref().map_or(&[], |record| &record.products)
}

/// Rows that start with their product line and prioritizer.
fn of_orderings<'a, T>(plan: &Plan, rows: impl IntoIterator<Item = (&'a Ordering, T)>) -> Frame<(&'a Ordering, T)> {
    Frame::<(&Ordering, T)>::new(rows)
        .column("product_line", |(ordering, _)| plan.product_lines[ordering.product_line].name.as_str())
        .column("technique", |(ordering, _)| plan.prioritizers[ordering.prioritizer].label.as_str())
        .settings(&plan.prioritizer_settings(), &|(ordering, _)| ordering.prioritizer)
}

pub(super) fn means(Study { results, .. }: &Study) -> Result<Table> {
    of_orderings(&results.plan, results.orderings.iter().map(|ordering| (ordering, records(ordering))))
        .column("apcc", |(_, records)| mean(records.iter().map(|record| record.apcc)))
        .column("apfd", |(_, records)| mean(records.iter().map(|record| record.apfd)))
        .count("products", |(_, records)| records.iter().filter(|record| record.apcc.is_some()).count())
        .column("seconds", |(ordering, _)| ordering.record.as_ref().map(|record| record.seconds))
        .finish(
            "apcc",
            Some(
                "How early each order covers the changed connectors (APCC) and detects faults (APFD), \
                 as the mean over the products that have any. Greedy optimizes the very metric APCC.",
            ),
        )
}

pub(super) fn by_product(Study { results, .. }: &Study) -> Result<Table> {
    let rows =
        results.orderings.iter().flat_map(|ordering| records(ordering).iter().map(move |record| (ordering, record)));
    of_orderings(&results.plan, rows)
        .column("product", |&(_, record)| record.product.as_str())
        .count("new", |(_, record)| record.counts.new)
        .count("reusable", |(_, record)| record.counts.reusable)
        .count("retest", |(_, record)| record.counts.retest)
        .count("obsolete", |(_, record)| record.counts.obsolete)
        .count("targets", |(_, record)| record.counts.targets)
        .column("apcc", |(_, record)| record.apcc)
        .column("apfd", |(_, record)| record.apfd)
        // A test is named after its file, so no name has a slash.
        .column("order", |(_, record)| record.order.join("/"))
        .finish("orderings", None)
}

/// One figure per product line.
pub(super) fn figures(study @ Study { results, .. }: &Study) -> Vec<Figure> {
    let (plan, settings) = (&results.plan, results.plan.prioritizer_settings());
    let name = |at: usize| {
        let label = &plan.prioritizers[at].label;
        let alike = plan.prioritizers.iter().positions(|other| other.label == *label).collect_vec();
        let telling =
            settings[at].iter().filter(|&(key, value)| alike.iter().any(|&other| settings[other][key] != *value));
        telling.fold(plan.style.label(label).to_owned(), |name, (key, value)| format!("{name} {key}={value}"))
    };
    let trace = |ordering: &Ordering| {
        let values = records(ordering).iter().filter_map(|record| record.apcc).collect_vec();
        (!values.is_empty()).then(|| Trace {
            name: name(ordering.prioritizer),
            look: Look(ordering.prioritizer),
            values,
        })
    };
    let figure = |orderings: &[Ordering]| {
        let traces = orderings.iter().take(MAX_TRACES).filter_map(trace).collect_vec();
        let section = Section::ProductLine(orderings[0].product_line);
        let figure = |drawing| Figure::new(&section, "apcc", "Changes covered", "One value per product.", drawing);
        (!traces.is_empty()).then(|| figure(chart::boxes(study.width(), &traces, "APCC")).of_at_most(orderings.len()))
    };
    results.orderings.chunk_by(|a, b| a.product_line == b.product_line).filter_map(figure).collect()
}
