//! Configurations that may leave features undecided. Every format is read into these first.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;

use super::complete::{Sample, ensure_distinct};
use crate::model::{Lit, Model, inverse, is_scaffolding, without_symbol_type};
use crate::solver::Propagator;
use crate::support::bits::{BitMatrix, Bits, Row, SetBuf};
use crate::support::error::{Error, ErrorKind, Result, bail};
use crate::support::text::some_of;

/// Rows of decided features. In a table, an empty cell is undecided.
///
/// ```
/// use sampline::sample::PartialSample;
///
/// let rows = PartialSample::parse_as("Radio,Cruise,Auto\n1,,0\n", None, None)?;
/// assert_eq!(rows.decided(0).collect::<Vec<_>>(), [("Radio", true), ("Auto", false)]);
/// # Ok::<(), sampline::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartialSample {
    features: Arc<[String]>,
    selected: BitMatrix,
    decided: BitMatrix,
    places: Vec<Place>,
    /// What a table calls its rows. Empty if it has no column for that.
    pub(super) labels: Vec<String>,
}

/// Where a row was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Line(usize),
    File(PathBuf),
    /// The row has no place of its own.
    Spread,
}

/// One row, while it is read.
pub(super) struct PartialRow {
    pub selected: SetBuf<Row>,
    pub decided: SetBuf<Row>,
}

impl PartialRow {
    pub fn undecided(width: usize) -> Self {
        Self { selected: Row::empty(width), decided: Row::empty(width) }
    }

    pub fn deselected(width: usize) -> Self {
        Self { selected: Row::empty(width), decided: Row::full(width) }
    }

    pub fn set(&mut self, column: usize, selected: bool) {
        self.decided.add(column);
        if selected { self.selected.add(column) } else { self.selected.discard(column) }
    }

    /// Decides those of the `width` features of a model that follow from the others and from `more`
    /// literals. Then it takes each of the `guesses` in turn, or its opposite where that conflicts.
    pub fn derive(&mut self, width: usize, propagator: &Propagator, more: &[Lit], guesses: &[Lit]) {
        if self.decided.count() == width {
            return;
        }
        let given = self.decided.ones().map(|v| Lit::new(v, self.selected.has(v))).chain(more.iter().copied());
        let (mut assignment, mut trail) = (propagator.root().to_owned(), Vec::new());
        let mut assume = |literals: &[Lit]| propagator.assume(&mut assignment, literals, &mut trail);
        let is_consistent =
            assume(&given.collect_vec()) && guesses.iter().all(|&guess| assume(&[guess]) || assume(&[!guess]));
        // A row that conflicts is invalid whatever the rest is, and a check will say so.
        for feature in 0..width {
            if !self.decided.has(feature) && (!is_consistent || assignment.assigns(feature)) {
                self.set(feature, assignment.has(Lit::new(feature, true)));
            }
        }
    }
}

impl PartialSample {
    /// The names of the columns.
    pub fn features(&self) -> &Arc<[String]> {
        &self.features
    }

    /// The number of rows.
    pub fn size(&self) -> usize {
        self.places.len()
    }

    /// The features that a row decides, each with whether it is selected.
    pub fn decided(&self, row: usize) -> impl Iterator<Item = (&str, bool)> {
        self.decided[row].ones().map(move |column| (self.features[column].as_str(), self.selected[row].has(column)))
    }

    /// For each row, what it decides, in the variables of a model. Abstract features may be among them.
    pub fn literals(&self, model: &Model) -> Result<Vec<Vec<Lit>>> {
        let names = Resolver::new(model);
        let variables: Vec<Option<usize>> = self.features.iter().map(|name| names.require(name)).try_collect()?;
        let literal = |row: usize, column: usize| Some(Lit::new(variables[column]?, self.selected[row].has(column)));
        let literals = |row: usize| self.decided[row].ones().filter_map(|column| literal(row, column)).collect();
        Ok((0..self.size()).map(literals).collect())
    }

    /// The same rows without the columns that a model does not know.
    pub(crate) fn known_to(&self, model: &Model) -> Self {
        let names = Resolver::new(model);
        let columns = self.features.iter().positions(|name| names.find(name).is_some()).collect_vec();
        self.clone().with_columns(&columns, columns.iter().map(|&column| self.features[column].clone()).collect())
    }

    /// Whether a table gives its rows names, which no format that we write would keep.
    pub(super) fn has_named_rows(&self) -> bool {
        are_names(&self.labels)
    }

    /// What a table's first column or the names of the files call the rows, unless they only number them.
    #[cfg(feature = "regression")]
    pub(crate) fn row_names(&self) -> Option<Vec<String>> {
        use std::path::Path;
        let of_files = |part: fn(&Path) -> Option<&std::ffi::OsStr>| {
            let name = |place: &Place| match place {
                Place::File(path) => Some(part(path)?.display().to_string()),
                Place::Line(_) | Place::Spread => None,
            };
            self.places.iter().map(name).collect::<Option<Vec<_>>>().filter(|names| names.iter().all_unique())
        };
        // Kconfig's files may all be called `.config`, each in its build folder.
        let names = Some(self.labels.clone())
            .filter(|labels| !labels.is_empty())
            .or_else(|| of_files(Path::file_stem))
            .or_else(|| of_files(|path| path.parent()?.file_name()))?;
        are_names(&names).then_some(names)
    }

    /// Gives an error the line or file that a row was read from.
    pub(crate) fn locate(&self, row: usize, error: Error) -> Error {
        match &self.places[row] {
            Place::Line(line) => error.at_line(*line),
            Place::File(path) => error.in_file(path),
            Place::Spread => error,
        }
    }

