//! How numbers are rounded for readers.

use crate::experiment::Plan;
use crate::report::quantity::may_be_added;

const MEBIBYTE: f64 = (1 << 20) as f64;

/// A number as a column of some name shows it.
pub(super) fn number(plan: &Plan, column: &str, value: f64) -> String {
    let is_p = ["p", "p_holm", "friedman_p"].contains(&column);
    let decimals = match (plan.style.decimals.get(column), column) {
        (Some(&decimals), "peak_bytes") => return format!("{:.decimals$} MiB", value / MEBIBYTE),
        (Some(&decimals), _) => decimals,
        (_, "peak_bytes") => return indicatif::HumanBytes(value as u64).to_string(),
        (_, "published") => return value.to_string(),
        _ if is_p && value < 1e-300 => return "< 1e-300".to_owned(),
        _ if value > 0.0 && value < 1e-3 && (is_p || column.ends_with("seconds")) => return format!("{value:.1e}"),
        _ if value != 0.0 && value.abs() < 1e-3 && may_be_added(plan, column) => return format!("{value:.1e}"),
        _ if value.abs() >= 1e9 => return format!("{value:.3e}"),
        (_, "mean_size" | "size") => 1,
        (_, "mean_rank" | "ratio" | "spearman") => 2,
        _ if value.abs() >= 1000.0 => 0,
        _ => 4,
    };
    format!("{value:.decimals$}")
}

/// The same for a table whose values may span orders of magnitude, and which `are_whole` or not.
pub(super) fn in_grid(plan: &Plan, quantity: &str, value: f64, are_whole: bool) -> String {
    match quantity {
        "peak_bytes" => format!("{:.*}", plan.style.decimals.get(quantity).map_or(1, |&it| it), value / MEBIBYTE),
        _ if plan.style.decimals.contains_key(quantity) => number(plan, quantity, value),
        "seconds" => format!("{value:.*}", (2.0 - value.log10().floor()).clamp(0.0, 5.0) as usize),
        _ if are_whole && value.abs() < 1e9 && quantity != "similarity" => value.to_string(),
        _ => number(plan, quantity, value),
    }
}
