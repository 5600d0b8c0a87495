//! Constraint-sensitive coverage: which of a model's constraints are in force.

use itertools::Itertools;

use crate::model::as_typed;
use crate::model::{Constraint, Model};
use crate::support::error::{Result, bail};
use crate::support::text::{did_you_mean, excerpt};

/// The model under only some of its constraints. The feature tree, or the variation points with
/// their choices, always stay in force.
///
/// Each selector is `all`, `none`, a line of the model's file, a range such as `12-20`, or the text
/// of a constraint as messages show it. Fails on one that selects nothing.
pub fn enforcing(model: &Model, selectors: &[String]) -> Result<Model> {
    let rules = model.constraints().filter(|constraint| !constraint.in_tree).collect_vec();
    let mut is_enforced = vec![false; model.constraints().len()];
    for selector in selectors {
        let text = as_typed(selector);
        let (first, last) = text.split_once('-').unwrap_or((&text, &text));
        let lines = first.trim().parse::<usize>().ok().zip(last.trim().parse().ok());
        let is_selected = |rule: &&Constraint| match (text.as_str(), lines) {
            ("all", _) => true,
            ("none", _) => false,
            (_, Some((first, last))) => rule.source == model.source() && (first..=last).contains(&rule.line),
            _ => as_typed(&rule.text) == text,
        };
        let selected = rules.iter().filter(is_selected).collect_vec();
        if selected.is_empty() && !["all", "none"].contains(&text.as_str()) {
            let place = if lines.is_some() { "on line " } else { "" };
            let hint = did_you_mean(selector, rules.iter().map(|rule| rule.text.as_str()));
            bail!(UnknownName, "{} has no constraint {place}`{}` to enforce{hint}", model.source(), excerpt(selector));
        }
        selected.into_iter().for_each(|rule| is_enforced[rule.index] = true);
    }
    Ok(model.retaining(|constraint| constraint.in_tree || is_enforced[constraint.index]))
}
