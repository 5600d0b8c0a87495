//! Reading XML with line numbers, and writing text into it.

use super::{Lines, line_at};
use crate::support::error::{Result, bail, error};

/// An XML document that knows the lines of its nodes.
pub(crate) struct Xml<'a> {
    document: roxmltree::Document<'a>,
    lines: Lines,
    /// The blank lines before the document.
    skipped_lines: usize,
}

impl<'a> Xml<'a> {
    /// Parses XML. A document type is refused, and with it all entities but the standard ones.
    pub fn parse(text: &'a str) -> Result<Self> {
        // A declaration must come first, but editors leave blank lines before it.
        let start = text.trim_start();
        let skipped_lines = line_at(text, text.len() - start.len()) - 1;
        let document = roxmltree::Document::parse(start)
            .map_err(|error| error!("malformed XML: {error}").at_line(skipped_lines + error.pos().row as usize))?;
        Ok(Self { document, lines: Lines::of(start), skipped_lines })
    }

    pub fn root(&self) -> roxmltree::Node<'_, 'a> {
        self.document.root_element()
    }

    /// The line, counted from 1, on which a node starts.
    pub fn line(&self, node: roxmltree::Node) -> usize {
        self.skipped_lines + self.lines.at(node.range().start)
    }
}

/// The text of an element, which comments may interrupt.
pub(crate) fn text_in(node: roxmltree::Node) -> String {
    node.children().filter(|child| child.is_text()).filter_map(|child| child.text()).collect()
}

/// Text as it stands in an XML element, or in an attribute in double quotes.
pub(crate) fn escape_xml(text: &str) -> Result<String> {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => escaped.push_str(&format!("&#{};", u32::from(c))),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => {
                bail!(Unsupported, "XML cannot hold the name {text:?}; rename the feature")
            }
            _ => escaped.push(c),
        }
    }
    Ok(escaped)
}
