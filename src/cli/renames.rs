//! The `--rename` flag.

use crate::stability::Renames;
use crate::support::error::{Result, error};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct RenameArguments {
    /// A feature of the old sample that has a new name
    #[arg(long, value_name = "OLD=NEW")]
    rename: Vec<String>,
}

impl RenameArguments {
    pub fn is_empty(&self) -> bool {
        self.rename.is_empty()
    }

    /// Like [`resolve`](Self::resolve), where each flag is meant for this very step. The `others`,
    /// from a settings file, may also be those of earlier steps.
    pub fn for_step(&self, others: Renames, old: &[String], new: &[String]) -> Result<Renames> {
        let renames = self.resolve(others, old, new)?;
        let applies = |(from, to): &(String, String)| old.contains(from) && !old.contains(to) && !new.contains(from);
        if let Some((from, to)) =
            self.resolve(Renames::default(), old, new)?.0.into_iter().find(|rename| !applies(rename))
        {
            let cause = "only the old sample may have the old name, and only the new version the new one";
            return Err(error!(BadRequest, "cannot rename `{from}` to `{to}`: {cause}"));
        }
        Ok(renames)
    }

    /// These renames on top of `others`, for the step from the `old` features to the `new`.
    pub fn resolve(&self, mut others: Renames, old: &[String], new: &[String]) -> Result<Renames> {
        for rename in &self.rename {
            // Names such as `BUFFER=64` hold the sign themselves, so prefer a split that names a feature.
            let mut splits = rename.match_indices('=').map(|(at, _)| (&rename[..at], &rename[at + 1..]));
            let known = splits.clone().find(|(_, to)| new.iter().any(|name| name == to));
            let (from, to) =
                known.or(splits.next()).ok_or_else(|| error!(BadRequest, "`--rename {rename}` must read OLD=NEW"))?;
            others.0.insert(from.to_owned(), to.to_owned());
        }
        others.ensure_known(old, new)?;
        Ok(others)
    }
}