    /// The rows as a sample. Fails if one leaves a feature undecided.
    pub fn into_complete(self) -> Result<Sample> {
        let width = self.features.len();
        if let Some(row) = self.decided.rows().position(|decided| decided.count() < width) {
            let open = (0..width).filter(|&column| !self.decided[row].has(column));
            let open = some_of(&open.map(|column| &self.features[column]).collect_vec());
            let cause =
                format!("configuration {} is partial: it leaves {open} undecided; decide every feature", row + 1);
            return Err(self.locate(row, Error::of(ErrorKind::Partial, cause)));
        }
        Ok(Sample::new(self.features, self.selected))
    }

    pub(super) fn new(features: Arc<[String]>) -> Self {
        let none = BitMatrix::new(0, features.len());
        Self { features, selected: none.clone(), decided: none, places: Vec::new(), labels: Vec::new() }
    }

    pub(super) fn push(&mut self, row: &PartialRow, place: Place) -> Result<()> {
        // Where a file lists only what is selected, a short one can stand for very many cells.
        let bytes = (self.size() + 1) as u64 * self.features.len().div_ceil(4) as u64;
        if bytes > crate::support::files::MAX_FILE_BYTES {
            bail!(
                TooLarge,
                "the sample is larger than the limit of {} cells",
                4 * crate::support::files::MAX_FILE_BYTES
            );
        }
        self.selected.push(&row.selected);
        self.decided.push(&row.decided);
        self.places.push(place);
        Ok(())
    }

    /// Whether no row decides anything.
    pub(super) fn is_blank(&self) -> bool {
        !self.decided.rows().any(|decided| decided.any())
    }

    /// Whether no row selects anything.
    pub(super) fn selects_nothing(&self) -> bool {
        !self.selected.rows().any(|selected| selected.any())
    }

    /// Rows and columns exchanged. `features` names the present rows.
    pub(super) fn transposed(&self, features: Arc<[String]>) -> Self {
        let places = vec![Place::Spread; self.features.len()];
        let labels = self.features.to_vec();
        Self { features, selected: self.selected.transposed(), decided: self.decided.transposed(), places, labels }
    }

    /// Names the columns as a model does, where only their letter case differs.
    pub(super) fn in_case_of(self, model: &Model) -> Result<Self> {
        let known = |name: &String| model.find_ignoring_case(name).and_then(|variable| model.name(variable));
        if self.features == *model.features() {
            return Ok(self);
        }
        let features: Vec<String> = self.features.iter().map(|name| known(name).unwrap_or(name).to_owned()).collect();
        ensure_distinct(&features)?;
        Ok(Self { features: features.into(), ..self })
    }

    /// Drops the columns of what a model knows but does not count, and names the others as it does.
    pub(super) fn without_uncounted(self, model: &Model) -> Result<Self> {
        let names = Resolver::new(model);
        let counted = |(column, name): (usize, &String)| match names.find(name) {
            Some(variable) => Some((column, model.features().get(variable)?.clone())),
            None => (!is_scaffolding(name)).then(|| (column, name.clone())),
        };
        let (columns, features): (Vec<usize>, Vec<String>) =
            self.features.iter().enumerate().filter_map(counted).unzip();
        ensure_distinct(&features)?;
        Ok(self.with_columns(&columns, features.into()))
    }

    fn with_columns(self, columns: &[usize], features: Arc<[String]>) -> Self {
        let select = |cells: &BitMatrix| cells.select_columns(columns.iter().copied());
        Self { features, selected: select(&self.selected), decided: select(&self.decided), ..self }
    }

    /// Decides what follows from the rest of each row, for formats that leave some features out.
    /// The columns must be the features of the model.
    pub(super) fn fill_in_consequences(&mut self, model: &Model) {
        let width = self.features.len();
        let open_rows = (0..self.size()).filter(|&row| self.decided[row].count() < width).collect_vec();
        if open_rows.is_empty() {
            return;
        }
        let propagator = Propagator::new(model.cnf());
        for number in open_rows {
            let mut row =
                PartialRow { selected: self.selected[number].to_owned(), decided: self.decided[number].to_owned() };
            row.derive(width, &propagator, &[], &[]);
            self.selected[number].copy_from_slice(&row.selected);
            self.decided[number].copy_from_slice(&row.decided);
        }
    }

    /// The rows as a sample in which what is undecided is off.
    pub(super) fn into_selected(self) -> Sample {
        Sample::new(self.features, self.selected)
    }
}

/// Whether labels do more than number their rows.
fn are_names(labels: &[String]) -> bool {
    labels.iter().any(|label| !label.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Finds a model's variables by the names that other tools give them.
pub(super) struct Resolver<'a> {
    model: &'a Model,
    by_number: Vec<usize>,
}

impl<'a> Resolver<'a> {
    pub fn new(model: &'a Model) -> Self {
        let places: Vec<usize> = (0..model.cnf().variables()).map(|variable| model.declared_at(variable)).collect();
        Self { model, by_number: inverse(&places) }
    }

    /// The variables in the order of their DIMACS numbers.
    pub fn by_number(&self) -> &[usize] {
        &self.by_number
    }

    /// FeatureIDE takes KClause's type for part of a name, and calls helper variables by their number.
    pub fn find(&self, name: &str) -> Option<usize> {
        let numbered = || self.by_number.get(name.parse::<usize>().ok()?.checked_sub(1)?).copied();
        self.model
            .find(name)
            .or_else(|| self.model.find(without_symbol_type(name)))
            .or_else(numbered)
            .or_else(|| self.model.find_ignoring_case(name))
    }

    /// The variable, or `None` for what an export added. Any other name is an error.
    pub fn require(&self, name: &str) -> Result<Option<usize>> {
        match self.find(name) {
            None if !is_scaffolding(name) => self.model.variable(name).map(Some),
            found => Ok(found),
        }
    }
}
