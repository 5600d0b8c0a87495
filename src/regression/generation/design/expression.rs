//! The expressions in which a design speaks of objects, whatever the target language.

use std::iter::Peekable;
use std::str::Chars;

use itertools::Itertools;
use serde::Serialize;

use crate::support::error::{Result, bail};
use crate::support::text::excerpt;

/// The binary operators, loosest first.
const OPERATORS: [&[&str]; 6] =
    [&["||"], &["&&"], &["==", "!="], &["<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

/// Templates write an expression by recursion, which has a limit.
const MAX_HEIGHT: usize = 32;

/// What a node is. The parser makes the kinds up to `Assign`, and typing refines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Null,
    Boolean,
    Number,
    Text,
    Variable,
    Field,
    Call,
    New,
    Unary,
    Binary,
    Assign,
    /// A constant of an enumeration.
    Constant,
    /// A method of a list.
    List,
    /// `==` or `!=` on what is not compared by identity.
    Equals,
    /// The lifeline of a class, until a diagram tells which that is.
    Instance,
}

/// A node of an expression, as templates see it.
#[derive(Clone, Debug, Serialize)]
pub struct Expression {
    pub kind: Kind,
    /// The literal, the operator, or the name of a variable, member or class.
    pub name: String,
    /// Empty before typing.
    pub r#type: String,
    /// For a member, the object comes first.
    pub operands: Vec<Expression>,
    #[serde(skip)]
    height: usize,
}

impl Expression {
    pub fn leaf(kind: Kind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into(), r#type: String::new(), operands: Vec::new(), height: 0 }
    }

    pub fn node(kind: Kind, name: &str, operands: Vec<Self>) -> Result<Self> {
        let height = deeper(operands.iter().map(|operand| operand.height).max().unwrap_or(0))?;
        Ok(Self { operands, height, ..Self::leaf(kind, name) })
    }

    /// Parses an expression or an assignment.
    pub fn parse(text: &str) -> Result<Self> {
        let mut tokens = tokens(text)?;
        tokens.reverse();
        let mut parser = Parser { tokens, text };
        let mut expression = parser.operation(0, 0)?;
        if parser.eat("=") {
            expression = Self::node(Kind::Assign, "=", vec![expression, parser.operation(0, 0)?])?;
        }
        if parser.tokens.is_empty() { Ok(expression) } else { parser.expected("an operator") }
    }

    /// Visits this node and all below it.
    pub fn visit(&mut self, visitor: &mut impl FnMut(&mut Self)) {
        visitor(self);
        self.operands.iter_mut().for_each(|operand| operand.visit(visitor));
    }
}

fn deeper(depth: usize) -> Result<usize> {
    if depth >= MAX_HEIGHT {
        bail!(TooLarge, "this expression is nested more than {MAX_HEIGHT} deep; split it");
    }
    Ok(depth + 1)
}

pub fn is_name_part(c: char) -> bool {
    c.is_alphabetic() || c.is_ascii_digit() || c == '_'
}

/// The text, if it can name something in a program.
pub fn identifier(text: &str) -> Result<&str> {
    let text = text.trim();
    if !text.starts_with(|c: char| !c.is_ascii_digit()) || !text.chars().all(is_name_part) {
        bail!("expected a name of letters, digits and `_`, not `{}`", excerpt(text));
    }
    Ok(text)
}

enum Token {
    Word(String),
    Number(String),
    Text(String),
    Symbol(String),
}

fn tokens(text: &str) -> Result<Vec<Token>> {
    let mut chars = text.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(first) = chars.next() {
        let mut run =
            |goes_on: fn(&char) -> bool| [first].into_iter().chain(chars.peeking_take_while(goes_on)).collect();
        tokens.push(match first {
            _ if first.is_whitespace() => continue,
            '0'..='9' => Token::Number(run(|&c| is_name_part(c) || c == '.')),
            _ if is_name_part(first) => Token::Word(run(|&c| is_name_part(c))),
            '"' => Token::Text(quoted_text(&mut chars)?),
            // Feature models write `&` and `|`, programs `&&` and `||`.
            '&' | '|' => {
                chars.next_if_eq(&first);
                Token::Symbol([first; 2].into_iter().collect())
            }
            '=' | '!' | '<' | '>' => Token::Symbol([first].into_iter().chain(chars.next_if_eq(&'=')).collect()),
            _ => Token::Symbol(first.into()),
        });
    }
    Ok(tokens)
}

fn quoted_text(chars: &mut Peekable<Chars>) -> Result<String> {
    let mut text = String::new();
    loop {
        text.push(match chars.next() {
            None => bail!("a text lacks its closing `\"`"),
            Some('"') => return Ok(text),
            Some('\\') => match chars.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                Some(c @ ('"' | '\\')) => c,
                _ => bail!("in a text, only `n`, `t`, `\"` or `\\` may follow a backslash"),
            },
            Some(c) => c,
        });
    }
}

