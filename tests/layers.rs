//! The modules depend one way, in the order of the table in docs/architecture.md, and so do the
//! files inside those that would otherwise grow knots.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use itertools::Itertools;
use support::in_repository;
use syn::visit::Visit;
use syn::{UseTree, Visibility};
use walkdir::WalkDir;

/// A path from the root of the crate. A file goes by that of its module.
type Path = Vec<String>;

/// The paths that one file mentions, as it writes them.
#[derive(Default)]
struct Mentions {
    used: Vec<Path>,
    reexported: Vec<Path>,
}

fn leaves(tree: &UseTree, prefix: &[String]) -> Vec<Path> {
    let extended = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &extended(&path.ident)),
        UseTree::Name(name) => vec![extended(&name.ident)],
        UseTree::Rename(rename) => vec![extended(&rename.ident)],
        UseTree::Glob(_) => vec![prefix.to_vec()],
        UseTree::Group(group) => group.items.iter().flat_map(|tree| leaves(tree, prefix)).collect(),
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let list = if matches!(item.vis, Visibility::Inherited) { &mut self.used } else { &mut self.reexported };
        list.extend(leaves(&item.tree, &[]));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.used.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }

    // A module in braces holds a file's tests.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

struct Files(BTreeMap<Path, Mentions>);

impl Files {
    fn read() -> Self {
        let paths = WalkDir::new(in_repository("src")).into_iter().map(|entry| entry.unwrap().into_path());
        let read = |path: std::path::PathBuf| {
            let relative = path.strip_prefix(in_repository("src")).unwrap().with_extension("");
            let module = relative.iter().map(|name| name.to_str().unwrap().to_owned()).filter(|name| name != "mod");
            let mut mentions = Mentions::default();
            mentions.visit_file(&syn::parse_file(&fs::read_to_string(&path).unwrap()).unwrap());
            (module.collect(), mentions)
        };
        Self(paths.filter(|path| path.extension().is_some_and(|end| end == "rs")).map(read).collect())
    }

    /// The file that defines what a path names in the file `from`, if that is one of ours.
    fn home(&self, from: &Path, path: &[String]) -> Option<Path> {
        let (mut file, rest) = match path[0].as_str() {
            "crate" => (Vec::new(), &path[1..]),
            "super" => (from[..from.len() - 1].to_vec(), &path[1..]),
            _ => (Some(from.clone()).filter(|_| self.0.contains_key(&[from, &path[..1]].concat()))?, path),
        };
        for name in rest {
            let child = [&file[..], std::slice::from_ref(name)].concat();
            if !self.0.contains_key(&child) {
                let source = self.0.get(&file)?.reexported.iter().find(|path| path.last() == Some(name));
                return source.map_or(Some(file.clone()), |source| self.home(&file, source));
            }
            file = child;
        }
        Some(file)
    }

    /// For each file, the others that it uses.
    fn imports(&self) -> BTreeMap<Path, BTreeSet<Path>> {
        let homes = |(file, mentions): (&Path, &Mentions)| {
            (
                file.clone(),
                mentions.used.iter().filter_map(|path| self.home(file, path)).filter(|home| home != file).collect(),
            )
        };
        self.0.iter().filter(|(file, _)| !["lib", "main"].contains(&&*file[0])).map(homes).collect()
    }
}

#[test]
fn a_module_uses_only_those_above_it() {
    let page = fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let layers = page.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect_vec();
    let layer = |file: &Path| {
        layers.iter().position(|name| *name == file[0]).unwrap_or_else(|| panic!("the table lacks {file:?}"))
    };
    for (file, imports) in Files::read().imports() {
        imports.iter().for_each(|used| assert!(layer(used) <= layer(&file), "{file:?} uses {used:?}"));
    }
}

#[test]
fn files_import_each_other_in_no_circle() {
    let mut imports = Files::read().imports();
    imports.retain(|file, _| ["process", "sample", "coverage", "workflow", "experiment"].contains(&&*file[0]));
    assert!(imports.values().flatten().filter(|used| imports.contains_key(*used)).count() > 100);
    // Peel off the files that use none of those that are left.
    while let Some(free) = imports.iter().find(|(_, used)| !used.iter().any(|file| imports.contains_key(file))) {
        imports.remove(&free.0.clone());
    }
    assert_eq!(imports.keys().map(|file| file.join("::")).collect_vec(), [""; 0]);
}

#[test]
fn the_checker_meets_the_samplers_solver_only_in_its_oracle() {
    for (file, imports) in Files::read().imports().into_iter().filter(|(file, _)| file[0] == "coverage") {
        // Explanations come from the backend alone.
        let shared =
            imports.iter().filter(|used| used[0] == "solver" && used.last().unwrap() != "explain").collect_vec();
        assert_eq!(!shared.is_empty(), file.last().unwrap() == "oracle", "{file:?} uses {shared:?}");
    }
}

#[test]
fn only_the_command_line_knows_clap() {
    for (file, mentions) in Files::read().0.into_iter().filter(|(file, _)| file[0] != "cli") {
        assert!(mentions.used.iter().all(|path| !path[0].starts_with("clap")), "{file:?}");
    }
}
