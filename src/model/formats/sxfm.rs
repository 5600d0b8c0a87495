//! SPLOT's SXFM: an indented tree and a list of clauses, as text inside XML.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Above, Demand, Outline, indentation};
use crate::model::{Lit, ModelBuilder, Role, name_key};
use crate::support::error::{Locate, Result, bail};
use crate::support::files::Xml;
use crate::support::text::{did_you_mean, excerpt};

/// A line of the tree, such as `:o Radio (_r_1)` or `:g [1,*]`.
struct Item<'a> {
    line: usize,
    indentation: usize,
    /// `r`, `m`, `o` or `g`; none for a member of a group.
    kind: Option<char>,
    name: &'a str,
    id: Option<&'a str>,
}

struct Reader<'a> {
    items: &'a [Item<'a>],
    builder: ModelBuilder,
    outline: Outline,
    by_id: FxHashMap<String, Lit>,
}

pub(super) fn parse(xml: &Xml) -> Result<ModelBuilder> {
    let items: Vec<Item> = lines_in(xml, "feature_tree").map(|(line, text)| item(line, text)).try_collect()?;
    let mut reader = Reader {
        items: &items,
        builder: ModelBuilder::default(),
        outline: Outline::default(),
        by_id: FxHashMap::default(),
    };
    let mut names = Names::of(&items);
    for item in &items {
        reader.add(item, &mut names).at_line(item.line)?;
    }
    std::mem::take(&mut reader.outline).finish(&mut reader.builder)?;
    for (line, text) in lines_in(xml, "constraints") {
        let literals = reader.clause(text).at_line(line)?;
        reader.builder.at_line(line).clause(literals);
    }
    Ok(reader.builder)
}

/// The lines of a section that are not blank, each with its number.
fn lines_in<'a>(xml: &'a Xml, section: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let sections = xml.root().children().filter(move |node| node.has_tag_name(section));
    let texts = sections.flat_map(|section| section.descendants()).filter(|node| node.is_text());
    let lines = texts.flat_map(|node| (xml.line(node)..).zip(node.text().unwrap_or_default().lines()));
    lines.filter(|(_, text)| !text.trim().is_empty())
}

fn item(line: usize, text: &str) -> Result<Item<'_>> {
    let marked = text.trim().strip_prefix(':').and_then(|rest| {
        let (marker, rest) = rest.split_at(rest.find([' ', '\t', '(', '[']).unwrap_or(rest.len()));
        let kind = marker.chars().next().map(|kind| kind.to_ascii_lowercase());
        (marker.len() <= 1 && kind.is_none_or(|kind| "rmog".contains(kind))).then_some((kind, rest.trim()))
    });
    let Some((kind, rest)) = marked else {
        bail!(at line, "expected `:r`, `:m`, `:o`, `:g` or `:` and a space, found `{}`", excerpt(text.trim()));
    };
    let (name, id) = match rest.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        Some(("", id)) => (id.trim(), Some(id.trim())),
        Some((name, id)) => (name.trim(), Some(id.trim())),
        None => (rest, None),
    };
    Ok(Item { line, indentation: indentation(text), kind, name, id })
}

/// Reads the `[1,*]` at the end of a group's line.
fn bounds(text: &str) -> Option<Demand> {
    let (least, most) = text.strip_suffix(']')?.rsplit_once('[')?.1.split_once(',')?;
    let most = if matches!(most.trim(), "*" | "-1") { usize::MAX } else { most.trim().parse().ok()? };
    Some(Demand::Between(least.trim().parse().ok()?..=most))
}

/// Gives each feature a name of its own. SXFM lets names repeat, and needs ids only for constraints.
#[derive(Default)]
struct Names {
    /// How many features have a name, and how many of them have no id.
    uses: FxHashMap<String, (usize, usize)>,
    taken: FxHashSet<String>,
    /// The last number that told siblings of one name apart.
    numbers: FxHashMap<String, usize>,
    /// The indentation and name of each feature from the root down to the last one.
    path: Vec<(usize, String)>,
}

