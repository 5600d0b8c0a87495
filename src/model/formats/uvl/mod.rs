//! The Universal Variability Language, at its Boolean level.

mod attributes;
mod expression;
mod imports;
mod lexer;

use std::cell::Cell;
use std::fmt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use attributes::Attributes;
pub(in crate::model) use imports::imported_paths;
use lexer::{Cursor, Kind, Lexer, Statement, Token};

use super::Surroundings;
use super::outline::{Above, Demand, Outline};
use crate::model::limits::{MAX_IMPORT_DEPTH, MAX_IMPORTS, ensure_at_most};
use crate::model::{Formula, Lit, ModelBuilder, Role};
use crate::support::error::{Error, Locate, Result, bail};
use crate::support::files::{MAX_MODEL_BYTES, content_lines, without_bom};
use crate::support::text::excerpt;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Namespace,
    Include,
    Imports,
    Features,
    Constraints,
}

fn section_named(word: &str) -> Option<Section> {
    Some(match word {
        "namespace" => Section::Namespace,
        "include" => Section::Include,
        "imports" => Section::Imports,
        "features" => Section::Features,
        "constraints" => Section::Constraints,
        _ => return None,
    })
}

/// The section that a statement starts. The `margin` is the indentation of the file's first statement.
fn section_started(statement: &Statement, margin: &mut Option<usize>) -> Option<Section> {
    let is_outermost = statement.indentation <= *margin.get_or_insert(statement.indentation);
    section_named(statement.tokens[0].text).filter(|_| is_outermost)
}

pub(super) fn is_uvl(text: &str) -> bool {
    content_lines(text).next().is_some_and(|(_, line)| {
        let word = line.split([' ', '\t', '\r', '/']).next().unwrap_or_default();
        line.starts_with("//") || line.starts_with("/*") || section_named(&word.to_ascii_lowercase()).is_some()
    })
}

pub(super) fn parse(text: &str, surroundings: Surroundings) -> Result<ModelBuilder> {
    let mut builder = ModelBuilder::default();
    let loaded = Cell::new((0, text.len()));
    let path = Path::new(surroundings.source).file_name().unwrap_or_default().into();
    let file = File { surroundings, loaded: &loaded, path, prefix: String::new(), importer: None, root: None };
    file.read(text, &mut builder)?;
    Ok(builder)
}

/// Adds constraints, one a line.
pub(in crate::model) fn add_constraints(builder: &mut ModelBuilder, text: &str) -> Result<()> {
    let mut lexer = Lexer::new(without_bom(text));
    while let Some(Statement { tokens, line, .. }) = lexer.next_statement()? {
        // The heading may have been copied from a model along with its constraints.
        if !matches!(tokens[..], [Token { text: "constraints", .. }]) || builder.find("constraints").is_some() {
            expression::require(builder, &tokens, line, "")?;
        }
    }
    Ok(())
}

/// The presence condition that one line spells, and the names in it that are no features.
pub(in crate::model) fn condition(builder: &mut ModelBuilder, text: &str) -> Result<(Formula, Vec<String>)> {
    let (text, mut undefined) = (text.replace("&&", "&").replace("||", "|"), Vec::new());
    let tokens = Lexer::new(&text).next_statement()?.map(|statement| statement.tokens).unwrap_or_default();
    expression::parse(builder, &tokens, (1, ""), Some(&mut undefined)).map(|formula| (formula, undefined))
}

fn refuse<T>(construct: impl fmt::Display) -> Result<T> {
    bail!(
        Unsupported,
        "{construct} is beyond UVL's Boolean level, the only one that Sampline reads; use Boolean features instead"
    )
}

/// The model's own file, or one that it imports.
struct File<'a> {
    surroundings: Surroundings<'a>,
    /// The imports and bytes that the whole model has taken so far.
    loaded: &'a Cell<(usize, usize)>,
    /// Relative to the model's folder.
    path: PathBuf,
    /// What the names of its features start with, such as `engine.`.
    prefix: String,
    importer: Option<&'a File<'a>>,
    /// For an imported file, the name by which the importer attaches it, and whether as abstract.
    root: Option<(&'a str, bool)>,
}

