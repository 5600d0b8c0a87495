//! The legend above a chart.

use super::drawing::{Anchor, Drawing, GREY, INK, LIGHT, Pen};
use super::font::{self, LINE};
use super::look::Look;

const SYMBOL: f64 = 18.0;
const GAP: f64 = 8.0;

/// What a legend explains.
#[derive(Clone, Copy)]
pub enum Symbol {
    Line(Look),
    Marker(Look),
    Box,
    Bar,
    Upright(Pen),
    Level(Pen),
}

/// Adds entries in as few lines as they fit.
pub fn legend<'a>(drawing: &mut Drawing, entries: impl IntoIterator<Item = (Symbol, &'a str)>) {
    let mut left = 1.0;
    drawing.height += LINE;
    for (symbol, name) in entries {
        let room = if matches!(symbol, Symbol::Line(_) | Symbol::Level(_)) { SYMBOL } else { SYMBOL / 2.0 };
        let name = font::fitted(name, drawing.width - room - GAP);
        let width = room + 3.0 + font::width(&name);
        if left + width > drawing.width {
            (left, drawing.height) = (1.0, drawing.height + LINE);
        }
        let (right, x, y) = (left + room, left + room / 2.0, drawing.height - LINE / 2.0);
        match symbol {
            Symbol::Line(look) => {
                drawing.line([(left, y), (right, y)], look.pen());
                look.mark(drawing, (x, y));
            }
            Symbol::Marker(look) => look.mark(drawing, (x, y)),
            Symbol::Box => drawing.rectangle((left, y - 3.0), (right, y + 3.0), Some(Pen::solid(INK, 0.5)), LIGHT),
            Symbol::Bar => drawing.rectangle((x - 1.5, y - 3.5), (x + 1.5, y + 3.5), None, GREY),
            Symbol::Upright(pen) => drawing.line([(x, y - 3.5), (x, y + 3.5)], pen),
            Symbol::Level(pen) => drawing.line([(left, y), (right, y)], pen),
        }
        drawing.text(name, (right + 3.0, y), Anchor::Start);
        left += width + GAP;
    }
}
