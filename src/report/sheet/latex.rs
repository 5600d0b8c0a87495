//! A sheet as a bare `tabular`, so that the paper decides on float, size and caption.
//!
//! It fits a given width at 9 points: titles and long names are wrapped first, and then the columns of
//! figures continue in further blocks below, each beside the names again.

use itertools::Itertools;

use super::layout::{Row, Sheet};
use crate::report::chart::text_width;
use crate::support::text::printable;

/// The points between two columns.
const GAP: f64 = 6.0;

/// Names together are wrapped to no less than this share of the width.
const LEAST_FOR_NAMES: f64 = 0.36;

/// A word may break after so many letters.
const LONGEST_WORD: usize = 9;

/// No less than what a text takes in the fonts of the usual templates, whose capitals are wider than the charts'.
fn points(text: &str) -> f64 {
    1.03 * text_width(text) + 1.2 * text.chars().filter(|c| c.is_uppercase()).count() as f64
}

/// The columns of one block, as positions in the sheet.
type Block = Vec<usize>;

impl Sheet {
    pub fn latex(&self, width: f64) -> String {
        let (blocks, widths) = self.arranged(width);
        let total = widths.iter().sum::<f64>() + GAP * widths.len().saturating_sub(1) as f64;
        let is_number = |place: usize| self.header[blocks[0][place]].is_number;
        let mut sides = (0..widths.len()).map(|place| if is_number(place) { "r" } else { "l" });
        let across = |text: String| format!("\\multicolumn{{{}}}{{@{{}}l@{{}}}}{{{text}}} \\\\\n", widths.len());

        let mut text = format!("% Needs \\usepackage{{booktabs}}.\n% \\caption{{{}}}\n", escaped(&self.full_caption()));
        text += &format!(
            "\\begin{{tabular}}{{@{{}}{}@{{}}}}\n\\toprule\n",
            sides.join(&format!("@{{\\hspace{{{GAP}pt}}}}"))
        );
        for (number, block) in blocks.iter().enumerate() {
            let line = |cell: &dyn Fn(usize, f64) -> String| {
                block.iter().zip(&widths).map(|(&at, &room)| cell(at, room)).join(" & ") + " \\\\\n"
            };
            let row = |row: &Row| {
                let section =
                    row.section.iter().map(|title| across(format!("\\itshape {}", fitted(title, total, 't', "right"))));
                { section }.join("") + &line(&|at, room| self.cell(row, at, room))
            };
            let side = |at: usize| if self.header[at].is_number { "left" } else { "right" };
            text += if number > 0 { "\\midrule\n" } else { "" };
            text += &line(&|at, room| fitted(&self.header[at].title, room, 'b', side(at)));
            for rows in [&self.rows, &self.footer].into_iter().filter(|rows| !rows.is_empty()) {
                text += "\\midrule\n";
                text.extend(rows.iter().map(row));
            }
        }
        text += "\\bottomrule\n";
        if !self.notes.is_empty() {
            text += &across(fitted(&self.notes.join(" "), total, 't', "right"));
        }
        text + "\\end{tabular}\n"
    }

    fn cell(&self, row: &Row, at: usize, room: f64) -> String {
        let text = &row.cells[at];
        let typeset = match text.split_once('e').filter(|(_, power)| power.parse::<i32>().is_ok()) {
            _ if !self.header[at].is_number => fitted(text, room, 't', "right"),
            Some((digits, power)) => format!("${digits}{{\\cdot}}10^{{{power}}}$"),
            None => text.strip_prefix('-').map_or_else(|| escaped(text), |rest| format!("$-${}", escaped(rest))),
        };
        if row.best.contains(&at) { format!("\\textbf{{\\boldmath {typeset}}}") } else { typeset }
    }

    /// The fewest blocks that fit, and the room of each of their columns.
    fn arranged(&self, width: f64) -> (Vec<Block>, Vec<f64>) {
        let all = 0..self.header.len();
        let widest = |at: usize| {
            // A power of ten is written out, and bold figures are wider.
            let extra = |text: &str| if self.header[at].is_number && text.contains('e') { 8.0 } else { 0.0 };
            self.rows
                .iter()
                .chain(&self.footer)
                .map(|row| points(&row.cells[at]) + extra(&row.cells[at]))
                .fold(0.0, f64::max)
        };
        let (cells, title) = (all.clone().map(widest).collect_vec(), |at: usize| &self.header[at].title);
        let natural = all.clone().map(|at| cells[at].max(points(title(at)))).collect_vec();
        let room = |columns: usize| width - GAP * columns.saturating_sub(1) as f64;
        if natural.iter().sum::<f64>() <= room(natural.len()) {
            return (vec![all.collect()], natural);
        }

        let names = self.header.iter().take_while(|heading| !heading.is_number).count().min(self.header.len() - 1);
        let of_names: f64 = natural[..names].iter().sum();
        let least = |at: usize| {
            let longest_word = pieces(title(at)).iter().map(|piece| points(piece.trim())).fold(0.0, f64::max);
            longest_word.max(if self.header[at].is_number { cells[at] } else { cells[at].min(LEAST_FOR_NAMES * width) })
        };
        let least = all.clone().map(least).collect_vec();
        let figures = (names..self.header.len()).collect_vec();
        let widths_in = |columns: usize| {
            let widest =
                |place: usize| figures.iter().skip(place).step_by(columns).map(|&at| least[at]).fold(0.0, f64::max);
            (0..columns).map(widest).collect_vec()
        };
        let left_for_names = |columns: usize| room(names + columns) - widths_in(columns).iter().sum::<f64>();
        let mut choices = (1..=figures.len()).map(|blocks| figures.len().div_ceil(blocks));
        let columns =
            choices.find(|&columns| left_for_names(columns) >= of_names.min(LEAST_FOR_NAMES * width)).unwrap_or(1);
        let shrinking = (left_for_names(columns) / of_names).min(1.0);
        let widths = natural[..names].iter().map(|natural| natural * shrinking).chain(widths_in(columns));
        (
            figures.chunks(columns).map(|figures| (0..names).chain(figures.iter().copied()).collect()).collect(),
            widths.collect(),
        )
    }
}

/// A text within some points, wrapped if need be. Its `line`, t or b, is level with its row, and one side is `ragged`.
fn fitted(text: &str, room: f64, line: char, ragged: &str) -> String {
    if points(text) <= room {
        return escaped(text);
    }
    let breakable = pieces(text).iter().map(|piece| escaped(piece)).join("\\allowbreak{}");
    format!("\\parbox[{line}]{{{room:.1}pt}}{{\\ragged{ragged}\\strut {breakable}\\strut}}")
}

/// The parts of a text between which a line may break.
fn pieces(text: &str) -> Vec<String> {
    let words = text.split_inclusive([' ', '_', '-', '/', '=', ',']).map(|word| word.chars().collect_vec());
    let split = |word: Vec<char>| match word.len() {
        length if length > LONGEST_WORD + 3 => word.chunks(LONGEST_WORD).map(String::from_iter).collect(),
        _ => vec![String::from_iter(word)],
    };
    words.flat_map(split).collect()
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in printable(text, usize::MAX).chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar{}",
            // At the start of a row, these would be read as part of the line break before.
            '[' | '*' => escaped.extend(['{', c, '}']),
            // Doubled, these would form ligatures.
            '-' | '`' | '\'' if escaped.ends_with([c, '!', '?']) => escaped.extend(['{', '}', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}
