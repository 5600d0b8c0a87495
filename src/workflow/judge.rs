//! A judge that the samplers help where its own search for solutions would be slow.

use std::sync::Arc;

use crate::coverage::{Criterion, Judge};
use crate::model::Model;
use crate::sample::Sample;
use crate::samplers::{Budget, Compact, Sampler, Task};
use crate::solver::Solver;
use crate::support::control::Control;
use crate::support::error::Result;

/// Like [`Judge::new`], with the same answers. On a model as hard as Linux, it is much faster at
/// measuring a sample that is far from complete.
pub fn judge(model: impl Into<Arc<Model>>) -> Result<Judge> {
    Ok(Judge::new(model)?.advised_by(quick_sample))
}

fn quick_sample(model: &Model, control: &Control) -> Result<Option<Sample>> {
    if !Solver::new(model.cnf()).has_weak_propagation() {
        return Ok(None);
    }
    let pairwise = Criterion::t_wise(2);
    let task = Task { control: control.clone(), ..Task::new(model, &pairwise) };
    Ok(Some(Compact { budget: Budget::Effort(0), ..Compact::default() }.sample(&task)?.sample))
}