/// What is known of a file while it is read.
#[derive(Default)]
struct Contents<'a> {
    /// By alias.
    imports: FxHashMap<String, PathBuf>,
    outline: Outline,
    constraints: Vec<(usize, Vec<Token<'a>>)>,
}

impl File<'_> {
    /// Adds the file's features and constraints, and returns its root.
    fn read(&self, text: &str, builder: &mut ModelBuilder) -> Result<Lit> {
        let mut lexer = Lexer::new(text);
        let mut contents = Contents::default();
        let (mut section, mut margin) = (Section::Namespace, None);
        let mut root = None;
        while let Some(statement) = lexer.next_statement()? {
            let started = section_started(&statement, &mut margin);
            let Statement { indentation, line, tokens } = statement;
            let mut cursor = Cursor::new(&tokens, line);
            match (started, section) {
                (Some(next), _) => {
                    cursor.eat(tokens[0].text);
                    if next != Section::Namespace {
                        cursor.expect_end("the end of the line")?;
                    }
                    if section == Section::Features {
                        root = Some(std::mem::take(&mut contents.outline).finish(builder).at_line(line)?);
                    }
                    if next == Section::Features && root.is_some() {
                        bail!(at line, "this is a second section `features`; a model has one tree");
                    }
                    section = next;
                }
                (_, Section::Namespace) => {
                    return Err(cursor.unexpected("`features`, `constraints` or another section"));
                }
                // Declaring a language level does no harm. Using it is refused.
                (_, Section::Include) => {}
                (_, Section::Imports) => self.add_import(&mut cursor, &mut contents).at_line(line)?,
                (_, Section::Features) => {
                    self.add_to_tree(&mut cursor, indentation, &mut contents, builder).at_line(line)?
                }
                (_, Section::Constraints) if root.is_some() => {
                    expression::require(builder, &tokens, line, &self.prefix)?
                }
                (_, Section::Constraints) => contents.constraints.push((line, tokens)),
            }
        }
        let root = root.map_or_else(|| contents.outline.finish(builder), Ok)?;
        for (line, tokens) in contents.constraints {
            expression::require(builder, &tokens, line, &self.prefix)?;
        }
        Ok(root)
    }

    fn add_import(&self, cursor: &mut Cursor, contents: &mut Contents) -> Result<()> {
        let (alias, path) = imports::parse(cursor, &self.path)?;
        if contents.imports.insert(alias.clone(), path).is_some() {
            bail!("two imports are called `{}`; rename one with `as`", excerpt(&alias));
        }
        Ok(())
    }

    fn add_to_tree<'a>(
        &self,
        cursor: &mut Cursor<'_, 'a>,
        indentation: usize,
        contents: &mut Contents<'a>,
        builder: &mut ModelBuilder,
    ) -> Result<()> {
        let (line, first) = (cursor.line, cursor.rest[0].text);
        match (contents.outline.enter(builder, indentation)?, demand(cursor)?) {
            (Above::Feature(parent), Some(demand)) => {
                cursor.expect_end("the end of the line")?;
                contents.outline.add_group(parent, demand, line)
            }
            (Above::Feature(_), None) => {
                Err(cursor.unexpected("`mandatory`, `optional`, `or`, `alternative` or `[n..m]`"))
            }
            (_, Some(_)) => {
                bail!("expected a feature, found the group `{first}`; check the indentation, or quote the name")
            }
            (above, None) => {
                let is_root = matches!(above, Above::Nothing);
                let feature = self.feature(cursor, is_root, contents, builder.at_line(line))?;
                if is_root && self.importer.is_none() {
                    builder.root(feature);
                }
                contents.outline.add_feature(builder, feature, false)
            }
        }
    }

    /// Declares the feature of a line, or attaches the import that it names.
    fn feature<'a>(
        &self,
        cursor: &mut Cursor<'_, 'a>,
        is_root: bool,
        contents: &mut Contents<'a>,
        builder: &mut ModelBuilder,
    ) -> Result<Lit> {
        // Without a name after it, a type is itself a name.
        if let [first, second, ..] = cursor.rest
            && second.name().is_some()
            && second.text != "cardinality"
            && !cursor.eat("Boolean")
            && matches!(first.text, "Integer" | "Real" | "String")
        {
            return refuse(format_args!("the feature type `{}`", first.text));
        }
        let parts = cursor.reference()?;
        if cursor.eat("cardinality") {
            return refuse("a feature `cardinality`");
        }
        let Attributes { mut is_abstract, constraints } = Attributes::take(cursor)?;
        cursor.expect_end("`{` or the end of the line (a name with spaces or signs needs double quotes)")?;
        contents.constraints.extend(constraints);

        let name = parts.join(".");
        if let Some((expected, as_abstract)) = self.root.filter(|_| is_root) {
            if name != expected {
                let [name, expected] = [&name, expected].map(excerpt);
                bail!("the root here is `{name}`, but the file is attached as `{expected}`; name its root there");
            }
            is_abstract |= as_abstract;
        }
        if let [alias @ .., root] = &parts[..]
            && !alias.is_empty()
        {
            let alias = alias.join(".");
            let Some(path) = contents.imports.get(&alias) else {
                bail!(
                    UnknownName,
                    "nothing is imported as `{}`; a name with a dot needs double quotes",
                    excerpt(&alias)
                );
            };
            return self.attach(path, &alias, (root, is_abstract), builder);
        }
        builder.declare(&format!("{}{name}", self.prefix), if is_abstract { Role::Abstract } else { Role::Concrete })
    }

    fn attach(&self, path: &Path, alias: &str, root: (&str, bool), builder: &mut ModelBuilder) -> Result<Lit> {
        let importers = || std::iter::successors(Some(self), |file| file.importer);
        if importers().any(|file| file.path == path) {
            bail!("{} imports itself; break the cycle", path.display());
        }
        ensure_at_most(importers().count(), MAX_IMPORT_DEPTH, "imports inside each other")?;
        let text = (self.surroundings.read)(path)
            .map_err(|error| Error::of(error.kind(), format_args!("cannot import `{}`: {error}", excerpt(alias))))?;
        let (imports, bytes) = self.loaded.get();
        self.loaded.set((imports + 1, bytes + text.len()));
        ensure_at_most(imports + 1, MAX_IMPORTS, "imports")?;
        ensure_at_most(bytes + text.len(), MAX_MODEL_BYTES as usize, "bytes, with the imports,")?;

        let prefix = format!("{}{alias}.", self.prefix);
        let file = File { path: path.to_owned(), prefix, importer: Some(self), root: Some(root), ..*self };
        let source = Path::new(self.surroundings.source).with_file_name(path);
        builder.reading(&source.display().to_string(), |builder| file.read(&text, builder))
    }
}

/// Takes the keyword or bounds of a group, if they come next.
fn demand(cursor: &mut Cursor) -> Result<Option<Demand>> {
    let keywords = [
        ("mandatory", Demand::All),
        ("optional", Demand::Between(0..=usize::MAX)),
        ("or", Demand::Between(1..=usize::MAX)),
        ("alternative", Demand::Between(1..=1)),
    ];
    if !cursor.eat("[") {
        return Ok(keywords.into_iter().find(|(keyword, _)| cursor.eat(keyword)).map(|(_, demand)| demand));
    }
    let number = |cursor: &mut Cursor| {
        let token = cursor.take_if(|token| token.kind == Kind::Word && token.text.parse::<usize>().is_ok());
        token.and_then(|token| token.text.parse().ok()).ok_or_else(|| cursor.unexpected("a whole number"))
    };
    let least = number(cursor)?;
    let most = match cursor.eat("..") {
        false => least,
        true if cursor.eat("*") => usize::MAX,
        true => number(cursor)?,
    };
    cursor.expect("]").map(|()| Some(Demand::Between(least..=most)))
}
