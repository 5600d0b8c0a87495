//! What the tests of the readers share: a plain search for valid configurations.
#![allow(dead_code, reason = "each test file uses a part")]

use std::collections::BTreeSet;

use sampline::model::{Lit, Model};

/// The valid configurations of a small model, each as the names of its selected features.
pub fn configurations(model: &Model) -> BTreeSet<BTreeSet<String>> {
    let features = model.features();
    let names = |row: u64| (0..features.len()).filter(|f| row >> f & 1 == 1).map(|f| features[f].clone()).collect();
    (0..1 << features.len()).filter(|&row| is_valid(model, &[row])).map(names).collect()
}

/// Whether some values of the other variables make a row a solution.
pub fn is_valid(model: &Model, row: &[u64]) -> bool {
    let value = |variable| (variable < model.features().len()).then(|| Lit::new(variable, true).holds_in(row));
    has_solution(model, (0..model.cnf().variables()).map(value).collect())
}

fn has_solution(model: &Model, mut values: Vec<Option<bool>>) -> bool {
    loop {
        let (mut has_changed, mut undecided) = (false, None);
        for clause in model.cnf().clauses() {
            if clause.iter().any(|literal| values[literal.variable()] == Some(literal.is_selected())) {
                continue;
            }
            let mut open = clause.iter().filter(|literal| values[literal.variable()].is_none());
            match (open.next(), open.next()) {
                (None, _) => return false,
                (Some(only), None) => (values[only.variable()], has_changed) = (Some(only.is_selected()), true),
                (Some(first), _) => undecided = Some(first.variable()),
            }
        }
        if !has_changed {
            let Some(variable) = undecided else { return true };
            return [true, false].into_iter().any(|value| {
                values[variable] = Some(value);
                has_solution(model, values.clone())
            });
        }
    }
}
