//! The factors of a variability model.
//!
//! Each dependency is stored as the name of a constant helper variable. So it stays with the model
//! when that is shuffled, narrowed, or written as DIMACS.

use serde::{Deserialize, Serialize};

use crate::model::{Model, ModelBuilder, Role};
use crate::support::error::Result;

/// What the name of such a helper starts with. The number is the version of the JSON that follows.
const MARK: &str = "factors/1:";

/// An optional variant or an alternative choice, and the factors that it maps to.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Dependency {
    /// Its variation point.
    pub point: String,
    /// The names of its factors. If there are several, they are interchangeable.
    pub factors: Vec<String>,
    pub variants: Vec<String>,
    /// So many of the first factors are never empty.
    pub filled: usize,
    /// For each factor, the feature that says that it is empty, if it needs one.
    pub blanks: Vec<Option<String>>,
}

impl Dependency {
    pub(super) fn record(&self, builder: &mut ModelBuilder) -> Result<()> {
        let helper = builder.declare(&format!("{MARK}{}", serde_json::to_string(self)?), Role::Auxiliary)?;
        builder.begin(format!("{} is a factor", self.factors.join(", ")), true);
        builder.emit([helper]);
        Ok(())
    }
}

impl Model {
    /// The dependencies of a variability model. Other models have none.
    pub(crate) fn dependencies(&self) -> Vec<Dependency> {
        let helpers = self.features().len()..self.cnf().variables();
        helpers.filter_map(|helper| serde_json::from_str(self.name(helper)?.strip_prefix(MARK)?).ok()).collect()
    }
}
