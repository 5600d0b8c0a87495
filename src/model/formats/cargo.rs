//! The features of a Cargo.toml. A configuration is valid if Cargo, asked for just its features,
//! turns on no other.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use super::Surroundings;
use crate::model::{ModelBuilder, Role};
use crate::support::error::{Result, bail};
use crate::support::files::{Lines, content_lines, parse_toml};
use crate::support::text::excerpt;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Manifest {
    package: Option<IgnoredAny>,
    workspace: Option<IgnoredAny>,
    features: BTreeMap<String, Vec<Spanned<String>>>,
    dependencies: toml::Table,
    #[serde(alias = "build_dependencies")]
    build_dependencies: toml::Table,
    #[serde(alias = "dev_dependencies")]
    dev_dependencies: toml::Table,
    /// Only the tables of dependencies are set in these.
    target: BTreeMap<String, Manifest>,
}

pub(super) fn is_manifest(text: &str) -> bool {
    let mut tables = content_lines(text).filter_map(|(_, line)| line.strip_prefix('[')?.split([']', '.']).next());
    tables.any(|table| ["package", "workspace", "features"].contains(&table.trim()))
}

pub(super) fn parse(text: &str, _: Surroundings) -> Result<ModelBuilder> {
    let manifest: Manifest = parse_toml(text)?;
    if manifest.package.is_none() && manifest.workspace.is_some() {
        bail!("a workspace has no features of its own; name the Cargo.toml of one of its packages");
    }
    let platforms = manifest.target.values().chain([&manifest]);
    let dependencies = platforms.flat_map(|on| [&on.dependencies, &on.build_dependencies, &on.dev_dependencies]);
    let mut is_optional: BTreeMap<&str, bool> = BTreeMap::new();
    for (name, keys) in dependencies.flatten() {
        *is_optional.entry(name).or_default() |= keys.get("optional").and_then(toml::Value::as_bool) == Some(true);
    }

    // An optional dependency is a feature too, unless `dep:` names it somewhere.
    let entries = || manifest.features.iter().flat_map(|(name, list)| list.iter().map(move |entry| (name, entry)));
    let hidden: BTreeSet<&str> = entries().filter_map(|(_, entry)| entry.get_ref().strip_prefix("dep:")).collect();
    let implicit = is_optional.iter().filter(|&(name, &optional)| optional && !hidden.contains(name));
    let names =
        manifest.features.keys().map(String::as_str).merge(implicit.map(|(&name, _)| name)).dedup().collect_vec();
    if names.is_empty() {
        bail!("the package has no [features] and no optional dependencies, so there is nothing to sample");
    }
    let mut builder = ModelBuilder::default();
    for name in names {
        builder.declare(name, Role::Concrete)?;
    }

    let lines = Lines::of(text);
    let mut stated = BTreeSet::new();
    for (name, entry) in entries() {
        let line = lines.at(entry.span().start);
        let (entry, builder) = (entry.get_ref(), builder.at_line(line));
        let optional = |dependency: &str| match is_optional.get(dependency) {
            Some(&optional) => Ok(optional),
            None => bail!(UnknownName at line, "`{}` names no dependency of the package; correct it", excerpt(entry)),
        };
        let implied = match (entry.strip_prefix("dep:"), entry.split_once('/')) {
            (Some(dependency), _) => optional(dependency).map(|_| None)?,
            (None, Some((dependency, _))) => match dependency.strip_suffix('?') {
                Some(weak) => optional(weak).map(|_| None)?,
                // This turns on an optional dependency, and with it any feature of the same name.
                None => optional(dependency)?.then(|| builder.find(dependency)).flatten(),
            },
            (None, None) => Some(builder.feature(entry)?),
        };
        let feature = builder.feature(name)?;
        if let Some(implied) = implied.filter(|&implied| implied != feature && stated.insert((name, implied.index()))) {
            builder.clause([!feature, implied]);
        }
    }
    Ok(builder)
}
