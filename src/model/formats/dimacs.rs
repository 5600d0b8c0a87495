//! DIMACS CNF, with the feature names that comments give.

use crate::model::limits::{MAX_CLAUSES, MAX_FEATURES, MAX_VARIABLES, ensure_at_most};
use crate::model::{Lit, ModelBuilder, Role, SymbolType};
use crate::support::error::{Locate, Result, bail};
use crate::support::files::content_lines;
use crate::support::text::excerpt;

/// The words with which KClause ends a name and starts its type.
pub(in crate::model) const TYPE_WORDS: [(&str, SymbolType); 4] = [
    ("bool", SymbolType::Bool),
    ("choice_bool", SymbolType::ChoiceBool),
    ("hidden_bool", SymbolType::HiddenBool),
    ("nonbool", SymbolType::NonBool),
];

/// What a comment says of a variable.
struct Naming<'a> {
    number: usize,
    name: &'a str,
    is_marked_auxiliary: bool,
    symbol_type: Option<SymbolType>,
    line: usize,
}

/// Names may stand anywhere, so variables are declared after the clauses are read.
#[derive(Default)]
struct Reader<'a> {
    builder: ModelBuilder,
    variables: Option<usize>,
    namings: Vec<Naming<'a>>,
    /// Variable numbers, each with its line.
    projection: Option<Vec<(usize, usize)>>,
    types: Vec<(usize, SymbolType)>,
    clause: Vec<Lit>,
    clauses: usize,
    announced_clauses: usize,
}

/// Whether a header follows the comments that a text starts with.
pub(crate) fn is_dimacs(text: &str) -> bool {
    let first = content_lines(text).find(|(_, line)| !line.starts_with('c'));
    first.is_some_and(|(_, line)| line.split_whitespace().take(2).eq(["p", "cnf"]))
}

