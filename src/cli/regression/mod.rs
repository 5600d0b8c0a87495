//! The commands that select and order tests.

mod prioritize;
mod retest;

use comfy_table::{CellAlignment, Table};
use sampline::{Control, Result};

use super::Verdict;

#[derive(clap::Subcommand)]
pub enum Command {
    Prioritize(Box<prioritize::Prioritize>),
    #[command(subcommand)]
    Retest(Box<retest::Retest>),
}

impl Command {
    pub fn execute(self, control: &Control) -> Result<Verdict> {
        match self {
            Self::Prioritize(command) => command.execute(control),
            Self::Retest(command) => command.execute(control),
        }
    }
}

/// A table whose first `text_columns` are aligned left, and the others right.
fn table(header: &[impl ToString], text_columns: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(comfy_table::presets::NOTHING).set_header(header.iter().map(ToString::to_string)).add_rows(rows);
    for (place, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if place < text_columns { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}
