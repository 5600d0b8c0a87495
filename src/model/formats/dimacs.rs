//! DIMACS CNF, with the feature names that comments give.

use std::collections::BTreeMap;

use crate::error::{Locate, Result, bail};
use crate::model::{Cnf, Lit, ModelBuilder, Role};

/// The most variables that a header may announce.
const MAX_VARIABLES: usize = 10_000_000;

/// The words with which KClause ends a name and starts its type.
const TYPE_WORDS: [&str; 4] = ["bool", "choice_bool", "hidden_bool", "nonbool"];

/// What a comment says of a variable.
struct Naming<'a> {
    name: &'a str,
    role: Role,
    line: usize,
}

pub(super) fn parse(text: &str) -> Result<ModelBuilder> {
    let mut namings = BTreeMap::new();
    let mut cnf: Option<Cnf> = None;
    let mut origins = Vec::new();
    let mut clause = Vec::new();
    for (line, content) in (1..).zip(text.lines().map(str::trim)) {
        if let Some(comment) = content.strip_prefix('c') {
            namings.extend(naming(comment, line));
        } else if content.starts_with('p') && cnf.is_none() {
            cnf = Some(Cnf::new(announced_variables(content).at_line(line)?));
        } else if !content.is_empty() {
            let Some(cnf) = &mut cnf else {
                bail!(at line, "expected the header `p cnf VARIABLES CLAUSES`; is this a feature model?");
            };
            for word in content.split_ascii_whitespace() {
                if clause.is_empty() {
                    origins.push(line);
                }
                match literal(word, cnf.variables()).at_line(line)? {
                    Some(literal) => clause.push(literal),
                    None => cnf.push(clause.drain(..)),
                }
            }
        }
    }
    let Some(mut cnf) = cnf else {
        bail!("the header `p cnf VARIABLES CLAUSES` is missing; is this a feature model?");
    };
    if !clause.is_empty() {
        cnf.push(clause);
    }

    let mut builder = ModelBuilder::default();
    for number in 1..=cnf.variables() {
        match namings.get(&number) {
            Some(naming) => builder.at_line(naming.line).declare(naming.name, naming.role)?,
            None if namings.is_empty() => builder.declare(&number.to_string(), Role::Concrete)?,
            None => builder.helper(),
        };
    }
    for (clause, line) in cnf.clauses().zip(origins) {
        builder.at_line(line).clause(clause.iter().copied());
    }
    Ok(builder)
}

fn announced_variables(header: &str) -> Result<usize> {
    let words: Vec<&str> = header.split_ascii_whitespace().collect();
    let variables = if let ["p", "cnf", variables, _] = words[..] { variables.parse().ok() } else { None };
    match variables {
        Some(variables @ ..=MAX_VARIABLES) => Ok(variables),
        Some(variables) => bail!("{variables} variables are more than the limit of {MAX_VARIABLES}"),
        None => bail!("the header must read `p cnf VARIABLES CLAUSES`, with two numbers"),
    }
}

/// The literal that a word stands for, or `None` for the 0 that ends a clause.
fn literal(word: &str, variables: usize) -> Result<Option<Lit>> {
    let Ok(number) = word.parse::<isize>() else {
        bail!("`{word}` is not a literal; a clause is a list of whole numbers that ends with 0");
    };
    if number.unsigned_abs() > variables {
        bail!("the header announces {variables} variables, but a clause has {number}; correct one of them");
    }
    Ok(number.unsigned_abs().checked_sub(1).map(|variable| Lit::new(variable, number > 0)))
}

/// Reads a comment of the form `17 Radio`, or `17$ Helper`.
fn naming(comment: &str, line: usize) -> Option<(usize, Naming<'_>)> {
    let (number, rest) = comment.trim_start().split_once(char::is_whitespace)?;
    let role = if number.ends_with('$') { Role::Auxiliary } else { Role::Concrete };
    let number = number.trim_end_matches('$').parse().ok()?;
    let rest = rest.trim_start();
    let starts_type = |&(gap, _): &(usize, &str)| {
        rest[gap..].split_whitespace().next().is_some_and(|word| TYPE_WORDS.contains(&word))
    };
    let end = rest.match_indices([' ', '\t']).find(starts_type).map_or(rest.len(), |(gap, _)| gap);
    Some((number, Naming { name: &rest[..end], role, line }))
}
