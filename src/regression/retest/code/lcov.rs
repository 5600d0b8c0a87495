//! Line coverage in LCOV's tracefile format.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::support::error::{Result, bail};
use crate::support::files::{content_lines, without_bom};
use crate::support::text::excerpt;

/// What one test executed.
#[derive(Debug, Default)]
pub(super) struct TestCoverage {
    /// The paths of all its records.
    pub paths: BTreeSet<String>,
    /// The records that were asked for.
    pub records: Vec<Record>,
    pub has_hits: bool,
    /// Whether a record has no end, as when a file was cut off.
    pub is_cut_off: bool,
}

/// What one test executed of one source file.
#[derive(Debug, Default)]
pub(super) struct Record {
    pub path: String,
    /// The lines that have code, and whether it ran.
    pub lines: BTreeMap<u32, bool>,
    /// By their first line.
    pub functions: BTreeMap<u32, Function>,
}

/// The functions that start in one line, such as the instances of a template.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Function {
    /// Its last line, if the file says so.
    pub last: Option<u32>,
    pub names: BTreeSet<String>,
}

impl Record {
    /// Whether two records differ at most in what ran.
    pub fn has_same_code(&self, other: &Self) -> bool {
        self.functions == other.functions && self.lines.keys().eq(other.lines.keys())
    }
}

/// Reads the tests in a tracefile. Records without a test name belong to `unnamed`.
pub(super) fn parse(
    text: &str,
    unnamed: &str,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<BTreeMap<String, TestCoverage>> {
    let mut tests: BTreeMap<String, TestCoverage> = BTreeMap::new();
    let mut lines = content_lines(without_bom(text)).filter(|(_, line)| !line.starts_with('#'));
    let mut name = unnamed;
    while let Some((number, line)) = lines.next() {
        match line.split_once(':') {
            Some(("TN", given)) => {
                name = Some(given.trim()).filter(|given| !given.is_empty()).unwrap_or(unnamed);
                tests.entry(name.to_owned()).or_default();
            }
            Some(("SF" | "KF", path)) => {
                let (test, path) = (tests.entry(name.to_owned()).or_default(), path.trim().replace('\\', "/"));
                let mut record = is_wanted(&path).then(|| Record { path: path.clone(), ..Record::default() });
                test.is_cut_off |= !parse_record(&mut lines, record.as_mut(), &mut test.has_hits)?;
                test.records.extend(record);
                test.paths.insert(path);
            }
            _ => bail!(at number, "expected LCOV's `TN:` or `SF:`, but found `{}`", excerpt(line)),
        }
    }
    // A test that left an empty file is still a test.
    if tests.is_empty() {
        tests.insert(unnamed.to_owned(), TestCoverage::default());
    }
    Ok(tests)
}

/// Returns whether the record has its end.
fn parse_record<'a>(
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
    mut record: Option<&mut Record>,
    has_hits: &mut bool,
) -> Result<bool> {
    let mut latest = None;
    for (number, line) in lines {
        let (kind, fields) = line.split_once(':').unwrap_or((line, ""));
        let mut fields = fields.split(',').map(str::trim);
        let is_sound = match (kind, &mut record) {
            ("end_of_record", _) => return Ok(true),
            ("SF" | "TN", _) => bail!(at number, "the record above lacks its `end_of_record`"),
            (_, None) if *has_hits => true,
            // Counts overflow to negative numbers, and some tools write them with an exponent.
            ("DA", record) => match fields.next_array().map(|[line, count]| (line.parse(), count.parse::<f64>())) {
                Some((Ok(line), Ok(count))) => {
                    *has_hits |= count != 0.0;
                    record.iter_mut().for_each(|record| *record.lines.entry(line).or_default() |= count != 0.0);
                    true
                }
                _ => false,
            },
            // `FN:first,name` up to LCOV 1.16, then `FN:first,last,name`, and later `FNL:index,first,last`.
            ("FN" | "FNL", Some(record)) => {
                let mut fields = fields.skip(usize::from(kind == "FNL")).peekable();
                latest = fields.next().and_then(|first| first.parse().ok());
                if let Some(function) = latest.map(|first| record.functions.entry(first).or_default()) {
                    let last = fields.next_if(|field| field.parse::<u32>().is_ok()).and_then(|last| last.parse().ok());
                    function.last = function.last.max(last);
                    function.names.extend((kind == "FN").then(|| fields.join(",")));
                }
                latest.is_some()
            }
            // `FNA:index,count,name` names the function of the `FNL` above.
            ("FNA", Some(record)) => {
                let function = latest.and_then(|first| record.functions.get_mut(&first));
                function.map(|function| function.names.insert(fields.skip(2).join(","))).is_some()
            }
            _ => line.contains(':'),
        };
        if !is_sound {
            bail!(at number, "`{}` is no line of an LCOV record", excerpt(line));
        }
    }
    Ok(false)
}
