//! UVL text as statements of tokens. A statement is a line, or several inside brackets.

use std::fmt;

use crate::model::formats::outline::indentation;
use crate::support::error::{Error, Result, bail, error};
use crate::support::text::excerpt;

/// Longer symbols stand before those that they start with.
const SYMBOLS: [&str; 25] = [
    "<=>", "=>", "==", "!=", "<=", ">=", "..", "!", "&", "|", "(", ")", "{", "}", "[", "]", ",", ".", "*", "+", "-",
    "/", "<", ">", "=",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A bare name, keyword or run of digits.
    Word,
    /// In double quotes: a name, or an attribute's text.
    Quoted,
    /// In single quotes.
    Text,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// As written, with any quotes.
    pub text: &'a str,
    pub line: usize,
}

impl<'a> Token<'a> {
    /// The name that the token stands for, if it can be one.
    pub fn name(&self) -> Option<&'a str> {
        match self.kind {
            Kind::Word => Some(self.text),
            Kind::Quoted => Some(&self.text[1..self.text.len() - 1]),
            Kind::Text | Kind::Symbol => None,
        }
    }
}

pub(super) struct Statement<'a> {
    pub indentation: usize,
    pub line: usize,
    /// At least one.
    pub tokens: Vec<Token<'a>>,
}

pub(super) struct Lexer<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    pub fn next_statement(&mut self) -> Result<Option<Statement<'a>>> {
        let mut tokens: Vec<Token> = Vec::new();
        let mut open: Vec<Token> = Vec::new();
        let mut indented_by = indentation(self.rest);
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            if self.rest.is_empty() {
                break;
            } else if self.rest.starts_with('\n') {
                self.advance(1);
                if tokens.is_empty() {
                    indented_by = indentation(self.rest);
                } else if open.is_empty() {
                    break;
                }
            } else if self.rest.starts_with("//") {
                self.advance(self.rest.find('\n').unwrap_or(self.rest.len()));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let Some(length) = comment.find("*/") else {
                    bail!(at self.line, "this comment is never closed with `*/`")
                };
                self.advance(length + 4);
            } else {
                let token = self.token(open.first().is_some_and(|bracket| bracket.text == "{"))?;
                match token.text {
                    "(" | "[" | "{" => open.push(token),
                    ")" | "]" | "}" => _ = open.pop(),
                    _ => {}
                }
                tokens.push(token);
            }
        }
        if let Some(bracket) = open.first() {
            bail!(at bracket.line, "this `{}` is never closed", bracket.text);
        }
        Ok(tokens.first().map(|first| first.line).map(|line| Statement { indentation: indented_by, line, tokens }))
    }

    /// Only in attributes may quotes span lines.
    fn token(&mut self, in_attributes: bool) -> Result<Token<'a>> {
        let is_in_word = |c: char| c.is_alphanumeric() || "_#%?\\';".contains(c) || !c.is_ascii() && !c.is_whitespace();
        let (kind, length) = match self.rest.chars().next().unwrap_or_default() {
            quote @ ('"' | '\'') => match self.rest[1..].find(|c| c == quote || c == '\n' && !in_attributes) {
                Some(length) if self.rest[1 + length..].starts_with(quote) => {
                    (if quote == '"' { Kind::Quoted } else { Kind::Text }, length + 2)
                }
                _ => bail!(at self.line, "this {quote} is never closed"),
            },
            first if is_in_word(first) => (Kind::Word, self.rest.find(|c| !is_in_word(c)).unwrap_or(self.rest.len())),
            first => match SYMBOLS.iter().find(|&symbol| self.rest.starts_with(symbol)) {
                Some(symbol) => (Kind::Symbol, symbol.len()),
                None => bail!(at self.line, "unexpected {first:?}; a name with such characters needs double quotes"),
            },
        };
        let line = self.line;
        Ok(Token { kind, text: self.advance(length), line })
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        self.line += taken.bytes().filter(|&byte| byte == b'\n').count();
        taken
    }
}

/// A position in the tokens of a statement.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t, 'a> {
    pub rest: &'t [Token<'a>],
    /// The line of the token that was taken last.
    pub line: usize,
}

impl<'t, 'a> Cursor<'t, 'a> {
    pub fn new(tokens: &'t [Token<'a>], line: usize) -> Self {
        Self { rest: tokens, line }
    }

    pub fn take_if(&mut self, fits: impl FnOnce(&Token) -> bool) -> Option<Token<'a>> {
        let (token, rest) = self.rest.split_first().filter(|(token, _)| fits(token))?;
        (self.rest, self.line) = (rest, token.line);
        Some(*token)
    }

    /// Takes a symbol or bare word, if it comes next.
    pub fn eat(&mut self, text: &str) -> bool {
        self.take_if(|token| token.text == text).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(format_args!("`{text}`"))) }
    }

    /// Fails if tokens are left, in whose place `wanted` could stand.
    pub fn expect_end(&self, wanted: &str) -> Result<()> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    /// Takes the parts of a dotted name.
    pub fn reference(&mut self) -> Result<Vec<&'a str>> {
        let mut parts = Vec::new();
        while parts.is_empty() || self.eat(".") {
            let name = self.take_if(|token| token.name().is_some()).and_then(|token| token.name());
            parts.push(name.ok_or_else(|| self.unexpected("a name"))?);
        }
        Ok(parts)
    }

    pub fn unexpected(&self, wanted: impl fmt::Display) -> Error {
        match self.rest.first() {
            Some(found) => error!("expected {wanted}, found `{}`", excerpt(found.text)).at_line(found.line),
            None => error!("expected {wanted}, but the constraint or line ends").at_line(self.line),
        }
    }
}
