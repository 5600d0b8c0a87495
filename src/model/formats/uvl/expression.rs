//! UVL's constraints. From tightest to loosest: `!`, `&`, `|`, `=>`, `<=>`; all associate left.

use super::lexer::{Cursor, Kind, Token};
use super::refuse;
use crate::model::limits::deeper;
use crate::model::{Formula, ModelBuilder};
use crate::support::error::{Locate, Result, bail};

/// The binary operators, loosest first.
const OPERATORS: [&str; 4] = ["<=>", "=>", "|", "&"];

const FUNCTIONS: [&str; 5] = ["sum", "avg", "len", "floor", "ceil"];

/// Requires the constraint that `tokens` spell, in which names lack `prefix`.
pub(super) fn require(builder: &mut ModelBuilder, tokens: &[Token], line: usize, prefix: &str) -> Result<()> {
    let formula = parse(builder, tokens, (line, prefix), None)?;
    builder.at_line(line).require_as(&formula, spelled(tokens));
    builder.ensure_room(0).at_line(line)
}

/// With a list for `undefined` names, it reads like the C preprocessor: those are false, and `defined` is skipped.
pub(super) fn parse(
    builder: &mut ModelBuilder,
    tokens: &[Token],
    (line, prefix): (usize, &str),
    undefined: Option<&mut Vec<String>>,
) -> Result<Formula> {
    ensure_boolean(tokens)?;
    let mut parser = Parser { builder, cursor: Cursor::new(tokens, line), prefix, undefined };
    let (formula, _) = parser.operation(0, 0)?;
    parser.cursor.expect_end("`&`, `|`, `=>` or `<=>` (a name with spaces needs double quotes)").map(|()| formula)
}

fn ensure_boolean(tokens: &[Token]) -> Result<()> {
    if let Some([name, _]) =
        tokens.array_windows().find(|[name, next]| FUNCTIONS.contains(&name.text) && next.text == "(")
    {
        return refuse(format_args!("the function `{}`", name.text)).at_line(name.line);
    }
    if let Some([dash, _]) = tokens.array_windows().find(|[dash, next]| dash.text == "-" && next.text == ">") {
        bail!(at dash.line, "UVL writes `->` as `=>`, and `<->` as `<=>`");
    }
    if let Some([Token { text, line, .. }, _]) =
        tokens.array_windows().find(|[sign, next]| matches!(sign.text, "&" | "|") && next.text == sign.text)
    {
        bail!(at * line, "UVL writes `{text}{text}` as `{text}`");
    }
    for token in tokens.iter().filter(|token| token.kind == Kind::Symbol) {
        let construct = match token.text {
            "==" | "!=" | "<" | ">" | "<=" | ">=" | "=" => "the comparison",
            "+" | "-" | "*" | "/" => "the arithmetic",
            _ => continue,
        };
        return refuse(format_args!("{construct} `{}` (in a name, it needs double quotes)", token.text))
            .at_line(token.line);
    }
    Ok(())
}

/// The constraint on one line, without comments.
fn spelled(tokens: &[Token]) -> String {
    let spaced = |token: &Token| if OPERATORS.contains(&token.text) { " " } else { "" };
    tokens.iter().flat_map(|token| [spaced(token), token.text, spaced(token)]).collect()
}

struct Parser<'b, 't, 'a> {
    builder: &'b mut ModelBuilder,
    cursor: Cursor<'t, 'a>,
    prefix: &'b str,
    undefined: Option<&'b mut Vec<String>>,
}

impl Parser<'_, '_, '_> {
    /// Operands joined by the operators from `loosest` on, and the height of that formula.
    /// `depth` counts the parentheses and negations around it.
    fn operation(&mut self, loosest: usize, depth: usize) -> Result<(Formula, usize)> {
        let (mut left, mut height) = self.operand(depth)?;
        while let Some(rank) = (loosest..OPERATORS.len()).find(|&rank| self.cursor.eat(OPERATORS[rank])) {
            let (right, right_height) = self.operation(rank + 1, depth)?;
            let above = |height| deeper(height).at_line(self.cursor.line);
            match (OPERATORS[rank], &mut left) {
                ("&", Formula::And(parts)) | ("|", Formula::Or(parts)) => {
                    height = height.max(above(right_height)?);
                    parts.push(right);
                }
                (operator, _) => {
                    height = above(height.max(right_height))?;
                    left = match operator {
                        "&" => Formula::And(vec![left, right]),
                        "|" => Formula::Or(vec![left, right]),
                        "=>" => left.implies(right),
                        _ => Formula::Iff(Box::new([left, right])),
                    };
                }
            }
        }
        Ok((left, height))
    }

    fn operand(&mut self, depth: usize) -> Result<(Formula, usize)> {
        let line = self.cursor.line;
        if self.undefined.is_some() {
            self.cursor.eat("defined");
        }
        if self.cursor.eat("!") {
            let (operand, height) = self.operand(deeper(depth).at_line(line)?)?;
            Ok((!operand, height + 1))
        } else if self.cursor.eat("(") {
            let inner = self.operation(0, deeper(depth).at_line(line)?)?;
            self.cursor.expect(")").map(|()| inner)
        } else {
            self.feature().map(|feature| (feature, 0))
        }
    }

    fn feature(&mut self) -> Result<Formula> {
        let name = self.prefix.to_owned() + &self.cursor.reference()?.join(".");
        if let Some(undefined) = self.undefined.as_mut().filter(|_| self.builder.find(&name).is_none()) {
            undefined.push(name);
            return Ok(Formula::Or(Vec::new()));
        }
        self.builder.at_line(self.cursor.line).feature(&name).map(Formula::Literal)
    }
}
