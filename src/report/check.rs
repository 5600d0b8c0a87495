//! Whether an experiment names only what its report will have. That is better known before a run than after it.

use itertools::{Itertools, chain};

use super::quantity::{Source, may_be_added};
use super::study::Study;
use super::tables::{self, Table};
use crate::experiment::{Plan, Results, Style};
use crate::support::error::{Result, bail};
use crate::support::text::{did_you_mean, some_of};

/// Fails if `[[published]]` or `[report]` names an unknown table, column, sampler or model.
pub fn check_plan(plan: &Plan) -> Result<()> {
    if plan.published.is_empty() && plan.style == Style::default() {
        return Ok(());
    }
    let nothing_yet = Results { plan: plan.clone(), ..Results::default() };
    let study = Study::new(&nothing_yet);
    let (tables, style) = (tables::all(&study, &[])?, &plan.style);
    let ensure_known = |key: &str, name: &str, known: &[&str]| {
        if known.contains(&name) || may_be_added(plan, name) {
            return Ok(());
        }
        let hint = did_you_mean(name, known.iter().copied());
        bail!(UnknownName, "`{key}` of [report] names `{name}`{hint}, which the report does not have; correct it")
    };

    let printed = tables.iter().filter(|table| table.caption.is_some()).collect_vec();
    for (name, chosen) in &style.columns {
        let Some(table) = printed.iter().find(|table| table.name == name) else {
            let known = printed.iter().map(|table| table.name).join(", ");
            bail!(UnknownName, "`columns` of [report] names the table `{name}`; choose one of {known}");
        };
        chosen.iter().try_for_each(|column| ensure_known(&format!("columns.{name}"), column, &columns(table)))?;
    }
    let mut known = tables.iter().flat_map(columns).collect_vec();
    style.decimals.keys().try_for_each(|name| ensure_known("decimals", name, &known))?;
    style.higher_is_better.iter().try_for_each(|name| ensure_known("higher_is_better", name, &[]))?;
    known.extend(every_name(plan, &study.names.keys));
    style.labels.keys().try_for_each(|name| ensure_known("labels", name, &known))
}

fn columns(table: &Table) -> Vec<&str> {
    table.frame.columns().iter().map(|column| column.name().as_str()).collect()
}

/// What could not be checked before the samples were measured.
pub(super) fn warnings(study: &Study, tables: &[Table]) -> Vec<String> {
    let (plan, style) = (study.plan, &study.plan.style);
    let known = chain!(
        tables.iter().flat_map(columns),
        plan.measures.iter().map(|measure| &*measure.label),
        every_name(plan, &study.names.keys)
    )
    .collect_vec();
    let added = study.added().map(|quantity| &*quantity.name).collect_vec();
    let named = chain!(style.columns.values().flatten(), style.decimals.keys(), style.labels.keys());
    let unknown = named.filter(|name| may_be_added(plan, name) && !known.contains(&name.as_str()));
    let unknown = unknown.chain(style.higher_is_better.iter().filter(|name| !added.contains(&name.as_str())));
    let unknown = unknown
        .unique()
        .map(|name| format!("[report] names `{name}`, but the numbers that were measured are {}", some_of(&added)));
    let has_numbers = |at: usize| {
        study
            .added()
            .any(|it| matches!(it.source, Source::Measured(measure, _) | Source::Area(measure, _) if measure == at))
    };
    let idle = plan.measures.iter().enumerate().filter(|&(at, _)| !has_numbers(at));
    idle.map(|(_, measure)| format!("the measure `{}` has no number for any sample", measure.label))
        .chain(unknown)
        .collect()
}

/// Those of samplers, histories, models, prioritizers and product lines.
fn every_name<'a>(plan: &'a Plan, keys: &'a [String]) -> impl Iterator<Item = &'a str> {
    let subjects = plan.subjects.iter().flat_map(|it| it.versions.iter().map(|it| &it.name).chain([&it.name]));
    let samplers = plan.treatments.iter().map(|treatment| &treatment.label).chain(keys);
    let orderings = chain(plan.prioritizers.iter().map(|it| &it.label), plan.product_lines.iter().map(|it| &it.name));
    chain!(subjects, samplers, orderings).map(String::as_str)
}
