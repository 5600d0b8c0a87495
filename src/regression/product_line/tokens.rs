//! The words and signs that architectures, charts and mappings are written in.

use crate::support::error::{Error, Result, bail, error};
use crate::support::files::{line_at, without_bom};
use crate::support::text::excerpt;

/// A cursor that always rests on a token or at the end.
pub(super) struct Tokens<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut tokens = Self { rest: without_bom(text), line: 1 };
        tokens.advance(0)?;
        Ok(tokens)
    }

    /// The line of the next token.
    pub fn line(&self) -> usize {
        self.line
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.is_empty()
    }

    /// Whether the next token is a sign or a keyword, in any letter case.
    pub fn is_at(&self, token: &str) -> bool {
        self.peek().eq_ignore_ascii_case(token)
    }

    /// Passes a sign or keyword if it comes next.
    pub fn take(&mut self, token: &str) -> Result<bool> {
        let found = self.is_at(token);
        if found {
            self.advance(token.len())?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.take(token)? { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    pub fn expect_end(&self) -> Result<()> {
        if self.is_at_end() { Ok(()) } else { Err(self.unexpected("the end of the file")) }
    }

    /// A name, which an error would describe as `what`.
    pub fn name(&mut self, what: &str) -> Result<&'a str> {
        let name = self.peek();
        if !name.starts_with(is_in_name) {
            return Err(self.unexpected(what));
        }
        self.advance(name.len())?;
        Ok(name)
    }

    /// The text between two single or double quotes on one line.
    pub fn quoted(&mut self, what: &str) -> Result<&'a str> {
        let Some(quote) = self.rest.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
            return Err(self.unexpected(&format!("{what} in quotes")));
        };
        let inside = &self.rest[1..];
        let Some(end) = inside.find([quote, '\n']).filter(|&end| inside[end..].starts_with(quote)) else {
            bail!(at self.line, "the quote is not closed");
        };
        self.advance(end + 2)?;
        Ok(&inside[..end])
    }

    /// Reads the items between braces.
    pub fn block(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let opened = self.line;
        self.expect("{")?;
        while !self.take("}")? {
            if self.is_at_end() {
                bail!(at opened, "the `{{` is not closed");
            }
            item(self)?;
            _ = self.take(",")? || self.take(";")?;
        }
        Ok(())
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        let found = if self.is_at_end() { "the end of the file".into() } else { format!("`{}`", excerpt(self.peek())) };
        error!("expected {expected}, but found {found}").at_line(self.line)
    }

    fn peek(&self) -> &'a str {
        let length = match self.rest.chars().next() {
            Some('-') if self.rest.starts_with("->") => 2,
            Some(first) if !is_in_name(first) => first.len_utf8(),
            _ => self.rest.find(|c| !is_in_name(c)).unwrap_or(self.rest.len()),
        };
        &self.rest[..length]
    }

    /// Passes `length` bytes, and the space and comments after them.
    fn advance(&mut self, mut length: usize) -> Result<()> {
        loop {
            let rest = self.rest[length..].trim_start();
            self.line += line_at(self.rest, self.rest.len() - rest.len()) - 1;
            self.rest = rest;
            length = if rest.starts_with("//") {
                rest.find('\n').unwrap_or(rest.len())
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let Some(end) = comment.find("*/") else { bail!(at self.line, "the comment is not closed") };
                end + "/**/".len()
            } else {
                return Ok(());
            };
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.')
}
