//! A sheet as a bare `tabular`, so that the paper decides on float, size and caption.
//!
//! It fits a given width at 9 points: titles and long names are wrapped first, and then the columns of
//! figures continue in further blocks below, each beside the names again. What is too long for a
//! page continues in further tables.

use std::ops::Range;

use itertools::Itertools;

use super::layout::{Row, Sheet};
use crate::report::chart::text_width;
use crate::support::text::printable;

/// The points between two columns.
const GAP: f64 = 6.0;

/// Names together are wrapped to no less than this share of the width.
const LEAST_FOR_NAMES: f64 = 0.33;

/// So many lines fit a page beside a caption and notes.
const LINES_PER_PAGE: usize = 44;

/// No paper has a longer table.
const MAX_PAGES: usize = 50;

/// Bold figures are wider by this factor.
const BOLD: f64 = 1.12;

/// A minus is wider than a hyphen by so many points.
const MINUS: f64 = 5.0;

/// A word may break after so many letters.
const LONGEST_WORD: usize = 9;

/// No less than what a text takes in the fonts of the usual templates, whose capitals and narrow letters are
/// wider than the charts'.
fn points(text: &str) -> f64 {
    let extra = |c: char| match c {
        _ if c.is_uppercase() => 1.2,
        'f' | 'i' | 'j' | 'l' | 'r' | 't' | 'x' => 0.6,
        _ => 0.0,
    };
    1.03 * text_width(text) + text.chars().map(extra).sum::<f64>()
}

/// The columns of one block, as positions in the sheet.
type Block = Vec<usize>;

/// The columns of all blocks, and the room of each.
struct Layout {
    blocks: Vec<Block>,
    widths: Vec<f64>,
}

impl Layout {
    fn width(&self) -> f64 {
        self.widths.iter().sum::<f64>() + GAP * self.widths.len().saturating_sub(1) as f64
    }

    fn line(&self, block: &Block, cell: impl Fn(usize, f64) -> String) -> String {
        block.iter().zip(&self.widths).map(|(&at, &room)| cell(at, room)).join(" & ") + " \\\\\n"
    }

    /// A line of text across all columns, in a `style`.
    fn across(&self, style: &str, text: &str) -> String {
        let text = fitted(text, self.width(), 't', "right");
        format!("\\multicolumn{{{}}}{{@{{}}l@{{}}}}{{{style}{text}}} \\\\\n", self.widths.len())
    }
}

impl Sheet {
    /// One table for each page.
    pub fn latex(&self, width: f64) -> Vec<String> {
        let layout = self.arranged(width);
        let pages = self.pages(&layout);
        let table = |(number, page): (usize, &Vec<(&Block, Range<usize>)>)| {
            let is_number = |at: &usize| self.header[*at].is_number;
            let mut sides = layout.blocks[0].iter().map(|at| if is_number(at) { "r" } else { "l" });
            let (sides, caption) = (sides.join(&format!("@{{\\hspace{{{GAP}pt}}}}")), escaped(&self.full_caption()));
            let blocks = page.iter().map(|(block, rows)| self.block(&layout, block, rows.clone())).join("\\midrule\n");
            let part = (pages.len() > 1).then(|| format!("Part {} of {}.", number + 1, pages.len()));
            let rest =
                (number + 1 == MAX_PAGES && pages.len() > MAX_PAGES).then(|| format!("The rest is in {}.", self.file));
            let notes = Some(self.notes.iter().chain(&part).chain(&rest).join(" ")).filter(|notes| !notes.is_empty());
            format!(
                "% Needs \\usepackage{{booktabs}}.\n% \\caption{{{caption}}}\n\\begin{{tabular}}{{@{{}}{sides}@{{}}}}\n\
                 \\toprule\n{blocks}\\bottomrule\n{}\\end{{tabular}}\n",
                notes.map(|notes| "\\addlinespace[2pt]\n".to_owned() + &layout.across("", &notes)).unwrap_or_default()
            )
        };
        pages.iter().take(MAX_PAGES).enumerate().map(table).collect()
    }

