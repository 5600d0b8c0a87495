//! Class diagrams.

use itertools::Itertools;

use super::{Block, first_name, items, keyword, outside_subset};
use crate::model::Model;
use crate::regression::generation::design::classes::{Class, Classes, Member, Sort};
use crate::regression::generation::design::expression::{identifier, is_name_part};
use crate::regression::generation::design::place::Place;
use crate::regression::generation::design::variability::{Mark, Presence, Stereotype, unquoted};
use crate::support::error::{Result, bail};

/// The words that declare a class.
pub const DECLARATIONS: [&str; 4] = ["class", "abstract", "interface", "enum"];

/// The classes of all diagrams.
pub fn parse(blocks: &[Block], model: &Model) -> Result<Classes> {
    let mut classes = Classes::default();
    let mut relations = Vec::new();
    for block in blocks {
        let mut lines = block.lines.iter();
        while let Some((place, line)) = lines.next() {
            match keyword(line).0.as_str() {
                "title" => {}
                word if DECLARATIONS.contains(&word) => {
                    let class = place.blame(|| class(line, place, &mut lines, model))?;
                    if let Some(Class { name, place: first, .. }) = classes.0.insert(class.name.clone(), class) {
                        return Err(place.error(format_args!("`{name}` is declared already, at {first}")));
                    }
                }
                _ => relations.push((place, line)),
            }
        }
    }
    for (place, line) in relations {
        place.blame(|| relate(line, &mut classes))?;
    }
    classes.0.values().try_for_each(|class| check(class, &classes))?;
    Ok(classes)
}

fn check(class: &Class, classes: &Classes) -> Result<()> {
    for parent in &class.parents {
        class.place.blame(|| classes.get(parent))?;
        if classes.lineage(parent).iter().any(|ancestor| ancestor.name == class.name) {
            return Err(class.place.error(format_args!("`{}` inherits from itself", class.name)));
        }
    }
    for member in &class.members {
        for r#type in member.parameters.iter().flatten().chain([&member.r#type]) {
            member.place.blame(|| classes.presence_of(r#type))?;
        }
    }
    Ok(())
}

/// Without a condition, `<<Optional>>` stands for the feature that is named like the element.
fn presence(mark: Mark, name: &str, model: &Model) -> Result<Presence> {
    if mark.stereotype != Stereotype::Optional || !mark.presence.is_unconditional() {
        return Ok(mark.presence);
    }
    let feature = model.find_ignoring_case(name).and_then(|feature| model.name(feature));
    Presence::parse(feature.unwrap_or(name), model)
}

fn class<'a>(
    line: &str,
    place: &Place,
    following: &mut impl Iterator<Item = &'a (Place, String)>,
    model: &Model,
) -> Result<Class> {
    let (mark, head) = Mark::take(line, model)?;
    let empty_body = head.strip_suffix('}').and_then(|head| head.trim_end().strip_suffix('{'));
    let (word, rest) = keyword(empty_body.or(head.strip_suffix('{')).unwrap_or(&head));
    let (sort, rest) = match (word.as_str(), keyword(rest)) {
        ("abstract", (second, rest)) if second == "class" => (Sort::Abstract, rest),
        ("abstract" | "interface", _) => (Sort::Abstract, rest),
        ("enum", _) => (Sort::Enumeration, rest),
        _ => (Sort::Concrete, rest),
    };
    let (name, rest) = first_name(rest);
    let is_inheriting = |word: &&str| ["extends", "implements"].contains(word);
    if name.is_empty() || !rest.is_empty() && !is_inheriting(&first_name(rest).0) {
        return Err(outside_subset(line));
    }
    let parents = rest.split([' ', '\t', ',']).filter(|word| !word.is_empty() && !is_inheriting(word));
    let mut class = Class {
        name: identifier(name)?.to_owned(),
        sort,
        parents: parents.map(str::to_owned).collect(),
        members: Vec::new(),
        is_variant: mark.is_variant(),
        presence: presence(mark, name, model)?,
        place: place.clone(),
    };
    if !head.ends_with('{') {
        return Ok(class);
    }
    for (place, line) in following {
        match line.as_str() {
            "}" => return Ok(class),
            _ if line.starts_with("--") || line.starts_with("..") || line.chars().all(|c| c == '_') => {}
            _ => class.members.push(place.blame(|| member(line, &class, place, model))?),
        }
    }
    bail!("this class lacks its `}}`")
}

