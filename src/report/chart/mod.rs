//! The kinds of chart, in points and at the width at which they are printed. They know nothing of samplers.

mod axis;
mod drawing;
mod font;
mod legend;
mod lines;
mod look;
mod pdf;
mod plot;
mod rows;
mod svg;
mod timeline;

pub(super) use axis::Axis;
pub(super) use drawing::Drawing;
pub(super) use font::width as text_width;
pub(super) use lines::{estimates, lines, scatter, staircase};
pub(super) use look::{Look, Trace};
pub(super) use rows::{boxes, dots};
pub(super) use timeline::{Timeline, stretch};

/// Both columns of a page and the gap between them, in columns.
pub(super) const TWO_COLUMNS: f64 = 2.1;
