//! `design.toml`: states, test values, and how objects are made.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use toml::{Spanned, Value};

use super::classes::{Classes, element_of, unknown};
use super::expression::{Expression, Kind, identifier};
use super::place::Place;
use super::typing::Scope;
use super::variability::{Mark, Presence, Stereotype};
use crate::model::Model;
use crate::regression::generation::Combination;
use crate::support::error::{Locate, Result, bail, error};
use crate::support::files::{Lines, parse_toml, read_text};
use crate::support::text::excerpt;

type Text = Spanned<String>;

/// The file as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CatalogFile {
    version: Option<Spanned<u32>>,
    pub model: PathBuf,
    package: Option<Text>,
    #[serde(default)]
    imports: Vec<Text>,
    #[serde(default)]
    combine: Combination,
    #[serde(default)]
    create: BTreeMap<Text, Vec<Text>>,
    #[serde(default)]
    states: BTreeMap<Text, BTreeMap<Text, StateEntry>>,
    #[serde(default)]
    values: BTreeMap<Text, Vec<Spanned<Value>>>,
    #[serde(skip)]
    lines: Lines,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StateEntry {
    holds: Vec<Text>,
    #[serde(default)]
    setup: Vec<Text>,
}

impl CatalogFile {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        Ok(Self { lines: Lines::of(&text), ..parse_toml(&text).in_file(path)? })
    }
}

/// A typed expression that some products have.
#[derive(Clone, Debug)]
pub struct Clause {
    pub expression: Expression,
    /// As it was written, for the message of a test that fails.
    pub source: String,
    pub presence: Presence,
    pub is_variant: bool,
    pub place: Place,
}

impl Clause {
    pub fn new(mut expression: Expression, source: String, mark: &Mark, scope: &Scope, place: &Place) -> Result<Self> {
        let presence = mark.within(&scope.check(&mut expression)?)?;
        Ok(Self { expression, source, presence, is_variant: mark.is_variant(), place: place.clone() })
    }
}

#[derive(Debug)]
pub struct State {
    pub name: String,
    pub holds: Vec<Clause>,
    pub setup: Vec<Clause>,
}

/// The values that a name in the diagrams takes in turn.
#[derive(Debug)]
pub struct Values {
    pub r#type: String,
    pub options: Vec<Clause>,
    pub place: Place,
}

/// The file, checked against the classes and the model.
#[derive(Debug, Default)]
pub struct Catalog {
    pub package: Option<String>,
    pub imports: Vec<String>,
    pub combination: Combination,
    /// By class.
    create: BTreeMap<String, Vec<Clause>>,
    /// By class and name.
    states: BTreeMap<String, BTreeMap<String, Arc<State>>>,
    pub values: BTreeMap<String, Values>,
}

