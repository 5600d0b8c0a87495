//! A table as text.

/// The terminal and the page show so many rows of a table; the files have all.
pub(super) const ROWS_SHOWN: usize = 200;

#[derive(Default)]
pub struct Sheet {
    /// The file that has all rows.
    pub(super) file: String,
    pub(super) caption: String,
    /// The columns that are the same in all rows, as a sentence.
    pub(super) constants: String,
    pub(super) header: Vec<Heading>,
    pub(super) rows: Vec<Row>,
    /// How many rows are only in the file.
    pub(super) omitted: usize,
    /// The last rows, which sum up the others.
    pub(super) footer: Vec<Row>,
    /// What a reader has to know, even without the caption.
    pub(super) notes: Vec<String>,
}

pub(super) struct Heading {
    pub name: String,
    pub title: String,
    pub is_number: bool,
}

#[derive(Default)]
pub(super) struct Row {
    /// The title of the rows from this one on.
    pub section: Option<String>,
    pub cells: Vec<String>,
    /// The positions of the cells in bold.
    pub best: Vec<usize>,
}

impl Row {
    pub fn of(cells: impl IntoIterator<Item = String>) -> Self {
        Self { cells: cells.into_iter().collect(), ..Self::default() }
    }
}

impl Sheet {
    /// A sheet of text that is no table of the report.
    pub fn of_text(file: &str, header: &[&str], mut rows: impl Iterator<Item = Vec<String>>) -> Self {
        let heading = |&name: &&str| Heading { name: name.to_owned(), title: name.to_owned(), is_number: false };
        let (header, shown) =
            (header.iter().map(heading).collect(), rows.by_ref().take(ROWS_SHOWN).map(Row::of).collect());
        Self { file: file.to_owned(), header, rows: shown, omitted: rows.count(), ..Self::default() }
    }

    pub(super) fn full_caption(&self) -> String {
        if self.constants.is_empty() { self.caption.clone() } else { format!("{} ({})", self.caption, self.constants) }
    }

    pub(super) fn omission(&self) -> Option<String> {
        (self.omitted > 0).then(|| format!("{} more rows are in {}", self.omitted, self.file))
    }
}
