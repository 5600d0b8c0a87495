//! The code in lines of C or C++, apart from comments and the text of literals.

use crate::regression::retest::code::diff::Edit;
use crate::regression::retest::code::reach::split_word;

/// What carries over from one line to the next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Lexer {
    is_in_comment: bool,
}

impl Lexer {
    /// The trimmed code of the next line. None if it is continued, has a raw string or leaves a literal open.
    pub fn code(&mut self, line: &str) -> Option<String> {
        if line.trim_end().ends_with('\\') {
            return None;
        }
        let (mut code, mut chars) = (String::new(), line.chars().peekable());
        while let Some(c) = chars.next() {
            match c {
                _ if self.is_in_comment => self.is_in_comment = c != '*' || chars.next_if_eq(&'/').is_none(),
                '/' if chars.peek() == Some(&'/') => break,
                '/' if chars.next_if_eq(&'*').is_some() => {
                    self.is_in_comment = true;
                    code.push(' ');
                }
                '"' if code.ends_with('R') => return None,
                '"' | '\'' => {
                    loop {
                        match chars.next()? {
                            '\\' => _ = chars.next(),
                            end if end == c => break,
                            _ => {}
                        }
                    }
                    code.extend([c, c]);
                }
                _ => code.push(c),
            }
        }
        Some(code.trim().to_owned())
    }

    /// The code of the removed and of the added lines, unless the edit changes how the lines below are read.
    pub fn code_of(self, edit: &Edit) -> Option<[Vec<String>; 2]> {
        let (mut old, mut new) = (self, self);
        let removed = edit.removed.iter().map(|line| old.code(line)).collect::<Option<_>>()?;
        let added = edit.added.iter().map(|line| new.code(line)).collect::<Option<_>>()?;
        (old == new).then_some([removed, added])
    }
}

/// How some code changes the number of open blocks.
pub(super) struct Braces {
    /// At its end.
    pub net: isize,
    /// Where the fewest are open.
    pub lowest: isize,
}

impl Braces {
    pub fn of(code: &str) -> Self {
        let (mut net, mut lowest) = (0, 0);
        for (at, brace) in code.match_indices(['{', '}']) {
            net += if brace == "{" { 1 } else { -1 };
            // A brace before `else` cannot be the one that ends a function.
            if split_word(code[at + 1..].trim_start()).0 != "else" {
                lowest = net.min(lowest);
            }
        }
        Self { net, lowest: net.min(lowest) }
    }
}