    /// For each page, the rows of each block that stand on it. A section or block that would fit the next is not split.
    fn pages<'a>(&self, layout: &'a Layout) -> Vec<Vec<(&'a Block, Range<usize>)>> {
        // Lines do not fill up, so there may be more than the length of a text tells.
        let lines =
            |text: &str, room: f64| if points(text) <= room { 1 } else { (1.3 * points(text) / room).ceil() as usize };
        let mut pages = vec![Vec::<(&Block, Range<usize>)>::new()];
        let mut used = 0;
        for block in &layout.blocks {
            let tallest = |text: &dyn Fn(usize) -> usize| block.iter().copied().map(text).max().unwrap_or(1);
            let room = |at: usize| layout.widths[block.iter().position(|&it| it == at).unwrap_or(0)];
            let frame = 2 + tallest(&|at| lines(&self.header[at].title, room(at))) + self.footer.len();
            let height = |row: &Row| {
                tallest(&|at| lines(&row.cells[at], room(at)))
                    + row.section.as_ref().map_or(0, |it| lines(it, layout.width()))
            };
            let mut next = 0;
            for section in self.rows.chunk_by(|_, row| row.section.is_none()) {
                let whole: usize = section.iter().map(height).sum();
                for (place, row) in section.iter().enumerate() {
                    let needed = if place == 0 && frame + whole <= LINES_PER_PAGE { whole } else { height(row) };
                    let opening = if next == 0 { frame } else { 0 };
                    if used > 0 && used + opening + needed > LINES_PER_PAGE {
                        pages.push(Vec::new());
                        used = 0;
                    }
                    let page = pages.last_mut().expect("there is a first page");
                    match page.last_mut().filter(|_| next > 0) {
                        Some((_, rows)) => rows.end += 1,
                        None => {
                            page.push((block, next..next + 1));
                            used += frame;
                        }
                    }
                    (used, next) = (used + height(row), next + 1);
                }
            }
        }
        pages
    }

    /// The header, some rows, and after the last row the footer.
    fn block(&self, layout: &Layout, block: &Block, rows: Range<usize>) -> String {
        let ragged = |at: usize| if self.header[at].is_number { "left" } else { "right" };
        let mut text =
            layout.line(block, |at, room| fitted(&self.header[at].title, room, 'b', ragged(at))) + "\\midrule\n";
        let line = |row: &Row| layout.line(block, |at, room| self.cell(row, at, room));
        let continued = self.rows[..=rows.start].iter().rev().find_map(|row| row.section.as_ref());
        for (place, row) in self.rows[rows.clone()].iter().enumerate() {
            let section = if place == 0 { continued } else { row.section.as_ref() };
            text.extend(section.map(|title| layout.across("\\itshape ", title)).into_iter().chain([line(row)]));
        }
        if rows.end == self.rows.len() && !self.footer.is_empty() {
            text += "\\midrule\n";
            text.extend(self.footer.iter().map(line));
        }
        text
    }

    fn cell(&self, row: &Row, at: usize, room: f64) -> String {
        let text = &row.cells[at];
        // A power of ten keeps its `e`, since a superscript would be smaller than publishers allow.
        let typeset = match self.header[at].is_number {
            true => text.split('-').map(escaped).join("$-$"),
            false => fitted(text, room, 't', "right"),
        };
        if row.best.contains(&at) { format!("\\textbf{{\\boldmath {typeset}}}") } else { typeset }
    }

    /// The fewest blocks that fit.
    fn arranged(&self, width: f64) -> Layout {
        let all = 0..self.header.len();
        let widest = |at: usize| {
            let signs =
                |text: &str| if self.header[at].is_number { MINUS * text.matches('-').count() as f64 } else { 0.0 };
            let taken = |row: &Row| {
                (points(&row.cells[at]) + signs(&row.cells[at])) * if row.best.contains(&at) { BOLD } else { 1.0 }
            };
            self.rows.iter().chain(&self.footer).map(taken).fold(0.0, f64::max)
        };
        let (cells, title) = (all.clone().map(widest).collect_vec(), |at: usize| &self.header[at].title);
        let natural = all.clone().map(|at| cells[at].max(points(title(at)))).collect_vec();
        let room = |columns: usize| width - GAP * columns.saturating_sub(1) as f64;
        if natural.iter().sum::<f64>() <= room(natural.len()) {
            return Layout { blocks: vec![all.collect()], widths: natural };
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
        let blocks = figures.chunks(columns).map(|figures| (0..names).chain(figures.iter().copied()).collect());
        Layout { blocks: blocks.collect(), widths: widths.collect() }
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
    let words = text.split_inclusive([' ', '_', '-', '/', ',']).map(|word| word.chars().collect_vec());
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
