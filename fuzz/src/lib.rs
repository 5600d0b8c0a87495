//! What the targets for models share.

use sampline::model::{FeatureScope, Model};

/// Writing a larger model back would take the time that is meant for the reader.
const LARGEST_REWRITTEN: usize = 200;

/// Reads a model. If it is accepted, it must read back the same from what we write of it.
pub fn read_model(text: &str) -> Option<Model> {
    let model = Model::parse(text, "fuzz", FeatureScope::Concrete).ok()?;
    if model.cnf().variables() <= LARGEST_REWRITTEN {
        model.constraints().for_each(|constraint| _ = constraint.to_string());
        let mut written = Vec::new();
        if model.write_dimacs(&mut written).is_ok() {
            let again = Model::parse(str::from_utf8(&written).unwrap(), "again", FeatureScope::Concrete).unwrap();
            assert_eq!(again.cnf(), model.cnf());
            let trimmed =
                |model: &Model| model.features().iter().map(|name| name.trim().to_owned()).collect::<Vec<_>>();
            assert_eq!(trimmed(&again), trimmed(&model));
        }
    }
    Some(model)
}
