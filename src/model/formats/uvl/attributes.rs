//! UVL's attributes. Most describe a feature, but `abstract` and constraints change the model.

use super::lexer::{Cursor, Kind, Token};
use crate::model::limits::deeper;
use crate::support::error::{Locate, Result};

#[derive(Default)]
pub(super) struct Attributes<'a> {
    pub is_abstract: bool,
    /// Each with its line. They may name features that are declared further down.
    pub constraints: Vec<(usize, Vec<Token<'a>>)>,
}

impl<'a> Attributes<'a> {
    /// Takes the attributes in braces, if some come next.
    pub fn take(cursor: &mut Cursor<'_, 'a>) -> Result<Self> {
        let mut attributes = Self::default();
        if cursor.eat("{") {
            list(cursor, "}", |cursor| attributes.attribute(cursor, 0))?;
        }
        Ok(attributes)
    }

    fn attribute(&mut self, cursor: &mut Cursor<'_, 'a>, depth: usize) -> Result<()> {
        if cursor.eat("constraint") {
            return self.constraint(cursor);
        } else if cursor.eat("constraints") {
            cursor.expect("[")?;
            return list(cursor, "]", |cursor| self.constraint(cursor));
        }
        let key = cursor.reference()?;
        let has_value = cursor.rest.first().is_some_and(|next| !matches!(next.text, "," | "}"));
        if depth == 0 && matches!(key[..], [key] if key.eq_ignore_ascii_case("abstract")) {
            let flag = |token: &Token| token.text.trim_matches(['"', '\'']).to_ascii_lowercase().parse::<bool>().ok();
            self.is_abstract = match cursor.take_if(|token| flag(token).is_some()) {
                None if has_value => return Err(cursor.unexpected("`true` or `false`")),
                value => value.is_none_or(|token| flag(&token) == Some(true)),
            };
        } else if has_value {
            self.value(cursor, depth)?;
        }
        Ok(())
    }

    fn value(&mut self, cursor: &mut Cursor<'_, 'a>, depth: usize) -> Result<()> {
        let depth = deeper(depth).at_line(cursor.line)?;
        if cursor.eat("{") {
            list(cursor, "}", |cursor| self.attribute(cursor, depth))
        } else if cursor.eat("[") {
            list(cursor, "]", |cursor| self.value(cursor, depth))
        } else if cursor.take_if(|token| matches!(token.kind, Kind::Text | Kind::Quoted)).is_some() {
            Ok(())
        } else {
            // A word, or a number such as -1.5e-3.
            while cursor.eat("-") || cursor.eat("+") || cursor.eat(".") {}
            cursor.reference()?;
            if cursor.eat("-") || cursor.eat("+") { cursor.reference().map(drop) } else { Ok(()) }
        }
    }

    fn constraint(&mut self, cursor: &mut Cursor<'_, 'a>) -> Result<()> {
        let line = cursor.rest.first().map_or(cursor.line, |first| first.line);
        let tokens = std::iter::from_fn(|| cursor.take_if(|token| !matches!(token.text, "," | "}" | "]")));
        self.constraints.push((line, tokens.collect()));
        Ok(())
    }
}

/// Takes items and the commas between them, up to and with `end`.
fn list<'t, 'a>(
    cursor: &mut Cursor<'t, 'a>,
    end: &str,
    mut item: impl FnMut(&mut Cursor<'t, 'a>) -> Result<()>,
) -> Result<()> {
    while !cursor.eat(end) {
        item(cursor)?;
        if !cursor.eat(",") {
            return if cursor.eat(end) { Ok(()) } else { Err(cursor.unexpected(format_args!("`,` or `{end}`"))) };
        }
    }
    Ok(())
}
