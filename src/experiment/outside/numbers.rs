//! The numbers that a user's program reports.

use std::collections::BTreeMap;

use crate::support::error::{Result, bail};
use crate::support::files::content_lines;
use crate::support::text::excerpt;

/// Each becomes a column, and gets tables and figures of its own.
const MAX_NUMBERS: usize = 100;

/// Numbers by name. A single number needs none.
pub(crate) type Numbers = BTreeMap<String, f64>;

/// Reads a JSON object, or lines such as `warnings = 3`, `warnings: 3` and `warnings 3`.
pub(super) fn parse(text: &str) -> Result<Numbers> {
    let numbers = if text.trim_start().starts_with('{') { serde_json::from_str(text)? } else { parse_lines(text)? };
    if numbers.len() > MAX_NUMBERS {
        bail!(TooLarge, "there are {} numbers, but the limit is {MAX_NUMBERS}", numbers.len());
    }
    Ok(numbers)
}

fn parse_lines(text: &str) -> Result<Numbers> {
    let is_separator = |c: char| c.is_whitespace() || c == '=' || c == ':';
    let mut numbers = Numbers::new();
    for (line, content) in content_lines(text) {
        let (name, value) = content.trim().rsplit_once(is_separator).unwrap_or(("", content.trim()));
        let Some(value) = value.parse().ok().filter(|value: &f64| value.is_finite()) else {
            bail!(at line, "expected `name = number`, found `{}`", excerpt(content));
        };
        if numbers.insert(name.trim_end_matches(is_separator).to_owned(), value).is_some() {
            bail!(at line, "`{}` needs a name that no other number has", excerpt(content));
        }
    }
    Ok(numbers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_same_numbers() {
        let expected = Numbers::from([("build time".into(), 1.5), ("warnings".into(), -3.0)]);
        for text in ["build time = 1.5\r\n\nwarnings: -3", " build time\t15e-1\nwarnings=-3\n"] {
            assert_eq!(parse(text).unwrap(), expected);
        }
        assert_eq!(parse("{\"build time\": 1.5, \"warnings\": -3}").unwrap(), expected);
        assert_eq!(parse("7\n").unwrap(), [(String::new(), 7.0)].into());
        for text in ["1\n2", "a = 1\na = 2", "a = nan", "a = 1,5", "done", "{\"a\": \"b\"}"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