struct Parser<'a> {
    /// The next one is the last.
    tokens: Vec<Token>,
    text: &'a str,
}

impl Parser<'_> {
    fn eat(&mut self, symbol: &str) -> bool {
        self.tokens.pop_if(|token| matches!(token, Token::Symbol(found) if found == symbol)).is_some()
    }

    fn expected<T>(&self, wanted: &str) -> Result<T> {
        let found = match self.tokens.last() {
            Some(Token::Word(next) | Token::Number(next) | Token::Text(next) | Token::Symbol(next)) => {
                format!("before `{}` in", excerpt(next))
            }
            None => "at the end of".to_owned(),
        };
        bail!("expected {wanted} {found} `{}`", excerpt(self.text.trim()))
    }

    fn word(&mut self) -> Result<String> {
        match self.tokens.pop_if(|token| matches!(token, Token::Word(_))) {
            Some(Token::Word(word)) => Ok(word),
            _ => self.expected("a name or a value"),
        }
    }

    fn operation(&mut self, loosest: usize, depth: usize) -> Result<Expression> {
        let mut left = self.operand(depth)?;
        let ranked =
            || (loosest..OPERATORS.len()).flat_map(|rank| OPERATORS[rank].iter().map(move |&sign| (rank, sign)));
        while let Some((rank, operator)) = ranked().find(|(_, operator)| self.eat(operator)) {
            left = Expression::node(Kind::Binary, operator, vec![left, self.operation(rank + 1, depth)?])?;
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Expression> {
        if let Some(operator) = ["!", "-"].into_iter().find(|operator| self.eat(operator)) {
            return Expression::node(Kind::Unary, operator, vec![self.operand(deeper(depth)?)?]);
        }
        let mut object = self.primary(depth)?;
        while self.eat(".") {
            let member = self.word()?;
            object = match self.eat("(") {
                true => Expression::node(Kind::Call, &member, self.arguments(vec![object], depth)?)?,
                false => Expression::node(Kind::Field, &member, vec![object])?,
            };
        }
        Ok(object)
    }

    fn primary(&mut self, depth: usize) -> Result<Expression> {
        if self.eat("(") {
            let inner = self.operation(0, deeper(depth)?)?;
            return if self.eat(")") { Ok(inner) } else { self.expected("`)`") };
        }
        match self.tokens.pop_if(|token| matches!(token, Token::Number(_) | Token::Text(_))) {
            Some(Token::Number(digits)) => return Ok(Expression::leaf(Kind::Number, digits)),
            Some(Token::Text(text)) => return Ok(Expression::leaf(Kind::Text, text)),
            _ => {}
        }
        let word = self.word()?;
        let kind = match word.as_str() {
            "null" => Kind::Null,
            "true" | "false" => Kind::Boolean,
            "new" => {
                let class = self.word()?;
                let arguments = if self.eat("(") { self.arguments(Vec::new(), depth) } else { self.expected("`(`") };
                return Expression::node(Kind::New, &class, arguments?);
            }
            _ => Kind::Variable,
        };
        Ok(Expression::leaf(kind, word))
    }

    /// Appends what stands before the closing parenthesis.
    fn arguments(&mut self, mut operands: Vec<Expression>, depth: usize) -> Result<Vec<Expression>> {
        let before = operands.len();
        while !self.eat(")") {
            if operands.len() > before && !self.eat(",") {
                return self.expected("`,` or `)`");
            }
            operands.push(self.operation(0, deeper(depth)?)?);
        }
        Ok(operands)
    }
}