impl Catalog {
    pub fn new(file: &CatalogFile, path: &Path, classes: &Classes, model: &Model) -> Result<Self> {
        let reader = Reader { file, path: path.into(), classes, model };
        if let Some(version) = file.version.as_ref().filter(|version| *version.get_ref() != 1) {
            return Err(reader.place(version).error("this Sampline reads only designs of version 1"));
        }
        let mut catalog = Self {
            package: file.package.as_ref().map(|name| reader.package(name)).transpose()?,
            imports: file.imports.iter().map(|name| reader.package(name)).try_collect()?,
            combination: file.combine,
            ..Self::default()
        };
        for (name, options) in &file.values {
            catalog.values.insert(reader.name(name)?, reader.values(name, options)?);
        }
        for (class, options) in &file.create {
            let class = reader.class(class)?;
            let makes_one = |made: &Expression| made.kind != Kind::Null && classes.fits(&made.r#type, &class);
            let options = reader.clauses(options, None, &catalog, &format!("a `{class}`"), makes_one)?;
            catalog.create.insert(class, options);
        }
        for (class, states) in &file.states {
            let class = reader.class(class)?;
            for (name, entry) in states {
                let state = reader.state(&class, name, entry, &catalog)?;
                catalog.states.entry(class.clone()).or_default().insert(state.name.clone(), Arc::new(state));
            }
        }
        Ok(catalog)
    }

    /// A state of a class, or of one that it inherits from.
    pub fn state(&self, classes: &Classes, class: &str, name: &str) -> Result<Arc<State>> {
        let tables = classes.lineage(class).into_iter().filter_map(|class| self.states.get(&class.name));
        let missing = || unknown(&format!("`{class}`"), "state", name, tables.clone().flat_map(BTreeMap::keys));
        tables.clone().find_map(|states| states.get(name)).cloned().ok_or_else(missing)
    }

    /// The ways to make an object of a class. A product takes the first that it has.
    pub fn creations(&self, classes: &Classes, class: &str, place: &Place) -> Result<Vec<Clause>> {
        if let Some(options) = self.create.get(class) {
            return Ok(options.clone());
        }
        let variants = classes.0.values().filter(|other| other.is_variant && other.parents.iter().any(|p| p == class));
        let variants = variants.map(|variant| variant.name.as_str()).collect_vec();
        let scope = Scope { classes, variable: &|_| None };
        let create = |name: &str| match self.create.get(name) {
            Some(options) => Ok(options.clone()),
            None => Clause::new(Expression::leaf(Kind::New, name), String::new(), &Mark::default(), &scope, place)
                .map(|clause| vec![clause])
                .map_err(|error| error!("{error}; say under `[create]` how to make a `{name}`")),
        };
        if variants.is_empty() { create(class) } else { variants.into_iter().map(create).flatten_ok().collect() }
    }

    /// The type of test values, as a [`Scope`] asks for it.
    pub fn variable(&self, name: &str) -> Option<(&str, Presence)> {
        self.values.get(name).map(|values| (values.r#type.as_str(), Presence::default()))
    }
}

struct Reader<'a> {
    file: &'a CatalogFile,
    path: Arc<Path>,
    classes: &'a Classes,
    model: &'a Model,
}

impl Reader<'_> {
    fn place<T>(&self, entry: &Spanned<T>) -> Place {
        Place { file: self.path.clone(), line: self.file.lines.at(entry.span().start) }
    }

    fn name(&self, name: &Text) -> Result<String> {
        self.place(name).blame(|| identifier(name.get_ref()).map(str::to_owned))
    }

    fn class(&self, name: &Text) -> Result<String> {
        self.place(name).blame(|| Ok(self.classes.get(name.get_ref())?.name.clone()))
    }

    fn package(&self, name: &Text) -> Result<String> {
        self.place(name)
            .blame(|| name.get_ref().split('.').map(identifier).process_results(|mut parts| parts.join(".")))
    }

    fn state(&self, class: &str, name: &Text, entry: &StateEntry, catalog: &Catalog) -> Result<State> {
        if entry.holds.is_empty() {
            return Err(self.place(name).error("a state needs at least one expression that holds in it"));
        }
        let is_statement = |statement: &Expression| statement.kind == Kind::Call || statement.r#type == "void";
        Ok(State {
            name: self.name(name)?,
            holds: self.clauses(&entry.holds, Some(class), catalog, "true or false", |e| e.r#type == "boolean")?,
            setup: self.clauses(&entry.setup, Some(class), catalog, "a call or an assignment", is_statement)?,
        })
    }

    fn clauses(
        &self,
        texts: &[Text],
        this: Option<&str>,
        catalog: &Catalog,
        wanted: &str,
        is_wanted: impl Fn(&Expression) -> bool,
    ) -> Result<Vec<Clause>> {
        let variable = |name: &str| match name {
            "this" => this.map(|class| (class, Presence::default())),
            _ => catalog.variable(name),
        };
        let scope = Scope { classes: self.classes, variable: &variable };
        let clause = |text: &Text| {
            let (mark, source) = Mark::take(text.get_ref(), self.model)?;
            let clause = Clause::new(Expression::parse(&source)?, source, &mark, &scope, &self.place(text))?;
            if !is_wanted(&clause.expression) {
                bail!("`{}` must be {wanted}", excerpt(&clause.source));
            }
            Ok(clause)
        };
        texts.iter().map(|text| self.place(text).blame(|| clause(text))).collect()
    }

    fn values(&self, name: &Text, options: &[Spanned<Value>]) -> Result<Values> {
        let options = options.iter().map(|option| self.place(option).blame(|| self.value(option)));
        let options: Vec<Clause> = options.try_collect()?;
        let types = options.iter().map(|option| option.expression.r#type.as_str()).unique().collect_vec();
        let place = self.place(name);
        match self.classes.common_type(&types).filter(|&common| common != "void" && element_of(common).is_none()) {
            Some(common) => Ok(Values { r#type: common.to_owned(), options, place }),
            None => Err(place.error(format_args!(
                "test values must be numbers, texts, Booleans or objects of one class, not [{}]",
                types.join(", ")
            ))),
        }
    }

    fn value(&self, option: &Spanned<Value>) -> Result<Clause> {
        let literal = |value: &Value| match value {
            Value::String(text) => Ok(Expression::leaf(Kind::Text, text)),
            Value::Integer(number) => Ok(Expression::leaf(Kind::Number, number.to_string())),
            Value::Float(number) => Ok(Expression::leaf(Kind::Number, format!("{number:?}"))),
            Value::Boolean(truth) => Ok(Expression::leaf(Kind::Boolean, truth.to_string())),
            _ => bail!("a test value cannot be a TOML {}", value.type_str()),
        };
        let mut mark = Mark::default();
        let expression = match option.get_ref() {
            Value::Table(table) => {
                if let Some(condition) = table.get("when") {
                    let Some(condition) = condition.as_str() else { bail!("`when` needs features in quotes") };
                    mark = Mark { stereotype: Stereotype::Optional, presence: Presence::parse(condition, self.model)? };
                }
                match table.iter().filter(|(key, _)| *key != "when").exactly_one() {
                    Ok((key, value)) if key == "value" => literal(value)?,
                    Ok((key, Value::String(text))) if key == "expression" => Expression::parse(text)?,
                    _ => bail!("write `{{ value = 1 }}` or `{{ expression = \"…\" }}`, with or without `when`"),
                }
            }
            value => literal(value)?,
        };
        let scope = Scope { classes: self.classes, variable: &|_| None };
        let mut clause = Clause::new(expression, String::new(), &mark, &scope, &self.place(option))?;
        let mut uses_lifeline = false;
        clause.expression.visit(&mut |node| uses_lifeline |= node.kind == Kind::Instance);
        if uses_lifeline {
            bail!("test values are made before the lifelines, so they cannot use one; make an object with `new`");
        }
        Ok(clause)
    }
}