impl Names {
    fn of(items: &[Item]) -> Self {
        let features = || items.iter().filter(|item| item.kind != Some('g'));
        let mut names = Self::default();
        for item in features() {
            let (all, without_id) = names.uses.entry(name_key(item.name).into_owned()).or_default();
            *all += 1;
            *without_id += usize::from(item.id.is_none_or(|id| id == item.name));
        }
        names.taken =
            features().filter_map(|item| names.given(item)).map(|name| name_key(&name).into_owned()).collect();
        names
    }

    /// The name of a feature, unless only its place tells it from another.
    fn given(&self, item: &Item) -> Option<String> {
        match (item.id, self.uses.get(&*name_key(item.name))?) {
            (None, (_, 2..)) if item.kind != Some('r') => None,
            (Some(id), (2.., _)) if id != item.name => Some(format!("{} ({id})", item.name)),
            _ => Some(item.name.to_owned()),
        }
    }

    /// The name of the next feature. Its parent, unlike its line, stays the same in the next version.
    fn next(&mut self, item: &Item) -> String {
        while self.path.pop_if(|(indentation, _)| *indentation >= item.indentation).is_some() {}
        let name = self.given(item).unwrap_or_else(|| {
            let parent = self.path.last().map_or("", |(_, name)| name);
            let mut name = format!("{} ({parent})", item.name);
            let number = self.numbers.entry(name.clone()).or_insert(1);
            while !self.taken.insert(name_key(&name).into_owned()) {
                *number += 1;
                name = format!("{} ({parent}, {number})", item.name);
            }
            name
        });
        self.path.push((item.indentation, name.clone()));
        name
    }
}

impl Reader<'_> {
    fn add(&mut self, item: &Item, names: &mut Names) -> Result<()> {
        match (self.outline.enter(&mut self.builder, item.indentation)?, item.kind) {
            (Above::Feature(parent), Some('g')) => match bounds(item.name) {
                Some(demand) => return self.outline.add_group(parent, demand, item.line),
                None => bail!("a group must end with its bounds, such as [1,1] or [1,*]"),
            },
            (Above::Nothing, Some('r')) | (Above::Feature(_), Some('m' | 'o')) => {}
            // Published files mark members of a group too, but only its bounds count.
            (Above::Group, None | Some('m' | 'o')) => {}
            (Above::Nothing, _) => bail!("the tree must start with its root, `:r`"),
            (Above::Feature(_), _) => bail!("below a feature, expected `:m`, `:o` or `:g`; check the indentation"),
            (Above::Group, _) => bail!("below a group, expected `:` and a name; check the indentation"),
        }
        let feature = self.builder.at_line(item.line).declare(&names.next(item), Role::Concrete)?;
        if let Some(id) = item.id
            && self.by_id.insert(name_key(id).into_owned(), feature).is_some()
        {
            bail!("two features have the id `{}`; change one of them", excerpt(id));
        } else if item.kind == Some('r') {
            self.builder.root(feature);
        }
        self.outline.add_feature(&mut self.builder, feature, item.kind == Some('m'))
    }

    /// Reads `label: ~a or b`.
    fn clause(&self, text: &str) -> Result<Vec<Lit>> {
        let words = text.split_once(':').map_or(text, |(_, clause)| clause).split_whitespace().collect_vec();
        let literal = |words: &[&str]| {
            let term = words.join(" ");
            let id = term.strip_prefix('~').unwrap_or(&term);
            match self.by_id.get(&*name_key(id)).copied().or_else(|| self.builder.find(id)) {
                Some(feature) => Ok(feature.signed(id.len() == term.len())),
                None if id.is_empty() => bail!("a constraint must read like `c1: ~a or b`"),
                None if self.items.iter().any(|item| item.id.is_none() && name_key(item.name) == name_key(id)) => {
                    bail!("several features without an id are named `{}`; give one an id, and use that", excerpt(id))
                }
                None => {
                    let features = self.items.iter().filter(|item| item.kind != Some('g'));
                    let hint = did_you_mean(id, features.map(|item| item.id.unwrap_or(item.name)));
                    bail!(UnknownName, "the model declares no feature with the id `{}`{hint}", excerpt(id))
                }
            }
        };
        words.split(|word| word.eq_ignore_ascii_case("or")).map(literal).collect()
    }
}
