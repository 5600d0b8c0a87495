//! The font of all charts. It is built in, so a chart is the same on every machine.

use std::sync::LazyLock;

use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::{FontRef, MetadataProvider};

/// In points. Publishers ask for 7 or more.
pub const SIZE: f64 = 7.5;

/// The height of a line of text.
pub const LINE: f64 = 10.0;

/// The usual substitutes are narrower, so text that fits with this font fits with them.
pub const FAMILY: &str = "DejaVu Sans,Helvetica,Arial,sans-serif";

pub fn bytes() -> &'static [u8] {
    dejavu::sans::regular()
}

/// The number of a character's glyph, and its width as a share of the font's size.
pub fn glyph(character: char) -> (u32, f32) {
    const UNITS: f32 = 2048.0;
    static FONT: LazyLock<(Charmap, GlyphMetrics)> = LazyLock::new(|| {
        let font = FontRef::new(bytes()).expect("the built-in font is sound");
        (font.charmap(), font.glyph_metrics(Size::new(UNITS), LocationRef::default()))
    });
    let (characters, metrics) = &*FONT;
    // What the font lacks is mostly ideographs, which are square.
    characters.map(character).map_or((0, 1.0), |id| (id.to_u32(), metrics.advance_width(id).unwrap_or(UNITS) / UNITS))
}

/// The points that a text takes.
pub fn width(text: &str) -> f64 {
    text.chars().map(|character| f64::from(glyph(character).1) * SIZE).sum()
}

/// A text on one line and within some points. It loses its middle, since names often differ only at their end.
pub fn fitted(text: &str, room: f64) -> String {
    let text = crate::support::text::printable(text, usize::MAX);
    if width(&text) <= room {
        return text;
    }
    let half = |characters: &mut dyn Iterator<Item = char>| {
        let mut left = (room - width("…")) / 2.0;
        let fits = |&character: &char| {
            left -= f64::from(glyph(character).1) * SIZE;
            left >= 0.0
        };
        characters.take_while(fits).collect::<Vec<_>>()
    };
    let (start, end) = (half(&mut text.chars()), half(&mut text.chars().rev()));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}
