//! Finding the function in whose body an edit of C or C++ starts.
//!
//! A record says where functions start. It may not say where they end, and the next start is no end,
//! since functions nest. So the lines above the edit have to show it.

use itertools::{Itertools, chain};

use super::Dialect;
use super::lexer::{Braces, Lexer};
use super::statement::{Statement, ends_statement};
use crate::regression::retest::code::diff::{Edit, Patch};
use crate::regression::retest::code::lcov::{Function, Record};
use crate::regression::retest::code::reach::{indentation, words};

/// What may stand between the parameters of a function and its body.
const QUALIFIERS: [&str; 5] = ["const", "volatile", "noexcept", "override", "final"];

/// The point in a function's body where an edit starts.
#[derive(Default)]
pub(super) struct Place {
    /// The first line of the function.
    pub function: u32,
    /// At least so many of its blocks are open.
    pub depth: isize,
    pub lexer: Lexer,
    /// The last line of code above.
    pub above: String,
}

impl Place {
    pub fn of(edit: &Edit, dialect: Dialect, patch: &Patch, record: &Record) -> Option<Self> {
        let start = edit.lines.start;
        // The lines that the diff shows without a gap, up to the edit.
        let top = (1..start).rev().take_while(|line| patch.shown.contains_key(line)).last()?;
        let mut heads = record.functions.range(top..start).rev();
        let place = heads.find_map(|(&first, _)| Self::below_head(first, start, dialect, patch));
        // In C++ only the head tells whether the compiler runs the function too.
        let place = place.or_else(|| Self::below_statement(top, edit, patch, record).filter(|_| dialect == Dialect::C));
        // Every call counts the first line, unless that was excluded from the record.
        place.filter(|place| record.lines.contains_key(&place.function))
    }

    /// Follows the braces from the first line of a function.
    fn below_head(function: u32, start: u32, dialect: Dialect, patch: &Patch) -> Option<Self> {
        let mut place = Self { function, ..Self::default() };
        let mut head = if dialect == Dialect::Cpp { head_above(function, patch)? } else { String::new() };
        for (_, line) in patch.shown.range(function..start) {
            let code = place.read(line)?;
            let mut body = code.as_str();
            if place.depth == 0 {
                let (before, after) = code.split_once('{').map_or((body, None), |(head, body)| (head, Some(body)));
                head = format!("{head} {before}");
                let Some(after) = after else { continue };
                is_ordinary_function(&head).then_some(())?;
                (place.depth, body) = (1, after);
            }
            let braces = Braces::of(body);
            (place.depth + braces.lowest > 0).then_some(())?;
            place.depth += braces.net;
        }
        (place.depth > 0).then_some(place)
    }

    /// Follows indented lines from a statement that the record counts, which in C is inside a function.
    fn below_statement(top: u32, edit: &Edit, patch: &Patch, record: &Record) -> Option<Self> {
        let start = edit.lines.start;
        let is_open = |function: &Function| !is_nested(function) && function.last.is_none_or(|last| last >= start);
        let (&function, _) = record.functions.range(..start).rfind(|(_, function)| is_open(function))?;
        let is_inside = |line: &String| line.is_empty() || line.starts_with('#') || !indentation(line).is_empty();
        chain(&edit.removed, &edit.added).all(is_inside).then_some(())?;
        let above = patch.shown.range(top.max(function + 1)..start).rev().take_while(|(_, line)| is_inside(line));
        let above = above.collect_vec();
        let is_statement = |(line, text): (&u32, &String)| {
            record.lines.contains_key(line)
                && Lexer::default().code(text).is_some_and(|it| Statement::parse(&it).is_some())
        };
        let mut place = Self { function, depth: 1, ..Self::default() };
        match above.iter().rposition(|&line| is_statement(line)) {
            Some(topmost) => {
                for (_, line) in above[..=topmost].iter().rev() {
                    place.depth = (place.depth + Braces::of(&place.read(line)?).net).max(1);
                }
            }
            None if is_statement((&start, edit.removed.first()?)) => {
                place.read(patch.shown.get(&(start - 1))?)?;
            }
            None => return None,
        }
        Some(place)
    }

    /// The code of the next line. None where the preprocessor chooses, as both choices may open a block.
    fn read(&mut self, line: &str) -> Option<String> {
        let code = self.lexer.code(line)?;
        match code.strip_prefix('#') {
            Some(directive) => (!directive.trim_start().starts_with("el")).then(String::new),
            None if code.is_empty() => Some(code),
            None => {
                self.above.clone_from(&code);
                Some(code)
            }
        }
    }
}

/// GCC names a function inside another `inner.0`. Clang puts the file and a colon before a static one.
fn is_nested(function: &Function) -> bool {
    function.names.iter().any(|name| name.rsplit(':').next().is_some_and(|name| name.contains('.')))
}

/// The part of a head that stands above the line with the function's name, if the diff shows all of it.
fn head_above(first: u32, patch: &Patch) -> Option<String> {
    let mut head = String::new();
    for line in (1..first).rev() {
        let text = patch.shown.get(&line)?.trim();
        if text.is_empty() || text.starts_with(['#', '/']) || text.ends_with("*/") || ends_statement(text) {
            break;
        }
        head = format!("{text} {head}");
    }
    Some(head)
}

/// Whether the text before a brace is the head of a function that acts only by being called at run time.
/// The compiler may evaluate lambdas and `constexpr` functions, and takes the type of `auto` from the body.
fn is_ordinary_function(head: &str) -> bool {
    let Some((_, tail)) = head.rsplit_once(')') else { return false };
    let packed = head.split_whitespace().collect::<String>().to_lowercase().replace("operator[]", "");
    ![";", "](", "]<", "constexpr", "consteval"].iter().any(|sign| packed.contains(sign))
        && words(head).all(|word| word != "auto")
        && words(tail).all(|word| QUALIFIERS.contains(&word))
}
