//! What tells series apart. Dashes and markers do so in grey, and since lines have gaps and markers
//! are hollow, series that coincide show through each other.

use std::f64::consts::TAU;

use super::drawing::{Colour, Drawing, Pen, Point};

/// Okabe and Ito's colours, which the colour-blind can tell apart, with a darker yellow.
const COLOURS: [Colour; 8] = [
    [0, 114, 178],
    [213, 94, 0],
    [0, 158, 115],
    [0, 0, 0],
    [204, 121, 167],
    [230, 159, 0],
    [86, 180, 233],
    [150, 140, 20],
];

/// They are one fewer than the markers, so that many series pass before a look returns.
const DASHES: [&[f32]; 7] =
    [&[], &[4.0, 2.0], &[1.0, 1.5], &[6.0, 1.5, 1.0, 1.5], &[2.5, 2.5], &[8.0, 3.0], &[4.0, 1.5, 1.0, 1.5, 1.0, 1.5]];

/// The corners of each marker, the share of a turn to its first corner, its radius, and whether it has only spokes.
const MARKERS: [(usize, f64, f64, bool); 8] = [
    (16, 0.0, 2.0, false),
    (3, 0.0, 2.9, false),
    (4, 0.125, 3.0, false),
    (4, 0.125, 3.0, true),
    (4, 0.0, 3.1, false),
    (3, 0.5, 2.9, false),
    (4, 0.0, 3.1, true),
    (3, 0.25, 2.9, false),
];

/// The look of the series with some number.
#[derive(Clone, Copy)]
pub struct Look(pub usize);

/// Named values in one look.
pub struct Trace<T> {
    pub name: String,
    pub look: Look,
    pub values: T,
}

impl Look {
    pub(super) fn colour(self) -> Colour {
        COLOURS[self.0 % COLOURS.len()]
    }

    pub(super) fn pen(self) -> Pen {
        Pen { colour: self.colour(), width: 0.9, dashes: DASHES[self.0 % DASHES.len()] }
    }

    pub(super) fn mark(self, drawing: &mut Drawing, (x, y): Point) {
        let ((corners, turn, radius, has_spokes), pen) =
            (MARKERS[self.0 % MARKERS.len()], Pen::solid(self.colour(), 0.7));
        let angles = (0..corners).map(|corner| TAU * (turn + corner as f64 / corners as f64));
        let corners = angles.map(|angle| (x + radius * angle.sin(), y - radius * angle.cos()));
        if has_spokes {
            drawing.line(corners.flat_map(|corner| [(x, y), corner]).collect::<Vec<_>>(), pen);
        } else {
            drawing.polygon(corners.collect(), Some(pen), None);
        }
    }
}
