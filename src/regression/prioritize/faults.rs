//! Which test detects which fault.

use std::path::Path;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::regression::product_line::ProductLine;
use crate::regression::table;
use crate::support::error::{Locate, Result, bail};
use crate::support::files::read_text;
use crate::support::text::{did_you_mean, excerpt};

const DETECTED: [&str; 5] = ["x", "true", "yes", "y", "fail"];
const MISSED: [&str; 7] = ["", "-", "false", "no", "n", "pass", "ok"];

/// Other columns of text are refused, since they may be faults marked in an unknown way.
const REMARKS: [&str; 6] = ["remark", "remarks", "note", "notes", "comment", "comments"];

/// A fault matrix for the tests of one product line.
#[derive(Clone, Debug, Default)]
pub struct Faults {
    /// The columns that a test detects in one product, or in all of them.
    detected: FxHashMap<(Option<usize>, usize), Vec<usize>>,
}

impl Faults {
    /// Reads a table with a column `test`, perhaps a column `product`, and a column of 0 and 1 per fault.
    pub fn read(path: &Path, line: &ProductLine) -> Result<Self> {
        Self::parse(&read_text(path)?, line).in_file(path)
    }

    /// Like [`read`](Self::read), for the text of the file.
    pub fn parse(text: &str, line: &ProductLine) -> Result<Self> {
        let (header, rows) = table::parse(text, "test")?;
        let (test_column, product_column) = (header.column("test"), header.column("product"));
        let is_fault =
            |&column: &usize| ![test_column, product_column].contains(&Some(column)) && !header.cell(column).is_empty();
        let is_remarks = |column| REMARKS.iter().any(|title| header.column(title) == Some(column));
        let columns = (0..header.cells.len()).filter(is_fault).filter(|&column| !is_remarks(column)).collect_vec();
        if let Some(twin) = columns.iter().map(|&column| header.cell(column)).duplicates().next() {
            bail!(at header.line, "there are two columns `{}`", excerpt(twin));
        }
        let tests = line.tests().iter().map(|test| test.name.as_str()).zip(0..).collect();
        let products = line.products().iter().map(|product| product.name.as_str()).zip(0..).collect();
        let mut faults = Self::default();
        for row in &rows {
            let name = |column: Option<usize>| column.map_or("", |column| row.cell(column));
            let test = find("test", name(test_column), &tests).at_line(row.line)?;
            let product = Some(name(product_column)).filter(|name| !name.is_empty());
            let product = product.map(|name| find("product", name, &products)).transpose().at_line(row.line)?;
            for &column in &columns {
                let Some(is_detected) = meaning(row.cell(column)) else {
                    bail!(at row.line, "`{}` must be 0 or 1, not `{}`", excerpt(header.cell(column)), excerpt(row.cell(column)));
                };
                if is_detected {
                    faults.detected.entry((product, test)).or_default().push(column);
                }
            }
        }
        Ok(faults)
    }

    pub(super) fn detected_by(&self, product: usize, test: usize) -> impl Iterator<Item = usize> {
        [Some(product), None]
            .into_iter()
            .filter_map(move |product| self.detected.get(&(product, test)))
            .flatten()
            .copied()
            .unique()
    }
}

/// Whether a cell says that its fault is detected, if it is a value at all.
fn meaning(cell: &str) -> Option<bool> {
    let means =
        |words: &[&str], number| words.iter().any(|word| cell.eq_ignore_ascii_case(word)) || cell.parse() == Ok(number);
    means(&DETECTED, 1.0).then_some(true).or(means(&MISSED, 0.0).then_some(false))
}

/// The number of a test or product.
pub(super) fn find(kind: &str, name: &str, known: &FxHashMap<&str, usize>) -> Result<usize> {
    match known.get(name) {
        Some(&number) => Ok(number),
        None => {
            bail!(UnknownName, "there is no {kind} `{}`{}", excerpt(name), did_you_mean(name, known.keys().copied()))
        }
    }
}
