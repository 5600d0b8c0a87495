//! The stereotypes that tie an element to features.

use std::fmt;

use itertools::Itertools;

use super::expression::{Expression, Kind};
use crate::model::{Formula, Lit, LiteralSet, Model};
use crate::support::bits::Bits;
use crate::support::error::{Result, bail};
use crate::support::text::excerpt;

/// In which products an element exists: those that satisfy all of some formulas.
#[derive(Clone, Debug, Default)]
pub struct Presence(Vec<Formula>);

impl Presence {
    /// Where some of `options` exist.
    pub fn any<'a>(options: impl IntoIterator<Item = &'a Self>) -> Self {
        Self(vec![Formula::Or(options.into_iter().map(|option| Formula::And(option.0.clone())).collect())])
    }

    /// Where this does not exist.
    pub fn opposite(&self) -> Self {
        Self(vec![!Formula::And(self.0.clone())])
    }

    /// Narrows this to where `other` exists too.
    pub fn narrow(&mut self, other: &Self) {
        for formula in &other.0 {
            if !self.0.contains(formula) {
                self.0.push(formula.clone());
            }
        }
    }

    pub fn is_unconditional(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the element exists in the product that has this set of literals.
    pub fn holds_in(&self, product: &LiteralSet) -> bool {
        self.0.iter().all(|formula| holds(formula, product))
    }

    /// Parses a feature, or features joined by `!`, `&` and `|`.
    pub fn parse(text: &str, model: &Model) -> Result<Self> {
        Ok(Self(vec![match model.find(text) {
            Some(feature) => Formula::Literal(Lit::new(feature, true)),
            None => formula(&Expression::parse(text)?, model)?,
        }]))
    }
}

fn holds(formula: &Formula, product: &LiteralSet) -> bool {
    let is_true = |part: &Formula| holds(part, product);
    match formula {
        Formula::Literal(literal) => product.has(*literal),
        Formula::Not(part) => !is_true(part),
        Formula::And(parts) => parts.iter().all(is_true),
        Formula::Or(parts) => parts.iter().any(is_true),
        Formula::Iff(parts) => is_true(&parts[0]) == is_true(&parts[1]),
        Formula::AtMostOne(parts) => parts.iter().filter(|part| is_true(part)).count() <= 1,
    }
}

fn formula(expression: &Expression, model: &Model) -> Result<Formula> {
    let parts = || expression.operands.iter().map(|operand| formula(operand, model)).try_collect();
    Ok(match (expression.kind, expression.name.as_str()) {
        (Kind::Variable | Kind::Text | Kind::Number, name) => Formula::Literal(Lit::new(model.variable(name)?, true)),
        (Kind::Unary, "!") => !formula(&expression.operands[0], model)?,
        (Kind::Binary, "&&") => Formula::And(parts()?),
        (Kind::Binary, "||") => Formula::Or(parts()?),
        _ => bail!("a condition joins features with `!`, `&` and `|`; put a name with other signs in double quotes"),
    })
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stereotype {
    #[default]
    None,
    Optional,
    Variable,
}

/// Prints as a suffix of the element's name.
impl fmt::Display for Stereotype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::None { Ok(()) } else { write!(f, " <<{self:?}>>") }
    }
}

/// A stereotype, and the condition that it states.
#[derive(Clone, Debug, Default)]
pub struct Mark {
    pub stereotype: Stereotype,
    pub presence: Presence,
}

impl Mark {
    /// Splits a text into its mark and the rest.
    pub fn take(text: &str, model: &Model) -> Result<(Self, String)> {
        let Some((inside, rest)) = cut_out(text, "<<", ">>")?.or(cut_out(text, "«", "»")?) else {
            return Ok((Self::default(), text.trim().to_owned()));
        };
        let (name, condition) = inside.split_once(':').map_or((inside, None), |(name, rest)| (name, Some(rest)));
        let stereotype = match name.trim().to_lowercase().as_str() {
            "optional" => Stereotype::Optional,
            "variable" => Stereotype::Variable,
            _ => bail!(
                "`<<{}>>` is no known stereotype; write `<<Optional: FEATURE>>` or `<<Variable: FEATURE>>`",
                excerpt(inside)
            ),
        };
        let presence = condition.map(|condition| Presence::parse(condition, model)).transpose()?.unwrap_or_default();
        Ok((Self { stereotype, presence }, rest))
    }

    /// Whether the element is one of several alternatives, of which each product needs one.
    pub fn is_variant(&self) -> bool {
        self.stereotype == Stereotype::Variable && !self.presence.is_unconditional()
    }

    /// Where the element exists, given where all that it depends on does.
    pub fn within(&self, needed: &Presence) -> Result<Presence> {
        let mut presence = self.presence.clone();
        presence.narrow(needed);
        if self.stereotype == Stereotype::Optional && presence.is_unconditional() {
            bail!("nothing ties this optional element to a feature; write `<<Optional: FEATURE>>`");
        }
        Ok(presence)
    }
}

/// The characters that stand outside double quotes, with their offsets.
pub fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    text.char_indices().filter(move |&(_, c)| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = is_quoted && c == '\\' && !is_escaped;
        !is_quoted && c != '"'
    })
}

/// What stands between the first `open` and `close` outside quotes, and the text around them.
pub fn cut_out<'a>(text: &'a str, open: &str, close: &str) -> Result<Option<(&'a str, String)>> {
    let split = |text: &'a str, sign: &str| {
        let (at, _) = unquoted(text).find(|&(at, _)| text[at..].starts_with(sign))?;
        Some((&text[..at], &text[at + sign.len()..]))
    };
    let Some((before, rest)) = split(text, open) else { return Ok(None) };
    let Some((inside, after)) = split(rest, close) else { bail!("`{open}` lacks its `{close}`") };
    Ok(Some((inside, format!("{} {}", before.trim(), after.trim()).trim().to_owned())))
}
