//! A sheet for the terminal, as Markdown and as HTML.

use itertools::{Itertools, chain};
use maud::{Markup, html};

use super::layout::{Row, Sheet};
use super::view::FAILURES;
use crate::support::text::{aligned, printable};

/// Columns that the terminal leaves to the files, to fit its width.
const DETAILS: [&str; 4] = ["steps", "distinct_repetitions", "ci_low", "ci_high"];

impl Sheet {
    pub fn terminal(&self) -> String {
        let is_shown = |&at: &usize| match self.header[at].name.as_str() {
            name if FAILURES.contains(&name) => self.omitted > 0 || self.rows.iter().any(|row| row.cells[at] != "0"),
            name => !DETAILS.contains(&name),
        };
        let shown = (0..self.header.len()).filter(is_shown).collect_vec();
        let rows = self.rows.iter().chain(&self.footer).map(|row| shown.iter().map(|&at| &row.cells[at]));
        let names = shown.iter().map(|&at| &self.header[at].name);
        let table = aligned(names, rows, |column| self.header[shown[column]].is_number);
        let constants = (!self.constants.is_empty()).then(|| self.constants.clone());
        chain!(constants, [table], self.omission(), self.notes.iter().cloned()).join("\n")
    }

    pub fn markdown(&self) -> String {
        let line = |cells: &mut dyn Iterator<Item = String>| format!("| {} |\n", cells.join(" | "));
        let mut text = format!("{}\n\n", escaped(&self.full_caption()));
        text += &line(&mut self.header.iter().map(|heading| escaped(&heading.title)));
        text += &line(&mut self.header.iter().map(|heading| if heading.is_number { "---:" } else { "---" }.to_owned()));
        for Row { section, cells, best } in self.rows.iter().chain(&self.footer) {
            let section = section.iter().map(|title| format!("*{}*", escaped(title.trim())));
            text.extend(section.map(|title| line(&mut [title].into_iter().pad_using(cells.len(), |_| String::new()))));
            let cell =
                |(at, cell): (usize, &String)| if best.contains(&at) { format!("**{cell}**") } else { escaped(cell) };
            text += &line(&mut cells.iter().enumerate().map(cell));
        }
        if !self.notes.is_empty() {
            text += &format!("\n{}\n", escaped(&self.notes.join(" ")));
        }
        text
    }

    pub fn html(&self) -> Markup {
        let row = |Row { cells, best, .. }: &Row| {
            html! {
                tr {
                    @for (at, (cell, heading)) in cells.iter().zip(&self.header).enumerate() {
                        td.number[heading.is_number] { @if best.contains(&at) { b { (cell) } } @else { (printable(cell, 300)) } }
                    }
                }
            }
        };
        let remarks = chain(self.omission().map(|omission| omission + "."), self.notes.iter().cloned()).join(" ");
        html! {
            @if !self.caption.is_empty() { p.caption { (self.full_caption()) } }
            .scroll tabindex="0" {
                table {
                    thead { tr { @for heading in &self.header { th.number[heading.is_number] { (heading.title) } } } }
                    tbody { @for one in &self.rows { (row(one)) } }
                    @if !self.footer.is_empty() { tfoot { @for one in &self.footer { (row(one)) } } }
                }
            }
            @if !remarks.is_empty() { p.caption { (remarks) } }
        }
    }
}

fn escaped(text: &str) -> String {
    let text = printable(text, usize::MAX);
    text.chars().flat_map(|c| "\\`*_[]<>|&~$#".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
