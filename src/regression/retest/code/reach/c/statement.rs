//! The statements of C and C++ that act only where they run, and whose line is counted whenever they do.
//!
//! Declarations and labels are not among them, since a jump past them feels their change. Nor are
//! loops, whose line may be counted only from the second round on, and `} else if`, whose count may be
//! that of the destructors above.

use crate::regression::retest::code::reach::{has_balanced_brackets, split_word};

const JUMPS: [&str; 5] = ["return", "break", "continue", "goto", "throw"];

/// The words that steer what follows them.
const HEADERS: [&str; 6] = ["if", "else", "for", "while", "do", "switch"];

/// What follows the first name of an expression, and of no declaration.
const OPERATORS: [&str; 17] =
    ["=", "(", "[", ".", "->", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<", ">>"];

/// What the code of a whole line is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Statement {
    /// An assignment, call or jump.
    Plain,
    If(Branch),
}

/// What follows a condition on its line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Branch {
    Nothing,
    Brace,
    Plain,
}

impl Statement {
    pub fn parse(code: &str) -> Option<Self> {
        if is_plain(code) { Some(Self::Plain) } else { branch(code).map(Self::If) }
    }
}

/// Whether a statement may start after this code, and is then not the only one of a branch or loop.
pub(super) fn ends_statement(code: &str) -> bool {
    code.ends_with([';', '{', '}'])
}

/// Whether this code is a label, or steers the next statement without a brace.
pub(super) fn is_bare_header(code: &str) -> bool {
    match split_word(code) {
        ("case" | "default", rest) => rest.ends_with(':'),
        ("else", "") => true,
        (word, rest) => HEADERS.contains(&word) && rest.ends_with(')') && has_balanced_brackets(rest),
    }
}

fn is_plain(code: &str) -> bool {
    let (mut name, mut rest) = split_word(code.trim_start_matches(['*', '+', '-']));
    while let Some(inner) = rest.strip_prefix("::") {
        (name, rest) = split_word(inner);
    }
    // A name in capitals is likely a macro, which may hide a label or a declaration.
    let is_name = name.contains(char::is_lowercase) && !HEADERS.contains(&name);
    let is_expression = is_name && (rest == ";" || OPERATORS.iter().any(|operator| rest.starts_with(operator)));
    (JUMPS.contains(&name) || is_expression)
        && has_balanced_brackets(code)
        && code.strip_suffix(';').is_some_and(|inner| !inner.contains([';', '{', '}']))
}

/// Reads `if (condition)` and what follows it.
fn branch(code: &str) -> Option<Branch> {
    let ("if", rest) = split_word(code) else { return None };
    let (end, _) = rest.match_indices(')').find(|&(at, _)| has_balanced_brackets(&rest[..=at]))?;
    match rest[end + 1..].trim_start() {
        _ if !rest.starts_with('(') => None,
        "" => Some(Branch::Nothing),
        "{" => Some(Branch::Brace),
        statement => is_plain(statement).then_some(Branch::Plain),
    }
}
