//! FeatureIDE's `model.xml`: a tree of features, and rules across it.

use roxmltree::{Document, Node};

use crate::error::{Error, Result, bail};
use crate::model::{Formula, Lit, ModelBuilder, Role};

const FEATURE_TAGS: [&str; 4] = ["and", "or", "alt", "feature"];

/// Elements that may stand beside features and formulas, and constrain nothing.
const ANNOTATION_TAGS: [&str; 5] = ["description", "graphics", "property", "attribute", "tags"];

pub(super) fn parse(text: &str) -> Result<ModelBuilder> {
    let document = Document::parse(text)
        .map_err(|error| Error::new(format_args!("malformed XML: {error}")).at_line(error.pos().row as usize))?;
    let line_ends = text.match_indices('\n').map(|(offset, _)| offset).collect();
    let mut reader = Reader { builder: ModelBuilder::default(), line_ends };
    reader.model(document.root_element())?;
    Ok(reader.builder)
}

struct Reader {
    builder: ModelBuilder,
    line_ends: Vec<usize>,
}

impl Reader {
    fn line(&self, node: Node) -> usize {
        1 + self.line_ends.partition_point(|&end| end < node.range().start)
    }

    fn builder_at(&mut self, node: Node) -> &mut ModelBuilder {
        let line = self.line(node);
        self.builder.at_line(line)
    }

    fn model(&mut self, model: Node) -> Result<()> {
        if !matches!(tag(model), "featureModel" | "extendedFeatureModel") {
            bail!(at self.line(model), "expected FeatureIDE's <featureModel>, found <{}>", tag(model));
        }
        let section = |name| parts(model).filter(move |&section| tag(section) == name).flat_map(parts);
        for root in section("struct") {
            let selected = self.feature(root)?;
            self.builder_at(root).clause([selected]);
        }
        for rule in section("constraints") {
            let [formula] = self.exactly(rule)?;
            self.builder_at(rule).require(&formula);
        }
        Ok(())
    }

    /// Declares a feature with all below it.
    fn feature(&mut self, node: Node) -> Result<Lit> {
        if !FEATURE_TAGS.contains(&tag(node)) {
            bail!(at self.line(node), "<{}> is no feature; expected <and>, <or>, <alt> or <feature>", tag(node));
        }
        let role = if self.flag(node, "abstract")? { Role::Abstract } else { Role::Concrete };
        let parent = self.builder_at(node).declare(node.attribute("name").unwrap_or_default(), role)?;
        let is_group = matches!(tag(node), "or" | "alt");
        let mut children = Vec::new();
        for part in parts(node) {
            let child = self.feature(part)?;
            self.builder_at(part).clause([!child, parent]);
            if !is_group && self.flag(part, "mandatory")? {
                self.builder.clause([!parent, child]);
            }
            children.push(child);
        }
        if is_group && !children.is_empty() {
            self.builder_at(node).clause(children.iter().copied().chain([!parent]));
            if tag(node) == "alt" {
                self.builder.at_most_one(&children);
            }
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

    fn formula(&mut self, node: Node) -> Result<Formula> {
        Ok(match tag(node) {
            "var" => Formula::Literal(self.builder_at(node).feature(node.text().unwrap_or_default())?),
            "not" => self.exactly(node).map(|[operand]| !operand)?,
            "imp" => self.exactly(node).map(|[condition, consequence]| condition.implies(consequence))?,
            "eq" => Formula::Iff(Box::new(self.exactly(node)?)),
            "conj" => Formula::And(self.operands(node)?),
            "disj" => Formula::Or(self.operands(node)?),
            "atmost1" => Formula::AtMostOne(self.operands(node)?),
            other => {
                bail!(at self.line(node), "<{other}> is no formula; expected var, not, imp, eq, conj, disj or atmost1")
            }
        })
    }

    fn operands(&mut self, node: Node) -> Result<Vec<Formula>> {
        parts(node).map(|operand| self.formula(operand)).collect()
    }

    fn exactly<const N: usize>(&mut self, node: Node) -> Result<[Formula; N]> {
        match self.operands(node)?.try_into() {
            Ok(operands) => Ok(operands),
            Err(found) => bail!(at self.line(node), "<{}> takes {N} operand(s), but has {}", tag(node), found.len()),
        }
    }
}

fn tag<'a>(node: Node<'a, '_>) -> &'a str {
    node.tag_name().name()
}

/// The child elements that carry meaning.
fn parts<'a, 'text>(node: Node<'a, 'text>) -> impl Iterator<Item = Node<'a, 'text>> {
    node.children().filter(|&child| child.is_element() && !ANNOTATION_TAGS.contains(&tag(child)))
}
