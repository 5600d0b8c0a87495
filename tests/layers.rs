//! The modules depend one way, in the order of the table in docs/architecture.md.

mod support;

use std::fs;

use itertools::Itertools;
use support::in_repository;
use walkdir::WalkDir;

#[test]
fn a_module_uses_only_those_above_it() {
    let page = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let first_cells = page.lines().filter(|line| line.starts_with("| `")).map(|row| row.split('|').nth(1).unwrap());
    let layers = first_cells.collect_vec();
    let layer = |module: &str| {
        let found = layers.iter().position(|names| names.contains(&format!("`{module}`")));
        found.unwrap_or_else(|| panic!("the table lacks `{module}`"))
    };
    for entry in WalkDir::new(in_repository("src")).into_iter().map(Result::unwrap) {
        let mut path = entry.path().strip_prefix(in_repository("src")).unwrap().iter();
        let module = path.next().unwrap_or_default().to_str().unwrap().trim_end_matches(".rs");
        if entry.path().extension().is_none_or(|extension| extension != "rs") || ["lib", "main"].contains(&module) {
            continue;
        }
        let source = fs::read_to_string(entry.path()).unwrap();
        let code = source.lines().filter(|line| !line.trim_start().starts_with("//")).join("\n");
        for path in code.split("crate::").skip(1) {
            let used = path.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
            assert!(layer(used) <= layer(module), "{} uses `{used}`", entry.path().display());
        }
    }
}
