//! Samples of a variability model as tables with a column per factor.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::propagation::Propagation;
use super::relation::{Dependency, NONE, Relation};
use crate::model::{LiteralSet, as_typed};
use crate::model::{Model, literals_to_row};
use crate::sample::{Format, PartialSample, Sample};
use crate::support::bits::{BitMatrix, Bits};
use crate::support::error::{Error, ErrorKind, Locate, Result, bail, error};
use crate::support::files::table::{ROWS_SEARCHED, Records, SEPARATORS, TextRow, defused};
use crate::support::files::{is_tree, read_text};
use crate::support::text::{did_you_mean, excerpt, some_of};

/// Reads rows of a model that may be partial: a table of factors, or a sample in any format.
pub fn read_partial_products(path: &Path, format: Option<Format>, model: &Model) -> Result<PartialSample> {
    let relation = Relation::of(model);
    if format.is_none()
        && !relation.is_empty()
        && !is_tree(path)
        && let Some(table) = relation.as_table_of_variants(&read_text(path)?).in_file(path)?
    {
        return PartialSample::parse_as(&table, Some(Format::Csv), Some(model)).in_file(path);
    }
    PartialSample::read_as(path, format, Some(model))
}

/// [`read_products`] where there is a model, and else a sample that lists its features.
pub(crate) fn read_sample(path: &Path, format: Option<Format>, model: Option<&Model>) -> Result<Sample> {
    model.map_or_else(|| Sample::read_as(path, format, None), |model| read_products(path, format, model))
}

/// Like [`Sample::read_as`]. For a variability model it also reads a table of factors, and derives
/// what follows from the variants.
pub fn read_products(path: &Path, format: Option<Format>, model: &Model) -> Result<Sample> {
    let relation = Relation::of(model);
    if relation.is_empty() {
        return Sample::read_as(path, format, Some(model));
    }
    let rows = read_partial_products(path, format, model)?;
    let mut structure = Propagation::of(model.retaining(|constraint| constraint.in_tree).cnf());
    let mut products = BitMatrix::new(0, model.features().len());
    for (row, literals) in rows.literals(model).in_file(path)?.iter().enumerate() {
        let mut given = LiteralSet::of(2 * model.cnf().variables(), literals.iter().copied());
        let is_open = |it: &&Dependency| it.variants.iter().any(|&(_, variant)| !given.assigns(variant));
        let open = relation.dependencies.iter().filter(is_open).flat_map(|it| &it.factors).collect_vec();
        if !open.is_empty() {
            let cause = format!("product {} leaves {} undecided; give a variant or `{NONE}`", row + 1, some_of(&open));
            return Err(rows.locate(row, Error::of(ErrorKind::Partial, cause)).in_file(path));
        }
        // A row that conflicts is invalid whatever the rest is, and a check will say so.
        if let Some(structure) = &mut structure {
            let root = structure.mark();
            if structure.assume(literals.iter().copied()) {
                given.assign(structure.literals());
                structure.backtrack(root);
            }
        }
        products.push(literals_to_row(&given));
    }
    Ok(Sample::new(model.features().clone(), products))
}

impl Relation {
    /// Writes a sample that is aligned to the model as CSV, with a column per factor.
    pub fn write(&self, sample: &Sample, out: &mut dyn Write) -> Result<()> {
        if self.is_empty() {
            bail!(Unsupported, "only an Orthogonal Variability Model has factors");
        }
        let in_row = |(row, bits)| self.row(bits).map_err(|error| error!("product {row}: {error}"));
        let rows: Vec<_> = (1..).zip(sample.rows().rows()).map(in_row).try_collect()?;
        let mut writer = csv::Writer::from_writer(out);
        writer.write_record(self.header())?;
        rows.into_iter()
            .try_for_each(|row| writer.write_record(row.into_iter().map(|value| defused(value).into_owned())))?;
        Ok(writer.flush()?)
    }

    /// Whether a text starts with the header that [`write`](Self::write) writes, and so has no remarks.
    pub(crate) fn heads(&self, text: &str) -> bool {
        Records::new(text, b',').next().is_some_and(|row| row.cells == self.header())
    }

    fn header(&self) -> Vec<String> {
        self.factors().iter().map(|factor| defused(factor.name).into_owned()).collect()
    }