fn member(line: &str, class: &Class, place: &Place, model: &Model) -> Result<Member> {
    let (mark, text) = Mark::take(&line.replace("{abstract}", ""), model)?;
    let is_private = text.starts_with('-');
    let text = text.trim_start_matches(['+', '-', '#', '~']).trim_end_matches([';', ',']);
    let declared = |text| declared(text).ok_or_else(|| outside_subset(line));
    let (name, r#type, parameters) = match text.split_once('(') {
        Some((before, rest)) => {
            let (list, after) = rest.split_once(')').ok_or_else(|| outside_subset(line))?;
            let (name, r#type) = declared(format!("{before}{after}"))?;
            // A lone word in the list is a type.
            let parameter = |text: &str| declared(text.to_owned()).map(|(name, r#type)| r#type.unwrap_or(name));
            (name, r#type.unwrap_or("void".to_owned()), Some(items(list).into_iter().map(parameter).try_collect()?))
        }
        None => match declared(text.to_owned())? {
            (name, Some(r#type)) => (name, r#type, None),
            (name, None) if class.sort == Sort::Enumeration => (name, class.name.clone(), None),
            (name, None) => bail!("this field needs a type, as in `{name} : int`"),
        },
    };
    let presence = presence(mark, identifier(&name)?, model)?;
    Ok(Member { name, parameters, r#type, is_private, presence, place: place.clone() })
}

/// The name and type in `name : Type`, `Type name` or `name`.
fn declared(text: String) -> Option<(String, Option<String>)> {
    let text = text.trim();
    let java_style = || text.rsplit_once(char::is_whitespace).map(|(r#type, name)| (name, r#type));
    let (name, r#type) = text.split_once(':').or_else(java_style).map_or((text, None), |(a, b)| (a, Some(b)));
    let respelled = |text: &str| {
        let parts = text.trim().split_inclusive(['<', '>']).map(|part| match first_name(part) {
            ("bool", rest) => format!("boolean{rest}"),
            ("string", rest) => format!("String{rest}"),
            _ => part.trim().to_owned(),
        });
        let text: String = parts.collect();
        (!text.is_empty() && text.chars().all(|c| is_name_part(c) || c == '<' || c == '>')).then_some(text)
    };
    match r#type {
        Some(r#type) => Some((identifier(name).ok()?.to_owned(), Some(respelled(r#type)?))),
        None => Some((respelled(name)?, None)),
    }
}

/// Only inheritance matters to tests, but every relation has to name classes.
fn relate(line: &str, classes: &mut Classes) -> Result<()> {
    let bare: String = unquoted(line).map(|(_, c)| c).take_while(|&c| c != ':').collect();
    let (left, rest) = first_name(&bare);
    let arrow = rest.trim_end_matches(is_name_part);
    let (arrow, right) = (arrow.trim(), &rest[arrow.len()..]);
    let is_arrow = arrow.contains(['-', '.']) && arrow.chars().all(|c| "-.<>|*".contains(c) || c.is_ascii_lowercase());
    if left.is_empty() || right.is_empty() || !is_arrow {
        return Err(outside_subset(line));
    }
    classes.get(left)?;
    classes.get(right)?;
    let (child, parent) = match arrow {
        _ if arrow.starts_with("<|") => (right, left),
        _ if arrow.ends_with("|>") => (left, right),
        _ => return Ok(()),
    };
    classes.0.entry(child.to_owned()).and_modify(|child| child.parents.push(parent.to_owned()));
    Ok(())
}