pub(in crate::model) fn parse(text: &str) -> Result<ModelBuilder> {
    let mut reader = Reader::default();
    let (mut rest, mut line) = (text, 0);
    while !rest.is_empty() {
        line += 1;
        rest = rest.trim_start_matches([' ', '\t']);
        if let (Some(variables), Some(b'-' | b'0'..=b'9')) = (reader.variables, rest.bytes().next()) {
            rest = &rest[reader.literals(rest, variables, line).at_line(line)?..];
            continue;
        }
        let content;
        (content, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        // SATLIB's files end with `%` and a `0` that is no clause.
        if content.trim() == "%" && reader.variables.is_some() {
            if !matches!(rest.trim(), "" | "0") {
                bail!(at line, "`%` ends the file, but more follows; remove it");
            }
            break;
        }
        reader.other_line(content.trim(), line).at_line(line)?;
    }
    reader.finish()
}

impl<'a> Reader<'a> {
    /// Reads the literals in the first line of `text`, and returns where the next line starts.
    fn literals(&mut self, text: &str, variables: usize, line: usize) -> Result<usize> {
        let bytes = text.as_bytes();
        let mut at = 0;
        loop {
            match bytes.get(at) {
                None => return Ok(at),
                Some(b'\n') => return Ok(at + 1),
                Some(byte) if byte.is_ascii_whitespace() => at += 1,
                Some(&first) => {
                    let start = at;
                    at += usize::from(first == b'-');
                    let (digits, mut number) = (at, 0_usize);
                    while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
                        number = number.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
                        at += 1;
                    }
                    let word = || excerpt(text[start..].split_ascii_whitespace().next().unwrap_or_default());
                    if at == digits || bytes.get(at).is_some_and(|next| !next.is_ascii_whitespace()) {
                        bail!("`{}` is not a literal; a clause is a list of whole numbers that ends with 0", word());
                    } else if number > variables {
                        let word = word();
                        bail!(
                            "the header announces {variables} variables, but a clause has {word}; correct one of them"
                        );
                    }
                    if self.clause.is_empty() {
                        self.builder.at_line(line);
                    }
                    match number.checked_sub(1) {
                        Some(variable) => self.clause.push(Lit::new(variable, first != b'-')),
                        None => self.end_clause()?,
                    }
                }
            }
        }
    }

    fn end_clause(&mut self) -> Result<()> {
        self.builder.clause(self.clause.drain(..));
        self.clauses += 1;
        ensure_at_most(self.clauses, MAX_CLAUSES, "clauses")
    }

    fn other_line(&mut self, content: &'a str, line: usize) -> Result<()> {
        match (content.bytes().next(), self.variables) {
            (None, _) => {}
            (Some(b'c' | b'C'), _) => self.comment(content[1..].trim_start(), line)?,
            (Some(b'p' | b'P'), None) => self.header(content)?,
            (Some(b'p' | b'P'), Some(_)) => bail!("this is a second header; a file holds one model"),
            (_, Some(variables)) => _ = self.literals(content, variables, line)?,
            (_, None) => {
                bail!("expected a feature model: UVL, XML, or DIMACS with the header `p cnf VARIABLES CLAUSES`")
            }
        }
        Ok(())
    }

    fn header(&mut self, header: &str) -> Result<()> {
        let header = header.to_ascii_lowercase();
        let words: Vec<&str> = header.split_whitespace().take(5).collect();
        let counts = match words[..] {
            ["p", "cnf", variables, clauses] => variables.parse().ok().zip(clauses.parse().ok()),
            _ => None,
        };
        let Some((variables, clauses)) = counts else {
            bail!("the header must read `p cnf VARIABLES CLAUSES`, with two numbers");
        };
        (self.variables, self.announced_clauses) = (Some(variables), clauses);
        ensure_at_most(variables, MAX_VARIABLES, "variables")
    }

    fn comment(&mut self, comment: &'a str, line: usize) -> Result<()> {
        let (first, rest) = first_word(comment);
        let (second, after_second) = first_word(rest);
        match (first, second) {
            ("p", "show") => self.project(after_second, line)?,
            // `ind` may also start a sentence.
            ("ind", _) if second.parse::<usize>().is_ok() => self.project(rest, line)?,
            ("type", _) => {
                let numbers = after_second.split_whitespace().map_while(|word| word.parse::<usize>().ok());
                self.types.extend(numbers.filter_map(|number| Some((number, type_named(second)?))));
            }
            ("kconfig_variable", _) => self.namings.push(kmax_naming(rest, line)?),
            _ if !rest.is_empty() => {
                if let Ok(number) = first.trim_end_matches('$').parse() {
                    let (name, symbol_type) = split_type(rest);
                    self.namings.push(Naming {
                        number,
                        name,
                        is_marked_auxiliary: first.ends_with('$'),
                        symbol_type,
                        line,
                    });
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn project(&mut self, numbers: &str, line: usize) -> Result<()> {
        let projection = self.projection.get_or_insert_default();
        for word in numbers.split_whitespace() {
            match word.parse() {
                Ok(0) => {}
                Ok(number) => projection.push((number, line)),
                Err(_) => bail!("`{}` is no variable; a projection lists variable numbers", excerpt(word)),
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<ModelBuilder> {
        let Some(variables) = self.variables else {
            bail!("the header `p cnf VARIABLES CLAUSES` is missing; is this a feature model?");
        };
        if !self.clause.is_empty() {
            // A wrong count or a missing 0 alone is a writer's habit. Both together are a broken download.
            if self.clauses + 1 < self.announced_clauses {
                let (found, announced) = (self.clauses + 1, self.announced_clauses);
                bail!("the file ends inside clause {found} of {announced}; it seems to be cut short");
            }
            self.end_clause()?;
        }
        let shown = self.shown(variables)?;
        self.settle_names(variables)?;
        if self.namings.is_empty() && shown.is_none() {
            ensure_at_most(variables, MAX_FEATURES, "features")?;
        }

        let mut namings = self.namings.iter().peekable();
        for number in 1..=variables {
            let is_shown = shown.as_ref().map(|shown| shown[number - 1]);
            if let Some(naming) = namings.next_if(|naming| naming.number == number) {
                let counts = !naming.is_marked_auxiliary && is_shown.unwrap_or_else(|| !is_helper_name(naming.name));
                let role = if counts { Role::Concrete } else { Role::Auxiliary };
                let variable = self.builder.at_line(naming.line).declare(naming.name, role)?;
                self.builder.set_symbol_type(variable, naming.symbol_type);
            } else if self.namings.is_empty() && is_shown != Some(false) {
                self.builder.declare(&number.to_string(), Role::Concrete)?;
            } else {
                self.builder.helper();
            }
        }
        for (number, symbol_type) in self.types.into_iter().filter(|(number, _)| (1..=variables).contains(number)) {
            self.builder.set_symbol_type(Lit::new(number - 1, true), Some(symbol_type));
        }
        Ok(self.builder)
    }

    /// For each variable, whether the projection has it.
    fn shown(&self, variables: usize) -> Result<Option<Vec<bool>>> {
        let Some(projection) = &self.projection else { return Ok(None) };
        let mut shown = vec![false; variables];
        for &(number, line) in projection {
            let Some(place) = shown.get_mut(number - 1) else {
                bail!(at line, "the header announces {variables} variables, but the projection has {number}");
            };
            *place = true;
        }
        Ok(Some(shown))
    }

    /// Leaves at most one name per variable, in order.
    fn settle_names(&mut self, variables: usize) -> Result<()> {
        self.namings.sort_by_key(|naming| naming.number);
        self.namings.dedup_by_key(|naming| (naming.number, naming.name));
        // `c 2024 by someone` is prose, but a name that continues the numbering shows a wrong header.
        let known = self.namings.partition_point(|naming| naming.number <= variables);
        if let [.., last, Naming { number, name, line, .. }] = &self.namings[..self.namings.len().min(known + 1)]
            && last.number == variables
            && *number == variables + 1
        {
            bail!(at * line, "the header announces {variables} variables, but `{}` is number {number}", excerpt(name));
        }
        self.namings.retain(|naming| (1..=variables).contains(&naming.number));
        if let Some([first, second]) = self.namings.array_windows().find(|[a, b]| a.number == b.number) {
            let (number, one, other) = (first.number, excerpt(first.name), excerpt(second.name));
            bail!(at second.line, "variable {number} is named both `{one}` and `{other}`; remove one of the comments");
        }
        Ok(())
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

fn type_named(word: &str) -> Option<SymbolType> {
    TYPE_WORDS.iter().find(|(known, _)| *known == word).map(|&(_, symbol_type)| symbol_type)
}

/// Reads what follows `kconfig_variable` in older files of kmax, which have more words for types.
fn kmax_naming(text: &str, line: usize) -> Result<Naming<'_>> {
    let mut words = text.split_whitespace();
    let (Some(Ok(number)), Some(name)) = (words.next().map(str::parse), words.next()) else {
        bail!("expected `c kconfig_variable NUMBER NAME TYPE`");
    };
    let symbol_type = words.next().and_then(|word| match word {
        "int" | "string" => Some(SymbolType::NonBool),
        // It stands for a default of another symbol, so users cannot set it.
        "ghost_bool" => Some(SymbolType::HiddenBool),
        _ => type_named(word),
    });
    Ok(Naming { number, name, is_marked_auxiliary: false, symbol_type, line })
}

/// Takes KClause's type off a name. Its symbols are one word, and only `nonbool` has a default.
fn split_type(text: &str) -> (&str, Option<SymbolType>) {
    let (symbol, rest) = first_word(text);
    let (word, default) = first_word(rest);
    match type_named(word) {
        Some(found) if default.is_empty() || found == SymbolType::NonBool => (symbol, Some(found)),
        _ => (text, None),
    }
}

/// A name without the type that KClause puts after it.
pub(crate) fn without_symbol_type(text: &str) -> &str {
    split_type(text).0
}

/// Whether kconfigreader, Z3 or KClause gives its helper variables this name.
pub(in crate::model) fn is_helper_name(name: &str) -> bool {
    name.starts_with('$')
        || name.starts_with("__VISIBILITY__")
        || name.strip_prefix("k!").is_some_and(|number| number.parse::<usize>().is_ok())
        || ["True", "<unsupported>", "PREDICATE_Compare"].contains(&name)
}