    /// If a text is a table of factors, the same rows on the same lines with a column per variant.
    fn as_table_of_variants(&self, text: &str) -> Result<Option<String>> {
        let factors = self.dependencies.iter().flat_map(|dependency| &dependency.factors).collect_vec();
        let numbers: FxHashMap<String, usize> = factors.iter().map(|name| key(name)).zip(0..).collect();
        let named = |row: &TextRow| row.cells.iter().filter(|cell| numbers.contains_key(&key(cell))).count();
        let headers = SEPARATORS.into_iter().filter_map(|separator| {
            let mut records = Records::new(text, separator);
            // A title above the header may itself name a factor.
            let mut top = records.by_ref().take(ROWS_SEARCHED).collect_vec();
            let at = top.iter().position_min_by_key(|row| std::cmp::Reverse(named(row)))?;
            let below = top.split_off(at + 1);
            Some((top.pop()?, below.into_iter().chain(records)))
        });
        let Some((header, records)) = headers.max_by_key(|(header, _)| named(header)) else { return Ok(None) };
        let variants = || self.dependencies.iter().flat_map(|it| &it.variants).map(|(name, _)| name);
        let titles = header.cells.iter().map(|title| key(title)).counts();
        let is_variant_column = |name: &String| titles.contains_key(&key(name)) && !numbers.contains_key(&key(name));
        if named(&header) == 0 || variants().any(is_variant_column) {
            return Ok(None);
        }
        let mut columns = vec![None; factors.len()];
        for (column, title) in header.cells.iter().enumerate() {
            if numbers.get(&key(title)).is_some_and(|&factor| columns[factor].replace(column).is_some()) {
                bail!(at header.line, "two columns are named `{}`; remove one of them", excerpt(title));
            }
        }
        // Another column may hold remarks, unless a factor is missing that it could have meant.
        let stranger = header.cells.iter().find(|title| !title.is_empty() && !numbers.contains_key(&key(title)));
        if let (Some(title), true) = (stranger, columns.contains(&None)) {
            let missing =
                factors.iter().zip(&columns).filter(|(_, at)| at.is_none()).map(|(name, _)| name).collect_vec();
            bail!(UnknownName at header.line, "`{}` is no factor, and the table lacks {}", excerpt(title), some_of(&missing));
        }

        let (names, mut header): (Arc<[String]>, _) = (variants().cloned().collect(), Vec::new());
        Sample::new(names.clone(), BitMatrix::new(0, names.len())).write(&mut header)?;
        let (mut table, mut last_line) = (String::from_utf8_lossy(&header).trim_end().to_owned(), 1);
        for record in records {
            let line = record.line;
            let mut cells = columns.iter().map(|column| column.map_or("", |column| record.cell(column)));
            if cells.clone().all(str::is_empty) {
                continue;
            }
            let decide = |it: &Dependency| it.decided_by(&cells.by_ref().take(it.factors.len()).collect_vec());
            let marks: Vec<_> = self.dependencies.iter().map(decide).flatten_ok().try_collect().at_line(line)?;
            table += &"\n".repeat(line.saturating_sub(last_line).max(1));
            table += &marks.iter().join(",");
            last_line = line;
        }
        Ok(Some(table))
    }
}

impl Dependency {
    /// `1`, `0` or `?` for each variant, from the cells of the factors in any order.
    fn decided_by(&self, cells: &[&str]) -> Result<Vec<char>> {
        let is_open = |cell: &str| ["", "?", "*"].contains(&cell);
        let mut marks = vec![if cells.iter().any(|cell| is_open(cell)) { '?' } else { '0' }; self.variants.len()];
        let names = || self.variants.iter().map(|(name, _)| name.as_str());
        for (&cell, factor) in cells.iter().zip(&self.factors) {
            let exact = names().position(|name| name == cell);
            match exact.or_else(|| names().positions(|name| key(name) == key(cell)).exactly_one().ok()) {
                Some(variant) if marks[variant] == '1' => bail!("`{}` fills two factors; remove one", excerpt(cell)),
                Some(variant) => marks[variant] = '1',
                None if is_open(cell) || ["none", "-", "∅"].contains(&&*key(cell)) => {}
                None => {
                    bail!(UnknownName, "`{}` is no value of `{factor}`{}", excerpt(cell), did_you_mean(cell, names()))
                }
            }
        }
        Ok(marks)
    }
}

/// What a cell is matched by.
fn key(cell: &str) -> String {
    as_typed(cell.trim_start_matches('\''))
}
