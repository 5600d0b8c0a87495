//! How the XML files of the Eclipse Modeling Framework point at elements and features.

use roxmltree::{Node, NodeId};
use rustc_hash::FxHashMap;

use crate::support::error::{Result, bail};
use crate::support::files::Xml;
use crate::support::text::excerpt;

pub(super) fn children<'a, 'x>(node: Node<'a, 'x>, tag: &str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.tag_name().name() == tag)
}

pub(super) fn attribute<'a>(xml: &Xml, node: Node<'a, '_>, name: &str) -> Result<&'a str> {
    match node.attribute(name) {
        Some(value) => Ok(value),
        None => bail!(at xml.line(node), "`<{}>` lacks the attribute `{name}`", node.tag_name().name()),
    }
}

/// The feature that an element's `href` points at, unless that is the root.
pub(super) fn feature(xml: &Xml, node: Node) -> Result<Option<String>> {
    let last_name = attribute(xml, node, "href")?.rsplit_once("name='").map(|(_, rest)| rest);
    Ok(last_name.and_then(|rest| rest.split('\'').next()).map(unescaped))
}

fn unescaped(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// Finds the elements that paths such as `//@cores[name='Core']/@bsms.0/@trigger` lead to.
pub(super) struct Paths<'a, 'x> {
    xml: &'a Xml<'x>,
    by_tag: FxHashMap<(NodeId, &'a str), Vec<Node<'a, 'x>>>,
    by_name: FxHashMap<(NodeId, &'a str, String), Node<'a, 'x>>,
}

impl<'a, 'x> Paths<'a, 'x> {
    pub fn new(xml: &'a Xml<'x>) -> Self {
        let mut paths = Self { xml, by_tag: FxHashMap::default(), by_name: FxHashMap::default() };
        for node in xml.root().descendants().filter(Node::is_element) {
            let Some(parent) = node.parent_element() else { continue };
            let tag = node.tag_name().name();
            paths.by_tag.entry((parent.id(), tag)).or_default().push(node);
            if let Some(name) = node.attribute("name") {
                paths.by_name.entry((parent.id(), tag, name.to_owned())).or_insert(node);
            }
        }
        paths
    }

    /// The elements that an attribute lists, each of which must have one of `tags`.
    pub fn follow(&self, node: Node<'a, 'x>, attribute: &str, tags: &[&str]) -> Result<Vec<Node<'a, 'x>>> {
        let paths = node.attribute(attribute).unwrap_or_default().split("//").map(str::trim);
        let target = |path: &'a str| match path.split('/').try_fold(self.xml.root(), |node, step| self.step(node, step))
        {
            Some(target) if tags.contains(&target.tag_name().name()) => Ok(target),
            _ => bail!(at self.xml.line(node), "`{attribute}` leads to no `<{}>`: {}", tags[0], excerpt(path)),
        };
        paths.filter(|path| !path.is_empty()).map(target).collect()
    }

    /// The one element that an attribute must name.
    pub fn follow_one(&self, node: Node<'a, 'x>, attribute: &str, tag: &str) -> Result<Node<'a, 'x>> {
        match self.follow(node, attribute, &[tag])?[..] {
            [target] => Ok(target),
            _ => bail!(at self.xml.line(node), "`{attribute}` must lead to one `<{tag}>`"),
        }
    }

    fn step(&self, node: Node, step: &'a str) -> Option<Node<'a, 'x>> {
        let step = step.strip_prefix('@')?;
        if let Some((tag, name)) = step.split_once("[name='") {
            return self.by_name.get(&(node.id(), tag, unescaped(name.strip_suffix("']")?))).copied();
        }
        let (tag, place) = step.split_once('.').unwrap_or((step, "0"));
        self.by_tag.get(&(node.id(), tag))?.get(place.parse::<usize>().ok()?).copied()
    }
}
