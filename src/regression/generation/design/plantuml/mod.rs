//! The subset of PlantUML that a design is written in.

pub mod classes;
pub mod sequence;

use std::path::Path;
use std::sync::Arc;

use super::expression::is_name_part;
use super::place::Place;
use super::variability::unquoted;
use crate::support::error::{Error, Result, error};
use crate::support::files::{content_lines, read_text};
use crate::support::text::excerpt;

/// Lines that start with these words change only the picture.
const DECORATIONS: [&str; 14] = [
    "skinparam",
    "hide",
    "show",
    "autonumber",
    "activate",
    "deactivate",
    "scale",
    "caption",
    "header",
    "footer",
    "note",
    "hnote",
    "rnote",
    "legend",
];

/// So do lines that start with this text.
const DECORATIVE_STARTS: [&str; 6] =
    ["!theme ", "==", "...", "||", "left to right direction", "top to bottom direction"];

/// What stands between `@startuml` and `@enduml`, without comments and decorations.
pub struct Block {
    /// What follows `@startuml`.
    pub name: String,
    pub lines: Vec<(Place, String)>,
    pub place: Place,
}

impl Block {
    pub fn is_class_diagram(&self) -> bool {
        self.lines.iter().any(|(_, line)| classes::DECLARATIONS.contains(&keyword(line).0.as_str()))
    }
}

/// The diagrams of a file.
pub fn read(path: &Path) -> Result<Vec<Block>> {
    let text = read_text(path)?;
    let file: Arc<Path> = path.into();
    let mut lines = content_lines(&text).map(|(line, content)| (Place { file: file.clone(), line }, content));
    let mut blocks = Vec::new();
    while let Some((place, start)) = lines.find(|(_, line)| line.to_lowercase().starts_with("@start")) {
        let (word, name) = keyword(&start[1..]);
        if word != "startuml" {
            return Err(place.error(outside_subset(start)));
        }
        blocks.push(Block { name: name.to_owned(), lines: statements(&mut lines, &place)?, place });
    }
    if blocks.is_empty() {
        return Err(Place { file, line: 1 }.error("no diagram starts here; put it between `@startuml` and `@enduml`"));
    }
    Ok(blocks)
}

fn statements<'a>(lines: &mut impl Iterator<Item = (Place, &'a str)>, start: &Place) -> Result<Vec<(Place, String)>> {
    let mut statements = Vec::new();
    // In a class, `header : String` is a field.
    let mut is_in_class = false;
    while let Some((place, line)) = lines.next() {
        let (word, rest) = keyword(line);
        let mut skip_to = |end: &str| {
            let is_end = |line: &str| match end.strip_prefix("end ") {
                Some(what) => line.to_lowercase().strip_prefix("end").is_some_and(|rest| rest.ends_with(what)),
                None => line.ends_with(end),
            };
            let found = lines.find(|(_, line)| is_end(line) || line.starts_with("@enduml"));
            let missing = || place.error(format_args!("this lacks its `{end}`"));
            found.filter(|(_, line)| is_end(line)).map(drop).ok_or_else(missing)
        };
        let is_decoration = !is_in_class && DECORATIONS.contains(&word.as_str());
        match word.as_str() {
            _ if line.eq_ignore_ascii_case("@enduml") => return Ok(statements),
            _ if line.starts_with('\'') || line.starts_with("/'") && line.ends_with("'/") => {}
            _ if line.starts_with("/'") && !line.contains("'/") => skip_to("'/")?,
            "skinparam" if is_decoration && rest.ends_with('{') => skip_to("}")?,
            "legend" if is_decoration => skip_to("end legend")?,
            "note" | "hnote" | "rnote" if is_decoration && !rest.replace("::", "").contains([':', '"']) => {
                skip_to("end note")?;
            }
            _ if is_decoration || DECORATIVE_STARTS.iter().any(|start| line.starts_with(start)) => {}
            _ => {
                is_in_class = line.ends_with('{') || is_in_class && line != "}";
                statements.push((place, line.to_owned()));
            }
        }
    }
    Err(start.error("this diagram lacks its `@enduml`"))
}

/// The name that a text starts with, and the rest.
fn first_name(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (name, rest) = text.split_at(text.find(|c| !is_name_part(c)).unwrap_or(text.len()));
    (name, rest.trim())
}

/// The first word in lower case and the rest, unless that word is where an arrow starts.
fn keyword(line: &str) -> (String, &str) {
    match first_name(line) {
        (_, rest) if ["->", "--", "<-", "<|", ".."].iter().any(|arrow| rest.starts_with(arrow)) => {
            (String::new(), line)
        }
        (word, rest) => (word.to_lowercase(), rest),
    }
}

/// The parts of a list, whose commas stand outside quotes and parentheses. An empty text has none.
fn items(list: &str) -> Vec<&str> {
    let (mut depth, mut start, mut items) = (0, 0, Vec::new());
    for (at, c) in unquoted(list) {
        depth += i32::from(c == '(') - i32::from(c == ')');
        if c == ',' && depth == 0 {
            items.push(list[start..at].trim());
            start = at + 1;
        }
    }
    items.extend(Some(list[start..].trim()).filter(|last| !last.is_empty()));
    items
}

fn outside_subset(line: &str) -> Error {
    error!(Unsupported, "`{}` is outside the subset of PlantUML that Sampline reads", excerpt(line))
}
