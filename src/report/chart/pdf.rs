//! A drawing as PDF, with its font embedded as publishers demand.

use std::sync::LazyLock;

use krilla::color::rgb;
use krilla::configure::{ConfigurationBuilder, PdfVersion};
use krilla::geom::{PathBuilder, Point, Transform};
use krilla::page::PageSettings;
use krilla::paint::{Fill, LineJoin, Paint, Stroke, StrokeDash};
use krilla::surface::Surface;
use krilla::text::{Font, GlyphId, KrillaGlyph};
use krilla::{Document, SerializeSettings};

use super::drawing::{Anchor, Colour, Drawing, INK, Item, Pen};
use super::font;
use crate::support::error::{Result, error};

/// TeX's point in those of PDF. With it, a figure is exactly as wide as the column that it was made for.
const POINT: f32 = 72.0 / 72.27;

impl Drawing {
    pub fn pdf(&self) -> Result<Vec<u8>> {
        let failed = |cause: &dyn std::fmt::Debug| error!(Internal, "the figure has no PDF: {cause:?}");
        // A later version would draw a warning from pdfTeX.
        let configuration = ConfigurationBuilder::new().with_version(PdfVersion::Pdf15).finish();
        let configuration = configuration.map_err(|error| failed(&error))?;
        let mut document = Document::new_with(SerializeSettings { configuration, ..SerializeSettings::default() });
        let size = PageSettings::from_wh(self.width as f32 * POINT, self.height as f32 * POINT);
        let mut page = document.start_page_with(size.ok_or_else(|| failed(&"it is empty"))?);
        let mut surface = page.surface();
        surface.push_transform(&Transform::from_scale(POINT, POINT));
        self.items.iter().for_each(|item| draw(&mut surface, item));
        surface.pop();
        surface.finish();
        page.finish();
        document.finish().map_err(|error| failed(&error))
    }
}

fn draw(surface: &mut Surface, item: &Item) {
    match item {
        Item::Path { points, is_closed, pen, fill: colour } => {
            let mut path = PathBuilder::new();
            for (at, &(x, y)) in points.iter().enumerate() {
                if at == 0 { path.move_to(x as f32, y as f32) } else { path.line_to(x as f32, y as f32) }
            }
            if *is_closed {
                path.close();
            }
            surface.set_fill(colour.map(fill));
            surface.set_stroke(pen.map(stroke));
            path.finish().inspect(|path| surface.draw_path(path));
        }
        Item::Text { text, at: (x, y), anchor } => write(surface, text, (*x as f32, *y as f32), *anchor),
    }
}

fn write(surface: &mut Surface, text: &str, (x, y): (f32, f32), anchor: Anchor) {
    static FONT: LazyLock<Font> = LazyLock::new(|| Font::new(font::bytes().into(), 0).expect("the font is sound"));
    let glyph = |(at, character): (usize, char)| {
        let (id, advance) = font::glyph(character);
        KrillaGlyph::new(GlyphId::new(id), advance, 0.0, 0.0, 0.0, at..at + character.len_utf8(), None)
    };
    let (share_before, angle) = match anchor {
        Anchor::Start => (0.0, 0.0),
        Anchor::Middle => (0.5, 0.0),
        Anchor::End => (1.0, 0.0),
        Anchor::Upright => (0.5, -90.0),
    };
    let start = Point::from_xy(x - share_before * font::width(text) as f32, y);
    surface.set_fill(Some(fill(INK)));
    surface.set_stroke(None);
    surface.push_transform(&Transform::from_rotate_at(angle, x, y));
    let glyphs: Vec<_> = text.char_indices().map(glyph).collect();
    surface.draw_glyphs(start, &glyphs, FONT.clone(), text, font::SIZE as f32, false);
    surface.pop();
}

fn paint([red, green, blue]: Colour) -> Paint {
    rgb::Color::new(red, green, blue).into()
}

fn fill(colour: Colour) -> Fill {
    Fill { paint: paint(colour), ..Fill::default() }
}

fn stroke(Pen { colour, width, dashes }: Pen) -> Stroke {
    let dash = (!dashes.is_empty()).then(|| StrokeDash { array: dashes.to_vec(), offset: 0.0 });
    Stroke { paint: paint(colour), width: width as f32, line_join: LineJoin::Round, dash, ..Stroke::default() }
}
