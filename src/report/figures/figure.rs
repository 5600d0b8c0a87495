//! A chart, with its place in a report.

use crate::report::chart::Drawing;

/// More series than these cannot be told apart in one figure.
pub const MAX_TRACES: usize = 100;

/// What a figure is about.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    /// The name of a benchmark's set.
    Set(String),
    Factors,
    /// Positions in the plan.
    Subject(usize),
    ProductLine(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    Column,
    Wide,
    /// In a column, but not on the page, which has the same figure wide.
    Paper,
}

pub struct Figure {
    pub section: Section,
    /// The end of its file's name.
    pub kind: String,
    pub title: String,
    pub caption: String,
    pub placement: Placement,
    pub drawing: Drawing,
}

impl Figure {
    pub fn new(section: &Section, kind: &str, title: &str, caption: &str, drawing: Drawing) -> Self {
        let [kind, title, caption] = [kind, title, caption].map(str::to_owned);
        Self { section: section.clone(), kind, title, caption, placement: Placement::Column, drawing }
    }

    /// Says so if it has only the first of so many series.
    #[must_use]
    pub fn of_at_most(mut self, traces: usize) -> Self {
        if traces > MAX_TRACES {
            self.caption += &format!(" Only the first {MAX_TRACES} of {traces} settings are shown.");
        }
        self
    }
}

/// A series' name. It says how many of its jobs or systems have failed, since its values are then of other models.
pub fn marked(name: &str, failed: usize) -> String {
    if failed > 0 { format!("{name} ({failed} failed)") } else { name.to_owned() }
}
