//! SPLOT's SXFM: an indented tree and a list of clauses, as text inside XML.

use itertools::Itertools;
use rustc_hash::FxHashMap;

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
    id: &'a str,
}

#[derive(Default)]
struct Reader {
    builder: ModelBuilder,
    outline: Outline,
    by_id: FxHashMap<String, Lit>,
}

pub(super) fn parse(xml: &Xml) -> Result<ModelBuilder> {
    let items: Vec<Item> = lines_in(xml, "feature_tree").map(|(line, text)| item(line, text)).try_collect()?;
    let features = items.iter().filter(|item| item.kind != Some('g'));
    let uses_of_name = features.counts_by(|item| name_key(item.name));
    let mut reader = Reader::default();
    for item in &items {
        let is_ambiguous = uses_of_name.get(&name_key(item.name)).is_some_and(|&uses| uses > 1);
        reader.add(item, is_ambiguous).at_line(item.line)?;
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
        Some(("", id)) => (id.trim(), id.trim()),
        Some((name, id)) => (name.trim(), id.trim()),
        None => (rest, rest),
    };
    Ok(Item { line, indentation: indentation(text), kind, name, id })
}

/// Reads the `[1,*]` at the end of a group's line.
fn bounds(text: &str) -> Option<Demand> {
    let (least, most) = text.strip_suffix(']')?.rsplit_once('[')?.1.split_once(',')?;
    let most = if matches!(most.trim(), "*" | "-1") { usize::MAX } else { most.trim().parse().ok()? };
    Some(Demand::Between(least.trim().parse().ok()?..=most))
}

impl Reader {
    fn add(&mut self, item: &Item, is_ambiguous: bool) -> Result<()> {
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
        // SXFM tells features apart by their ids, and lets names repeat.
        let name = match is_ambiguous && item.id != item.name {
            true => format!("{} ({})", item.name, item.id),
            false => item.name.to_owned(),
        };
        let feature = self.builder.at_line(item.line).declare(&name, Role::Concrete)?;
        if self.by_id.insert(name_key(item.id).into_owned(), feature).is_some() {
            bail!("two features have the id `{}`; change one of them", excerpt(item.id));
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
                None => {
                    let hint = did_you_mean(id, self.by_id.keys().map(String::as_str));
                    bail!(UnknownName, "the model declares no feature with the id `{}`{hint}", excerpt(id))
                }
            }
        };
        words.split(|word| word.eq_ignore_ascii_case("or")).map(literal).collect()
    }
}
