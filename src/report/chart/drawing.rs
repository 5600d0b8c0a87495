//! Shapes and text on a page, of which each format of figure is made.

use super::font;

/// Points to the right, and down.
pub type Point = (f64, f64);

/// Red, green and blue.
pub type Colour = [u8; 3];

pub const INK: Colour = [34; 3];
pub const GREY: Colour = [120; 3];
pub const LIGHT: Colour = [226; 3];

#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: Colour,
    pub width: f64,
    /// The lengths of dashes and gaps in turn.
    pub dashes: &'static [f32],
}

impl Pen {
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashes: &[] }
    }
}

/// Which part of a text stands at its point.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
    /// The middle of a text that runs upwards.
    Upright,
}

pub(super) enum Item {
    Path {
        points: Vec<Point>,
        is_closed: bool,
        pen: Option<Pen>,
        fill: Option<Colour>,
    },
    /// Its point is on its baseline.
    Text {
        text: String,
        at: Point,
        anchor: Anchor,
    },
}

/// A chart. It grows downwards as its parts are added.
pub struct Drawing {
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) items: Vec<Item>,
}

impl Drawing {
    pub(super) fn new(width: f64) -> Self {
        Self { width, height: 0.0, items: Vec::new() }
    }

    pub(super) fn line(&mut self, points: impl Into<Vec<Point>>, pen: Pen) {
        self.items.push(Item::Path { points: points.into(), is_closed: false, pen: Some(pen), fill: None });
    }

    pub(super) fn polygon(&mut self, points: Vec<Point>, pen: Option<Pen>, fill: Option<Colour>) {
        self.items.push(Item::Path { points, is_closed: true, pen, fill });
    }

    pub(super) fn rectangle(&mut self, (left, top): Point, (right, bottom): Point, pen: Option<Pen>, fill: Colour) {
        self.polygon(vec![(left, top), (right, top), (right, bottom), (left, bottom)], pen, Some(fill));
    }

    /// A line of text whose letters are level with a point.
    pub(super) fn text(&mut self, text: String, (x, y): Point, anchor: Anchor) {
        let below = 0.36 * font::SIZE;
        let at = if let Anchor::Upright = anchor { (x + below, y) } else { (x, y + below) };
        self.items.push(Item::Text { text, at, anchor });
    }
}
