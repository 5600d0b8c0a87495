//! Whether an experiment names only what its report will have. That is better known before a run than after it.

use itertools::{Itertools, chain};

use super::quantity::may_be_added;
use super::study::Study;
use super::tables::{self, Table};
use crate::experiment::{Plan, Results, Style};
use crate::support::error::{Result, bail};
use crate::support::text::did_you_mean;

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
    let subjects = plan.subjects.iter().flat_map(|it| it.versions.iter().map(|it| &it.name).chain([&it.name]));
    let samplers = plan.treatments.iter().map(|treatment| &treatment.label).chain(&study.names.keys);
    let orderings = chain(plan.prioritizers.iter().map(|it| &it.label), plan.product_lines.iter().map(|it| &it.name));
    known.extend(chain!(subjects, samplers, orderings).map(String::as_str));
    style.labels.keys().try_for_each(|name| ensure_known("labels", name, &known))
}

fn columns(table: &Table) -> Vec<&str> {
    table.frame.columns().iter().map(|column| column.name().as_str()).collect()
}
