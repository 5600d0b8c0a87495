//! Target languages. All that is particular to one stands in its template.

use std::fmt::Write as _;
use std::path::Path;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Captured, Environment, UndefinedBehavior, Value};

use super::design::expression::Expression;
use super::resolution::Suite;
use crate::support::error::{Error, Result, bail, error};
use crate::support::files::read_text;
use crate::support::text::excerpt;

const BUILT_IN: [(&str, &str); 2] =
    [("java", include_str!("templates/java.jinja")), ("csharp", include_str!("templates/csharp.jinja"))];

/// A template with the macros `expression`, `path` and `file`.
#[derive(Debug)]
pub struct Language {
    name: String,
    environment: Environment<'static>,
}

impl Language {
    /// The names of the languages that are built in.
    pub fn names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.into_iter().map(|(name, _)| name)
    }

    /// A language that is built in.
    pub fn named(name: &str) -> Result<Self> {
        match BUILT_IN.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((name, template)) => Self::new(name.to_owned(), template.to_owned()),
            None => {
                bail!(
                    UnknownName,
                    "there is no language `{}`; choose {}",
                    excerpt(name),
                    itertools::join(Self::names(), " or ")
                )
            }
        }
    }

    /// The language of a template file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(path.as_ref().display().to_string(), read_text(path.as_ref())?)
    }

    fn new(name: String, template: String) -> Result<Self> {
        let located = |error| located(&error, &name);
        let mut environment = Environment::new();
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().map_err(located)?);
        environment.set_undefined_behavior(UndefinedBehavior::Strict);
        environment.set_auto_escape_callback(|_| AutoEscape::None);
        environment.add_filter("escaped", escaped);
        environment.add_filter("pascal", pascal);
        environment.add_template_owned(name.clone(), template).map_err(located)?;
        Ok(Self { name, environment })
    }

    pub(super) fn writer(&self) -> Result<Writer<'_>> {
        let module = self.environment.get_template(&self.name).and_then(|template| template.render_captured(()));
        Ok(Writer { name: &self.name, module: module.map_err(|error| located(&error, &self.name))? })
    }
}

/// Calls the macros of a language.
pub(super) struct Writer<'l> {
    name: &'l str,
    module: Captured<'l>,
}

impl Writer<'_> {
    pub fn expression(&mut self, expression: &Expression) -> Result<String> {
        self.call("expression", Serde(expression).into())
    }

    /// The path of a suite's file in a product's folder, and its text.
    pub fn file(&mut self, suite: &Suite) -> Result<(String, String)> {
        let suite = Value::from(Serde(suite));
        Ok((self.call("path", suite.clone())?.trim().to_owned(), self.call("file", suite)?))
    }

    fn call(&mut self, name: &str, argument: Value) -> Result<String> {
        self.module.with_state_mut(|state| match state.lookup(name) {
            Some(_) => state.call_macro(name, &[argument]).map_err(|error| located(&error, self.name)),
            None => Err(error!("the template lacks the macro `{name}`").in_file(self.name)),
        })
    }
}

fn located(error: &minijinja::Error, template: &str) -> Error {
    let detail = error.detail().map_or_else(String::new, |detail| format!(": {detail}"));
    error.line().into_iter().fold(error!("{}{detail}", error.kind()), Error::at_line).in_file(template)
}

/// Text in printable ASCII, with the escapes that Java, C# and JavaScript share.
fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for unit in text.encode_utf16() {
        match u8::try_from(unit).map(char::from) {
            // Java turns `\u000a` and its like into the character before it looks for strings.
            Ok(c @ ('"' | '\\' | '\n' | '\r' | '\t')) => escaped.extend(c.escape_default()),
            Ok(c @ ' '..='~') => escaped.push(c),
            _ => _ = write!(escaped, "\\u{unit:04x}"),
        }
    }
    escaped
}

/// A name, or each part of a dotted one, with its first letter in upper case.
fn pascal(name: &str) -> String {
    let part = |part: &str| {
        let mut chars = part.chars();
        chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect::<String>()
    };
    name.split_inclusive('.').map(part).collect()
}
