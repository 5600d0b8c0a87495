//! A judge that the samplers help where its own search for solutions would be slow.

use std::sync::Arc;

use crate::coverage::Judge;
use crate::model::Model;
use crate::samplers::quick_pairs;
use crate::support::error::Result;

/// Like [`Judge::new`], with the same answers. On a large model it is several times as fast at counting
/// valid pairs, and at measuring a sample that is far from complete.
pub fn judge(model: impl Into<Arc<Model>>) -> Result<Judge> {
    Ok(Judge::new(model)?.advised_by(quick_pairs))
}
