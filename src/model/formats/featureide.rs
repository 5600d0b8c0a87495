//! FeatureIDE's `model.xml`: a tree of features, and rules across it.

use roxmltree::Node;

use crate::model::limits::deeper;
use crate::model::{Formula, Lit, ModelBuilder, Role};
use crate::support::error::{Locate, Result, bail};
use crate::support::files::{Xml, text_in};

const SECTION_TAGS: [&str; 2] = ["struct", "constraints"];

const FEATURE_TAGS: [&str; 4] = ["and", "or", "alt", "feature"];

/// Elements that may stand beside features and formulas, and constrain nothing.
const ANNOTATION_TAGS: [&str; 5] = ["description", "graphics", "property", "attribute", "tags"];

pub(super) fn parse(xml: &Xml) -> Result<ModelBuilder> {
    let mut reader = Reader { builder: ModelBuilder::default(), xml };
    reader.model(xml.root())?;
    Ok(reader.builder)
}

struct Reader<'a> {
    builder: ModelBuilder,
    xml: &'a Xml<'a>,
}

impl Reader<'_> {
    fn line(&self, node: Node) -> usize {
        self.xml.line(node)
    }

    fn builder_at(&mut self, node: Node) -> &mut ModelBuilder {
        let line = self.line(node);
        self.builder.at_line(line)
    }

    fn model(&mut self, model: Node) -> Result<()> {
        let is_known = |node: &Node| SECTION_TAGS.contains(&tag(*node));
        let holds_rules = |node: &Node| node.descendants().any(|node| tag(node).eq_ignore_ascii_case("rule"));
        if let Some(stray) = parts(model).find(|node| !is_known(node) && holds_rules(node)) {
            bail!(at self.line(stray), "rules belong in <constraints>, not in <{}>", tag(stray));
        }
        let section = |name| parts(model).filter(move |&section| tag(section) == name).flat_map(parts);
        if let Some(second) = section("struct").nth(1) {
            bail!(at self.line(second), "a model has one root; move this feature below it");
        }
        for root in section("struct") {
            let selected = self.feature(root, 0)?;
            self.builder_at(root).root(selected);
        }
        for rule in section("constraints") {
            if tag(rule) != "rule" {
                bail!(at self.line(rule), "<{}> is no constraint; put it in a <rule>", tag(rule));
            }
            let [formula] = self.exactly(rule, 0)?;
            self.builder_at(rule).require(&formula);
            self.builder.ensure_room(0).at_line(self.line(rule))?;
        }
        Ok(())
    }

    /// Declares a feature with all below it.
    fn feature(&mut self, node: Node, depth: usize) -> Result<Lit> {
        let depth = deeper(depth).at_line(self.line(node))?;
        if !FEATURE_TAGS.contains(&tag(node)) {
            bail!(at self.line(node), "<{}> is no feature; expected <and>, <or>, <alt> or <feature>", tag(node));
        }
        let role = if self.flag(node, "abstract")? { Role::Abstract } else { Role::Concrete };
        let parent = self.builder_at(node).declare(node.attribute("name").unwrap_or_default(), role)?;
        let is_group = matches!(tag(node), "or" | "alt");
        let mut children = Vec::new();
        for part in parts(node) {
            let child = self.feature(part, depth)?;
            let mandatory = !is_group && self.flag(part, "mandatory")?;
            self.builder_at(part).child(parent, child, mandatory);
            children.push(child);
        }
        if is_group && !children.is_empty() {
            let most = if tag(node) == "alt" { 1 } else { usize::MAX };
            self.builder_at(node).group(parent, &children, 1..=most).at_line(self.line(node))?;
        }
        Ok(parent)
    }

    fn flag(&self, node: Node, name: &str) -> Result<bool> {
        let value = node.attribute(name).unwrap_or("false");
        match value.trim().to_ascii_lowercase().parse() {
            Ok(flag) => Ok(flag),
            Err(_) => bail!(at self.line(node), "`{name}` must be \"true\" or \"false\", not \"{value}\""),
        }
    }

    fn formula(&mut self, node: Node, depth: usize) -> Result<Formula> {
        let depth = deeper(depth).at_line(self.line(node))?;
        Ok(match tag(node) {
            "var" => Formula::Literal(self.builder_at(node).feature(&text_in(node))?),
            "not" => self.exactly(node, depth).map(|[operand]| !operand)?,
            "imp" => self.exactly(node, depth).map(|[condition, consequence]| condition.implies(consequence))?,
            "eq" => Formula::Iff(Box::new(self.exactly(node, depth)?)),
            "conj" => Formula::And(self.operands(node, depth)?),
            "disj" => Formula::Or(self.operands(node, depth)?),
            "atmost1" => Formula::AtMostOne(self.operands(node, depth)?),
            other => {
                bail!(at self.line(node), "<{other}> is no formula; expected var, not, imp, eq, conj, disj or atmost1")
            }
        })
    }

    /// A long `disj` or `conj` is often written as a deep nest of them, which counts as one level.
    fn operands(&mut self, node: Node, depth: usize) -> Result<Vec<Formula>> {
        let mut operands = Vec::new();
        let mut pending: Vec<Node> = parts(node).rev().collect();
        while let Some(operand) = pending.pop() {
            match (tag(node), tag(operand)) {
                ("disj", "disj") | ("conj", "conj") => pending.extend(parts(operand).rev()),
                _ => operands.push(self.formula(operand, depth)?),
            }
        }
        Ok(operands)
    }

    fn exactly<const N: usize>(&mut self, node: Node, depth: usize) -> Result<[Formula; N]> {
        match self.operands(node, depth)?.try_into() {
            Ok(operands) => Ok(operands),
            Err(found) => bail!(at self.line(node), "<{}> takes {N} operand(s), but has {}", tag(node), found.len()),
        }
    }
}

fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

/// The child elements that carry meaning.
fn parts<'a, 'text>(node: Node<'a, 'text>) -> impl DoubleEndedIterator<Item = Node<'a, 'text>> {
    node.children().filter(|&child| child.is_element() && !ANNOTATION_TAGS.contains(&tag(child)))
}
